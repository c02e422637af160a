"""The ledger of one round: its cards, wagers and settlements, each with its time."""

import math
from bisect import insort
from dataclasses import dataclass, field
from operator import attrgetter, itemgetter

from edge.domains.blackjack.counting import UNREAD, Outcome, is_natural, may_be_pair, outcome, total
from edge.domains.blackjack.table_events import DEALER, TableEvent
from edge.events import Moment

SAME_ACT_SECONDS = 0.45
MOST_MOMENTS = 100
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


class Ledger:
    """Takes events in any order, as they are told."""

    def __init__(self) -> None:
        self.dealer = Hand(DEALER)
        self.seats: dict[int, dict[int, Hand]] = {}
        self.cards: dict[int, Card] = {}
        """By slot."""
        self.hole: float = NEVER
        self.stakes: dict[int, float | None] = {}
        self.insured: dict[int, float] = {}
        self.insurance_paid: set[int] = set()
        self.counted: set[int] = set()
        self.raised: dict[int, float] = {}
        """By seat, when a stack was last put beside the wager."""
        self.settlements: list[TableEvent] = []
        self.lays: list[TableEvent] = []
        """Those that no card explains: each may be a card that was not read."""
        self._awaiting_lay: list[TableEvent] = []

    @property
    def hands(self) -> list[Hand]:
        """In the order played."""
        return [hand for seat in sorted(self.seats) for hand in self.hands_of(seat)]

    def hands_of(self, seat: int) -> list[Hand]:
        return sorted(self.seats.get(seat, {}).values(), key=attrgetter("revealed"))

    def timeline(self) -> list[Moment]:
        """What is believed to have happened, oldest first."""
        hands = [self.dealer, *self.hands]
        steps: list[tuple[float, int, str, str | None]] = [(self.hole, DEALER, "down", None)]
        steps += [(card.at, hand.seat, "card", card.rank) for hand in hands for card in hand.cards]
        steps += [(hand.swept, hand.seat, "sweep", None) for hand in hands]
        steps += [(at, seat, "add", None) for seat, at in self.raised.items()]
        steps += [(at, seat, "insure", None) for seat, at in self.insured.items()]
        steps += [(act.at, act.seat, act.kind, None) for act in self.settlements if act.kind != "left"]
        steps = sorted((step for step in steps if step[0] < NEVER), key=itemgetter(0))[-MOST_MOMENTS:]
        return [Moment(at=at, seat=seat or None, kind=kind, rank=rank) for at, seat, kind, rank in steps]

    def enter(self, event: TableEvent) -> None:
        match event.kind:
            case "lay":
                self._lay(event)
            case "card" | "down" | "switch":
                self._card(event)
            case "part":
                self._claim_lay(event)
                self._part(event.seat, event.hand, self.cards.get(event.slot))
            case "burn":
                self._burn(event)
            case "sweep":
                take_same_act(self.lays, event)
                self._sweep(event)
            case _:
                self._chips(event)

    def _chips(self, event: TableEvent) -> None:
        match event.kind:
            case "stake":
                self.stakes[event.seat] = event.amount
            case "add" if event.confidence > 0.9:
                self.raised[event.seat] = event.at
            case "insure" if event.who == DEALER:
                self.insurance_paid.add(event.seat)
            case "insure":
                self.insured[event.seat] = event.at
            case "count":
                self.counted.add(event.seat)
            case "pay" | "take" | "left":
                self.settlements.append(event)

    def infer_card(self, lay: TableEvent) -> None:
        """Takes it that the dealer's hand brought a card which was not read."""
        self.lays.remove(lay)
        insort(self._hand(lay.seat, lay.hand).cards, Card(UNREAD, lay.at, lay.confidence, True), key=attrgetter("at"))

    def _lay(self, lay: TableEvent) -> None:
        event = take_same_act(self._awaiting_lay, lay)
        if event is None:
            self.lays.append(lay)
        elif event.slot in self.cards:
            self.cards[event.slot].laid = True

    def _claim_lay(self, event: TableEvent) -> bool:
        laid = take_same_act(self.lays, event) is not None
        if not laid:
            self._awaiting_lay.append(event)
        return laid

    def _card(self, event: TableEvent) -> None:
        known = self.cards.get(event.slot)
        if event.kind == "switch" and known is None:
            return
        laid = self._claim_lay(event)
        if event.kind == "down" and event.seat == DEALER:
            self.hole = event.at
            return
        hand = self._hand(event.seat, event.hand)
        hand.swept = NEVER
        if known:
            known.rank, known.confidence = event.rank, event.confidence
            return
        if (not laid or event.at > self.dealer.revealed) and (earlier := self._take_sign(hand, event)) is not None:
            if not laid:
                self._awaiting_lay.remove(event)
            event, laid = event._replace(at=earlier), True
        inferred = [card for card in hand.cards if card.slot is None and abs(card.at - event.at) < SAME_ACT_SECONDS]
        if inferred:
            hand.cards.remove(inferred[0])
        self.cards[event.slot] = card = Card(event.rank, event.at, event.confidence, laid or bool(inferred), event.slot)
        insort(hand.cards, card, key=attrgetter("at"))

    def _take_sign(self, hand: Hand, card: TableEvent) -> float | None:
        """When a card that was not read was laid at this seat, if one was. It may have been read at last."""
        inferred = [each.at for each in hand.cards if each.slot is None]
        lays = [lay for lay in self.lays if lay.seat == card.seat and lay.at < min(card.at, self.dealer.revealed)]
        if card.seat == DEALER or not (inferred or lays):
            return None
        if inferred:
            return inferred[0]
        self.lays.remove(lays[-1])
        return lays[-1].at

    def _hand(self, seat: int, key: int) -> Hand:
        if seat == DEALER:
            return self.dealer
        hands = self.seats.setdefault(seat, {})
        if key not in hands and hands:
            self._part(seat, key, None)
        return hands.setdefault(key, Hand(seat, split=bool(hands)))

    def _part(self, seat: int, key: int, card: Card | None) -> None:
        """With no card named, the parting was missed: the last pair is the one that was split."""
        hands = self.seats.get(seat, {})
        holders = [hand for hand in hands.values() if card is None or card in hand.cards[:2]]
        pairs = [hand for hand in holders if may_be_pair(hand.ranks()[:2])]
        if pairs and key not in hands:
            pair = pairs[-1]
            pair.split = True
            hands[key] = Hand(seat, [pair.cards.pop(0 if card is pair.cards[0] else 1)], split=True)

    def _burn(self, event: TableEvent) -> None:
        """It was exposed by mistake. In case it was only lost from sight, its lay stays as a sign of a card."""
        for hand in (self.dealer, *self.hands):
            if len(hand.cards) > 1 and (card := self.cards.get(event.slot)) in hand.cards and card:
                hand.cards.remove(card)
                self.lays.append(TableEvent("lay", card.at, seat=hand.seat, confidence=1 - event.confidence))

    def _sweep(self, event: TableEvent) -> None:
        hand = self.dealer if event.seat == DEALER else self.seats.get(event.seat, {}).get(event.hand)
        if hand and hand.cards:
            hand.swept = event.at


def take_same_act(events: list[TableEvent], other: TableEvent) -> TableEvent | None:
    for place, event in enumerate(events):
        if event.seat == other.seat and abs(event.at - other.at) < SAME_ACT_SECONDS:
            return events.pop(place)
    return None
