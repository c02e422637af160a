"""Takes what has come to rest into the background, and says where the table changed."""

import math
from heapq import nlargest

import numpy as np

from edge.extraction.background import NOISY, TICKS_A_SECOND, Background
from edge.extraction.blobs import Blobs
from edge.extraction.grid import Grid
from edge.extraction.sight import Change
from edge.geometry import Box
from edge.native.marks import ARM, CHANGED, SHADED
from edge.native.patches import settle

MOST_CHANGES = 32  # in one frame; the smallest of any more are not told


class Settler:
    def __init__(self, grid: Grid, background: Background) -> None:
        self._grid, self._background = grid, background
        self._blobs = Blobs(grid.shape)
        self._patches = np.zeros((self._blobs.capacity, 8), np.int32)
        self._settled = np.zeros(self._blobs.capacity, np.int32)

    def settle(self, t: float, palm_radius: float) -> list[Change]:
        grid, background, blobs = self._grid, self._background, self._blobs
        if not blobs.label(background.marks, CHANGED | SHADED, ARM):
            return []
        count = settle(
            grid.now, background.clocks, blobs.runs, blobs.stats, grid.columns, int(math.pi * palm_radius**2),
            background.noise > NOISY, background.picture, background.marks, self._patches, self._settled,
        )  # fmt: skip
        changes = [self._change(index, t) for index in self._settled[:count].tolist()] if count else []
        return changes if count <= MOST_CHANGES else nlargest(MOST_CHANGES, changes, lambda change: change.box.area)

    def _change(self, index: int, t: float) -> Change:
        area, *bounds = self._blobs.stats[index, :5].tolist()
        age, _, stands_out, stood_out = self._patches[index, :4].tolist()
        cells = Box(*bounds)
        self._background.retexture(cells)
        return Change(cells.scaled(self._grid.cell), t - age / TICKS_A_SECOND, (stands_out - stood_out) / area)
