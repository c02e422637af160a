"""Frames in, sights out."""

from collections.abc import Iterator, Sequence
from itertools import count

import cv2
import numpy as np

from edge.camera.frame import Frame
from edge.extraction.background import Background
from edge.extraction.blobs import Blobs
from edge.extraction.changes import Settler
from edge.extraction.displacements import Displacements
from edge.extraction.grid import Grid, layout_of
from edge.extraction.palms import PalmNet
from edge.extraction.search import Search
from edge.extraction.sight import Change, Displacement, Hand, Sight
from edge.extraction.skin import Skin
from edge.extraction.tracker import CERTAIN, Track, Tracker
from edge.geometry import Box, Point
from edge.native import arms, colours
from edge.native.marks import ARM, CHANGED, MOVING

TOWARD_TIP = 0.12  # the middle of a hand is a little beyond the middle of its palm
SHOW = 0.0  # the belief at which a hand is reported
DOUBT_A_RADIUS = 0.3  # and how much more it takes for each radius of its arm that does not show
OFF_TABLE_RADII = 1.0
RELEARN_S = 0.15, 10.0  # the skin table is rebuilt often at first, then seldom


class Extractor:
    def __init__(self, skin: Skin | None = None, table: Sequence[Point] = (), things: bool = False) -> None:
        """Hands and changes well outside `table`, a polygon in fractions of the picture, are left out.

        With `things`, sights also tell what has come and gone.
        """
        self._table, self._things = table, things
        self.skin = skin or Skin()
        self._ids = count(1)
        self._view: View | None = None

    def step(self, frame: Frame) -> Sight:
        if self._view is None or self._view.grid.layout != layout_of(frame):
            self._view = View(frame, self.skin, self._ids, self._table, self._things)
            return self._view.first(frame)
        return self._view.next(frame)

    def relearn(self) -> None:
        """The next frame becomes the background, and the skin table starts from its prior."""
        self._view, self.skin = None, Skin()


class View:
    """All that is known of one camera's picture. Its buffers are made once."""

    def __init__(
        self, frame: Frame, skin: Skin, ids: Iterator[int], table: Sequence[Point] = (), things: bool = False
    ) -> None:
        self.grid, self._skin = Grid(frame), skin
        self._table = np.array([(x * self.grid.columns, y * self.grid.rows) for x, y in table], np.float32)
        self.background = Background(self.grid)
        self._marks = self.background.marks
        self._blobs = Blobs(self.grid.shape)
        self.tracker = Tracker(PalmNet(self.grid, self.background, skin.table), self._marks, ids)
        self._search = Search(self.grid, self._marks, self.tracker)
        self._settler = Settler(self.grid, self.background)
        self._displacements = Displacements(self.grid, self.background) if things else None
        self._arms, self._unsettled = np.zeros((2, *self.grid.shape), np.uint8)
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
            if track.palm.odds > CERTAIN and track.looked == t and (track.moved == t or track.frames < 10):
                self._skin.see_palm(self.grid, track.palm.centre, track.palm.radius)
        for track in self._search.among_changes(t):
            self._trace(track)
        if self._displacements:
            self._displacements.before_settling()
        radius = self.tracker.usual_radius
        settled = self._settler.settle(t, radius)
        changes = [change for change in settled if self._touches_table(change.box)]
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
        seen = np.s_[:, : self.grid.columns]
        return Sight(frame, hands, changes, self.grid.cell, self._arms[seen], self._unsettled[seen], displacements)

    def _is_shown(self, track: Track) -> bool:
        centre = track.palm.centre + 2 * TOWARD_TIP * (track.palm.tip - track.palm.centre)
        point = centre.real + 0.5, centre.imag + 0.5
        if (
            track.frames < 2
            or track.belief < SHOW + DOUBT_A_RADIUS * track.unseen
            or not self.grid.bounds.contains(point)
        ):
            return False
        return self._is_on_table(track.palm.tip)

    def _touches_table(self, box: Box) -> bool:
        corners = (
            complex(box.left, box.top),
            complex(box.right, box.top),
            complex(box.left, box.bottom),
            complex(box.right, box.bottom),
        )
        return any(self._is_on_table(place / self.grid.cell) for place in (complex(*box.centre), *corners))

    def _is_on_table(self, place: complex) -> bool:
        if not len(self._table):
            return True
        inside = cv2.pointPolygonTest(self._table, (place.real, place.imag), True)
        return inside >= -OFF_TABLE_RADII * self.tracker.usual_radius

    def _hand(self, track: Track) -> Hand:
        palm, point, cell = track.palm, self.grid.point, self.grid.cell
        centre = point(palm.centre + TOWARD_TIP * (palm.tip - palm.centre))
        velocity = track.velocity.real * cell, track.velocity.imag * cell
        return Hand(track.id, centre, point(palm.tip), palm.radius * cell, point(track.entry), velocity)
