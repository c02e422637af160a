"""The steps from a frame to a sight, for pictures of one size. Their buffers are made once."""

from collections.abc import Iterator, Sequence

import numpy as np

from edge.camera.frame import Frame
from edge.extraction.background import Background
from edge.extraction.blobs import Blobs
from edge.extraction.changes import Settler
from edge.extraction.displacements import Displacements
from edge.extraction.grid import Grid
from edge.extraction.palms import PalmNet
from edge.extraction.search import Search
from edge.extraction.sight import Change, Displacement, Hand, Sight
from edge.extraction.skin import Skin
from edge.extraction.surface import Surface
from edge.extraction.track import Track
from edge.extraction.tracker import Tracker
from edge.geometry import Point
from edge.native import arms, colours
from edge.native.marks import ARM, CHANGED, MOVING

TOWARD_TIP = 0.12  # the middle of a hand is a little beyond the middle of its palm
RELEARN_S = 0.15, 10.0  # the skin table is rebuilt often at first, then seldom


class Pipeline:
    def __init__(
        self, frame: Frame, skin: Skin, ids: Iterator[int], table: Sequence[Point] = (), things: bool = False
    ) -> None:
        self.grid, self._skin = Grid(frame), skin
        self._surface = Surface(self.grid, table)
        self.background = Background(self.grid)
        self._marks = self.background.marks
        self._blobs = Blobs(self.grid.shape)
        self.tracker = Tracker(PalmNet(self.grid, self.background, skin.table), self._marks, ids)
        self._search = Search(self.grid, self._marks, self.tracker)
        self._settler = Settler(self.grid, self.background)
        self._displacements = Displacements(self.grid, self.background) if things else None
        self._arms, self._unsettled = np.zeros((2, *self.grid.shape), np.uint8)
        self._masks = self._arms[:, : self.grid.columns], self._unsettled[:, : self.grid.columns]
        self._started = self._relearn_at = frame.t

    def first(self, frame: Frame) -> Sight:
        self._relearn(frame.t)
        for track in self._search.in_first_frame(frame.t):
            self._trace(track)
        return self._sight(frame, [Change(frame.box, frame.t, 0)])

    def next(self, frame: Frame) -> Sight:
        t = frame.t
        self._relearn(t)
        self.mark(frame)
        self.tracker.follow(t)
        for track in self.tracker.present:
            self._trace(track)
            if track.is_exemplary(t):
                self._skin.see_palm(self.grid, track.palm.centre, track.palm.radius)
        for track in self._search.among_changes(t):
            self._trace(track)
        if self._displacements:
            self._displacements.before_settling()
        radius = self.tracker.usual_radius
        settled = self._settler.settle(t, radius)
        changes = [change for change in settled if self._surface.touches(change.box, radius)]
        return self._sight(frame, changes, self._displacements.step(changes, t, radius) if self._displacements else ())

    def mark(self, frame: Frame) -> int:
        """The pixel pass: from the frame to blobs whose cells are marked. Returns how many there are."""
        self.grid.sample(frame)
        self.background.compare(frame.t)
        if blobs := self._blobs.label(self._marks, CHANGED):
            colours.mark_skin(self.grid.now, self._blobs.runs, self._skin.table, self.grid.black, self._marks)
        return blobs

    def _relearn(self, t: float) -> None:
        if t >= self._relearn_at:
            self._relearn_at = t + min(max(0.3 * (t - self._started), RELEARN_S[0]), RELEARN_S[1])
            self._skin.see_table(self.grid, self.background.picture)
            self._skin.rebuild()

    def _trace(self, track: Track) -> None:
        palm = track.palm
        track.entry, track.unseen = arms.trace(self._marks, self.grid.columns, palm.centre, palm.tip, palm.forearm)

    def _sight(self, frame: Frame, changes: list[Change], displacements: Sequence[Displacement] = ()) -> Sight:
        np.bitwise_and(self._marks, ARM, out=self._arms)
        np.bitwise_and(self._marks, ARM | CHANGED | MOVING, out=self._unsettled)
        hands = [self._hand(track) for track in self.tracker.present if self._is_shown(track)]
        return Sight(frame, hands, changes, self.grid.cell, *self._masks, displacements)

    def _is_shown(self, track: Track) -> bool:
        """A hand whose palm is just outside the picture still counts."""
        palm = track.palm
        knuckles = palm.centre + 2 * TOWARD_TIP * (palm.tip - palm.centre)
        in_view = self.grid.bounds.contains((knuckles.real + 0.5, knuckles.imag + 0.5))
        return in_view and track.is_believed and self._surface.holds(palm.tip, palm.radius)

    def _hand(self, track: Track) -> Hand:
        palm, point, cell = track.palm, self.grid.point, self.grid.cell
        centre = point(palm.centre + TOWARD_TIP * (palm.tip - palm.centre))
        velocity = track.velocity.real * cell, track.velocity.imag * cell
        return Hand(track.id, centre, point(palm.tip), palm.radius * cell, point(track.entry), velocity)
