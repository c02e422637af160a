"""The ledger of one round: its cards, wagers and settlements, each with its time."""

from bisect import insort
from operator import attrgetter, itemgetter

from edge.domains.blackjack.counting import UNREAD, Outcome, dealer_must_draw, is_natural, may_be_pair, total
from edge.domains.blackjack.hand import NEVER, Card, Hand, result
from edge.domains.blackjack.table_events import DEALER, TableEvent
from edge.events import Moment

SAME_MOVE_SECONDS = 0.45
NEW_AFTER_ALL = 0.5
"""The odds that a card which is taken to have been read late is another, whose lay was missed."""
MOST_MOMENTS = 100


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

    @property
    def played_until(self) -> float:
        """When a player last got a card."""
        return max((hand.cards[-1].at for hand in self.hands), default=-NEVER)

    def hands_of(self, seat: int) -> list[Hand]:
        return sorted(self.seats.get(seat, {}).values(), key=attrgetter("revealed"))

    def cards_of(self, seat: int) -> list[Card]:
        return self.dealer.cards if seat == DEALER else [card for hand in self.hands_of(seat) for card in hand.cards]

    def may_be_revealed(self, at: float) -> bool:
        """By then, after the players' last card, the dealer laid one that was not read."""
        return any(lay.seat == DEALER and self.played_until < lay.at < at for lay in self.lays)

    def is_live(self, hand: Hand) -> bool:
        """It is known to be one that the dealer has to beat."""
        ranks = hand.ranks()
        if hand.swept < self.dealer.revealed or UNREAD in ranks or len(ranks) < 2:
            return False
        return total(ranks).points <= 21 and (hand.split or not is_natural(ranks))

    def is_dealer_short(self, hits_soft_17: bool | None) -> bool:
        """Two cards show, another is due, and there is a hand to beat."""
        ranks = self.dealer.ranks()
        if UNREAD in ranks or len(ranks) < 2 or not dealer_must_draw(ranks, hits_soft_17):
            return False
        return any(map(self.is_live, self.hands))

    def outcome(self, hand: Hand) -> Outcome | None:
        """Where the dealer's second card was missed, every hand goes too early, as if it were surrendered."""
        if (found := result(hand, self.dealer)) != "surrender" or self.dealer.revealed < NEVER:
            return found
        paid = any(act.kind == "pay" and act.seat == hand.seat for act in self.settlements)
        unread = self.may_be_revealed(hand.swept)
        return None if paid or unread or sum(result(each, self.dealer) == found for each in self.hands) > 1 else found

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
                take_same_move(self.lays, event)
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
            case "restore":
                self.counted.add(event.seat)
                self.settlements = [act for act in self.settlements if not event.undoes(act)]
            case "pay" | "take" | "left":
                self.settlements.append(event)

    def infer_card(self, lay: TableEvent) -> None:
        """Takes it that the dealer's hand brought a card which was not read."""
        self.lays.remove(lay)
        insort(self._hand(lay.seat, lay.hand).cards, Card(UNREAD, lay.at, lay.confidence, True), key=attrgetter("at"))

    def backdate(self, card: Card) -> bool:
        """A card that came with no lay, or too late, may be one that was laid earlier and has been read at last."""
        hand = None if card.laid and card.at <= self.dealer.revealed else self._holder(card)
        if hand is None or hand is self.dealer:
            return False
        inferred = [each for each in hand.cards if each.slot is None]
        lays = [lay for lay in self.lays if lay.seat == hand.seat and lay.at < min(card.at, self.dealer.revealed)]
        if inferred:
            hand.cards.remove(inferred[0])
        elif lays:
            self.lays.remove(lays[-1])
        else:
            return False
        laid_at = inferred[0].at if inferred else lays[-1].at
        if card.at < self.dealer.revealed:
            self.lays.append(TableEvent("lay", laid_at - SAME_MOVE_SECONDS, seat=hand.seat, confidence=NEW_AFTER_ALL))
        card.at, card.laid = laid_at, True
        hand.cards.sort(key=attrgetter("at"))
        return True

    def strike_out(self, card: Card, sign: float) -> None:
        """In case the card was real after all, it stays as a lay with the confidence `sign`."""
        self.cards = {slot: other for slot, other in self.cards.items() if other is not card}
        if hand := self._holder(card):
            hand.cards.remove(card)
            self.lays.append(TableEvent("lay", card.at, seat=hand.seat, confidence=sign))
        kept = {seat: {key: hand for key, hand in hands.items() if hand.cards} for seat, hands in self.seats.items()}
        self.seats = {seat: hands for seat, hands in kept.items() if hands}

    def _holder(self, card: Card) -> Hand | None:
        hands = [self.dealer] + [hand for hands in self.seats.values() for hand in hands.values()]
        return next((hand for hand in hands if card in hand.cards), None)

    def _lay(self, lay: TableEvent) -> None:
        event = take_same_move(self._awaiting_lay, lay)
        if event is None:
            self.lays.append(lay)
        elif event.slot in self.cards:
            self.cards[event.slot].laid = True

    def _claim_lay(self, event: TableEvent) -> bool:
        laid = take_same_move(self.lays, event) is not None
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
        if known:
            known.rank, known.confidence = event.rank, event.confidence
            if hand := self._holder(known):
                hand.swept = NEVER
        else:
            self._add_card(event, laid)

    def _add_card(self, event: TableEvent, laid: bool) -> None:
        hand = self._hand(event.seat, event.hand)
        hand.swept = NEVER
        inferred = [card for card in hand.cards if card.slot is None and abs(card.at - event.at) < SAME_MOVE_SECONDS]
        if hand is self.dealer and len(hand.cards) == 1 and all(len(each.cards) < 2 for each in self.hands):
            inferred = [card for card in hand.cards if card.slot is None]  # It is too soon for a second card.
        if inferred:
            hand.cards.remove(inferred[0])
        self.cards[event.slot] = card = Card(event.rank, event.at, event.confidence, laid or bool(inferred), event.slot)
        insort(hand.cards, card, key=attrgetter("at"))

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
        """It was exposed by mistake, or only lost from sight."""
        if (card := self.cards.get(event.slot)) and (hand := self._holder(card)) and len(hand.cards) > 1:
            self.strike_out(card, 1 - event.confidence)

    def _sweep(self, event: TableEvent) -> None:
        hand = self.dealer if event.seat == DEALER else self.seats.get(event.seat, {}).get(event.hand)
        if hand and hand.cards and event.at > hand.cards[0].at:
            hand.swept = event.at


def take_same_move(events: list[TableEvent], other: TableEvent) -> TableEvent | None:
    for place, event in enumerate(events):
        if event.seat == other.seat and abs(event.at - other.at) < SAME_MOVE_SECONDS:
            return events.pop(place)
    return None
