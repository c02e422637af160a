"""Takes what has come to rest into the background, and says where the table changed."""

import numpy as np

from edge.extraction.background import TICKS_A_SECOND, Background
from edge.extraction.blobs import Blobs
from edge.extraction.grid import Grid
from edge.extraction.sight import Change
from edge.geometry import Array
from edge.native import patches

REST, LONG_REST, EDGE_REST, NEVER = 4, 15, 100, 256  # ticks
LEAST_CELLS = 3


class Settler:
    def __init__(self, grid: Grid, background: Background, capacity: int) -> None:
        self._grid, self._background = grid, background
        self._measures = np.zeros((capacity, 6), np.int64)
        self._rests = np.zeros(capacity, np.int32)

    def settle(self, blobs: Blobs, gaps: Array, t: float) -> list[Change]:
        """`blobs` is all that differs from the background and is no arm."""
        grid, background = self._grid, self._background
        measures, rests = self._measures[: len(blobs.stats)], self._rests[: len(blobs.stats)]
        patches.measure(background.clocks, background.marks, blobs.runs, REST, LONG_REST, measures)
        rests[:] = REST
        changes = []
        for index in np.flatnonzero(blobs.stats[:, 0] >= LEAST_CELLS).tolist():
            area, left, top, right, bottom = blobs.stats[index, :5].tolist()
            rested, long_rested, tinted, _, beside_arm, age = measures[index].tolist()
            rest = REST if rested >= 0.95 * area else LONG_REST if long_rested >= 0.5 * area else NEVER
            if rest != NEVER and beside_arm and tinted < 0.25 * area:
                rest = NEVER
            if rest != NEVER:
                now, was = patches.contrast(grid.now, background.picture, blobs.runs, index, grid.columns)
                at_edge = left == 0 or top == 0 or right == grid.columns or bottom == grid.rows
                if at_edge and now > 0.7 * was:
                    rest = EDGE_REST if age >= EDGE_REST and long_rested >= 0.95 * area else NEVER
                if rest != NEVER:
                    changes.append(
                        Change(grid.box(left, top, right, bottom), t - age / TICKS_A_SECOND, (now - was) / area)
                    )
            rests[index] = min(rest, LONG_REST) if rest != NEVER else NEVER
        patches.absorb(grid.now, background.clocks, blobs.runs, rests, background.picture, background.marks)
        if changes:
            background.retexture()
        return changes
