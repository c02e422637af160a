"""The grid as the nets read it."""

import numpy as np

from edge.extraction.grid import Grid
from edge.geometry import Array, Box, Image
from native.simd import crop, halve, pack

LOOKS, LOOKS_AND_CHANGE = 4, 6
"""Channels: light, U, V and "outside the picture"; then light against the background's, and "changed"."""
HALF_CELL = 0.5 + 0.5j


class Pyramid:
    """The grid at its own size and at each half of that, so that a large hand is averaged and not skipped through."""

    def __init__(self, shape: tuple[int, ...], columns: int, black: int) -> None:
        self.rows, self.columns, self._black = shape[0], columns, black
        self._levels = [np.empty(shape, np.uint64)]
        while min(self.rows, columns) >> (level := len(self._levels)) >= 2:
            self._levels.append(np.empty((self.rows >> level, columns >> level), np.uint64))
        self._made = 0
        """How many levels show the newest frame."""

    def show(self, now: Image, background: Image, marks: Image) -> None:
        """Nothing is read until it is needed."""
        self._shown, self._made = (now, background, marks), 0

    def cut(self, middle: complex, step: complex, out: Array) -> None:
        """Fills `out` with samples `step` apart along its rows. Both arguments are in cells."""
        level, levels = 0, self._levels
        while abs(step) >= 2 and level + 1 < len(levels):
            level, middle, step = level + 1, (middle - HALF_CELL) / 2, step / 2
        while self._made <= level:
            if self._made:
                halve(levels[self._made - 1], levels[self._made])
            else:
                pack(*self._shown, levels[0])
            self._made += 1
        crop(levels[level], self.columns >> level, self._black, middle, step, out)


def cut_from_frame(grid: Grid, middle: complex, step: complex, out: Array) -> bool:
    """As `Pyramid.cut`, for samples finer than the grid. Gives `LOOKS` alone, and says whether it could."""
    if abs(step) >= 1 or grid.cell < 4:
        return False
    middle += HALF_CELL
    reach = len(out) / 2 * (abs(step.real) + abs(step.imag)) + 1
    left, right = max(int(middle.real - reach), 0), min(int(middle.real + reach + 1), grid.columns)
    top, bottom = max(int(middle.imag - reach), 0), min(int(middle.imag + reach + 1), grid.rows)
    if left >= right or top >= bottom:
        return False
    planes = grid.finer(Box(left, top, right, bottom))
    packed = np.empty(planes.shape[1:], np.uint64)
    pack(planes, planes, planes[0], packed)
    crop(packed, 2 * (right - left), grid.black, 2 * (middle - complex(left, top)) - HALF_CELL, 2 * step, out)
    return True
