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
from edge.extraction.regions import Happening, chances, windows
from edge.extraction.sight import Change, Displacement
from edge.geometry import Box, level_angle
from native import simd
from native.marks import ARM, CHANGED, MOVING, SHADED
from native.previous import PreviousBackground

EVERY_S = 0.1
PATIENCE_S = 2.5
LEAST_AREA = 0.2  # of the palm radius squared: a pawn, or a small coin
LONGEST_AT_EDGE, DEEPEST_SLIVER = 2.5, 1.25  # palm radii
MAYBE_LIGHT = 0.2  # the chance at which nothing is told, since light changes far more often than things move


class Displacements:
    def __init__(self, grid: Grid, background: Background) -> None:
        self._grid, self._background = grid, background
        self._previous = PreviousBackground(
            background.copy_in_same_light(), background.picture, background.clocks[1], TICKS_A_SECOND
        )
        self._blobs = Blobs(grid.shape)
        self._marks, self._clocks = np.zeros_like(background.marks), np.zeros_like(background.clocks)
        self._joined = np.zeros_like(self._marks)
        self._due = math.inf

    def before_settling(self) -> None:
        if self._due == math.inf:
            self._previous.picture[:] = self._background.picture

    def step(self, changes: list[Change], t: float, palm_radius: float) -> list[Displacement]:
        for change in changes:
            self._previous.note(change.box.scaled(1 / self._grid.cell), t)
            self._due = min(self._due, t + EVERY_S / 2)
        if t < self._due:
            return []
        self._due, found = math.inf, []
        for blob in self._differences((math.sqrt(LEAST_AREA) * palm_radius + 2) ** 2):
            box = Box(*blob[1:5])
            around, someone = box.grown(1).intersection(self._grid.bounds), self._may_be_someone(box, palm_radius)
            if around.survey(self._background.marks, 1, ARM | CHANGED | MOVING)[0] > 1:
                self._due = t + EVERY_S
                if someone:
                    # A wide change of light may never be calm all over, and would hide what is put down in it.
                    self._previous.accept(around, before=t - PATIENCE_S)
                continue
            if not someone and (thing := self._judge(blob, around.slices(), palm_radius)):
                found.append(thing)
                self._take_in_shade(around.slices())
            self._previous.accept(around)
        return found

    def _take_in_shade(self, around: tuple[slice, slice]) -> None:
        """Part of a dark thing may pass for shadow, which settles late, and would then be told again."""
        shaded = self._background.marks[around] & SHADED != 0
        np.copyto(self._background.picture[:, *around], self._grid.now[:, *around], where=shaded)

    def _differences(self, least_area: float) -> list[list[int]]:
        background, picture = self._background, self._background.picture
        simd.compare(
            picture, picture, self._previous.picture, background.texture, self._clocks, self._marks,
            self._grid.black, int(background.noise), 0, True,
        )  # fmt: skip
        self._previous.keep_times(self._marks)
        # A thing's parts are joined, since some of it may have the colour of what it lies on.
        cv2.dilate(self._marks, SQUARE, self._joined)
        self._blobs.label(self._joined, CHANGED | SHADED)
        return [blob for blob in self._blobs.stats.tolist() if blob[0] >= least_area]

    def _judge(self, blob: list[int], around: tuple[slice, slice], palm_radius: float) -> Displacement | None:
        area, left, top, right, bottom, x, y, xx, xy, yy = blob
        differs = self._marks[around] != 0
        since = self._previous.since[around][differs]
        if not max(LEAST_AREA * palm_radius**2, 3) < len(since) < differs.size:
            return None
        grid, box = self._grid, Box(left, top, right, bottom)
        said = chances(*windows(self._previous.picture, grid.now, grid.columns, grid.black, box))
        happening = max((Happening.ADDED, Happening.TAKEN, Happening.MOVED), key=said.item)
        # A person reaches in from the edge. What lies clear of it is a thing, however like a sleeve it looks.
        if said[Happening.LIGHT] > MAYBE_LIGHT or (self._is_at_edge(box) and said.argmax() == Happening.PERSON):
            return None
        return Displacement(
            box.grown(-1).scaled(grid.cell),
            level_angle(0.5 * math.atan2(2 * (xy - x * y / area), xx - yy - (x * x - y * y) / area)),
            float(np.sort(since)[len(since) // 3]),
            arrived=happening != Happening.TAKEN,
            left=happening != Happening.ADDED,
        )

    def _may_be_someone(self, box: Box, palm_radius: float) -> bool:
        """Whatever is long and touches the edge, or is a sliver along it, is taken for part of a person."""
        depth, length = (box.width, box.height) if self._is_at_side(box) else (box.height, box.width)
        is_sliver = depth <= min(length, DEEPEST_SLIVER * palm_radius)
        return self._is_at_edge(box) and (is_sliver or max(depth, length) > LONGEST_AT_EDGE * palm_radius)

    def _is_at_edge(self, box: Box) -> bool:
        return self._is_at_side(box) or box.top == 0 or box.bottom == self._grid.rows

    def _is_at_side(self, box: Box) -> bool:
        return box.left == 0 or box.right >= self._grid.columns
