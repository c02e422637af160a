"""Says what happened in a region that has settled, from how it looked before and after.

training/regions makes the net.
"""

from enum import IntEnum
from functools import cache
from pathlib import Path

import numpy as np

from edge.extraction.pyramid import LOOKS_AND_CHANGE, Pyramid
from edge.geometry import Array, Box, Image
from edge.models.net import Net
from native.marks import CHANGED

WEIGHTS = Path(__file__).with_suffix(".npz")
SIDE = 48
CONTEXT, MARGIN = 1.4, 10
"""The net's window is so many times the region's long side, and so many cells more."""


class Happening(IntEnum):
    LIGHT, ADDED, TAKEN, MOVED, PERSON = range(5)
    """`LIGHT` is nothing but light or shadow, and `MOVED` is also one thing in the place of another."""


BACKWARD = [Happening.LIGHT, Happening.TAKEN, Happening.ADDED, Happening.MOVED, Happening.PERSON]
"""What each is, with before and after exchanged."""


@cache
def shipped_net() -> Net:
    return Net.load(WEIGHTS)


def windows(before: Image, after: Image, columns: int, black: int, region: Box, turn: complex = 1) -> list[Array]:
    """Of the two grids, around `region`, in cells. Each also holds its light against the other's, and the region."""
    marks = np.zeros_like(after[0])
    marks[region.slices()] = CHANGED
    middle = complex(*region.centre) - (0.5 + 0.5j)
    step = turn * (CONTEXT * max(region.width, region.height) + MARGIN) / SIDE
    pyramid, cut = Pyramid(marks.shape, columns, black), np.empty((2, SIDE, SIDE, LOOKS_AND_CHANGE), np.int16)
    for out, one, other in zip(cut, (before, after), (after, before), strict=True):
        pyramid.show(one, other, marks)
        pyramid.cut(middle, step, out)
    return list(cut)


def chances(before: Array, after: Array) -> Array:
    """Of each `Happening`, from two windows. Both orders are read, so that taking is exactly adding undone."""
    forward, backward = (shipped_net().run(np.dstack(pair))[0, 0] for pair in ((before, after), (after, before)))
    odds = (forward[: len(Happening)] + backward[BACKWARD]) / 2
    weights = np.exp(odds - odds.max())
    return np.asarray(weights / weights.sum())
