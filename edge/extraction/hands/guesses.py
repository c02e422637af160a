"""Places that are worth showing to the follower: the thick parts of blobs."""

from cmath import sqrt
from operator import itemgetter

import numpy as np

from edge.extraction.blobs import Blobs
from edge.extraction.grid import Grid
from edge.extraction.hands.palm import Palm, unit
from edge.geometry import Image
from native.peaks import STEP, find_peaks, vote

MAX_PEAKS = 64
LEAST_DEPTH = 1.4  # cells
THINNEST = 0.3  # of the usual radius: a hand on its side, or one that a pale pattern shows through


class BlobGuesser:
    def __init__(self, grid: Grid) -> None:
        self._rows, self._columns, self._blobs = grid.rows, grid.columns, Blobs(grid.shape)
        self._solid = np.zeros(grid.shape, np.uint8)
        self._depths = np.zeros((grid.shape[0] + 2, grid.shape[1] + 2), np.uint16)
        self._peaks = np.zeros((MAX_PEAKS, 4), np.int32)

    def guess(
        self, marks: Image, wanted: int, barred: int, usual_radius: float = 0, most: int = MAX_PEAKS
    ) -> list[Palm]:
        """The thick places of the blobs that have any `wanted` mark and no `barred` one, thickest first."""
        least = max(LEAST_DEPTH, THINNEST * usual_radius)
        # By a vote of each cell's neighbours: a hand over something of its own colour has holes, and would seem thin.
        marked = vote(marks, wanted, barred, 1 if 0 < usual_radius < 5 else 2, self._columns, self._solid)
        if marked < 3 * least * least or not self._blobs.label(self._solid, 1):
            return []
        peaks = self._peaks[: find_peaks(self._blobs.runs, int(least * STEP), self._depths, self._peaks)].tolist()
        peaks = sorted(peaks, key=itemgetter(2), reverse=True)[:most]
        headings = {blob: self._heading(blob) for blob in {peak[3] for peak in peaks}}
        return [Palm(complex(x, y), headings[blob] * depth / STEP) for x, y, depth, blob in peaks]

    def _heading(self, blob: int) -> complex:
        """A hand points away from the edge that its blob is nearest to, and along the blob if that is long."""
        area, left, top, right, bottom, x, y, xx, xy, yy = self._blobs.stats[blob].tolist()
        across, down = 1 / (left + 1) - 1 / (self._columns - right + 1), 1 / (top + 1) - 1 / (self._rows - bottom + 1)
        inward = unit(complex(across, down))
        spread = complex(xx - yy - (x * x - y * y) / area, 2 * (xy - x * y / area))
        along = sqrt(spread / (xx + yy - (x * x + y * y) / area + 1))
        return unit(0.5 * inward + (along if (along / inward).real > 0 else -along))
