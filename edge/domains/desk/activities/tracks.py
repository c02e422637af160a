"""A window of one person's tracks, and the signals that are measured from them at each step."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from edge.geometry import Array, Point
from native import segments as kernel

RATE = 10
"""Steps a second."""
WINDOW = 5 * RATE
STRIDE = 15
"""A window is labelled this often."""
LAG = 15
"""The newest steps are left open: what the hand holds then is not yet known."""
MAX_THINGS = 3
SPEED, GAP, APART = 0, 0, 0
"""Columns of a thing's own signals, of its reach signals and of a pair's."""


class Tracks(NamedTuple):
    """Arrays are float32. A point is x, y and depth in pixels, and without a depth camera every depth is 0."""

    first: int
    """The number of the first step, counted from the start of the source."""
    arms: Array
    """(steps, 2, 10): each arm's palm, fingertip and entry into the picture, then 1 if it is seen."""
    head: Array
    """(steps, 3). Where no head is tracked, the place that the arms come from stands for it."""
    things: Array
    """(steps, n, 6): each one's centre, half its width and half its height, then 1 if it is seen."""
    names: Sequence[str]
    """They tell the things apart from one window to the next, and no feature depends on them."""
    radius: float
    """Of a palm."""
    facing: Point
    """The way that the person faces, as a unit vector."""
    last: bool = False
    """No window follows this one."""

    @property
    def end(self) -> int:
        return self.first + len(self.arms)


class Signals(NamedTuple):
    """Each has a row for every step. native/signals.pxi lists the columns."""

    travel: Array
    """(steps, 2): how far the joints of each hand move."""
    person: Array
    """(steps, 1, signals)"""
    things: Array
    """(steps, n, signals)"""
    reach: Array
    """(steps, n, signals): between the person and each thing."""
    pairs: Array
    """(steps, n * n, signals)"""

    @classmethod
    def of(cls, tracks: Tracks) -> Self:
        steps, count = tracks.things.shape[:2]
        shapes = (
            (steps, 2),
            (steps, 1, kernel.PERSON_SIGNALS),
            (steps, count, kernel.THING_SIGNALS),
            (steps, count, kernel.REACH_SIGNALS),
            (steps, count * count, kernel.PAIR_SIGNALS),
        )
        signals = cls(*(np.empty(shape, np.float32) for shape in shapes))
        kernel.Measurer(tracks.arms, tracks.head, tracks.things, tracks.radius, tracks.facing).fill(*signals)
        return signals
