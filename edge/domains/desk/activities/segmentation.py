"""Three ways to cut a window into segments. Each gives the first step of every segment, and then the end."""

import numpy as np

from edge.geometry import Array
from native.segments import merge

UNIFORM_STEPS = 5
LEAST_STEPS, MOST_STEPS = 3, 6
# Felzenszwalb and Huttenlocher's k. The larger it is, the longer the segments.
DISTANCE_SCALE, CHANGE_SCALE = 6.0, 3.0


def uniform(travel: Array) -> Array:
    """Counted from the end, so that the newest segment is a whole one."""
    return np.array([0, *range(len(travel), 0, -UNIFORM_STEPS)[::-1]], np.int32)


def by_distance(travel: Array) -> Array:
    """Steps are merged where the joints move least between them."""
    distance = travel[:, 0] + travel[:, 1]
    return _merged(distance[1:], DISTANCE_SCALE)


def by_change(travel: Array) -> Array:
    """Steps are merged where that distance changes least."""
    distance = travel[:, 0] + travel[:, 1]
    return _merged(np.abs(distance[1:] - distance[:-1]), CHANGE_SCALE)


def _merged(weights: Array, scale: float) -> Array:
    bounds = np.empty(len(weights) + 2, np.int32)
    return bounds[: merge(weights, weights.argsort(kind="stable"), scale, LEAST_STEPS, MOST_STEPS, bounds)]


WAYS = (uniform, by_distance, by_change)
