"""Whether the dealer's draws and settlements fit the cards, and the chance that a misreading is what is wrong.

A fault in the cards as read is weighed against all else that the hands could be. Each account counts for less the more
other faults it would leave, so a dealer who settles every other seat in keeping with the cards vouches for the
reading of their own hand.
"""

from collections.abc import Sequence
from math import prod
from operator import itemgetter
from typing import Any, Literal

import numpy as np

from edge.domains.blackjack.counting import UNREAD, is_natural, overdrawn_at, strength, total
from edge.domains.blackjack.hand import NEVER, Card, Hand, result
from edge.domains.blackjack.ledger import Ledger
from edge.domains.blackjack.odds import DEALERS, FORBIDDEN, ODD_PLAY, PLAYER, PLAYERS, Reading, by_state, dealers_play
from edge.domains.blackjack.rules import Rules
from edge.domains.blackjack.table_events import TableEvent, misreading
from edge.geometry import Array

Fault = Literal["pay_loser", "take_winner", "left_loser", "left_winner"]
ANOTHER_FAULT = 0.02
LAID, UNLAID, OUT_OF_TURN = 0.1, 20, 50
"""How many times likelier a card is to be imagined than misread."""
MOST_IMAGINED = 3
WITNESS = 0.95
"""The least confidence of a card that vouches for another hand."""
JUST_SWEPT_SECONDS = 3.0
PEEK_SECONDS = 4.0
"""Longer than this before the second card shows, the dealer's hand was there only to peek."""
NATURAL = by_state(is_natural)
BUST = by_state(lambda ranks: total(ranks).points > 21)
TIMID = by_state(lambda ranks: total(ranks).points < 12)
RESULTS = {
    split: np.array([compare.outer(PLAYERS[split], DEALERS) for compare in (np.greater, np.equal, np.less)], float)
    for split in PLAYERS
}
"""Whether a hand wins, ties and loses, by its state and the dealer's."""


class Audit:
    """With `trusting`, every card is as read."""

    def __init__(self, ledger: Ledger, rules: Rules, trusting: bool) -> None:
        self._ledger, self._trusting = ledger, trusting
        self._hits_soft_17 = rules.dealer_hits_soft_17
        self._play = dealers_play(rules.dealer_hits_soft_17)

    def settlement(self, act: TableEvent) -> tuple[Fault, float] | None:
        """What is wrong with it, and the chance that nothing is."""
        hands, dealer = self._settled_by(act), self._ledger.dealer
        results = [result(hand, dealer, act.at) for hand in hands]
        if not hands or "surrender" in results:
            return None
        if None not in results:
            as_read = [(each in ("win", "blackjack"), each == "push", each == "lose") for each in results]
            fault, there = max(_faults(act, as_read).items(), key=itemgetter(1))
            if not there or (self._is_insured(act.seat) and dealer.is_natural):
                return None
            return fault, 0 if self._trusting else 1 - self._guilt(act, hands)[fault]
        if self._trusting or not self._has_stood(act) or not any(UNREAD in hand.ranks() for hand in (dealer, *hands)):
            return None
        fault, guilt = max(self._guilt(act, hands).items(), key=itemgetter(1))
        return (fault, 1 - guilt) if guilt > 0.5 else None

    def overdraw(self) -> float | None:
        """If the cards as read show one, the chance that there was none. So too for `short_stand`."""
        ranks = self._ledger.dealer.ranks()
        if UNREAD in ranks or overdrawn_at(ranks, self._hits_soft_17) is None:
            return None
        if self._trusting:
            return 0
        cards, witnesses = self._dealers_cards(), self._witnesses()
        return float(self._play.by_rule.odds(cards) @ witnesses / (self._play.anyhow.odds(cards) @ witnesses))

    def short_stand(self) -> float | None:
        if not self._ledger.is_dealer_short(self._hits_soft_17):
            return None
        if self._trusting:
            return 0
        odds = self._play.erring.odds(self._dealers_cards()) * self._witnesses() * (1 - (1 - ODD_PLAY) * TIMID)
        return float(1 - odds @ self._play.short / odds.sum())

    def _settled_by(self, act: TableEvent) -> list[Hand]:
        return [hand for hand in self._ledger.hands_of(act.seat) if hand.swept > act.at - JUST_SWEPT_SECONDS]

    def _has_stood(self, act: TableEvent) -> bool:
        dealer = self._ledger.dealer
        return dealer.revealed < NEVER and dealer.cards[-1].at <= act.at

    def _is_insured(self, seat: int) -> bool:
        """Insurance wins what the wager loses, so many dealers move neither. Once it is paid, the wager is due."""
        return seat in self._ledger.insured and seat not in self._ledger.insurance_paid

    def _guilt(self, act: TableEvent, hands: list[Hand]) -> dict[Fault, float]:
        """The chance of each fault that the act could be."""
        odds = [self._odds(hand) for hand in hands]
        if self._has_stood(act):
            dealer = self._play.erring.odds(self._dealers_cards()) * self._witnesses(but=act.seat)
            if any(map(self._ledger.is_live, self._ledger.hands)):
                dealer *= 1 - (1 - FORBIDDEN) * self._play.short
            dealer *= (1 - NATURAL * self._is_insured(act.seat)) / dealer.sum()
            results = [each @ RESULTS[hand.split] for hand, each in zip(hands, odds, strict=True)]
            chances = {fault: chance @ dealer for fault, chance in _faults(act, results).items()}
        else:
            chances = _faults(act, [(each @ NATURAL, 0, each @ BUST) for each in odds])
        most = 0.5 if any(map(self._is_muddled, hands)) or self._is_reveal_in_doubt(act) else 1
        return {fault: min(float(chance), most) for fault, chance in chances.items()}

    def _odds(self, hand: Hand) -> Array:
        """Few stand under 12, and a bust hand is cleared at once."""
        odds = PLAYER.odds(self._readings(hand, since=-NEVER))
        odd = TIMID + BUST * (hand.swept > self._ledger.dealer.revealed)
        odds *= 1 - (1 - ODD_PLAY) * odd
        return np.asarray(odds / odds.sum())

    def _dealers_cards(self) -> list[Reading]:
        dealer = self._ledger.dealer
        readings = self._readings(dealer, dealer.revealed - PEEK_SECONDS, self._ledger.played_until)
        dealt = max((hand.revealed for hand in self._ledger.hands if not hand.split), default=NEVER)
        up_was_missed = dealer.cards[0].at > min(dealt, self._ledger.hole) + PEEK_SECONDS
        return [Reading(UNREAD, 0, 1)] * up_was_missed + readings

    def _readings(self, hand: Hand, since: float, in_turn_from: float = -NEVER) -> list[Reading]:
        """Its cards, and the lays after `since` that no card explains."""
        timed = [(card.at, _reading(card, hand.revealed <= card.at < in_turn_from)) for card in hand.cards]
        signs = [lay for lay in self._ledger.lays if lay.seat == hand.seat and lay.at > since]
        timed += [(lay.at, Reading(UNREAD, 0, 1 / max(lay.confidence, 1e-3))) for lay in signs]
        return [reading for _, reading in sorted(timed)]

    def _witnesses(self, but: int | None = None) -> Array:
        """For each state of the dealer's hand, how well the other seats' settlements fit it."""
        fit = np.ones(len(DEALERS))
        for act in {act.seat: act for act in self._ledger.settlements if act.confidence > 0.7}.values():
            hands = self._settled_by(act)
            if act.seat != but and hands and self._has_stood(act) and all(map(self._is_witness, hands)):
                strengths = [strength(hand.ranks(), hand.split, bust=-1) for hand in hands]
                faults = _faults(act, [(each > DEALERS, each == DEALERS, each < DEALERS) for each in strengths])
                fit *= 1 - (1 - ANOTHER_FAULT) * sum(faults.values())
        return fit

    def _is_witness(self, hand: Hand) -> bool:
        sure = all(card.rank != UNREAD and card.confidence >= WITNESS for card in hand.cards)
        whole = len(hand.cards) > 1 and all(lay.seat != hand.seat for lay in self._ledger.lays)
        return sure and whole and hand.swept > self._ledger.dealer.revealed

    def _is_reveal_in_doubt(self, act: TableEvent) -> bool:
        """It may have gone unread, or be the hole card with a face read into its back."""
        ledger, cards = self._ledger, self._ledger.dealer.cards
        if not self._has_stood(act):
            return ledger.may_be_revealed(act.at)
        return len(cards) == 2 and ledger.hole == NEVER and cards[1].confidence < WITNESS

    def _is_muddled(self, hand: Hand) -> bool:
        """The cards as read cannot have been played: no first card, one after 21, or a raise that led to nothing."""
        ranks, dealer = hand.ranks(), self._ledger.dealer
        if not hand.split and dealer.cards and not hand.ranks(dealer.cards[0].at):
            return True
        if len(ranks) > 2 and UNREAD not in ranks and total(ranks[:-1]).points >= 21:
            return True
        return hand.seat in self._ledger.raised and not hand.split and len(ranks) != 3


def _reading(card: Card, out_of_turn: bool) -> Reading:
    misread = misreading(card.confidence)
    imagined = misread * (LAID if card.laid else UNLAID) * (OUT_OF_TURN if out_of_turn else 1)
    return Reading(card.rank, 0 if card.rank == UNREAD else misread, min(imagined, MOST_IMAGINED))


def _faults(act: TableEvent, results: Sequence[Any]) -> dict[Fault, Any]:
    """Takes each hand's chances of a win, a tie and a loss, as numbers or as arrays.

    A split seat is judged as a whole, because a stack cannot be told from its neighbour.
    """
    if act.kind == "take":
        return {"take_winner": prod(win + tie for win, tie, _ in results)}
    none_won = prod(tie + loss for _, tie, loss in results)
    if act.kind == "pay":
        return {"pay_loser": none_won}
    decided = prod(win + tie + loss for win, tie, loss in results)
    return {"left_winner": decided * 1.0 - none_won, "left_loser": prod(loss for _, _, loss in results)}
