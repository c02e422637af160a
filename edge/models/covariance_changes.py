"""Finds where one action gives way to another, with no model of either.

A moment scores highly when no segment before it is like any after it, and the descriptor jumps as the moment enters
and leaves the segment. Only the centroid-aligned shape counts.
"""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from edge.geometry import Array
from edge.models.covariance import SHAPE
from native.tunnel import FRAMES


class Peak(NamedTuple):
    age: int
    """How many frames ago the new action's first frame was pushed."""
    score: float


class Peaks:
    """Takes the descriptor of every segment of a stream, and tells the moments that outscore all within `reach`."""

    def __init__(self, reach: int) -> None:
        self._reach = reach
        self._recent: deque[Array] = deque(maxlen=2 * reach + FRAMES - 1)
        self._scores: deque[float] = deque([0.0] * 2 * reach, maxlen=2 * reach + 1)
        self.delay = 2 * reach + FRAMES - 2
        """The age of every peak."""

    def push(self, descriptor: Array) -> Peak | None:
        self._recent.append(descriptor[:SHAPE])
        self._scores.append(self._score() if len(self._recent) == self._recent.maxlen else 0.0)
        score = self._scores[self._reach]
        return Peak(self.delay, score) if 0 < score == max(self._scores) else None

    def _score(self) -> float:
        recent, reach = np.array(self._recent), self._reach
        before, after = recent[:reach], recent[-reach:]
        jumps = np.linalg.norm(before[-1] - recent[reach]) + np.linalg.norm(after[0] - recent[-reach - 1])
        squares = np.square(before).sum(axis=1)[:, None] + np.square(after).sum(axis=1) - 2 * before @ after.T
        return float(np.sqrt(max(squares.min(), 0)) * jumps)


def least_outlier(usual: Sequence[float], confidence: float) -> float:
    """The score above which a peak is a change, from the peaks found within single actions."""
    return float(np.quantile(usual, confidence))
