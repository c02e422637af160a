"""What the cards that were read have shown of the camera: the table's plane, and whether the picture is mirrored."""

from collections.abc import Sequence

from edge.camera.frame import Frame
from edge.camera.table_plane import SIZE_ERROR, LocalView, TablePlane
from edge.geometry import Point
from edge.objects.cards import UNREAD
from edge.objects.cards.edges import CARD_WIDTH_MM, measure
from edge.objects.cards.mirror import MirrorVote
from edge.objects.cards.reader import Mark
from edge.objects.cards.sighting import assemble

ENOUGH_VIEWS, MOST_VIEWS, SAME_PLACE_MM = 5, 15, 15
MOST_SCALE_ERROR = 0.15
"""Beyond this, the finder's guess of a card's width is as good."""
LEAST_SQUASH, MOST_SQUASH = 0.06, 0.4
"""Less is no more than a bridge card differs from a poker card. More is a tilt of over 65 degrees, or a mistake."""


class CameraSurvey:
    def __init__(self) -> None:
        self.plane: TablePlane | None = None
        self.mirror = MirrorVote()
        self._views: list[LocalView] = []

    def knows(self, point: Point) -> bool:
        """Whether one more card there would teach nothing."""
        return bool(self.plane and len(self._views) >= ENOUGH_VIEWS and self.plane.scale_error(point) < 2 * SIZE_ERROR)

    def learn(self, frame: Frame, marks: Sequence[Mark]) -> None:
        views = (measure(frame, card) for card in assemble(marks) if card.rank != UNREAD)
        if sound := [view for view in views if view and abs(view.squash) < MOST_SQUASH]:
            kept = [
                old for old in self._views if all(abs(old.at - new.at) > SAME_PLACE_MM * new.scale for new in sound)
            ]
            self._views = (kept + sound)[-MOST_VIEWS:]
            self.plane = TablePlane.fit(self._views, max(frame.shape))

    def squash_at(self, point: Point) -> complex:
        """0 where the camera looks about straight down, or nothing is known."""
        squash = self.plane.view(point).squash if self.plane else 0j
        return squash * min(MOST_SQUASH / abs(squash), 1) if abs(squash) > LEAST_SQUASH else 0j

    def card_width_at(self, point: Point) -> float | None:
        """In pixels. None too far from any card that was measured."""
        if not self.plane or self.plane.scale_error(point) > MOST_SCALE_ERROR:
            return None
        return CARD_WIDTH_MM * self.plane.view(point).scale
