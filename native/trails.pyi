from collections.abc import Callable, Iterable
from typing import Any

from edge.extraction.sight import Hand
from edge.objects.article import Pose
from native.arrays import Array, Point

TICK: float
"""Trails are sampled on this clock, whatever the camera's."""
STILL: float
"""In palm radii: a hand that stays this near a point has not moved."""
LOST: float
"""Seconds unseen after which a hand has gone."""
MAX_SECONDS: float

class Sample:
    point: complex
    hand: Hand
    pose: Pose | None

class Stroke:
    start: float
    end: float
    rest_before: float
    samples: list[Sample]

def ticks_between(clock: float, seen: float, was: complex, t: float, now: complex) -> list[tuple[float, complex]]:
    """Each tick after `clock` and up to `t`, with the place then of a point that has moved evenly since `seen`."""

class Trail:
    """One hand's. It holds only the stroke that is under way."""

    moving_since: float | None
    def __init__(self, t: float, hand: Hand, still: float = ...) -> None: ...
    def is_lost(self, t: float) -> bool: ...
    def step(self, t: float, hand: Hand, pose: Pose | None) -> list[Stroke]:
        """The strokes that have ended since the last frame. Not for a trail that is lost."""
    def finish(self) -> list[Stroke]:
        """Ends the stroke under way."""

def resample(path: Array, steps: Array) -> tuple[complex, float, float]: ...

class Stop:
    """One hand in one place."""

    start: float
    end: float
    """It goes on growing for as long as the hand stays."""
    seconds: float
    at: float
    rest: float
    """For how long the hand was quite still, as it is not where a wave turns round. Known once it is reported."""
    frames: int
    """Until it is reported, as is the `last` pose."""
    last: Hand
    hand: Hand
    """The middle pose."""
    arm: Any
    """What `new_arm` made when the hand came into view."""
    who: int
    """This and the rest are the caller's to set."""
    trust: float
    """How far the signs agree that this is a hand, and that it is `who`'s."""
    chairs: dict[int, float]
    """For a long reach that could be either of two people's, how much of each chair was covered by a body."""

class Stops:
    def __init__(self, new_arm: Callable[[Hand], Any]) -> None: ...
    def step(self, hands: list[Hand], t: float) -> tuple[list[Stop], list[Stop]]:
        """The stops to check, and those to report.

        Each is checked when it begins, then every few poses while its trust is under 1. It is reported once: when it
        ends, or when it has lasted long.
        """

def near(stops: Iterable[Stop], place: Point, since: float, until: float) -> list[tuple[float, Stop]]:
    """The stops by a place in that span, each after how far the fingers were from it."""
