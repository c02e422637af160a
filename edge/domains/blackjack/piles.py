"""Watches the cards: which seat and which hand each belongs to, and when a hand is parted, switched or swept.

The tracker may lose a card and find it again, or see one twice. What holds it to the game is the dealer's hand,
which stops once for each card.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import count
from math import dist, inf
from statistics import median

from edge.domains.blackjack.arms import Arms
from edge.domains.blackjack.counting import UNREAD
from edge.domains.blackjack.layout import Layout
from edge.domains.blackjack.lays import Lays
from edge.domains.blackjack.pile import UNSEEN_SECONDS, Key, Pile, Slot
from edge.domains.blackjack.table_events import DEALER, Kind, TableEvent, ramp
from edge.geometry import Point
from edge.objects.cards.card import Card

# Lengths are in card widths.
SAME_PLACE, ON_TOP, PARTED, ACROSS, SLID = 0.25, 0.95, 0.8, 1.5, 2.5
SWITCH_SECONDS = 4.0
WAIT_SECONDS = 0.6
PARTED_SECONDS = 0.4
FORGET_SECONDS = 2.5
"""After a sweep. Until then a card that turns up again is the same card."""
BURST_CARDS, BURST_SECONDS = 5, 1.0
"""No dealer is this fast, so these cards came while the table could not be seen."""


class Piles:
    def __init__(self, layout: Layout, arms: Arms, lays: Lays) -> None:
        self._layout, self._arms, self._lays = layout, arms, lays
        self.piles: list[Pile] = []
        self.live: list[Pile] = []
        """Those that have not been swept."""
        self.dealt: list[tuple[Point, int]] = []
        """The middle of each card that lies before a player, with the seat."""
        self.width = min(area.size for area in layout.cards.values()) / 3
        """A card's, guessed from the zones until one is read."""
        self._widths: deque[float] = deque(maxlen=15)
        self._known: set[Key] = set()
        self._numbers = count(1)
        self._arrivals: deque[float] = deque(maxlen=BURST_CARDS)
        self._states: list[object] = []
        self._looked = 0.0
        self._asleep_until = -inf
        """Until then, a look at the same cards could find nothing."""

    @property
    def in_play(self) -> bool:
        """The dealer shows one card, so it is the players who act."""
        return self._dealer_shows == 1

    @property
    def _dealer_shows(self) -> int:
        return sum(slot.face_up for pile in self.live if pile.seat == DEALER for slot in pile.slots)

    def holds(self, seat: int) -> bool:
        return any(pile.seat == seat for pile in self.live)

    def step(self, cards: Sequence[Card], t: float) -> list[TableEvent] | None:
        """None when the piles are sure to be as they were."""
        states: list[object] = [(card.id, card.rank, card.sighting, len(card.lost)) for card in cards]
        looked, self._looked = self._looked, t
        if t < self._asleep_until and states == self._states:
            return None
        if self._asleep_until > -inf:
            for pile in self.live:
                pile.shown = pile.whole = looked
        events = list(self._look(cards, t))
        self.dealt = [(slot.card.centre, pile.seat) for pile in self.live if pile.seat for slot in pile.slots]
        self._states, self._asleep_until = states, -inf if events else self._next_due(cards, t)
        return events

    def _next_due(self, cards: Sequence[Card], t: float) -> float:
        for pile in self.live:
            if pile.shown < t or pile.whole < t or pile.slots[-1].gone is not None:
                return -inf
        due = [pile.swept + FORGET_SECONDS for pile in self.piles if pile.swept is not None]
        known = {key[0] for key in self._known}
        return -inf if any(card.id not in known and card.showing for card in cards) else min(due, default=inf)

    def _keep(self, piles: list[Pile]) -> None:
        self.piles, self.live = piles, [pile for pile in piles if pile.swept is None]

    def _look(self, cards: Sequence[Card], t: float) -> Iterator[TableEvent]:
        present = {(card.id, card.rank, card.face_up): card for card in cards}
        self._known &= present.keys()
        for slot in [slot for pile in self.piles for slot in pile.slots]:
            if slot.gone is None and slot.key not in present:
                slot.gone = slot.card.missed_at or t
        for key, card in present.items():
            if key not in self._known and card.showing and (t > card.since + WAIT_SECONDS or self._is_plain(card)):
                self._known.add(key)
                yield from self._arrival(card, key, card.since if t - card.since < SWITCH_SECONDS else t, t)
        yield from self._partings(t, PARTED_SECONDS)
        yield from self._sweeps(t)
        yield from self._burns(t)

    def _is_plain(self, card: Card) -> bool:
        """An unread card, or the twin of one that shows, is judged only when the tracker has settled."""
        return card.rank != UNREAD and not any(slot.shows and slot.is_like(card) for p in self.live for slot in p.slots)

    def _arrival(self, card: Card, key: Key, since: float, t: float) -> Iterator[TableEvent]:
        if card.rank != UNREAD:
            self._widths.append(card.width)
            self.width = median(self._widths)
        elif not self._is_dealt(card, since):
            return
        if again := self._same_card(card, since, t):
            yield from self._replace(*again, card, key, since)
            return
        yield from self._partings(t, 0)
        if self._is_echo(card, since) or (pile := self._pile_for(card, t)) is None:
            return
        pile.slots.append(slot := Slot(next(self._numbers), card, key, card.centre))
        self._arrivals.append(t)
        if len(self._arrivals) == BURST_CARDS and t - self._arrivals[0] < BURST_SECONDS:
            yield TableEvent("blind", t)
        *lays, told = self._laid("card" if card.face_up else "down", pile, slot, since)
        out_of_turn = pile.seat != DEALER and self._dealer_shows > 1 and self._layout.shoe is not None
        yield from (*lays, told._replace(confidence=0.6) if out_of_turn else told)

    def _laid(self, kind: Kind, pile: Pile, slot: Slot, since: float) -> Iterator[TableEvent]:
        at, lays = self._lays.claim(pile.seat, slot.card.centre, since)
        yield from lays
        yield _told(kind, at, pile, slot)

    def _is_dealt(self, card: Card, since: float) -> bool:
        """Much looks like an unread card, so it needs the right size, a fitting place and a lay to itself."""
        if not self._lays.is_unclaimed(card.centre, since):
            return False
        if self._layout.shoe is None:
            return True
        if not self.live or not 0.75 < card.width / self.width < 1.33:
            return False
        tops = [pile.slots[-1] for pile in self.live if card.face_up or (self.in_play and len(pile.slots) == 2)]
        on_a_hand = any(self._apart(top, card) < ACROSS for top in tops)
        return on_a_hand or self._layout.cards[DEALER].outside(card.centre) < 0

    def _is_echo(self, card: Card, since: float) -> bool:
        """The far corner of a card that is known already, with no move by the dealer to bring another."""
        twins = [slot for pile in self.live for slot in pile.slots if slot.is_like(card)]
        return any(self._apart(twin, card) < SLID for twin in twins) and not self._lays.is_unclaimed(card.centre, since)

    def _same_card(self, card: Card, since: float, t: float) -> tuple[Pile, Slot] | None:
        """The card out of sight that this one is, slid or turned, or that lay where this one lies."""
        slots = [(pile, slot) for pile in self.piles for slot in pile.slots]
        for pile, slot in slots:
            if not slot.face_up and card.face_up and pile.seat and pile.swept is None and self._apart(slot, card) < 0.5:
                return pile, slot
        unseen = [(pile, slot) for pile, slot in slots if not slot.shows]
        for pile, slot in sorted(unseen, key=lambda pair: self._unlikeness(pair[1], card)):
            missed, away = slot.gone is not None or slot.card.missed_at is not None, self._apart(slot, card)
            if slot.is_like(card) and away < SLID and (missed or self._is_splitting(pile.seat, t)):
                return pile, slot
            undealt = away < SAME_PLACE and not self._lays.is_unclaimed(card.centre, since)
            if (missed or undealt) and pile.swept is None and card.face_up:
                turned = slot.rank == UNREAD and (pile.seat != DEALER or slot.face_up)
                held = turned and self._layout.shoe is None and self._seat_of(card) == pile.seat
                if held or away < (SLID if turned else SAME_PLACE):
                    return pile, slot
        return None

    def _is_splitting(self, seat: int, t: float) -> bool:
        """To make room for a split, the dealer may slide any of the seat's cards."""
        return any(pile.is_pair or (pile.hand and t < pile.whole + 2) for pile in self.live if pile.seat == seat)

    def _unlikeness(self, slot: Slot, card: Card) -> tuple[bool, bool, float]:
        return not slot.is_like(card), slot.rank != UNREAD, self._apart(slot, card)

    def _replace(self, pile: Pile, slot: Slot, card: Card, key: Key, since: float) -> Iterator[TableEvent]:
        before, was_swept = slot.rank, pile.swept is not None
        if card.rank == UNREAD:
            return
        self._known -= {slot.key} - {key}
        slot.card, slot.key, slot.gone, pile.swept = card, key, None, None
        self._keep(self.piles)
        if before == UNREAD:
            yield from self._laid("card", pile, slot, since)
        elif before != card.rank:
            yield self._changed(pile, slot, since)
        elif was_swept:
            yield _told("card", since, pile, slot)

    def _changed(self, pile: Pile, slot: Slot, since: float) -> TableEvent:
        """Under a player's hand it was switched. Otherwise one of the two readings is wrong."""
        away, stop = self._arms.nearest(slot.card.centre, since - SWITCH_SECONDS, since, dealer=False)
        if stop is None or away > 3:
            return _told("card", since, pile, slot)._replace(confidence=0.6)
        sure = stop.trust * slot.card.rank_confidence * (0.7 + 0.299 * ramp(away, 3, 2.2))
        return _told("switch", stop.at, pile, slot)._replace(who=stop.who, confidence=sure)

    def _pile_for(self, card: Card, t: float) -> Pile | None:
        """A long hand runs out of its zone, so a card on top of one joins it."""
        seat = self._seat_of(card)
        piles = sorted(self.live, key=lambda pile: self._apart(pile.slots[-1], card))
        if piles and self._apart(piles[0].slots[-1], card) < ON_TOP:
            cards = sum(len(pile.slots) for pile in piles if pile.seat == piles[0].seat)
            seat = piles[0].seat if cards > (2 if seat == DEALER else 1 if seat else 0) else seat
        if seat is None:
            return None
        if own := [pile for pile in piles if pile.seat == seat]:
            own[0].shown = t
            return own[0]
        self._keep([*(pile for pile in self.piles if pile.seat != seat), Pile(seat, 0, t)])
        return self.piles[-1]

    def _seat_of(self, card: Card) -> int | None:
        """Only a long row of the dealer's leaves its zone. Any other card out there was exposed by mistake."""
        seat = self._layout.seat_of_card(card.centre, self.width)
        if seat != DEALER or self._layout.cards[DEALER].outside(card.centre) < SAME_PLACE * self.width:
            return seat
        row = [
            slot for pile in self.live if pile.seat == DEALER for slot in pile.slots if self._apart(slot, card) < ACROSS
        ]
        depth = self._layout.dealer.outside
        return seat if any(abs(depth(slot.card.centre) - depth(card.centre)) < self.width / 2 for slot in row) else None

    def _partings(self, t: float, patience: float) -> Iterator[TableEvent]:
        """Patience is for a pair that is slid whole, of which one card is found before the other."""
        for pile in self.live:
            if not self._lies_apart(pile):
                pile.whole = t
            elif t >= pile.whole + patience:
                hand = 1 + max(other.hand for other in self.piles if other.seat == pile.seat)
                self._keep([*self.piles, other := Pile(pile.seat, hand, t, [pile.slots.pop()], whole=t)])
                for slot in (*pile.slots, *other.slots):
                    slot.placed = slot.card.centre
                yield from self._laid("part", other, other.slots[0], pile.whole)

    def _lies_apart(self, pile: Pile) -> bool:
        if not pile.is_pair or not all(slot.shows for slot in pile.slots):
            return False
        first, second = pile.slots
        return self._apart(first, second.card) > max(
            PARTED, dist(first.placed, second.placed) / self.width + SAME_PLACE
        )

    def _burns(self, t: float) -> Iterator[TableEvent]:
        """One card, the last to come, has gone under the dealer's hand and the rest are still there."""
        for pile in self.live:
            last = pile.slots[-1]
            if last.gone is None or t < last.gone + UNSEEN_SECONDS or last.rank == UNREAD or pile.shown < t:
                continue
            away, _ = self._arms.nearest(last.card.centre, last.gone - 2, last.gone, dealer=True)
            if away < 1.5 and not any(self._apart(other, last.card) < ON_TOP for other in pile.slots[:-1]):
                yield _told("burn", last.gone, pile, pile.slots.pop())._replace(confidence=0.999)

    def _sweeps(self, t: float) -> Iterator[TableEvent]:
        for pile in self.live:
            if (gone := pile.look(t)) is not None and not self._is_held(pile):
                pile.swept = t
                self._keep(self.piles)
                away, stop = self._arms.nearest(pile.slots[0].card.centre, gone - 2, gone, dealer=True)
                at = stop.at if stop and away < 3 else gone - 0.3
                yield TableEvent("sweep", at, seat=pile.seat, hand=pile.hand, confidence=0.99 if away < 3 else 0.9)
        for pile in [pile for pile in self.piles if pile.swept is not None and t - pile.swept > FORGET_SECONDS]:
            self.piles.remove(pile)
            self._known -= {slot.key for slot in pile.slots if not slot.shows}

    def _is_held(self, pile: Pile) -> bool:
        """In a hand-held game, the player picks up the cards that were dealt face down."""
        in_hand = self._layout.shoe is None and pile.seat != DEALER and all(s.rank == UNREAD for s in pile.slots)
        return in_hand and self.holds(DEALER)

    def _apart(self, slot: Slot, card: Card) -> float:
        return dist(slot.card.centre, card.centre) / self.width


def _told(kind: Kind, at: float, pile: Pile, slot: Slot) -> TableEvent:
    sure = slot.card.rank_confidence if slot.rank != UNREAD else 0.9
    return TableEvent(kind, at, DEALER, pile.seat, sure, pile.hand, slot.number, slot.rank)
