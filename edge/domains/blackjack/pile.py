"""One hand's cards as they lie on the felt."""

from dataclasses import dataclass, field

from edge.domains.blackjack.counting import UNREAD, may_be_pair
from edge.domains.blackjack.table_events import DEALER
from edge.geometry import Point
from edge.objects.cards.card import Card

UNSEEN_SECONDS = 1.5
Key = tuple[int, str, bool]
"""A card's id, rank and whether it is face up. If any changes, one card has gone and another has come."""


@dataclass(slots=True, eq=False)
class Slot:
    """A card of the game."""

    number: int
    card: Card
    key: Key
    placed: Point
    gone: float | None = None

    @property
    def rank(self) -> str:
        return self.key[1]

    @property
    def face_up(self) -> bool:
        return self.key[2]

    @property
    def shows(self) -> bool:
        return self.gone is None and bool(self.card.showing)

    def is_like(self, card: Card) -> bool:
        suits = {self.card.suit, card.suit} - {UNREAD}
        return (self.rank, self.face_up) == (card.rank, card.face_up) and len(suits) < 2


@dataclass(slots=True, eq=False)
class Pile:
    seat: int
    hand: int
    shown: float
    """When one of its cards last showed."""
    slots: list[Slot] = field(default_factory=list)
    swept: float | None = None
    whole: float = 0.0
    """When its first two cards last lay together."""

    @property
    def is_pair(self) -> bool:
        return self.seat != DEALER and len(self.slots) == 2 and may_be_pair([slot.rank for slot in self.slots])

    def look(self, t: float) -> float | None:
        """When it was swept, if it has been. A card may linger in the tracker, so not every one need be gone."""
        gone = [slot.gone for slot in self.slots if slot.gone is not None]
        if not gone and self.slots[-1].card.showing:
            self.shown = t
            return None
        showing = sum(slot.shows for slot in self.slots)
        if showing:
            self.shown = t
        if len(gone) > 2 * showing:
            return max(*gone, self.shown - 0.5)
        return self.shown if t - self.shown > UNSEEN_SECONDS else None
