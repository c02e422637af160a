"""What a simulated round is made of."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from edge.domains.blackjack.counting import Outcome

DEALER = 0
"""As `who`, the dealer. As `seat`, the dealer's own cards or the table as a whole."""

# Each kind of act, with the seconds that it takes at an ordinary pace.
SECONDS = {
    # The dealer, with cards
    "deal": 1.05,  # from the shoe to a hand
    "deal_across": 1.2,  # the one card of a double, sideways
    "peek": 1.3,  # at the hole card
    "turn": 0.9,  # a face-down card, face up
    "part": 1.2,  # the second card of `hand` becomes the first of `hand + 1`; later hands move up by one
    "sweep": 0.7,  # picks up one hand's cards
    "discard": 0.7,  # puts what was swept into the rack
    "burn": 1.4,  # from the shoe to the rack, face down
    "expose": 1.2,  # a card lands face up in the middle of the table by mistake
    "burn_exposed": 1.5,
    "cut_card": 1.1,  # the plain card comes out, and is laid by the rack
    "spread": 5.0,  # a new deck is spread face up and gathered again
    "shuffle": 5.0,  # the cards are brought to the middle and riffled
    "load": 1.5,  # the shuffled cards go into the shoe
    "clear_hands": 1.8,
    # The dealer, with chips
    "pay": 1.45,  # a stack from the tray, beside the wager
    "take": 1.25,  # the wager, to the tray
    "take_half": 2.1,
    "knock": 1.0,  # a push
    "pass": 0.1,  # nothing is done for a hand that was due something
    "pay_insurance": 1.3,
    "take_insurance": 1.1,
    "pay_side": 1.3,
    "take_side": 1.25,
    "take_tip": 1.3,
    "count": 2.2,  # breaks a wager down and stacks it again
    "change": 3.0,  # takes what `offer_cash` or `offer_chips` left, and pushes chips to the player
    "fill": 3.0,  # chips for the tray cross the table
    # Players
    "bet": 1.0,
    "side_bet": 0.9,  # a chip beside the wager: a side bet, or a bet for the dealer
    "insure": 1.2,
    "hit": 1.1,
    "stand": 1.1,
    "surrender": 1.3,
    "double": 1.2,  # a second stack beside the wager
    "split": 1.2,  # the wager for `hand + 1`
    "collect": 1.1,  # every chip on the spot
    "collect_winnings": 1.1,  # the first wager stays for the next round
    "collect_insurance": 1.1,
    "tip": 1.1,  # a chip on the felt
    "offer_cash": 1.3,
    "offer_chips": 1.3,
    "cut": 1.8,  # the shuffled stack
    "reach": 1.6,  # the arm passes above the wager
    "fidget": 2.5,  # with the player's own chips
    "drink": 3.0,
    # Cheats. A late bet is a `bet`.
    "touch_bet": 1.3,
    "cap": 1.2,
    "pinch": 1.2,
    "touch_card": 1.5,
    "switch": 1.6,  # the hand's last card becomes `card`
    "touch_tray": 1.9,
}
TOUCH_SECONDS = 0.5
"""A cheat's fingers are on the thing for this last part of the act."""

PLAYER_RULES = (
    "late_bet",
    "bet_touched",
    "bet_capped",
    "bet_pinched",
    "card_touched",
    "card_switched",
    "tray_touched",
)
DEALER_RULES = ("loser_paid", "loser_not_collected", "winner_not_paid", "dealer_draw")
RULES = PLAYER_RULES + DEALER_RULES
MOVES = (
    *("double", "double_for_less", "double_face_down", "split", "resplit", "insurance", "even_money", "surrender"),
    *("natural", "bust", "push", "dealer_blackjack", "burn", "cut_card", "shuffle", "deck_change", "new_dealer"),
    *("exposed_card", "late_card", "tip", "dealer_bet", "side_bet", "buy_in", "colour_up", "fill", "count_bet"),
    *("correct_payout", "several_spots", "reach", "fidget", "drink"),
)
"""What is special but legal."""

Rank = str
Suit = Literal["S", "H", "D", "C"]


class Card(NamedTuple):
    rank: Rank
    suit: Suit


class Act(NamedTuple):
    """The hand sets out at `start`. At `end` the work is done and the hand begins to withdraw."""

    kind: str
    start: float
    end: float
    who: int
    """`DEALER`, or the seat where the player sits."""
    seat: int
    """The spot concerned."""
    hand: int = 0
    """Which of the spot's hands, in the order played."""
    card: Card | None = None
    face_up: bool = True
    amount: float = 0


class Move(NamedTuple):
    name: str
    seat: int | None


class Violation(NamedTuple):
    rule: str
    seat: int | None
    start: float
    end: float
    detail: str


@dataclass(slots=True)
class PlayedHand:
    seat: int
    who: int
    wager: float
    cards: list[Card] = field(default_factory=list)
    outcome: Outcome | None = None
    """What the cards say, whatever was paid."""
    split: bool = False
    hidden: bool = False
    """The last card lies face down."""
    settled: bool = False

    @property
    def ranks(self) -> list[Rank]:
        return [card.rank for card in self.cards]


@dataclass(slots=True)
class Round:
    """`acts` holds everything from the end of the round before, so it begins with the betting."""

    start: float = 0.0
    """The first card leaves the shoe."""
    end: float = 0.0
    """The last cards reach the discard rack."""
    dealer: list[Card] = field(default_factory=list)
    hands: list[PlayedHand] = field(default_factory=list)
    moves: list[Move] = field(default_factory=list)
    violations: list[Violation] = field(default_factory=list)
    acts: list[Act] = field(default_factory=list)
    """In order of `end`."""
    staked: float = 0.0
    """The opening wagers."""
    won: float = 0.0
    """By the players, on their hands and insurance."""

    @property
    def dealer_ranks(self) -> list[Rank]:
        return [card.rank for card in self.dealer]
