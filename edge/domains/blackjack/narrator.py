"""Puts table events into the grammar's terminals, with the help of the ledger."""

from edge.domains.blackjack import accusations
from edge.domains.blackjack.accusations import Accusation
from edge.domains.blackjack.audit import Audit
from edge.domains.blackjack.counting import UNREAD
from edge.domains.blackjack.hand import NEVER, Card, Hand, result
from edge.domains.blackjack.ledger import SAME_MOVE_SECONDS, Ledger, take_same_move
from edge.domains.blackjack.meddling import Meddling
from edge.domains.blackjack.rules import Rules
from edge.domains.blackjack.symbol import Symbol
from edge.domains.blackjack.table_events import DEALER, TableEvent, doubt

HOLE_WITHIN_SECONDS = 2.5
SURE_CARD = 0.9
STRUCK_OUT = 0.02
"""The odds that a card which is taken for imagined was there."""
MISTAKEN = {"pay": 0.7, "take": 0.7, "left": 3.0}
"""Beside its doubt, the odds that a settlement which does not fit was really the one that does."""
SURE_OF_STAND = 1e-4


class Narrator:
    """Takes events in order of time, a moment after the ledger did. With `trusting`, every card is as read."""

    def __init__(self, ledger: Ledger, rules: Rules, shoe_game: bool, trusting: bool) -> None:
        self._ledger, self._rules, self._trusting = ledger, rules, trusting
        self._meddling = Meddling(ledger, rules, shoe_game)
        self._audit = Audit(ledger, rules, trusting)
        self._told: set[int] = set()
        self._told_lays: list[TableEvent] = []
        """Those that were told as cards, which may yet be read."""
        self._stand_doubt = 1.0

    def tell(self, event: TableEvent) -> list[Symbol]:
        match event.kind:
            case "card" | "down":
                return self._card(event)
            case "lay":
                symbols = self._lay(event)
                self._told_lays += [event] * len(symbols)
                return symbols
            case "pay" | "take" | "left":
                return self._stand(event) + self._settlement(event)
            case "sweep":
                return self._stand(event) + self._sweep(event)
            case "insure" if event.who == DEALER:
                return []
            case "part" | "count" | "insure":
                return [_plain(event, event.kind)] if event.seat in self._ledger.seats else []
            case "bet" | "add" | "touch" | "cap" | "pinch" | "handle" | "switch":
                return self._meddling.tell(event)
        return []

    def _card(self, event: TableEvent) -> list[Symbol]:
        if event.slot in self._told:
            return []
        if event.kind == "down" and event.seat == DEALER:
            return [] if take_same_move(self._told_lays, event) else [_plain(event, "hole")]
        card = self._ledger.cards.get(event.slot)
        late = card is not None and (card.at < event.at or self._ledger.backdate(card))
        if card and not late and self._is_imagined(card, event.seat):
            self._ledger.strike_out(card, STRUCK_OUT)
            return []
        self._told.add(event.slot)
        if take_same_move(self._told_lays, event) or late:
            return []
        if event.seat != DEALER:
            return [_plain(event, "card")]
        earlier = sum(card.at < event.at for card in self._ledger.dealer.cards)
        return [self._draw(event) if earlier > 1 else _plain(event, ("up", "reveal")[earlier])]

    def _is_imagined(self, card: Card, seat: int) -> bool:
        """An unsure card that the dealer's hand did not bring, or brought with a surer one."""
        if self._trusting or (card.confidence >= SURE_CARD and card.rank != UNREAD):
            return False
        if seat != DEALER and card.at > self._ledger.dealer.revealed and card.rank != UNREAD:
            return False  # It may be unsure only for being read so late. The audit weighs it.
        beside = [other for other in self._ledger.cards_of(seat) if abs(other.at - card.at) < SAME_MOVE_SECONDS]
        surest = max(beside, key=lambda other: other.confidence, default=card)
        surest.laid |= card.laid
        return surest is not card or not card.laid

    def _lay(self, lay: TableEvent) -> list[Symbol]:
        """A lay that no card explains. It is a card for certain only where the deal lacks one."""
        ledger = self._ledger
        if lay not in ledger.lays:
            return []
        if lay.seat != DEALER:
            if len(ledger.cards_of(lay.seat)) < 2 and lay.seat in ledger.stakes:
                ledger.infer_card(lay)
            return [Symbol(lay.seat, {"card": 1}, 0.1, lay.at)] if lay.seat in ledger.seats else []
        if not ledger.dealer.cards:
            ledger.infer_card(lay)
            return [_plain(lay, "up")]
        if ledger.hole == NEVER and self._rules.hole_card is not False and self._is_in_the_deal(lay.at):
            ledger.lays.remove(lay)
            ledger.hole = lay.at
            return [_plain(lay, "hole")]
        return []

    def _is_in_the_deal(self, at: float) -> bool:
        return any(at < hand.revealed + HOLE_WITHIN_SECONDS for hand in self._ledger.hands)

    def _draw(self, event: TableEvent) -> Symbol:
        innocence = self._audit.overdraw()
        if innocence is None:
            return _plain(event, "draw")
        accusation = accusations.overdraw(self._ledger.dealer, self._rules)
        return _disputed(_plain(event, "draw"), "draw_over", innocence, accusation)

    def _stand(self, event: TableEvent) -> list[Symbol]:
        """The dealer has stood once it is sure that the settling has begun."""
        ledger, dealer = self._ledger, self._ledger.dealer
        if self._stand_doubt < SURE_OF_STAND or len(dealer.cards) < 2 or event.at < dealer.cards[-1].at:
            return []
        if event.seat != DEALER and not any(map(ledger.is_live, ledger.hands_of(event.seat))):
            return []
        self._stand_doubt *= doubt(event.confidence)
        if self._stand_doubt >= SURE_OF_STAND:
            return []
        stand = Symbol(DEALER, {"stand": 1}, self._stand_doubt, event.at)
        innocence = self._audit.short_stand()
        if innocence is None:
            return [stand]
        return [_disputed(stand, "stand_short", innocence, accusations.stand_short(dealer, event.at))]

    def _settlement(self, act: TableEvent) -> list[Symbol]:
        ledger = self._ledger
        hands = ledger.hands_of(act.seat)
        if not hands:
            return []
        if found := self._audit.settlement(act):
            fault, innocence = found
            innocence += 0 if self._trusting else MISTAKEN[act.kind] * doubt(act.confidence)
            accusation = accusations.settlement(fault, act, ledger)
            return [_disputed(_plain(act, act.kind), fault, min(innocence, 1), accusation)]
        return [_plain(act, "count" if self._pays_side_bet(act, hands[0]) else act.kind)]

    def _pays_side_bet(self, act: TableEvent, hand: Hand) -> bool:
        """It is too soon for the wager, unless that is a natural or the dealer's second card went unread."""
        ledger = self._ledger
        early = act.kind == "pay" and act.at < ledger.dealer.revealed
        return early and not hand.is_natural and not ledger.may_be_revealed(act.at)

    def _sweep(self, event: TableEvent) -> list[Symbol]:
        """Only a sweep in mid-round says anything about the hand."""
        dealer, hand = self._ledger.dealer, self._ledger.seats.get(event.seat, {}).get(event.hand)
        if hand is None or event.at > dealer.revealed:
            return []
        return [_plain(event, "yield" if result(hand, dealer) == "surrender" else "sweep")]


def _plain(event: TableEvent, terminal: str) -> Symbol:
    return Symbol(event.seat, {terminal: 1}, doubt(event.confidence), event.at)


def _disputed(legal: Symbol, illegal: str, innocence: float, accusation: Accusation) -> Symbol:
    (instead,) = legal.readings
    return legal._replace(readings={instead: innocence, illegal: 1 - innocence}, accusation=accusation, instead=instead)
