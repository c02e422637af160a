"""Cumulative binning: each measurement becomes bits that say which of its quantiles it exceeds."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from edge.geometry import Array
from edge.models.mrf_graph import Clip, Graph, Terms

BINS = 10


class Bins(NamedTuple):
    thresholds: Terms
    """(measurements, bins), float32, rising along each row."""

    @classmethod
    def fit(cls, clips: Iterable[Clip], bins: int = BINS) -> Self:
        terms = zip(*(Graph.of(clip).rows for clip in clips), strict=True)
        return cls(Terms(*(_thresholds(np.concatenate(rows), bins) for rows in terms)))

    def graph(self, clip: Clip) -> Graph:
        """With bits for features. A measurement that is missing, as NaN, sets none; any other sets the first."""
        rows, nodes = Graph.of(clip)
        return Graph(Terms(*map(_bits, rows, self.thresholds)), nodes)


def _thresholds(rows: Array, bins: int) -> Array:
    thresholds = np.full((rows.shape[1], bins), np.finfo(np.float32).max, np.float32)
    for limits, column in zip(thresholds, rows.T.astype(np.float32), strict=True):
        if len(known := column[np.isfinite(column)]):
            cuts = _cuts(known, bins)
            limits[1 : 1 + len(cuts)] = cuts
    thresholds[:, 0] = np.finfo(np.float32).min
    return thresholds


def _cuts(values: Array, bins: int) -> Array:
    """Halfway between each quantile and the next value. None is repeated, and a flag that is seldom off gets one."""
    distinct = np.unique(values).astype(float)
    quantiles = np.quantile(values, np.arange(1, bins) / bins, method="lower")
    below = np.unique(np.minimum(np.searchsorted(distinct, quantiles), len(distinct) - 2))
    below = below[below >= 0]
    cuts: Array = (distinct[below] + distinct[below + 1]) / 2
    return cuts


def _bits(values: Array, thresholds: Array) -> Array:
    bits: Array = values.astype(np.float32)[..., None] > thresholds
    return bits.reshape(len(values), thresholds.size)
