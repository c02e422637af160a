"""From the marked grid to the hands that the layers above are given."""

from collections.abc import Iterator
from math import exp

from edge.extraction.background import Background
from edge.extraction.grid import Grid
from edge.extraction.hands.arms import trace_arm
from edge.extraction.hands.cascade import Cascade
from edge.extraction.hands.nets import shipped_nets
from edge.extraction.hands.search import HandSearch
from edge.extraction.hands.track import HandTrack
from edge.extraction.hands.tracker import LIVELY_S, HandTracker
from edge.extraction.pyramid import Pyramid
from edge.extraction.sight import Hand
from edge.extraction.skin import Skin
from edge.geometry import Array
from native.marks import Marks

TOWARD_TIP = 0.08  # the middle of a hand is a little beyond the middle of its palm
ONCE = -0.3  # a track is given out only once it has had these odds


class HandExtractor:
    def __init__(self, grid: Grid, background: Background, skin: Skin, off_table: Array, ids: Iterator[int]) -> None:
        """`off_table` is each cell's distance from the table. Hands well off it are followed, but not given out."""
        self._grid, self._background, self._skin, self._off_table = grid, background, skin, off_table
        self._marks = Marks(background.marks, grid.columns)
        self._pyramid = Pyramid(grid.shape, grid.columns, grid.black)
        self._tracker = HandTracker(Cascade(grid, self._pyramid, shipped_nets()), self._marks, ids)
        self._search = HandSearch(grid, self._marks, self._pyramid, shipped_nets().finder, self._tracker)

    @property
    def usual_radius(self) -> float:
        """Of a palm, in cells. Zero until a hand has been seen."""
        return self._tracker.usual_radius

    def first(self, t: float) -> list[Hand]:
        """The hands in the frame that became the background."""
        self._tracker.t = t
        self._pyramid.show(self._grid.now, self._background.picture, self._background.marks)
        self._search.in_first_frame(t)
        return self._hands()

    def next(self, t: float) -> list[Hand]:
        """The hands in the grid's newest frame. Marks their arms, and teaches the skin table."""
        self._pyramid.show(self._grid.now, self._background.picture, self._background.marks)
        self._tracker.follow(t)
        for track in self._tracker.present:
            if t - track.moved < LIVELY_S or track.is_believed():  # or a doubtful patch would hide cards for good
                track.entry = trace_arm(self._marks, track.palm)
            if track.is_exemplary(t):
                self._skin.see_palm(self._grid, track.palm.centre, track.palm.radius)
        self._search.among_changes(t)
        self._search.by_looks(t)
        return self._hands()

    def expect(self, hand: int, shift: complex) -> None:
        """In the next frame, a hidden hand may also turn up this many pixels from where it was last seen."""
        self._tracker.expect(hand, shift / self._grid.cell)

    def _hands(self) -> list[Hand]:
        return [self._hand(track) for track in self._tracker.present if self._is_shown(track)]

    def _is_shown(self, track: HandTrack) -> bool:
        """A hand whose palm is just outside the picture still counts."""
        palm, tracker = track.palm, self._tracker
        return (
            track.highest > (ONCE if tracker.usual_radius else 0)  # at first, its size is no check on it
            and track.is_believed()
            and self._marks.contains(palm.centre + 2 * TOWARD_TIP * (palm.tip - palm.centre))
            and self._off_table.item(self._marks.nearest(palm.tip)) <= palm.radius
            and not tracker.is_on_an_arm(track)
        )

    def _hand(self, track: HandTrack) -> Hand:
        palm, cell, pixel = track.palm, self._grid.cell, self._marks.pixel
        return Hand(
            track.id,
            pixel(palm.centre + TOWARD_TIP * (palm.tip - palm.centre), cell),
            pixel(track.fingertip(), cell),
            palm.radius * cell,
            pixel(track.entry, cell),
            (track.velocity.real * cell, track.velocity.imag * cell),
            1 / (1 + exp(-track.holding)),
            1 / (1 + exp(-track.odds_of_down())),
        )
