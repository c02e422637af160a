"""Sub-activities and affordances, labelled together by a Markov random field (Koppula, Gupta and Saxena, 2013)."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from edge.geometry import Array
from edge.models.mrf_graph import Field, Graph, Labels, Segment, Terms, by_node


def label_shapes(sub_activities: int, affordances: int) -> list[tuple[int, ...]]:
    """For each kind of term, how many labels its node or its two nodes have."""
    person, thing = sub_activities, affordances
    return [(person,), (thing,), (thing, thing), (person, thing), (person, person), (thing, thing)]


class Mrf(NamedTuple):
    weights: Terms
    """(features + 1, *labels). The last row is a bias."""

    @property
    def counts(self) -> tuple[int, int]:
        """Of sub-activities and of affordances."""
        return self.weights.person.shape[1], self.weights.objects.shape[1]

    def scores(self, features: Terms) -> Terms:
        return Terms(*map(_scores, features, self.weights))

    def field(self, graph: Graph) -> Field:
        return graph.field(self.scores(graph.rows))

    def label(self, segments: Sequence[Segment]) -> list[Labels]:
        if not segments:
            return []
        graph = Graph.of(segments)
        return graph.labels(self.field(graph).solve())


def _scores(features: Array, weights: Array) -> Array:
    return np.tensordot(features.astype(np.float32), weights[:-1], 1) + weights[-1]  # type: ignore[no-any-return]


class Window:
    """Labels segments as they come. The newest `size` can still change; the one before them is held as it was."""

    def __init__(self, mrf: Mrf, size: int) -> None:
        self._mrf, self._size = mrf, size
        self._scored: deque[Segment] = deque(maxlen=size + 1)
        self._labels: list[Labels] = []

    def push(self, segment: Segment) -> list[Labels]:
        """The labels of the newest `size` segments, oldest first."""
        self._scored.append(Segment(segment.ids, self._mrf.scores(segment.features)))
        graph = Graph.of(self._scored)
        field = graph.field(graph.rows)
        if len(self._scored) > self._size:
            _hold(field, by_node(self._labels[:1]))
        self._labels = graph.labels(field.solve())[-self._size :]
        return self._labels


def _hold(field: Field, labels: Array) -> None:
    """Leaves the first nodes one label each, and moves its scores to label 0."""
    for node, label in enumerate(labels):
        field.sizes[node] = 1
        touching = field.edges[:, 0] == node
        field.tables[touching, 0] = field.tables[touching, label]
