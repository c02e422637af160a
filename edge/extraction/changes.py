"""Takes what has come to rest into the background, and says where the table changed."""

import math
from heapq import nlargest

import numpy as np

from edge.extraction.background import NOISY, TICKS_A_SECOND, Background
from edge.extraction.blobs import Blobs
from edge.extraction.grid import Grid
from edge.extraction.sight import Change
from edge.geometry import Box
from native.marks import ARM, CHANGED, SHADED
from native.patches import settle

MOST_CHANGES = 32  # in one frame; the smallest of any more are not told


class Settler:
    def __init__(self, grid: Grid, background: Background) -> None:
        self._grid, self._background = grid, background
        self._blobs = Blobs(grid.shape)
        self._patches = np.zeros((self._blobs.capacity, 9), np.int32)
        self._rested = np.zeros(self._blobs.capacity, np.int32)

    def settle(self, t: float, palm_radius: float) -> tuple[list[Change], list[Change]]:
        """What has settled, and what is at rest but held back, since it comes in from the edge as a person does."""
        grid, background, blobs = self._grid, self._background, self._blobs
        if not blobs.label(background.marks, CHANGED | SHADED, ARM):
            return [], []
        count = settle(
            grid.now, background.clocks, blobs.runs, blobs.stats, grid.columns, int(math.pi * palm_radius**2),
            background.noise > NOISY, background.picture, background.marks, self._patches, self._rested,
        )  # fmt: skip
        changes, held = list[Change](), list[Change]()
        for index in self._rested[:count].tolist() if count else ():
            area, *bounds = blobs.stats[index, :5].tolist()
            age, _, stands_out, stood_out, is_held = self._patches[index, :5].tolist()
            cells = Box(*bounds)
            change = Change(cells.scaled(grid.cell), t - age / TICKS_A_SECOND, (stands_out - stood_out) / area)
            (held if is_held else changes).append(change)
            if not is_held:
                background.retexture(cells)
        if len(changes) > MOST_CHANGES:
            changes = nlargest(MOST_CHANGES, changes, lambda change: change.box.area)
        return changes, held
