"""Cumulative binning: each measurement becomes bits that say which of its quantiles it exceeds."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np

from edge.geometry import Array
from edge.models.mrf_graph import Graph, Segment, Terms

BINS = 10


class Bins(NamedTuple):
    thresholds: Terms
    """(measurements, bins)"""

    @classmethod
    def fit(cls, clips: Iterable[Sequence[Segment]], bins: int = BINS) -> Self:
        terms = zip(*(Graph.of(clip).rows for clip in clips if clip), strict=True)
        return cls(Terms(*(_thresholds(np.concatenate(rows), bins) for rows in terms)))

    def apply(self, segment: Segment) -> Segment:
        """A measurement that is missing, which is to say NaN, sets no bit. Any other sets at least the first."""
        return Segment(segment.ids, Terms(*map(_bits, segment.features, self.thresholds)))


def _thresholds(rows: Array, bins: int) -> Array:
    thresholds = np.full((rows.shape[1], bins), np.finfo(np.float32).max, np.float32)
    for limits, column in zip(thresholds, rows.T.astype(np.float32), strict=True):
        if len(known := column[np.isfinite(column)]):
            # A repeated threshold would only count one bit many times.
            distinct = np.unique(np.quantile(known, np.arange(1, bins) / bins, method="lower"))
            limits[1 : 1 + len(distinct)] = distinct
    thresholds[:, 0] = np.finfo(np.float32).min
    return thresholds


def _bits(values: Array, thresholds: Array) -> Array:
    bits: Array = values.astype(np.float32)[..., None] > thresholds
    return bits.reshape(*values.shape[:-1], thresholds.size)
