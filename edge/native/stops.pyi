from collections.abc import Callable, Iterable
from typing import Any

from edge.extraction.sight import Hand
from edge.geometry import Point

class Stop:
    """One hand in one place."""

    start: float
    end: float
    """It goes on growing for as long as the hand stays."""
    seconds: float
    at: float
    rest: float
    """For how long the hand was quite still, as it is not where a wave turns round."""
    poses: list[Hand]
    """Until it is reported."""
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
        """The stops that have just begun, and those to report. Each is reported when it ends or has lasted long."""

def near(stops: Iterable[Stop], place: Point, since: float, until: float) -> list[tuple[float, Stop]]:
    """The stops by a place in that span, each after how far the fingers were from it."""
