"""Notices what lies still across the edge of the picture.

Extraction holds such a patch back for seconds, since it may be someone leaning in. A card need not wait: an index
vouches for itself.
"""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from edge.extraction.sight import Sight
from edge.geometry import Array, Box

POLL_S = 0.15
BRIGHT = 0.6
"""Paper has this share of the picture's brightest luma. An arm's shadow, which also lingers, has not."""
MOVED, MOST_MOVED = 24, 0.06
"""A cell has moved if its luma has changed by so much, and a patch if this share of its cells have."""


def _is_same(cells: Array, one: Array, other: Array) -> bool:
    return bool(np.mean(cv2.absdiff(one, other)[cells] > MOVED) < MOST_MOVED)


def _reaches_edge(sight: Sight) -> bool:
    """Whether any cell on the picture's edge is unsettled but under no arm."""
    rows, columns = sight.unsettled.shape
    sides = (
        Box(0, 0, columns, 1),
        Box(0, rows - 1, columns, rows),
        Box(0, 0, 1, rows),
        Box(columns - 1, 0, columns, rows),
    )
    return any(side.survey(sight.unsettled)[0] > side.survey(sight.arms)[0] for side in sides)


def _bright_patches(sight: Sight, luma: Array, least_cells: float) -> Iterator[tuple[Box, Array]]:
    """Each one that touches the edge: its box in cells, and which cells of that are its own."""
    free = (sight.unsettled > 0) & (sight.arms == 0)
    bright = (free & (luma > int(BRIGHT * luma.max()))).view(np.uint8)
    if np.count_nonzero(bright) < least_cells:
        return
    for outline in cv2.findContours(free.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        left, top, width, height = cv2.boundingRect(outline)
        box = Box(left, top, left + width, top + height)
        if (
            min(left, top, free.shape[1] - box.right, len(free) - box.bottom) == 0
            and box.survey(bright)[0] >= least_cells
        ):
            yield box, free[box.slices()]


class Lingering:
    def __init__(self) -> None:
        self.patches: list[Box] = []
        """At rest and free of arms, but not yet settled."""
        self._due = -math.inf
        self._before: Array | None = None
        self._told: Array = np.empty(0)
        """Each cell's luma at the last poll, and when its patch was last told."""

    def poll(self, sight: Sight, least_side: float) -> list[Box]:
        """The patches that are new, or look different from when they were last returned."""
        if sight.frame.t < self._due:
            return []
        self._due, self.patches = sight.frame.t + POLL_S, []
        if not _reaches_edge(sight):
            self._before = None
            return []
        rows, columns = sight.unsettled.shape
        luma, news = sight.frame.sparse_luma(sight.cell)[:rows, :columns].copy(), []
        before, self._before = self._before, luma
        if before is None or before.shape != luma.shape:
            self._told = np.zeros_like(luma)
            return []
        for box, cells in _bright_patches(sight, luma, (least_side / sight.cell) ** 2):
            part = box.slices()
            if _is_same(cells, luma[part], before[part]):
                self.patches.append(box.scaled(sight.cell))
                if not _is_same(cells, luma[part], self._told[part]):
                    self._told[part] = luma[part]
                    news.append(self.patches[-1])
        return news

    def shows(self, sight: Sight, box: Box) -> bool:
        return box.overlaps_any(self.patches) and not box.survey(sight.arms, sight.cell)[0]
