"""Watches the cards: which seat and which hand each belongs to, and when a hand is parted, switched or swept."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from math import dist

from edge.domains.blackjack.arms import Arms, Stop, ramp
from edge.domains.blackjack.counting import UNREAD, VALUES
from edge.domains.blackjack.layout import Layout
from edge.domains.blackjack.table_events import DEALER, Kind, TableEvent
from edge.extraction.sight import Change
from edge.geometry import Point
from edge.objects.cards.card import Card

# Lengths are in card widths.
SAME_PLACE, ON_TOP, PARTED = 0.3, 0.95, 0.8
LEAST_LAID_AREA = 0.3
LAID_WITHIN_PALMS = 2.2
LAY_SECONDS = 4.0
LAYS_APART_SECONDS = 0.55
UNREAD_WAIT_SECONDS = 0.6
UNSEEN_SECONDS = 1.5
FORGET_SECONDS = 2.5
"""After a sweep. Until then a card that turns up again is the same card."""
BURST_CARDS, BURST_SECONDS = 5, 1.0
"""No dealer is this fast, so these cards came while the table could not be seen."""


@dataclass(slots=True, eq=False)
class Slot:
    """A card of the game. The tracker may lose it and find it again under another id."""

    number: int
    card: Card
    rank: str
    placed: Point
    gone: float | None = None

    @property
    def missing(self) -> bool:
        return self.gone is not None or self.card.missed_at is not None


@dataclass(slots=True, eq=False)
class Pile:
    seat: int
    key: int
    slots: list[Slot] = field(default_factory=list)
    swept: float | None = None
    shown: float = 0.0
    """When one of its cards last showed."""


class Piles:
    def __init__(self, layout: Layout, arms: Arms) -> None:
        self._layout, self._arms = layout, arms
        self.piles: list[Pile] = []
        self._slots: dict[int, tuple[Pile, Slot] | None] = {}
        """By the tracker's id; None for a card that is not in play."""
        self._ignored_as: dict[int, str] = {}
        self._numbers = count(1)
        self._lays: deque[tuple[int, Stop]] = deque(maxlen=8)
        self._claimed: deque[Stop] = deque(maxlen=8)
        self._arrivals: deque[float] = deque(maxlen=BURST_CARDS)
        self._width = min(area.size for area in layout.cards.values()) / 3

    def holds(self, seat: int) -> bool:
        return any(pile.seat == seat and pile.swept is None for pile in self.piles)

    def lays(self, changes: Sequence[Change], t: float) -> Iterator[TableEvent]:
        """Where the dealer's hand has left something about as large as a card."""
        for change in changes:
            if change.box.area < LEAST_LAID_AREA * self._width**2 or change.contrast < -2:
                continue
            seat = self._layout.seat_of_card(change.box.centre, self._width / 2)
            if seat is None:
                continue
            away, stop = self._arms.dealer_at(change.box.centre, t, LAID_WITHIN_PALMS)
            again = stop and any(at == seat and abs(stop.at - laid.at) < LAYS_APART_SECONDS for at, laid in self._lays)
            if stop and stop.end >= change.since and not again:
                self._lays.append((seat, stop))
                yield TableEvent("lay", stop.at, seat=seat, confidence=0.5 + 0.49 * ramp(away, LAID_WITHIN_PALMS, 1))

    def step(self, cards: Sequence[Card], t: float) -> Iterator[TableEvent]:
        present = {card.id for card in cards}
        for key in [key for key in self._slots if key not in present]:
            self._ignored_as.pop(key, None)
            if known := self._slots.pop(key):
                known[1].gone = known[1].card.missed_at or t
        for pile in list(self.piles):
            yield from self._parting(pile, t)
        for card in cards:
            if card.id not in self._slots or self._ignored_as.get(card.id, card.rank) != card.rank:
                if card.rank != UNREAD or t - card.since > UNREAD_WAIT_SECONDS:
                    yield from self._arrival(card, t)
            elif (known := self._slots[card.id]) and (known[1].card is not card or known[1].rank != card.rank):
                yield self._reread(*known, card, t)
        yield from self._sweeps(t)

    def _arrival(self, card: Card, t: float) -> Iterator[TableEvent]:
        self._slots[card.id], self._ignored_as[card.id] = None, card.rank
        if card.rank == UNREAD and not self._is_dealt(card):
            return
        if again := self._same_card(card):
            yield self._reread(*again, card, t)
            return
        pile = self._pile_for(card)
        if pile is None:
            return
        del self._ignored_as[card.id]
        pile.shown = t
        if card.rank != UNREAD:
            self._width = card.width
        pile.slots.append(slot := Slot(next(self._numbers), card, card.rank, card.centre))
        self._slots[card.id] = pile, slot
        self._arrivals.append(t)
        if len(self._arrivals) == BURST_CARDS and t - self._arrivals[0] < BURST_SECONDS:
            yield TableEvent("blind", t)
        yield _told("card" if card.face_up else "down", self._laid_at(card), pile, slot)

    def _is_dealt(self, card: Card) -> bool:
        """Much looks like an unread card, so it needs the right size, a fitting place and a lay to itself."""
        _, stop = self._arms.dealer_at(card.centre, card.since, LAID_WITHIN_PALMS)
        if stop is None or any(abs(stop.at - other.at) < LAYS_APART_SECONDS for other in self._claimed):
            return False
        if self._layout.shoe is None:
            return True
        if not self.piles or not 0.75 < card.width / self._width < 1.33:
            return False
        if self._layout.cards[DEALER].outside(card.centre) < 0:
            return True
        tops = [
            pile.slots[-1].card for pile in self.piles if pile.swept is None and (card.face_up or len(pile.slots) == 2)
        ]
        return any(dist(top.centre, card.centre) < 1.5 * card.width for top in tops)

    def _same_card(self, card: Card) -> tuple[Pile, Slot] | None:
        """The missing card that this one is, or that lay where this one lies."""
        missing = [(pile, slot) for pile in self.piles for slot in pile.slots if slot.missing]
        near = sorted(missing, key=lambda pair: dist(pair[1].card.centre, card.centre))
        for pile, slot in near:
            away, old = dist(slot.card.centre, card.centre) / card.width, slot.card
            alike = old.face_up == card.face_up and (old.rank, old.suit) == (card.rank, card.suit)
            turned = not old.face_up and card.face_up and pile.seat != DEALER
            if (alike and away < 2.5) or (pile.swept is None and away < (2.5 if turned else SAME_PLACE)):
                return pile, slot
        return None

    def _reread(self, pile: Pile, slot: Slot, card: Card, t: float) -> TableEvent:
        before, old = slot.rank, slot.card
        if self._slots.get(old.id):
            self._slots[old.id] = None
        slot.card, slot.rank, slot.gone, pile.swept = card, card.rank if card.rank != UNREAD else before, None, None
        self._slots[card.id] = pile, slot
        self._ignored_as.pop(card.id, None)
        if UNREAD not in (before, card.rank) and before != card.rank:
            away, stop = self._arms.nearest(card.centre, card.since - LAY_SECONDS, t, dealer=False)
            if stop and away < 3:
                sure = stop.trust * min(old.rank_confidence, card.rank_confidence) * (0.7 + 0.3 * ramp(away, 3, 2.2))
                return _told("switch", stop.at, pile, slot)._replace(who=stop.who, confidence=sure)
            return _told("card", card.since, pile, slot)._replace(confidence=min(card.rank_confidence, 0.7))
        return _told("card" if card.face_up else "down", self._laid_at(card), pile, slot)

    def _pile_for(self, card: Card) -> Pile | None:
        """A long hand runs out of its zone, so a card on top of another joins that one's hand."""
        seat = self._layout.seat_of_card(card.centre, card.width)
        live = [pile for pile in self.piles if pile.swept is None]
        away = {pile: dist(pile.slots[-1].card.centre, card.centre) / card.width for pile in live}
        under = min((pile for pile in live if away[pile] < ON_TOP), key=away.__getitem__, default=None)
        if under and (seat != DEALER or len(under.slots) > 2) and len(under.slots) > 1:
            seat = under.seat
        if seat is None:
            return None
        own = [pile for pile in live if pile.seat == seat]
        if own:
            return min(own, key=away.__getitem__)
        self.piles = [pile for pile in self.piles if pile.seat != seat]
        self.piles.append(pile := Pile(seat, 0))
        return pile

    def _laid_at(self, card: Card) -> float:
        """When the dealer's hand brought the card; failing that, a moment before it was first seen."""
        _, stop = self._arms.dealer_at(card.centre, card.since, LAID_WITHIN_PALMS)
        if stop is None or stop in self._claimed:
            return card.since - 0.3
        self._claimed.append(stop)
        return stop.at

    def _parting(self, pile: Pile, t: float) -> Iterator[TableEvent]:
        if pile.seat == DEALER or len(pile.slots) != 2 or pile.swept is not None:
            return
        first, second = pile.slots
        if UNREAD not in (first.rank, second.rank) and VALUES[first.rank] != VALUES[second.rank]:
            return
        apart, before = dist(first.card.centre, second.card.centre), dist(first.placed, second.placed)
        if apart < max(PARTED * self._width, before + SAME_PLACE * self._width) or first.missing or second.missing:
            return
        other = Pile(
            pile.seat, 1 + max(each.key for each in self.piles if each.seat == pile.seat), [pile.slots.pop()], shown=t
        )
        self.piles.append(other)
        self._slots[second.card.id] = other, second
        first.placed, second.placed = first.card.centre, second.card.centre
        _, stop = self._arms.nearest(second.card.centre, t - LAY_SECONDS, t, dealer=True)
        yield _told("part", stop.at if stop else t, other, second)

    def _sweeps(self, t: float) -> Iterator[TableEvent]:
        for pile in self.piles:
            if pile.swept is None and (gone := _swept_at(pile, t)) is not None:
                pile.swept = t
                away, stop = self._arms.nearest(pile.slots[0].card.centre, gone - 2, gone, dealer=True)
                at = stop.at if stop and away < 3 else gone - 0.3
                yield TableEvent("sweep", at, seat=pile.seat, hand=pile.key, confidence=0.99 if away < 3 else 0.9)
        self.piles = [pile for pile in self.piles if pile.swept is None or t - pile.swept < FORGET_SECONDS]


def _swept_at(pile: Pile, t: float) -> float | None:
    """A card may linger in the tracker, so it is enough that most are gone, or that none has shown for a while."""
    showing = [slot for slot in pile.slots if slot.gone is None and slot.card.showing]
    gone = [slot.gone for slot in pile.slots if slot.gone is not None]
    if showing:
        pile.shown = t
    if gone and (not showing or (len(gone) > 1 and len(gone) > 2 * len(showing))):
        return min(gone)
    return pile.shown if t - pile.shown > UNSEEN_SECONDS else None


def _told(kind: Kind, at: float, pile: Pile, slot: Slot) -> TableEvent:
    sure = slot.card.rank_confidence if slot.rank != UNREAD else 0.9
    return TableEvent(kind, at, DEALER, pile.seat, sure, pile.key, slot.number, slot.rank)
