"""Finds whole things that have come or gone, by comparing the background with what it was before.

A thing is uncovered bit by bit, and an arm or a shadow may sink into the background and out again. Judging only
when all is calm around a difference sees each thing once and whole, and the rest not at all.
"""

import math

import cv2
import numpy as np

from edge.extraction.background import SQUARE, Background
from edge.extraction.blobs import Blobs
from edge.extraction.grid import Grid
from edge.extraction.sight import Change, Displacement
from edge.geometry import Box, Image
from edge.native import simd
from edge.native.marks import ARM, CHANGED, MOVING, SHADED

EVERY_S = 0.1
LEAST_RADII = 0.45  # the side of the smallest thing, in palm radii: about 2 cm
MARGIN = 2  # cells around a thing that must be calm, and that it is compared with
CLEARLY = 1.25


class Displacements:
    def __init__(self, grid: Grid, background: Background) -> None:
        self._grid, self._background = grid, background
        self._blobs = Blobs(grid.shape)
        self._marks, self._clocks = np.zeros_like(background.marks), np.zeros_like(background.clocks)
        self._pending: list[Change] = []
        self._due = 0.0

    def before_settling(self) -> None:
        if not self._pending:
            self._background.former[:] = self._background.picture

    def step(self, changes: list[Change], t: float, palm_radius: float) -> list[Displacement]:
        self._pending += changes
        if not self._pending or t < self._due:
            return []
        self._due = t + EVERY_S
        found, waiting = [], []
        for index in self._differences(max(LEAST_RADII * palm_radius, 2) ** 2):
            bounds = self._blobs.stats[index, 1:5].tolist()
            around, box = (
                Box(*bounds).grown(MARGIN - 1).intersection(self._grid.bounds).slices(),
                self._grid.box(*bounds),
            )
            causes = [change for change in self._pending if change.box.overlaps(box)]
            if np.count_nonzero(self._background.marks[around] & (ARM | CHANGED | MOVING)) > 1:
                waiting.append(Change(box, min((cause.since for cause in causes), default=t), 0))
                continue
            if causes and (thing := self._judge(index, around, box, min(cause.since for cause in causes))):
                found.append(thing)
            self._background.former[:, *around] = self._background.picture[:, *around]
        self._pending = waiting
        return found

    def _differences(self, least_area: float) -> list[int]:
        background, picture = self._background, self._background.picture
        simd.compare(
            picture, picture, background.former, background.texture, self._clocks, self._marks,
            self._grid.black, int(background.noise), 0, True,
        )  # fmt: skip
        # A thing's parts are joined, since some of it may have the colour of what it lies on.
        self._blobs.label(cv2.dilate(self._marks, SQUARE), CHANGED | SHADED)
        return np.flatnonzero(self._blobs.stats[:, 0] >= (math.sqrt(least_area) + 2) ** 2).tolist()

    def _judge(self, index: int, around: tuple[slice, slice], box: Box, since: float) -> Displacement | None:
        differs = self._marks[around] != 0
        if self._marks[around].size == np.count_nonzero(differs):
            return None
        now, before = (
            unlikeness(picture[:, *around], differs) for picture in (self._background.picture, self._background.former)
        )
        area, _, _, _, _, x, y, xx, xy, yy = self._blobs.stats[index].tolist()
        angle = 0.5 * math.atan2(2 * (xy - x * y / area), xx - yy - (x * x - y * y) / area) % math.pi
        print(
            "   judge", [round(v) for v in box.centre], int(differs.sum()), round(now), round(before), round(since, 1)
        ) if DEBUG else None
        return Displacement(box.grown(-self._grid.cell), angle, since, now * CLEARLY > before, before * CLEARLY > now)


DEBUG = False


def unlikeness(picture: Image, differs: Image) -> float:
    """How far the colours of the differing cells are from those of the others, on average."""
    cells = picture.transpose(1, 2, 0).astype(np.int16)
    inside, outside = cells[differs], cells[~differs]
    inside, outside = inside[:: 1 + len(inside) // 64], outside[:: 1 + len(outside) // 64]
    distances = np.abs(inside[:, None] - outside).sum(axis=2)
    quartile = len(outside) // 4
    return float(np.partition(distances, quartile, axis=1)[:, quartile].mean())
