"""Puts what players do with chips and cards into the grammar's terminals: legal, illegal, or either."""

from edge.domains.blackjack import accusations
from edge.domains.blackjack.counting import UNREAD, total
from edge.domains.blackjack.hand import NEVER, result
from edge.domains.blackjack.ledger import Ledger
from edge.domains.blackjack.rules import Rules
from edge.domains.blackjack.strategy import allowed_plays, best_play
from edge.domains.blackjack.symbol import Symbol
from edge.domains.blackjack.table_events import TableEvent, doubt

FIRST_CARD_GRACE_SECONDS = 0.2
RAISE_SEEN_AS_TOUCH = 0.03
"""The chance that the second stack of a double or a split is not made out, so that only a touch is seen."""
RAISING_SECONDS = 1.0
NEAR_MISS = 0.7
"""Up to this confidence a touch could prove nothing, and is no blemish on the round."""
ODD_RAISE = 0.01
PAIR_SPLIT = 6.0
"""The grammar's chance of a split is for any hand, and about one in six is a pair. Players split poor ones too."""


class Meddling:
    def __init__(self, ledger: Ledger, rules: Rules, shoe_game: bool) -> None:
        self._ledger, self._rules, self._shoe_game = ledger, rules, shoe_game

    def tell(self, event: TableEvent) -> list[Symbol]:
        if event.kind == "bet":
            return self._bet(event)
        return self._touch(event) if event.confidence > NEAR_MISS and self._is_locked(event) else []

    def _bet(self, event: TableEvent) -> list[Symbol]:
        ledger = self._ledger
        dealt = [
            hand
            for hand in ledger.hands
            if hand.swept > event.at and (hand.seat in ledger.stakes or len(ledger.cards) > 2)
        ]
        out = [card for hand in dealt for card in hand.cards if card.at < event.at - FIRST_CARD_GRACE_SECONDS]
        if not out or event.seat in ledger.stakes or event.at > ledger.dealer.revealed:
            return []
        if any(hand.ranks(event.at) for hand in ledger.hands_of(event.seat)):
            return []  # No dealer deals to an empty spot, so the bet was there and was not seen.
        unstarted = min(doubt(card.confidence) * (0.1 if card.laid else 10) for card in out)
        spurious = doubt(event.confidence) + unstarted
        return [Symbol(event.seat, {"bet": 1}, spurious, event.at, accusations.by_player(event))]

    def _is_locked(self, event: TableEvent) -> bool:
        """False where the chips are free with no settlement to show it: a tie, or the dealer has gone by."""
        ledger, hands = self._ledger, self._ledger.hands_of(event.seat)
        if event.kind in ("handle", "switch") and not self._shoe_game:
            return False
        first = min((card.at for card in ledger.cards.values()), default=NEVER)
        if event.at < first + FIRST_CARD_GRACE_SECONDS or all(hand.swept <= event.at for hand in hands):
            return False
        if ledger.played_until < ledger.dealer.swept <= event.at:
            return False
        if event.at < ledger.dealer.revealed or event.at < ledger.dealer.cards[-1].at:
            return True
        if any(result(hand, ledger.dealer) in ("push", None) for hand in hands):
            return False
        return event.at < accusations.passed_at(event.seat, ledger)

    def _touch(self, event: TableEvent) -> list[Symbol]:
        if event.kind == "add":
            readings = {"tip": 1.0} | dict.fromkeys(self._raises(event), 1.0)
            return [Symbol(event.seat, readings, doubt(event.confidence), event.at)]
        if abs(event.at - self._ledger.raised.get(event.seat, NEVER)) < RAISING_SECONDS and event.kind != "switch":
            return []
        readings = {str(event.kind): 1.0}
        if event.kind in ("touch", "cap"):
            readings |= {play: RAISE_SEEN_AS_TOUCH * odds for play, odds in self._raises(event).items()}
        settling = any(self._ledger.dealer.revealed < act.at < event.at for act in self._ledger.settlements)
        if settling or (event.kind == "pinch" and event.seat in self._ledger.counted):
            readings["collect"] = 1.0
        return [Symbol(event.seat, readings, doubt(event.confidence), event.at, accusations.by_player(event))]

    def _raises(self, event: TableEvent) -> dict[str, float]:
        """The plays for which the seat might add a stack now, each with how usual it is."""
        hands, up = self._ledger.hands_of(event.seat), self._ledger.dealer.ranks()[:1]
        raises: dict[str, float] = {}
        for ranks in (hand.ranks(event.at) for hand in hands):
            if UNREAD in ranks + up or not up or (len(hands) > 1 and len(ranks) < 2):
                return {"double": 1, "split": 1}
            allowed = allowed_plays(ranks, self._rules, len(hands))
            best = best_play(ranks, up[0], self._rules, allowed)
            for play in allowed & {"double", "split"}:
                usual = play == best or 9 <= total(ranks).points <= 11
                odds = PAIR_SPLIT if play == "split" else 1 if usual else ODD_RAISE
                raises[play] = max(raises.get(play, 0), odds)
        return raises
