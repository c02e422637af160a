"""A second line of defence for the betting spots, where a chip taken for part of an arm would never settle."""

from collections.abc import Sequence
from math import inf

import cv2

from edge.extraction.sight import Change, Hand, Sight
from edge.geometry import Box, Point

STUCK_S, UNDER_HAND_S, AGAIN_S = 0.6, 1.6, 2.0
"""A hand at the place buys more time, but not for ever: the hand may be the chip."""
LARGEST_SPOT = 12
"""In chip radii. Larger places are crossed by resting arms too often."""


class Lookout:
    """Notices small watched places that stay unreadable. It tests one place a step."""

    def __init__(self) -> None:
        self.stuck: dict[Box, float] = {}
        """Places where the masks are not to be believed, and when each was last reported."""
        self._hidden_since: dict[Box, float] = {}
        self._turn = 0

    def step(self, sight: Sight, attention: Sequence[Box], radius: float) -> list[Change]:
        """A change for a place that is stuck, repeated now and then while it stays so."""
        self._turn += 1
        for place in [place for place in self._hidden_since if place not in attention]:
            self._release(place)
        small = [box for box in attention if max(box.width, box.height) <= LARGEST_SPOT * radius]
        if not small:
            return []
        box, now = small[self._turn % len(small)], sight.frame.t
        patch = _unsettled_part(sight, box)
        if min(patch.width, patch.height) < radius:
            self._release(box)
            return []
        since = self._hidden_since.setdefault(box, now)
        patience = UNDER_HAND_S if any(_is_at(hand, box) for hand in sight.hands) else STUCK_S
        if now - since < patience or now - self.stuck.get(box, -inf) < AGAIN_S:
            return []
        self.stuck[box] = now
        return [Change(patch, since, 0)]

    def doubts(self, place: Point, radius: float) -> bool:
        return any(box.grown(radius).contains(place) for box in self.stuck)

    def _release(self, box: Box) -> None:
        self._hidden_since.pop(box, None)
        self.stuck.pop(box, None)


def _is_at(hand: Hand, box: Box) -> bool:
    return box.contains(hand.tip) or box.grown(hand.radius / 2).contains(hand.centre)


def _unsettled_part(sight: Sight, box: Box) -> Box:
    rows, columns = box.slices(sight.cell)
    x, y, width, height = cv2.boundingRect(sight.unsettled[rows, columns])
    left, top = (columns.start + x) * sight.cell, (rows.start + y) * sight.cell
    return Box(left, top, left + width * sight.cell, top + height * sight.cell)
