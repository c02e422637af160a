from edge.extraction.sight import Hand
from edge.objects.article import Pose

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
