"""The cards on the table, and what each new look at their marks means: the same card, a new one, or one gone."""

import math
from collections.abc import Iterator, Sequence
from itertools import count

from edge.extraction.sight import Sight
from edge.geometry import Box
from edge.objects.cards import UNREAD
from edge.objects.cards.card import Card, CardChange, CardEvent
from edge.objects.cards.printed import is_printed
from edge.objects.cards.reader import Mark
from edge.objects.cards.sighting import SURELY_THERE, Sighting, assemble, misfit, same_corner

MOST_CARDS = 208
"""Four decks spread out. Further cards are not followed."""
SLIDE, FLIP = 4.0, 2.0
"""In card widths: how far a card may slide, or move as it is turned, and still be known."""
RECHECK_S, UNREAD_RECHECK_S, MOST_CHECKS = 0.15, 0.6, 3
"""An unread rank is given longer, in case a finger or its shadow is in the way."""
PATIENCE_S = 3.0
"""The longest wait for an arm to move off the place that would settle a question."""
MISSED_S = 0.4


class Layout:
    def __init__(self) -> None:
        self.cards: list[Card] = []
        """Announced, in that order."""
        self.newcomers: list[Card] = []
        """Seen, but not yet read or not yet told from a card that moved."""
        self.undecided = False
        """Whether there are newcomers, or cards that are missed."""
        self._ids = count(1)

    @property
    def all(self) -> list[Card]:
        return self.cards + self.newcomers

    def update(self, sought: Sequence[Mark], found: Sequence[Mark], t: float) -> None:
        """Takes in a look at time `t`, in which the marks `sought` would have been found had they stayed."""
        fresh = list(found)
        for card in sorted(self.all, key=lambda card: not card.showing):
            self._confirm(card, sought, fresh, t)
        for card in [card for card in self.newcomers if card.seen_at == t and card.showing]:
            if self._extend(Sighting(tuple(card.showing)), t, but=card):  # A better look shows whose index it is.
                self.newcomers.remove(card)
        for sighting in assemble(fresh):
            if not self._extend(sighting, t) and len(self.all) < MOST_CARDS:
                self.newcomers.append(newcomer := Card(sighting, t, t, check_at=t + RECHECK_S))
                newcomer.see(sighting, t)
        self.newcomers = [card for card in self.newcomers if card.showing]
        self._miss(t)

    @staticmethod
    def _confirm(card: Card, sought: Sequence[Mark], fresh: list[Mark], t: float) -> None:
        """Takes the card's own marks out of `fresh`."""
        marks = list(card.sighting.marks)
        for index, mark in enumerate(marks):
            again = next((each for each in fresh if mark.is_at(each.kind, each.pose)), None)
            if again and (not card.id or card.may_be(Sighting((again,)))):
                fresh.remove(again)
                marks[index] = again.after(mark)
            elif mark in sought:
                card.lost.add(mark)
                card.lost_at, card.check_at = t, t if card.showing else None
        if tuple(marks) != card.sighting.marks:
            card.see(Sighting(tuple(marks)), t)

    def _extend(self, sighting: Sighting, t: float, but: Card | None = None) -> bool:
        """Gives a known card an index that has just come into view, if it fits."""
        others = (card for card in self.all if card is not but and card.showing and card.may_be(sighting))
        fits = [(_fit(card, sighting), card) for card in others]
        fit, card = min(fits, key=lambda each: each[0], default=(math.inf, None))
        if card is None or fit >= 1:
            return False
        kept = [mark for mark in card.sighting.marks if not any(same_corner(mark, new) for new in sighting.marks)]
        card.see(Sighting((*kept, *sighting.marks)), t)
        return True

    def _buried(self, card: Card) -> bool:
        """Whether every mark of the card lies under some other that shows."""
        others = [other.sighting for other in self.all if other.showing]
        return all(any(other.covers(mark.pose[:2], 0.08) for other in others) for mark in card.sighting.marks)

    def _squared_up(self, card: Card) -> bool:
        """Whether the card may have been pushed under one that was dealt onto it."""
        later = (other for other in self.cards if other.showing and other.since > card.since)
        return any(other.sighting.covers(card.centre) for other in later)

    def _miss(self, t: float) -> None:
        for card in self.cards:
            if card.showing or self._buried(card) or self._squared_up(card):
                card.missed_at = None
            elif card.missed_at is None:
                card.missed_at = t
        self._take_stock()

    def _take_stock(self) -> None:
        self.undecided = bool(self.newcomers) or any(card.missed_at is not None for card in self.cards)

    def decide(self, sight: Sight, unread: Sequence[Box]) -> Iterator[CardEvent]:
        """Announces what has become certain. `unread` is where changes are waiting to be looked at."""
        t = sight.frame.t
        for card in list(self.newcomers):
            yield from self._admit(card, sight)
        for card in list(self.cards):
            if card.missed_at is not None and t - card.missed_at >= MISSED_S:
                near = card.box.grown(card.width)
                calm = not (self.newcomers or sight.hidden(near) or near.overlaps_any(unread))
                if calm or t - card.missed_at > PATIENCE_S:
                    self.cards.remove(card)
                    yield _event(card, "removed", sight, card.missed_at)
        self._take_stock()

    def _admit(self, new: Card, sight: Sight) -> Iterator[CardEvent]:
        t = sight.frame.t
        origins = sorted(self._origins(new), key=lambda card: (_unlikeness(card, new), _distance(card, new)))
        gone = next((card for card in origins if not card.showing), None)
        unchecked = [card for card in origins if card.showing and card.seen_at < new.since]
        # Of a split pair, the card whose suit was not read must not be taken for its partner.
        in_doubt = gone is None or (unchecked and _unlikeness(unchecked[0], new) < _unlikeness(gone, new) == 1)
        if in_doubt and unchecked and t - new.since < PATIENCE_S:
            for card in unchecked:
                card.check_at = t
            return
        replaces = gone is not None and gone.face_up and not gone.may_be(new.sighting)
        if not _is_ready(new, sight, twice=replaces):
            return
        self.newcomers.remove(new)
        if gone is None and any(_is_misread_of(card, new) for card in origins):
            return
        if not self._is_believable(new, sight) and not (gone and gone.may_be(new.sighting)):
            return
        if gone is None and unchecked and unchecked[0].may_be(new.sighting) and _distance(unchecked[0], new) < FLIP:
            gone = unchecked[0]
        yield from self._succeed(gone, new, sight)
        self._miss(t)

    def _is_believable(self, new: Card, sight: Sight) -> bool:
        """Among cards that were read, a back has passed a test of size, and is often half tucked under one."""
        in_company = not new.face_up and any(card.rank != UNREAD for card in self.cards)
        return (in_company or new.sighting.presence >= SURELY_THERE) and not is_printed(sight.frame, new.sighting)

    def _origins(self, new: Card) -> Iterator[Card]:
        """The cards that `new` may be, slid or turned, or may have been swapped for."""
        for card in self.cards:
            if card.sighting.coincides(new.sighting):
                yield card
            elif card.may_be(new.sighting):
                reach = SLIDE if UNREAD not in (card.rank, new.rank) else FLIP
                # A card that slides, or its neighbour, often comes to lie over the place that it left.
                long_buried = not card.showing and new.since - card.lost_at > PATIENCE_S and self._buried(card)
                if _distance(card, new) < reach and not (long_buried and card.face_up):
                    yield card
            elif card.face_up != new.face_up and _distance(card, new) < (FLIP if new.face_up else 1):
                yield card

    def _succeed(self, old: Card | None, new: Card, sight: Sight) -> Iterator[CardEvent]:
        if old and old.may_be(new.sighting):
            old.see(new.sighting, new.seen_at)
            return
        if old:
            self.cards.remove(old)
        turned = old is not None and old.face_up != new.face_up
        if old and not turned:
            yield _event(old, "removed", sight, new.since)
        new.id, new.check_at = old.id if old and turned else next(self._ids), None
        self.cards.append(new)
        yield _event(new, "turned" if turned else "placed", sight, new.since)


def _unlikeness(card: Card, new: Card) -> int:
    """0 if both were read alike, 1 if they may be alike, and 2 if they are not."""
    if not card.may_be(new.sighting):
        return 2
    return int((card.rank, card.suit) != (new.rank, new.suit))


def _distance(one: Card, other: Card) -> float:
    return one.sighting.distance(other.sighting)


def _fit(card: Card, sighting: Sighting) -> float:
    """Like `misfit`, but an index that takes a lost one's corner must keep its distance from the others."""
    if sighting.coincides(card.sighting):
        return 0
    anchor = card.showing[0].pose[:2]
    for old in card.lost:
        for new in sighting.marks:
            stretch = math.dist(old.pose[:2], anchor) - math.dist(new.pose[:2], anchor)
            if same_corner(old, new) and abs(stretch) > 0.06 * card.width:
                return math.inf
    return misfit(Sighting(tuple(card.showing)), sighting)


def _is_misread_of(card: Card, new: Card) -> bool:
    """Whether `new` is no more than one index of a card whose other index still says otherwise."""
    return all(any(old.is_at(mark.kind, mark.pose) for old in card.lost) for mark in new.sighting.marks)


def _is_ready(card: Card, sight: Sight, twice: bool) -> bool:
    """Whether the card is read, or more looks will not help. `twice` asks for a second look in any case."""
    read, t = card.sighting.is_read, sight.frame.t
    if read and (card.checks or not twice):
        return True
    if card.check_at is None and card.checks < MOST_CHECKS:
        card.check_at = t + (UNREAD_RECHECK_S if card.face_up and card.rank == UNREAD else RECHECK_S)
    return (card.checks >= MOST_CHECKS and not sight.hidden(card.box)) or t - card.since > PATIENCE_S


def _event(card: Card, change: CardChange, sight: Sight, at: float) -> CardEvent:
    x, y = sight.frame.fraction(card.centre)
    said = {"face_up": card.face_up, "rank": card.rank, "suit": card.suit, "confidence": card.rank_confidence}
    return CardEvent.model_validate(
        {"t": sight.frame.t, "change": change, "card": card.id, "x": x, "y": y, "at": at} | said
    )
