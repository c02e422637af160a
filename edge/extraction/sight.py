"""What extraction saw in one frame: the input of every layer above it. Positions are pixels."""

from collections.abc import Sequence
from dataclasses import dataclass

from edge.camera.frame import Frame
from edge.geometry import Box, Image, Point


@dataclass(slots=True)
class Hand:
    id: int
    """Stays the same while the hand is followed, and is never used again."""
    centre: Point
    """The middle of the hand itself, not of the arm."""
    tip: Point
    """The fingertip that reaches farthest: where the hand touches things."""
    radius: float
    """Half the width of the palm."""
    entry: Point
    """Where the arm crosses the edge of the picture."""
    velocity: Point
    """Pixels a second."""
    holding: float = 0.5
    """The chance that it holds something."""
    down: float = 0.5
    """The chance that its fingers, or what they hold, are down on the table and not above it."""


@dataclass(slots=True)
class Change:
    """A patch of table that has come to rest, clear of any arm, looking different from when it last did."""

    box: Box
    since: float
    """When the patch was first disturbed: its old look was last seen then."""
    contrast: float
    """How much the patch stands out from its surroundings now, less how much it did before.

    Above zero, something was probably put down; below, taken.
    """


@dataclass(frozen=True, slots=True)
class Displacement:
    """A place where something has come or gone, judged once all around it has been seen again."""

    box: Box
    angle: float
    """Of its long side, in radians."""
    area: float
    """Of what differs."""
    first_since: float
    """When the old look was last seen."""
    since: float
    until: float
    """When the place was last hidden or disturbed: from then to the first sight of the new look."""
    added: float
    taken: float
    moved: float
    """The chance of each. Moved is also one thing in the place of another. The rest is light, or a person."""


@dataclass(slots=True)
class Sight:
    """Valid until the next frame is analysed, because the masks are reused."""

    frame: Frame
    hands: list[Hand]
    changes: list[Change]
    """A thing that is uncovered bit by bit settles as several changes. The whole picture is one at the start."""
    cell: int
    """The side of a mask's element, in pixels."""
    arms: Image
    """Non-zero on hands, arms and what they carry."""
    unsettled: Image
    """Non-zero wherever the table cannot be read now: under `arms`, and where anything still moves."""
    displacements: Sequence[Displacement] = ()
    held_back: Sequence[Change] = ()
    """Patches at rest across the picture's edge. They take seconds to settle, since they may be someone leaning in."""

    def hidden(self, box: Box) -> float:
        """The share of `box` that cannot be read now."""
        hidden, cells = box.survey(self.unsettled, self.cell)
        return hidden / cells if cells else 1.0
