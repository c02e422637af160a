"""The covariance descriptor in vectorised NumPy: the kernel's peer and its check."""

import numpy as np

from edge.geometry import Array
from edge.models.covariance import END_WEIGHT, RIDGE


def features(masks: Array) -> Array:
    """Of every point of the silhouettes, as (13, points)."""
    t, y, x = np.unravel_index(np.flatnonzero(masks), masks.shape)
    areas = np.bincount(t)
    x, y = (axis - np.floor(np.bincount(t, axis) / areas + 0.5).astype(int)[t] for axis in (x, y))
    width, height = np.ptp(x) + 2, np.ptp(y) + 2
    size = (len(masks) + 1) * height * width
    places = (t * height + y - y.min()) * width + x - x.min()
    runs = [_runs(places, size, step) for step in (1, width, width + 1, width - 1, height * width)]
    return np.array([x, y, *(run[0] for run in runs[:4]), *(run[1] for run in runs[:4]), *runs[4], t], float)


def _runs(places: Array, size: int, step: int) -> tuple[Array, Array]:
    """Each point's distance to the start and the end of its run along a line of that step."""
    rows = size // step + 2
    keys = places % step * rows + places // step
    order = np.argsort(keys.astype(np.int32))
    starts = np.diff(keys[order], prepend=-2) != 1
    firsts, run = np.append(np.flatnonzero(starts), len(keys)), np.cumsum(starts) - 1
    behind, ahead, index = np.empty_like(keys), np.empty_like(keys), np.arange(len(keys))
    behind[order], ahead[order] = index - firsts[run] + 1, firsts[run + 1] - index
    return behind, ahead


def covariance(masks: Array) -> Array:
    raw = np.cov(features(masks), bias=True)
    units = np.array([max(np.linalg.det(raw[:2, :2]), 1) ** -0.25] * 10 + [END_WEIGHT, END_WEIGHT, 1])
    return np.asarray(raw * np.outer(units, units) + RIDGE * np.eye(len(units)))
