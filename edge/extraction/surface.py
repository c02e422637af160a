"""The part of the picture that is table."""

from collections.abc import Sequence

import cv2
import numpy as np

from edge.extraction.grid import Grid
from edge.geometry import Box, Point


class Surface:
    """Without a polygon, it is the whole picture. Margins are in cells."""

    def __init__(self, grid: Grid, polygon: Sequence[Point]) -> None:
        self._cell, self._whole = grid.cell, not polygon
        self.outside = np.zeros((grid.rows, grid.columns), np.float32)
        """Each cell's distance from the table."""
        if polygon:
            off_table = np.ones_like(self.outside, np.uint8)
            cv2.fillPoly(off_table, [np.rint(np.array(polygon) * (grid.columns, grid.rows)).astype(np.int32)], (0,))
            cv2.distanceTransform(off_table, cv2.DIST_L2, 3, self.outside)

    def touches(self, pixels: Box, margin: float) -> bool:
        return self._whole or cv2.minMaxLoc(self.outside[pixels.slices(self._cell)])[0] <= margin
