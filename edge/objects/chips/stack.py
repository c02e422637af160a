"""A stack of chips on the table, and the hands that may have handled it."""

from collections import deque
from dataclasses import dataclass
from math import dist, hypot

from edge.extraction.sight import Hand, Sight
from edge.geometry import Box, Point
from edge.objects.chips.settings import SeenColor

TRAIL_S, MOST_STEPS = 5.0, 60
REACH = 2.2
"""How far from its fingers a hand can have moved chips, in half widths of its palm."""


@dataclass(slots=True, eq=False)
class Stack:
    """One chip or more. Positions are pixels, and describe the top face."""

    id: int
    centre: Point
    radius: float
    color: SeenColor
    value: float | None
    """What the top chip is worth."""
    confidence: float
    since: float
    """When it was put down."""
    changed: float
    """When it was put down or last changed."""
    hand: int | None
    """The hand under which that happened."""
    changes: int = 0
    """How often its top chip has changed colour, turned or shifted."""
    disturbed: float | None = None
    """When it was covered, if it has not been seen again since."""

    @property
    def box(self) -> Box:
        return Box.around(self.centre, self.radius)


class Trail:
    """Where the hands have lately been."""

    def __init__(self) -> None:
        self._steps: deque[tuple[float, list[Hand]]] = deque(maxlen=MOST_STEPS)

    def extend(self, sight: Sight) -> None:
        if sight.hands:
            self._steps.append((sight.frame.t, list(sight.hands)))

    def handler(self, place: Point, since: float, now: float) -> tuple[int | None, float]:
        """The hand that paused nearest to a place, and when. With no such hand, None and `since`."""
        visits = [
            (distance + hypot(*hand.velocity) / (10 * hand.radius) + 0.15 * (now - t), hand.id, t)
            for t, hands in self._steps
            if t >= max(since - 0.1, now - TRAIL_S)
            for hand in hands
            if (distance := min(dist(place, hand.tip), dist(place, hand.centre)) / hand.radius) < REACH
        ]
        return min(visits)[1:] if visits else (None, since)
