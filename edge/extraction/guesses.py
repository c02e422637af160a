"""Places that are worth showing to the palm net."""

from collections.abc import Iterator
from functools import cache

import cv2
import numpy as np

from edge.extraction.blobs import Blobs
from edge.extraction.grid import Grid
from edge.extraction.palms import Palm
from edge.geometry import Image
from edge.native.peaks import STEP, find_peaks

MAX_PEAKS = 64
LEAST_DEPTH = 1.4  # cells
THINNEST = 0.3  # of the usual radius: a hand on its side, or one that a pale pattern shows through
VOTE = 0.35  # the share of a cell's neighbours that must be in a blob for it to be so


@cache
def selector(wanted: int, barred: int) -> Image:
    return np.array([255 if mark & wanted and not mark & barred else 0 for mark in range(256)], np.uint8)


class Guesser:
    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        self._blobs = Blobs(grid.shape)
        self._solid = np.zeros(grid.shape, np.uint8)
        self._depths = np.zeros((grid.shape[0] + 2, grid.shape[1] + 2), np.uint16)
        self._peaks = np.zeros((MAX_PEAKS, 4), np.int32)

    def guess(self, marks: Image, wanted: int, barred: int, usual_radius: float = 0) -> Iterator[Palm]:
        """The thick places of the blobs that have any `wanted` mark and no `barred` one, thickest first."""
        least = max(LEAST_DEPTH, THINNEST * usual_radius)
        cv2.LUT(marks, selector(wanted, barred), self._solid)
        if cv2.countNonZero(self._solid) < 3 * least * least:
            return
        # By a vote of each cell's neighbours: a hand over something of its own colour has holes, and would seem thin.
        side = 3 if 0 < usual_radius < 5 else 5
        cv2.blur(self._solid, (side, side), self._solid)
        self._solid[:, self._grid.columns :] = 0
        cv2.threshold(self._solid, 255 * VOTE, 1, cv2.THRESH_BINARY, self._solid)
        if not self._blobs.label(self._solid, 1):
            return
        count = find_peaks(self._blobs.runs, int(least * STEP), self._depths, self._peaks)
        for x, y, depth, blob in sorted(self._peaks[:count].tolist(), key=lambda peak: -peak[2]):
            yield Palm(complex(x, y), self._heading(blob) * depth / STEP)

    def _heading(self, blob: int) -> complex:
        """A hand points away from the edge that its blob is nearest to, and along the blob if that is long."""
        area, left, top, right, bottom, x, y, xx, xy, yy = self._blobs.stats[blob].tolist()
        gaps = ((1, left), (1j, top), (-1, self._grid.columns - right), (-1j, self._grid.rows - bottom))
        inward = sum(way / (gap + 1) for way, gap in gaps)
        inward = inward / abs(inward) if inward else 1
        spread = complex(xx - yy - (x * x - y * y) / area, 2 * (xy - x * y / area))
        along = (spread / (xx + yy - (x * x + y * y) / area + 1)) ** 0.5
        heading = 0.5 * inward + (along if (along / inward).real > 0 else -along)
        return complex(heading / abs(heading))
