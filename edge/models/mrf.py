"""Sub-activities and affordances, labelled together by a Markov random field (Koppula, Gupta and Saxena, 2013)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from edge.geometry import Array
from edge.models.mrf_bins import Bins
from edge.models.mrf_graph import SWEEPS, Clip, Field, Terms
from native.mrf import Labeller, Term


def label_shapes(sub_activities: int, affordances: int) -> list[tuple[int, ...]]:
    """For each kind of term, how many labels its node or its two nodes have."""
    person, thing = sub_activities, affordances
    return [(person,), (thing,), (thing, thing), (person, thing), (person, person), (thing, thing)]


@dataclass(frozen=True, eq=False)
class Mrf:
    bins: Bins
    weights: Terms
    """(bits + 1, *labels), float32. The last row is a bias."""

    @property
    def counts(self) -> tuple[int, int]:
        """Of sub-activities and of affordances."""
        return self.weights.person.shape[1], self.weights.objects.shape[1]

    def label(self, clip: Clip, sweeps: int = SWEEPS) -> Array:
        """Nearly always the best labels, in one call to the kernel. The device passes its newest segments."""
        measurements = [np.ascontiguousarray(values, np.float32) for values in clip.features]
        return self._labeller.label(np.ascontiguousarray(clip.present), sweeps, *measurements)

    def field(self, clip: Clip) -> Field:
        """The scores that `label` maximises, for the exact solver."""
        graph = self.bins.graph(clip)
        return graph.field(Terms(*map(_scores, graph.rows, self.weights)))

    @cached_property
    def _labeller(self) -> Labeller:
        return Labeller(list(map(_lookup, self.bins.thresholds, self.weights)))


def _lookup(thresholds: Array, weights: Array) -> Term:
    measurements, bins = thresholds.shape
    sums = np.zeros((measurements, bins + 1, weights[-1].size), np.float32)
    sums[:, 1:] = weights[:-1].reshape(sums[:, 1:].shape).cumsum(axis=1)
    return Term(thresholds, sums, weights[-1].ravel())


def _scores(rows: Array, weights: Array) -> Array:
    scores: Array = np.tensordot(rows.astype(np.float32), weights[:-1], 1) + weights[-1]
    return scores
