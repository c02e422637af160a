"""Frames in, sights out."""

import numpy as np

from edge.camera.frame import Frame
from edge.extraction.background import Background
from edge.extraction.blobs import Blobs
from edge.extraction.changes import Settler
from edge.extraction.grid import Grid, layout_of
from edge.extraction.limbs import Limb, LimbFinder
from edge.extraction.sight import Change, Hand, Sight
from edge.extraction.skin import Skin
from edge.extraction.tracker import Tracker
from edge.native import colours
from edge.native.limbs import STEP
from edge.native.marks import ARM, CHANGED, MOVING, SHADED, SKIN

LEAST_RADIUS = 9


class Extractor:
    def __init__(self) -> None:
        self.skin = Skin()
        self.tracker = Tracker()
        self.grid: Grid | None = None
        self.radius = 0.0
        self.radii: list[int] = []
        self.limbs: list[Limb] = []

    def _start(self, frame: Frame) -> Grid:
        self.grid = grid = Grid(frame)
        self.background = Background(grid)
        self.blobs = Blobs(grid.shape)
        self.finder = LimbFinder(grid, self.blobs.capacity)
        self.settler = Settler(grid, self.background, self.blobs.capacity)
        self.arms, self.unsettled = np.zeros((2, *grid.shape), np.uint8)
        self.started = self.next_rebuild = frame.t
        return grid

    def step(self, frame: Frame) -> Sight:
        changes = []
        grid = self.grid
        if grid is None or grid.layout != layout_of(frame):
            grid = self._start(frame)
            changes.append(Change(frame.box, frame.t, 0))
        else:
            grid.sample(frame)
        t, marks = frame.t, self.background.marks
        if t >= self.next_rebuild:
            self.next_rebuild = t + min(max(0.2 * (t - self.started), 0.2), 5)
            self.skin.see_table(grid, self.background.picture, np.ones((grid.rows, grid.columns), np.uint8))
            self.skin.rebuild()
            self.finder.survey(self.background.picture)
        self.background.compare(t)
        hands = []
        self.limbs = []
        if self.blobs.label(marks, CHANGED | SHADED):
            colours.mark_skin(grid.now, self.blobs.runs, self.skin.table, grid.black, marks)
            hands = self._hands(grid, t)
            if self.blobs.label(marks, CHANGED | SHADED, ARM):
                if frame.index % 2:
                    self._adopt(grid, t)
                changes += self.settler.settle(self.blobs, self.finder.gates[0], t)
        np.bitwise_and(marks, ARM, out=self.arms)
        np.bitwise_and(marks, ARM | CHANGED | MOVING, out=self.unsettled)
        return Sight(frame, hands, changes, grid.cell, self.arms[:, : grid.columns], self.unsettled[:, : grid.columns])

    def _hands(self, grid: Grid, t: float) -> list[Hand]:
        marks = self.background.marks
        limbs = self.limbs = self.finder.find(marks, self.blobs, SKIN, max(LEAST_RADIUS, int(0.3 * self.radius)))
        found = [
            Hand(
                0,
                grid.point(limb.x / STEP, limb.y / STEP),
                grid.point(limb.tip_x, limb.tip_y),
                limb.radius * grid.cell / STEP,
                grid.point(limb.entry_x, limb.entry_y),
                (0, 0),
            )
            for limb in limbs
        ]
        matched = self.tracker.match(found, t)
        hands = []
        for index, limb in enumerate(limbs):
            track = matched.get(index)
            anchored = limb.gap <= 0.03 * grid.rows
            if anchored or track:
                self.finder.paint(marks, index)
            size = self.radius or limb.radius
            if track:
                if limb.radius < 0.4 * size or limb.length < 1.5 * size:
                    continue
                track.follow(found[index], t)
            elif anchored and 0.55 * size < limb.radius < 1.8 * size and limb.length > 2 * size and limb.changed > 30:
                track = self.tracker.start(found[index], t)
            else:
                continue
            hands.append(track.hand)
            if limb.moving > 10 and limb.length > 2.5 * limb.radius:
                self.skin.see_hand(grid, marks, limb.palm_x, limb.palm_y, 3 * limb.radius // (2 * STEP))
        for limb in limbs:
            if limb.moving > 10 and limb.length > 2.5 * limb.radius and limb.gap <= 1 and limb.changed > 50:
                self.radii.append(limb.radius)
                self.radii = self.radii[-200:]
                self.radius = sorted(self.radii)[int(len(self.radii) * 0.65)]
        return hands

    def _adopt(self, grid: Grid, t: float) -> None:
        marks = self.background.marks
        least = max(LEAST_RADIUS, int(0.6 * self.radius))
        if self.blobs.stats[:, 0].max() < 6 * (least / STEP) ** 2:
            return
        for limb in self.finder.find(marks, self.blobs, CHANGED, least):
            if (
                limb.gap <= 1
                and limb.moving > 5
                and limb.length > 3 * limb.radius
                and limb.radius < 1.6 * (self.radius or 1e9)
            ):
                self.skin.see_hand(grid, marks, limb.palm_x, limb.palm_y, limb.radius // STEP)
