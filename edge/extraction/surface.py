"""The part of the picture that is table."""

from collections.abc import Sequence

import cv2
import numpy as np

from edge.extraction.grid import Grid
from edge.extraction.sight import Change
from edge.geometry import Point

MARGIN_RADII = 0.5


class Surface:
    """Without a polygon, it is the whole picture."""

    def __init__(self, grid: Grid, polygon: Sequence[Point]) -> None:
        self._cell, self._whole = grid.cell, not polygon
        self.outside = np.zeros((grid.rows, grid.columns), np.float32)
        """Each cell's distance from the table."""
        self._radius, self._near = -1.0, np.zeros(self.outside.shape, np.uint8)
        if polygon:
            off_table = np.ones_like(self.outside, np.uint8)
            cv2.fillPoly(off_table, [np.rint(np.array(polygon) * (grid.columns, grid.rows)).astype(np.int32)], (0,))
            cv2.distanceTransform(off_table, cv2.DIST_L2, 3, self.outside)

    def trimmed(self, changes: list[Change], palm_radius: float) -> list[Change]:
        """The parts of the changes that are on the table, or nearly. People's bodies make most of the others."""
        if self._whole:
            return changes
        if palm_radius != self._radius:
            self._radius, self._near = palm_radius, (self.outside <= MARGIN_RADII * palm_radius).view(np.uint8)
        parts = ((change.box.around_set(self._near, self._cell), change) for change in changes)
        return [Change(box, change.since, change.contrast) for box, change in parts if box.area]
