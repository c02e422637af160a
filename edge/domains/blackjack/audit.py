"""Whether the dealer's draws and settlements fit the cards, and the chance that a misreading is what is wrong.

A fault in the ledger is weighed against every ledger that differs from it by one card: misread, imagined or missed.
Each of those counts for less the more other faults it would leave, so a dealer who settles every other seat in
keeping with the cards vouches for the reading of their own hand.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Literal, NamedTuple

from edge.domains.blackjack.counting import UNREAD, dealer_must_draw, is_natural, total
from edge.domains.blackjack.ledger import NEVER, Card, Hand, Ledger, result
from edge.domains.blackjack.rules import Rules
from edge.domains.blackjack.table_events import DEALER, TableEvent, doubt

Fault = Literal["pay_loser", "take_winner", "left_loser", "left_winner"]
SHARES = {"A": 1 / 13, **{str(pips): 1 / 13 for pips in range(2, 10)}, "10": 4 / 13}
ANOTHER_FAULT = 0.02
MISSED_UNAWARES = 2e-4
"""The odds that a hand has a card of which neither the reader nor the dealer's hand gave any sign."""
MISREAD_WEIGHT = 12
UNLAID_WEIGHT = 20
JUST_SWEPT_SECONDS = 3.0
PEEK_SECONDS = 4.0
"""Longer than this before the second card shows, the dealer's hand was there only to peek."""


class Version(NamedTuple):
    """One account of the cards."""

    dealer: Hand
    hands: list[Hand]


class Audit:
    def __init__(self, ledger: Ledger, rules: Rules) -> None:
        self._ledger, self._hits_soft_17 = ledger, rules.dealer_hits_soft_17

    def as_read(self) -> Version:
        return Version(self._ledger.dealer, self._ledger.hands)

    def settlement_fault(self, version: Version, act: TableEvent) -> Fault | None:
        """A split seat is judged as a whole, because a stack cannot be told from its neighbour."""
        hands = [hand for hand in version.hands if hand.seat == act.seat and hand.swept > act.at - JUST_SWEPT_SECONDS]
        results = {result(hand, version.dealer, act.at) for hand in hands}
        if not results or results & {None, "surrender"} or self._insurance_won(version, act.seat):
            return None
        if act.kind == "pay":
            return "pay_loser" if results <= {"lose", "push"} else None
        if act.kind == "take":
            return None if "lose" in results else "take_winner"
        if results & {"win", "blackjack"}:
            return "left_winner"
        return "left_loser" if results == {"lose"} else None

    def overdrawn(self, version: Version) -> bool:
        ranks = version.dealer.ranks()
        if UNREAD in ranks:
            return False
        return any(dealer_must_draw(ranks[:count], self._hits_soft_17) is False for count in range(2, len(ranks)))

    def short(self, version: Version) -> bool:
        """The dealer must draw again, and has a hand to beat."""
        ranks = version.dealer.ranks()
        if UNREAD in ranks or len(ranks) < 2 or not dealer_must_draw(ranks, self._hits_soft_17):
            return False
        return any(_is_live(hand, version.dealer) for hand in version.hands)

    def is_live(self, hand: Hand) -> bool:
        return _is_live(hand, self._ledger.dealer)

    def innocence(self, guilty: Callable[[Version], bool], seat: int, at: float) -> float:
        """The chance that a fault at `seat`, which is in the cards as read, is not in the cards on the table."""
        if any(map(self._is_muddled, self._ledger.hands_of(seat))):
            return 0.5
        innocent = everything = 0.0
        for version, odds in self._versions(seat, at):
            odds *= ANOTHER_FAULT ** self._other_faults(version, seat, at)
            everything += odds
            innocent += 0 if guilty(version) else odds
        return innocent / everything

    def _is_muddled(self, hand: Hand) -> bool:
        """The cards as read cannot have been played: no first card, one after 21, or a raise that led to nothing."""
        ranks, dealer = hand.ranks(), self._ledger.dealer
        if not hand.split and dealer.cards and not hand.ranks(dealer.cards[0].at):
            return True
        if UNREAD in ranks or (len(ranks) > 2 and total(ranks[:-1]).points >= 21):
            return True
        return hand.seat in self._ledger.raised and not hand.split and len(ranks) != 3

    def _insurance_won(self, version: Version, seat: int) -> bool:
        """It wins what the wager loses, so many dealers move neither. Once it is paid, the wager is due."""
        ranks = version.dealer.ranks()
        return (
            seat in self._ledger.insured.keys() - self._ledger.insurance_paid
            and UNREAD not in ranks
            and is_natural(ranks)
        )

    def _other_faults(self, version: Version, seat: int, at: float) -> int:
        acts = [act for act in self._ledger.settlements if act.seat != seat and act.confidence > 0.7]
        faults = len({act.seat for act in acts if self.settlement_fault(version, act)})
        faults += any(card.at > version.dealer.revealed for hand in version.hands for card in hand.cards)
        if seat != DEALER and version.dealer.revealed < at:
            faults += self.overdrawn(version) or self.short(version)
        return faults

    def _versions(self, seat: int, at: float) -> Iterator[tuple[Version, float]]:
        dealer, hands = self.as_read()
        yield Version(dealer, hands), 1.0
        for other, odds in self._alternatives(dealer, at):
            yield Version(other, hands), odds
        for place, hand in enumerate(hands):
            if hand.seat == seat:
                for other, odds in self._alternatives(hand, min(at, dealer.revealed)):
                    yield Version(dealer, [*hands[:place], other, *hands[place + 1 :]]), odds

    def _alternatives(self, hand: Hand, until: float) -> Iterator[tuple[Hand, float]]:
        for place, card in enumerate(hand.cards):
            before, after = hand.cards[:place], hand.cards[place + 1 :]
            odds = doubt(card.confidence) * MISREAD_WEIGHT
            yield replace(hand, cards=before + after), odds * (0.1 if card.laid else UNLAID_WEIGHT)
            for rank, share in SHARES.items():
                yield replace(hand, cards=[*before, Card(rank, card.at), *after]), odds * share
        since = hand.revealed - PEEK_SECONDS if hand.seat == DEALER and hand.revealed < NEVER else 0
        signs = [(lay.at, lay.confidence) for lay in self._ledger.lays if lay.seat == hand.seat and lay.at > since]
        for at, odds in [*signs, (until - 0.01, MISSED_UNAWARES)]:
            for rank, share in SHARES.items():
                cards = sorted([*hand.cards, Card(rank, at)], key=lambda card: card.at)
                yield replace(hand, cards=cards), odds * share


def _is_live(hand: Hand, dealer: Hand) -> bool:
    ranks = hand.ranks()
    if hand.swept < dealer.revealed or UNREAD in ranks or len(ranks) < 2:
        return False
    return total(ranks).points <= 21 and (hand.split or not is_natural(ranks))
