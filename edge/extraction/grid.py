"""The coarse YUV picture on which the every-frame passes run."""

from collections.abc import Sequence

import numpy as np

from edge.camera.frame import Frame
from edge.errors import InputError
from edge.geometry import Box, Image
from native.simd import shrink

ROW_MULTIPLE = 16  # the widest vector
CELL_BY_SHORT_SIDE = ((1400, 16), (600, 8), (300, 4), (0, 2))


def layout_of(frame: Frame) -> tuple[object, ...]:
    """Frames with one layout can be compared cell by cell."""
    return frame.shape, frame.chroma_shift, frame.full_range, frame.matrix


class Grid:
    """The last two frames as (3, rows, padded columns) YUV, one element for each `cell` by `cell` pixels."""

    def __init__(self, frame: Frame) -> None:
        if min(frame.shape) < 2:
            raise InputError(f"A picture of {frame.width}x{frame.height} pixels is too small to analyse.")
        self.layout = layout_of(frame)
        self.cell = next(cell for side, cell in CELL_BY_SHORT_SIDE if min(frame.shape) >= side)
        self.rows, self.columns = frame.height // self.cell, frame.width // self.cell
        self.shape = self.rows, -(-self.columns // ROW_MULTIPLE) * ROW_MULTIPLE
        self.bounds = Box(0, 0, self.columns, self.rows)
        self.black = 0 if frame.full_range else 16
        self.now: Image = np.zeros((3, *self.shape), np.uint8)
        self.before = self.now.copy()
        self.sample(frame)
        self.before[:] = self.now

    def sample(self, frame: Frame) -> None:
        self.now, self.before, self._frame = self.before, self.now, frame
        coarse, reduced = frame.coarse(self.cell)
        _shrink_planes(
            (coarse.y, coarse.u, coarse.v), coarse.chroma_shift, self.cell // reduced, self.now, self.columns
        )

    def finer(self, cells: Box) -> Image:
        """Whole cells of the newest frame, with two by two elements for each. `cell` must be 4 or more."""
        pixels, (across, down) = cells.scaled(self.cell), self._frame.chroma_shift
        (rows, columns), (y, u, v) = pixels.slices(), self._frame.planes(pixels)
        chroma = np.s_[rows.start >> down :, columns.start >> across :]
        out = np.empty((3, int(2 * cells.height), int(2 * cells.width)), np.uint8)
        _shrink_planes((y[rows, columns], u[chroma], v[chroma]), (across, down), self.cell // 2, out, out.shape[2])
        return out


def _shrink_planes(planes: Sequence[Image], chroma_shift: tuple[int, int], side: int, out: Image, columns: int) -> None:
    (y, u, v), (across, down) = planes, chroma_shift
    shrink(y, side, side, out[0], columns)
    shrink(u, side >> across, side >> down, out[1], columns)
    shrink(v, side >> across, side >> down, out[2], columns)
