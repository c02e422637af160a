"""Puts table events into the grammar's terminals, with the help of the ledger."""

from typing import NamedTuple

from edge.domains.blackjack import accusations
from edge.domains.blackjack.accusations import Accusation
from edge.domains.blackjack.audit import Audit
from edge.domains.blackjack.counting import UNREAD, total
from edge.domains.blackjack.hand import NEVER, Card, Hand, result
from edge.domains.blackjack.ledger import SAME_MOVE_SECONDS, Ledger, take_same_move
from edge.domains.blackjack.rules import Rules
from edge.domains.blackjack.strategy import allowed_plays, best_play
from edge.domains.blackjack.table_events import DEALER, TableEvent, doubt

HOLE_WITHIN_SECONDS = 2.5
FIRST_CARD_GRACE_SECONDS = 0.2
RAISE_SEEN_AS_TOUCH = 0.03
"""The chance that the second stack of a double or a split is not made out, so that only a touch is seen."""
RAISING_SECONDS = 1.0
NEAR_MISS = 0.7
"""Up to this confidence a touch could prove nothing, and is no blemish on the round."""
ODD_RAISE = 0.01
SURE_CARD = 0.9
STRUCK_OUT = 0.02
"""The odds that a card which is taken for imagined was there."""
MISTAKEN = {"pay": 0.7, "take": 0.7, "left": 3.0}
"""Beside its doubt, the odds that a settlement which does not fit was really the one that does."""
SURE_OF_STAND = 1e-4


class Symbol(NamedTuple):
    """One input of one parse."""

    seat: int
    readings: dict[str, float]
    """Likelihoods by terminal."""
    spurious: float
    at: float
    accusation: Accusation | None = None
    """What to say if the illegal reading wins."""
    instead: str | None = None
    """The terminal that it would have been if it were legal."""


class Narrator:
    """Takes events in order of time, a moment after the ledger did. With `trusting`, every card is as read."""

    def __init__(self, ledger: Ledger, rules: Rules, shoe_game: bool, trusting: bool) -> None:
        self._ledger, self._rules, self._shoe_game, self._trusting = ledger, rules, shoe_game, trusting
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
            case "bet":
                return self._bet(event)
            case "add" | "touch" | "cap" | "pinch" | "handle" | "switch":
                return self._touch(event) if event.confidence > NEAR_MISS and self._is_locked(event) else []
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
        if act.kind != "pay" or act.at >= ledger.dealer.revealed or hand.is_natural:
            return False
        return not any(lay.seat == DEALER and ledger.played_until < lay.at < act.at for lay in ledger.lays)

    def _sweep(self, event: TableEvent) -> list[Symbol]:
        """Only a sweep in mid-round says anything about the hand."""
        dealer, hand = self._ledger.dealer, self._ledger.seats.get(event.seat, {}).get(event.hand)
        if hand is None or event.at > dealer.revealed:
            return []
        return [_plain(event, "yield" if result(hand, dealer) == "surrender" else "sweep")]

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
                usual = play == best or (play == "double" and 9 <= total(ranks).points <= 11)
                raises[play] = max(raises.get(play, 0), 1 if usual else ODD_RAISE)
        return raises


def _plain(event: TableEvent, terminal: str) -> Symbol:
    return Symbol(event.seat, {terminal: 1}, doubt(event.confidence), event.at)


def _disputed(legal: Symbol, illegal: str, innocence: float, accusation: Accusation) -> Symbol:
    (instead,) = legal.readings
    return legal._replace(readings={instead: innocence, illegal: 1 - innocence}, accusation=accusation, instead=instead)
