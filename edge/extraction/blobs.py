"""Connected cells, labelled into buffers that are made once."""

import numpy as np

from edge.geometry import Box, Image
from native.blobs import draw, label


class Blobs:
    """`runs` has the columns row, start, stop and blob. `stats` has area, left, top, right and bottom, and then
    the sums of x, y, xx, xy and yy.
    """

    def __init__(self, shape: tuple[int, int]) -> None:
        self.capacity = shape[0] * shape[1] // 2
        self._runs = np.zeros((self.capacity, 4), np.int32)
        self._stats = np.zeros((self.capacity, 10), np.int64)
        self.runs, self.stats = self._runs[:0], self._stats[:0]

    def label(self, marks: Image, wanted: int, barred: int = 0) -> int:
        runs, blobs = label(marks, wanted, barred, self._runs, self._stats)
        self.runs, self.stats = self._runs[:runs], self._stats[:blobs]
        return blobs

    def mask(self, blob: int, box: Box) -> Image:
        """1 on the cells of that blob, in a box of whole cells."""
        mask = np.zeros((int(box.height), int(box.width)), np.uint8)
        draw(self.runs, blob, int(box.left), int(box.top), mask)
        return mask
