"""An object on the table, and the state machine that decides whether a hand is in contact with it."""

from dataclasses import dataclass
from enum import Enum, auto
from math import dist
from typing import NamedTuple

import cv2

from edge.extraction.sight import Hand
from edge.geometry import Array, Box, Point

DWELL_S = 0.2  # of slow fingers on an article, before it counts as contact
TAP_S = 0.06
RELEASE_S = 0.2
SLOW_RADII_A_SECOND = 5.0  # about 20 cm/s; anything faster is passing above
FINGER_RADII = 0.5  # a fingertip is thin, and is often seen about this much short


class State(Enum):
    INACTIVE = auto()
    TENTATIVE = auto()
    ACTIVE = auto()


class Pose(NamedTuple):
    """Where an article lies. The angle is in radians, clockwise in the picture; the rest is in pixels."""

    article: str
    centre: Point
    angle: float
    size: float


class Contact(NamedTuple):
    article: str
    hand: int
    start: float
    end: float
    firm: bool = True
    """False if the fingers stopped too briefly for a contact. That may still have been a press."""


@dataclass(slots=True, eq=False)
class Article:
    name: str
    box: Box
    angle: float = 0.0
    """Of its long side, in radians."""
    outline: Array | None = None
    """The polygon of an article that a zone declares. Such an article stays where it is."""
    state: State = State.INACTIVE
    hand: int = 0
    start: float = 0.0
    touched: float = -1.0
    reported: float = -1.0
    """The end of the last contact that was worked out afterwards, from a move."""
    dwelt: float = 0.0
    palm: Point = (0.0, 0.0)

    def holds(self, point: Point) -> bool:
        if self.outline is None:
            return self.box.contains(point)
        return cv2.pointPolygonTest(self.outline, point, False) >= 0

    def under(self, hand: Hand) -> bool:
        """Whether the hand's fingers are over the article. Its palm and arm do not count."""
        (x, y), (tip_x, tip_y), margin = hand.centre, hand.tip, FINGER_RADII * hand.radius
        fingers = hand.tip, ((x + tip_x) / 2, (y + tip_y) / 2)
        if self.outline is None:
            return any(map(self.box.grown(margin).contains, fingers))
        return any(cv2.pointPolygonTest(self.outline, point, True) >= -margin for point in fingers)

    def step(self, hands: list[Hand], t: float) -> Contact | None:
        """Advances the state machine with the hands whose fingers are on the article. Returns a finished contact."""
        if self.state is State.INACTIVE and hands:
            self.state, self.hand, self.start, self.touched, self.dwelt = State.TENTATIVE, hands[0].id, t, t, 0.0
        hand = next((hand for hand in hands if hand.id == self.hand), None)
        if hand is None:
            return self.release() if self.state is State.TENTATIVE or t - self.touched > RELEASE_S else None
        if dist(hand.centre, self.palm) < SLOW_RADII_A_SECOND * hand.radius * (t - self.touched):
            self.dwelt += t - self.touched
        if self.dwelt >= DWELL_S - 1e-6:
            self.state = State.ACTIVE
        self.touched, self.palm = t, hand.centre
        return None

    def release(self) -> Contact | None:
        was, self.state = self.state, State.INACTIVE
        stopped = was is not State.INACTIVE and self.dwelt >= TAP_S
        return Contact(self.name, self.hand, self.start, self.touched, was is State.ACTIVE) if stopped else None
