"""A reduced picture as tiles, and which of them a frame changes. Only those are read at full size, or decoded."""

import cv2
import numpy as np

from edge.camera.frame import Frame
from edge.extraction.grid import Grid
from edge.geometry import Array, Box, Image
from native.tiles import cut, mark_changes

LONGER_SIDE = 720
SIDE, HALF = 16, 8
TILE = SIDE + HALF, SIDE
"""Luma above, and the two chroma planes side by side below."""
HALVED = 0, 1, 1
VISIBLE = 3
"""A tile has changed when the mean of four of the grid's cells has, by over this. The mean takes out noise."""


def _planes(tiles: Image) -> tuple[Image, Image, Image]:
    return tiles[:, :SIDE], tiles[:, SIDE:, :HALF], tiles[:, SIDE:, HALF:]


class Tiling:
    def __init__(self, first: Frame) -> None:
        scale = min(LONGER_SIDE / max(first.shape), 1)
        self._height, self._width = (max(round(side * scale / 2), 1) * 2 for side in first.shape)
        self._rows, self._columns = -(-self._height // SIDE), -(-self._width // SIDE)
        self._across, self._down = SIDE * first.width / self._width, SIDE * first.height / self._height
        self._grid = grid = Grid(first)
        self._shown = grid.now.copy()
        """The grid as it was when each tile was last cut."""
        self._row_of = _owners(grid.shape[0], self._down / grid.cell, self._rows)
        self._column_of = _owners(grid.shape[1], self._across / grid.cell, self._columns)

    def whole(self, frame: Frame) -> Image:
        return self._cut(frame, np.ones((self._rows, self._columns), np.uint8))[1]

    def changes(self, frame: Frame) -> tuple[Array, Image]:
        """The places of the tiles that differ from when they were last cut, and those tiles."""
        self._grid.sample(frame)
        changed = np.zeros((self._rows, self._columns), np.uint8)
        mark_changes(self._grid.now, self._shown, 4 * VISIBLE, self._row_of, self._column_of, changed)
        cells = changed.take(self._column_of, axis=1).take(self._row_of, axis=0)
        for source, target in zip(self._grid.now, self._shown, strict=True):
            cv2.copyTo(source, cells, target)
        return self._cut(frame, changed)

    def picture(self, tiles: Image) -> list[Image]:
        """The planes that all the tiles make."""
        return [self._joined(part, half) for part, half in zip(_planes(tiles), HALVED, strict=True)]

    def _joined(self, squares: Image, half: int) -> Image:
        side = SIDE >> half
        plane = squares.reshape(self._rows, -1, side, side).swapaxes(1, 2).reshape(self._rows * side, -1)
        return plane.copy()[: self._height >> half, : self._width >> half]

    def _cut(self, frame: Frame, chosen: Image) -> tuple[Array, Image]:
        places = np.flatnonzero(chosen)
        tiles = np.empty((len(places), *TILE), np.uint8)
        planes: tuple[Image, ...] = ()
        for box in self._boxes(chosen):
            planes = frame.planes(box)
        for plane, part, half in zip(planes, _planes(tiles), HALVED, strict=False):
            cut(plane, self._width >> half, self._height >> half, places, part)
        return places, tiles

    def _boxes(self, chosen: Image) -> list[Box]:
        """They hold every sample that the chosen tiles are made from."""
        patches = map(cv2.boundingRect, cv2.findContours(chosen, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0])
        across, down = self._across, self._down
        return [
            Box(x * across, y * down, (x + wide) * across, (y + high) * down).grown(2) for x, y, wide, high in patches
        ]


def _owners(cells: int, cells_a_tile: float, tiles: int) -> Image:
    """Along one side, the tile in which each cell's middle lies."""
    return np.minimum((np.arange(cells) + 0.5) / cells_a_tile, tiles - 1).astype(np.uint8)
