"""The part of the picture that is table."""

from collections.abc import Sequence

import cv2
import numpy as np

from edge.extraction.grid import Grid
from edge.geometry import Box, Point


class Surface:
    """Without a polygon, it is the whole picture. Margins are in cells."""

    def __init__(self, grid: Grid, polygon: Sequence[Point]) -> None:
        self._cell = grid.cell
        self._outside = np.zeros((grid.rows, grid.columns), np.float32)
        if polygon:
            off_table = np.ones_like(self._outside, np.uint8)
            cv2.fillPoly(off_table, [np.rint(np.array(polygon) * (grid.columns, grid.rows)).astype(np.int32)], (0,))
            cv2.distanceTransform(off_table, cv2.DIST_L2, 3, self._outside)

    def holds(self, place: complex, margin: float) -> bool:
        rows, columns = self._outside.shape
        row, column = min(max(round(place.imag), 0), rows - 1), min(max(round(place.real), 0), columns - 1)
        return self._outside.item(row, column) <= margin

    def touches(self, pixels: Box, margin: float) -> bool:
        return cv2.minMaxLoc(self._outside[pixels.slices(self._cell)])[0] <= margin
