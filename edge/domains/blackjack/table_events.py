"""Table events: what the watchers tell the referee. Each says who did it and how sure the watcher is."""

from typing import Literal, NamedTuple

from edge.domains.blackjack.counting import UNREAD

DEALER = 0
"""As `who`, the dealer. As `seat`, the dealer's own cards or the table as a whole."""

RESTORE_SECONDS = 4.0
"""A wager that the dealer lifts to count it is back within this time. A `restore` has the `at` of its `take`."""

Kind = Literal[
    # The dealer, with cards
    "lay",  # the dealer's hand stopped at a seat's cards and left them looking different; no card need be read
    "card",  # a face-up card. With a `slot` that is known already, that card was turned or read again
    "down",  # a face-down card
    "part",  # the card in `slot` was moved aside, to begin `hand`
    "burn",  # the card in `slot` was taken away alone
    "sweep",  # a hand's cards are gone
    # The dealer, with chips
    "pay",  # chips beside the wager
    "take",  # a wager is gone
    "restore",  # ... and is back, so the dealer had only lifted it to count it
    "count",  # the wager was handled and is still there
    # What lies on a betting spot
    "stake",  # a wager, as the first card is dealt
    "left",  # a wager with no payment beside it, as its cards are swept
    # Players
    "bet",  # chips onto an empty spot
    "add",  # a stack beside the wager
    "touch",  # fingers rested on the wager
    "cap",  # ... and there is visibly more of it
    "pinch",  # ... and there is visibly less of it
    "insure",  # chips onto the insurance line; by the dealer, they pay it
    "handle",  # a hand rested on the cards
    "switch",  # ... and the card in `slot` has another rank
    "tray",
    # Hand signals
    "hit",
    "stand",
    "clear",  # the dealer shows empty hands
    # The table
    "shuffle",
    "blind",  # part of the game could not be seen
]


class TableEvent(NamedTuple):
    kind: Kind
    at: float
    """When it happened, which may be a second or two before it is told."""
    who: int = DEALER
    seat: int = DEALER
    confidence: float = 1.0
    hand: int = 0
    """Tells a seat's hands apart after a split."""
    slot: int = 0
    """Names one card on the table."""
    rank: str = UNREAD
    amount: float | None = None
    """The value of the top chips: all that can be seen of a wager."""

    def undoes(self, other: "TableEvent") -> bool:
        restores = (self.kind, other.kind, other.seat) == ("restore", "take", self.seat)
        return restores and other.at >= self.at


def ramp(value: float, none: float, full: float) -> float:
    """For confidences: 0 at `none` and beyond, 1 at `full` and beyond."""
    return min(max((value - none) / (full - none), 0.0), 1.0)


def doubt(confidence: float) -> float:
    """The odds that an event of this confidence did not happen. On video, true ones are nearly all above 0.95."""
    against = (1 - confidence) / max(confidence, 0.1)
    return min(2e-5 + 3 * against**3, 0.3)


def misreading(confidence: float) -> float:
    """The odds that a card of this confidence has another rank. Under 0.8, the reading says next to nothing."""
    against = (1 - confidence) / max(confidence, 0.1)
    return min(2.4e-4 + 1500 * against**4, 30)
