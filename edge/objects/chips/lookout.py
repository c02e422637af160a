"""A second line of defence for the betting spots, where a chip taken for part of an arm would never settle."""

from collections.abc import Sequence
from math import inf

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
        self._given: tuple[Sequence[Box], float] = (), 0.0
        self._small: list[Box] = []

    def step(self, sight: Sight, attention: Sequence[Box], radius: float) -> list[Change]:
        """A change for a place that is stuck, repeated now and then while it stays so."""
        self._turn += 1
        if (attention, radius) != self._given:
            self._given = list(attention), radius
            self._small = [box for box in attention if max(box.width, box.height) <= LARGEST_SPOT * radius]
            for place in [place for place in self._hidden_since if place not in attention]:
                self._release(place)
        small = self._small
        if not small:
            return []
        box, now = small[self._turn % len(small)], sight.frame.t
        patch = box.around_set(sight.unsettled, sight.cell)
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
