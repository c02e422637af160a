"""A hand of cards in the ledger, and what it comes to against the dealer's."""

import math
from dataclasses import dataclass, field

from edge.domains.blackjack.counting import UNREAD, Outcome, is_natural, outcome, total

NEVER = math.inf


@dataclass(slots=True, eq=False)
class Card:
    rank: str
    at: float
    confidence: float = 1.0
    laid: bool = False
    """The dealer's hand was seen to bring it."""
    slot: int | None = None
    """None for a card that was inferred from the dealer's hand alone."""


@dataclass(slots=True)
class Hand:
    seat: int
    cards: list[Card] = field(default_factory=list)
    swept: float = NEVER
    split: bool = False

    def ranks(self, until: float = NEVER) -> list[str]:
        return [card.rank for card in self.cards if card.at <= until]

    @property
    def is_natural(self) -> bool:
        """No card follows a natural, so the first two decide."""
        first = [card.rank for card in self.cards[:2]]
        return not self.split and UNREAD not in first and is_natural(first)

    @property
    def revealed(self) -> float:
        """For the dealer's hand: when the second card was shown."""
        return self.cards[1].at if len(self.cards) > 1 else NEVER


def result(hand: Hand, dealer: Hand, at: float = NEVER) -> Outcome | None:
    """What the cards on the table at that time say, or None while they leave it open."""
    ranks, against = hand.ranks(), dealer.ranks(at)
    if UNREAD in ranks or len(ranks) < 2:
        return None
    if total(ranks).points > 21:
        return "lose"
    shown = len(against) > 1 and UNREAD not in against
    if is_natural(ranks) and not hand.split:
        return outcome(ranks, against) if shown else "blackjack"
    if hand.swept < dealer.revealed:
        return "surrender" if len(ranks) == 2 and not hand.split else None
    return outcome(ranks, against, hand.split) if shown and len(against) == len(dealer.cards) else None
