"""The steps from a frame to a sight, for pictures of one size. Their buffers are made once."""

from collections.abc import Iterator, Sequence

import numpy as np

from edge.camera.frame import Frame
from edge.extraction.background import Background
from edge.extraction.changes import Settler
from edge.extraction.displacements import Displacements
from edge.extraction.grid import Grid
from edge.extraction.hands.extractor import HandExtractor
from edge.extraction.sight import Change, Displacement, Hand, Sight
from edge.extraction.skin import Skin
from edge.extraction.surface import Surface
from edge.geometry import Point
from native.marks import ARM, CHANGED, MOVING
from native.patches import select
from native.simd import mark_skin

RELEARN_S = 0.15, 10.0  # the skin table is rebuilt often at first, then seldom


class Pipeline:
    def __init__(
        self, frame: Frame, skin: Skin, ids: Iterator[int], table: Sequence[Point] = (), things: bool = False
    ) -> None:
        self.grid, self._skin = Grid(frame), skin
        self._surface = Surface(self.grid, table)
        self.background = Background(self.grid)
        self._marks = self.background.marks
        self.hands = HandExtractor(self.grid, self.background, skin, self._surface.outside, ids)
        self._settler = Settler(self.grid, self.background)
        self._displacements = Displacements(self.grid, self.background, frame.t) if things else None
        self._selected = np.zeros((2, *self.grid.shape), np.uint8)
        self._arms, self._unsettled = self._selected[:, :, : self.grid.columns]
        self._started = self._relearn_at = frame.t

    def first(self, frame: Frame) -> Sight:
        self._relearn(frame.t)
        hands = self.hands.first(frame.t)
        if self._displacements:
            self._displacements.step(hands, frame.t, 0)
        return self._sight(frame, hands, [Change(frame.box, frame.t, 0)])

    def next(self, frame: Frame) -> Sight:
        t = frame.t
        if t >= self._relearn_at:
            self._relearn(t)
        self.mark(frame)
        hands = self.hands.next(t)
        radius = self.hands.usual_radius
        changes, held = self._settler.settle(t, radius)
        changes = changes and self._surface.trimmed(changes, radius)
        held = held and self._surface.trimmed(held, radius)
        things = self._displacements.step(hands, t, radius) if self._displacements else ()
        return self._sight(frame, hands, changes, things, held)

    def mark(self, frame: Frame) -> None:
        """The pixel pass: from the frame to the marks of its cells."""
        self.grid.sample(frame)
        self.background.compare(frame.t)
        mark_skin(self.grid.now, self._skin.table, self.grid.black, self._marks)

    def _relearn(self, t: float) -> None:
        self._relearn_at = t + min(max(0.3 * (t - self._started), RELEARN_S[0]), RELEARN_S[1])
        self._skin.see_table(self.grid, self.background.picture)
        self._skin.rebuild()

    def _sight(
        self,
        frame: Frame,
        hands: list[Hand],
        changes: list[Change],
        things: Sequence[Displacement] = (),
        held: Sequence[Change] = (),
    ) -> Sight:
        select(self._marks, ARM, ARM | CHANGED | MOVING, self._selected)
        return Sight(frame, hands, changes, self.grid.cell, self._arms, self._unsettled, things, held)
