"""A card that lies on the table, and the event that announces it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from edge.events import Event, Fraction, Seconds
from edge.geometry import Box, Point
from edge.objects.cards import UNREAD
from edge.objects.cards.reader import Mark
from edge.objects.cards.sighting import Sighting

CardChange = Literal["placed", "turned", "removed"]


class CardEvent(Event):
    """A card was put down, turned over or taken away. Sliding or covering it announces nothing."""

    type: str = "card"
    change: CardChange
    card: int
    """Stays the same while the card is on the table."""
    face_up: bool
    rank: str
    """`?` when unread or face down, as is the suit."""
    suit: str
    confidence: Fraction
    """The chance that the rank is right; 0 when it is unread."""
    x: Fraction
    y: Fraction
    at: Seconds
    """When the card was first seen at rest this way up, or first missed."""

    def describe(self) -> str:
        name = self.rank + self.suit if self.face_up else "face down"
        return f"{name} {self.change} at ({self.x:.2f}, {self.y:.2f})"


@dataclass(eq=False)
class Card:
    sighting: Sighting
    """The card as last seen, with its outline and the chance of each rank and suit."""
    since: float
    """When it was first seen at rest this way up."""
    seen_at: float
    id: int = 0
    """0 until the card is announced."""
    rank: str = UNREAD
    """Once read, it never changes: another rank is another card."""
    suit: str = UNREAD
    rank_confidence: float = 0.0
    suit_confidence: float = 0.0
    lost: set[Mark] = field(default_factory=set)
    """Its marks that were looked for and not found."""
    lost_at: float = 0.0
    missed_at: float | None = None
    """Since when it has been neither seen nor under another card. It may be on its way to another place."""
    check_at: float | None = None
    """When to look at it again, whether or not anything changes."""
    checks: int = 0

    @property
    def face_up(self) -> bool:
        return self.sighting.face_up

    @property
    def centre(self) -> Point:
        return self.sighting.pose[:2]

    @property
    def angle(self) -> float:
        """Radians clockwise from upright, within a quarter turn."""
        return self.sighting.pose.angle

    @property
    def width(self) -> float:
        return self.sighting.pose.size

    @property
    def box(self) -> Box:
        return self.sighting.box

    @property
    def showing(self) -> Sequence[Mark]:
        marks = self.sighting.marks
        return [mark for mark in marks if mark not in self.lost] if self.lost else marks

    def see(self, sighting: Sighting, t: float) -> None:
        self.sighting, self.seen_at, self.missed_at = sighting, t, None
        self.lost &= set(sighting.marks)
        if not self.id or self.rank in (UNREAD, sighting.rank):
            self.rank, self.rank_confidence = sighting.rank, sighting.rank_confidence
        if not self.id or self.suit in (UNREAD, sighting.suit):
            self.suit, self.suit_confidence = sighting.suit, sighting.suit_confidence

    def may_be(self, sighting: Sighting) -> bool:
        """Whether nothing that was read tells the two apart.

        In the card's own place a suit of the same colour will do: a half-covered pip is far likelier than that swap.
        """
        ranks, suits = {self.rank, sighting.rank} - {UNREAD}, {self.suit, sighting.suit} - {UNREAD}
        same_suit = len(suits) < 2 or (suits in ({"S", "C"}, {"H", "D"}) and sighting.coincides(self.sighting))
        return self.face_up == sighting.face_up and len(ranks) < 2 and same_suit
