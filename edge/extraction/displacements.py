"""Finds whole things that have come or gone, by comparing the background with what it was before.

A thing is uncovered bit by bit, and an arm or a shadow may sink into the background and out again. Judging only
when all is calm around a difference sees each thing once and whole, and the rest not at all.
"""

import math

import cv2
import numpy as np

from edge.extraction.background import SQUARE, TICKS_A_SECOND, Background
from edge.extraction.blobs import Blobs
from edge.extraction.grid import Grid
from edge.extraction.sight import Change, Displacement
from edge.geometry import Box, Image, level_angle
from edge.native import simd
from edge.native.marks import ARM, CHANGED, MOVING, SHADED

EVERY_S = 0.1
PATIENCE_S = 2.5
LEAST_AREA = 0.3  # of the palm radius squared: a coin
LONGEST_AT_EDGE = 2.5  # palm radii
CLEARLY = 1.5
LEAST_CONTRAST = 18


class Displacements:
    def __init__(self, grid: Grid, background: Background) -> None:
        self._grid, self._background = grid, background
        self._former = background.copy_in_same_light()
        self._blobs = Blobs(grid.shape)
        self._marks, self._clocks = np.zeros_like(background.marks), np.zeros_like(background.clocks)
        self._since = np.full(grid.shape, np.inf)
        self._due = math.inf

    def before_settling(self) -> None:
        if self._due == math.inf:
            self._former[:] = self._background.picture

    def step(self, changes: list[Change], t: float, palm_radius: float) -> list[Displacement]:
        for change in changes:
            self._note(change.box.slices(self._grid.cell), t)
        if t < self._due:
            return []
        self._due, found = math.inf, []
        for blob in self._differences(LEAST_AREA * palm_radius**2):
            around = Box(*blob[1:5]).grown(1).intersection(self._grid.bounds).slices()
            if np.count_nonzero(self._background.marks[around] & (ARM | CHANGED | MOVING)) > 1:
                self._due = t + EVERY_S
                if self._may_be_someone(Box(*blob[1:5]), palm_radius):
                    self._let_go(around, t)
                continue
            if thing := self._judge(blob, around, palm_radius):
                found.append(thing)
            self._former[:, *around] = self._background.picture[:, *around]
            self._since[around] = np.inf
        return found

    def _let_go(self, part: tuple[slice, slice], t: float) -> None:
        """A wide change of light may never be calm all over, and would hide the things that are put down in it."""
        old = self._since[part] < t - PATIENCE_S
        np.copyto(self._former[:, *part], self._background.picture[:, *part], where=old)
        self._since[part][old] = np.inf

    def _note(self, part: tuple[slice, slice], t: float) -> None:
        """Keeps the time at which each cell that has just settled was first disturbed."""
        age = self._background.clocks[1][part]
        np.minimum(self._since[part], np.where(age > 0, t - age / TICKS_A_SECOND, np.inf), out=self._since[part])
        self._due = min(self._due, t + EVERY_S / 2)

    def _differences(self, least_area: float) -> list[list[int]]:
        background, picture = self._background, self._background.picture
        simd.compare(
            picture, picture, self._former, background.texture, self._clocks, self._marks,
            self._grid.black, int(background.noise), 0, True,
        )  # fmt: skip
        self._since[self._marks == 0] = np.inf
        # A thing's parts are joined, since some of it may have the colour of what it lies on.
        self._blobs.label(np.asarray(cv2.dilate(self._marks, SQUARE), np.uint8), CHANGED | SHADED)
        return list(self._blobs.stats[self._blobs.stats[:, 0] >= (math.sqrt(least_area) + 2) ** 2].tolist())

    def _judge(self, blob: list[int], around: tuple[slice, slice], palm_radius: float) -> Displacement | None:
        area, left, top, right, bottom, x, y, xx, xy, yy = blob
        differs, box = self._marks[around] != 0, Box(left, top, right, bottom)
        if self._may_be_someone(box, palm_radius):
            return None
        since = self._since[around][differs]
        if not max(LEAST_AREA * palm_radius**2, 3) < len(since) < differs.size:
            return None
        now, before = (unlikeness(p[:, *around], differs) for p in (self._background.picture, self._former))
        if max(now, before) < LEAST_CONTRAST:
            return None
        return Displacement(
            self._grid.box(left + 1, top + 1, right - 1, bottom - 1),
            level_angle(0.5 * math.atan2(2 * (xy - x * y / area), xx - yy - (x * x - y * y) / area)),
            float(np.sort(since)[len(since) // 3]),
            arrived=now * CLEARLY > before,
            left=before * CLEARLY > now,
        )

    def _may_be_someone(self, box: Box, palm_radius: float) -> bool:
        """Whatever is long and touches the edge, or lies along it, is taken for part of a person."""
        along_side = box.height if box.left == 0 or box.right >= self._grid.columns else 0
        along_end = box.width if box.top == 0 or box.bottom == self._grid.rows else 0
        if not along_side and not along_end:
            return False
        longest = max(box.width, box.height)
        return longest > LONGEST_AT_EDGE * palm_radius or longest in (along_side, along_end)


def unlikeness(picture: Image, differs: Image) -> float:
    """How far the colours of the differing cells are from those of the others, on average."""
    cells = picture.transpose(1, 2, 0).astype(np.int16)
    inside, outside = cells[differs], cells[~differs]
    inside, outside = inside[:: 1 + len(inside) // 64], outside[:: 1 + len(outside) // 64]
    distances = np.abs(inside[:, None] - outside).sum(axis=2)
    quartile = len(outside) // 4
    return float(np.partition(distances, quartile, axis=1)[:, quartile].mean())
