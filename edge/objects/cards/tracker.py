"""Follows cards through video. It looks only where the table has just settled, and only so much in one frame."""

from collections import deque
from collections.abc import Generator, Sequence
from dataclasses import replace
from statistics import median

from edge.events import Event, NoticeEvent
from edge.extraction.sight import Sight
from edge.geometry import Box
from edge.objects.cards import UNREAD
from edge.objects.cards.agenda import Agenda
from edge.objects.cards.card import Card
from edge.objects.cards.finder import CARD_WIDTHS, Proposal, Tile
from edge.objects.cards.layout import Layout
from edge.objects.cards.lingering import Lingering
from edge.objects.cards.mirror import MIRRORED
from edge.objects.cards.patch import INDEX
from edge.objects.cards.reader import Mark
from edge.objects.cards.search import nets, search
from edge.objects.cards.survey import CameraSurvey

BUDGET = 1.8
"""Work for one frame, in the unit of `search`."""
LOOK_COST = 0.05
LEAST_SCORE = 0.15
MOST_HIDDEN = 0.2
"""The share of a mark that may be unsettled. Masks are coarse, and the reader knows a finger."""
DECK_MEMORY_S = 120
"""How long the size of the cards outlasts the last of them."""
WIDTH_IN_PALMS, LEAST_PALMS = 1.5, 5
"""A card's width in palm radii, and how many sightings of a palm it takes to guess it."""

Look = Generator[float, None, None]
"""Yields the cost of each step before taking it."""


def _is_clear(sight: Sight, box: Box) -> bool:
    return sight.hidden(box) <= MOST_HIDDEN


class CardTracker:
    def __init__(self) -> None:
        self.version = 0
        """Goes up whenever `cards` may have changed, even with no event, as when one slides."""
        self.survey = CameraSurvey()
        self._told_mirrored = False
        self._lingering = Lingering()
        self._layout = Layout()
        self._agenda = Agenda()
        self._look: Look | None = None
        self._next_cost = 0.0
        self._deck_width: float | None = None
        self._deck_seen_at = 0.0
        self._palms: deque[float] = deque(maxlen=10 * LEAST_PALMS)
        nets()

    @property
    def cards(self) -> list[Card]:
        """What lies on the table now, covered or not, in the order it was announced."""
        return self._layout.cards

    def step(self, sight: Sight, attention: Sequence[Box] = ()) -> list[Event]:
        """When there is more to look at than time for it, the places in `attention` come first."""
        for change in sight.changes:
            self._agenda.add(change.box, sight.frame.t)
        if sight.changes:
            self._size_deck(sight)
        for box in self._lingering.poll(sight):
            self._agenda.add(box, sight.frame.t, at_rest=True)
        self._work(sight, attention)
        if not self._layout.undecided:
            return []
        self.version += 1
        unread = [errand.box for errand in self._agenda.errands]
        events: list[Event] = list(self._layout.decide(sight, [sight.frame.box] if self._look else unread))
        if events:
            self._size_deck(sight)
        if self.survey.mirror.decided and self.survey.mirror.mirrored and not self._told_mirrored:
            self._told_mirrored = True
            events.append(NoticeEvent(t=sight.frame.t, about="mirrored", why=MIRRORED))
        return events

    def _size_deck(self, sight: Sight) -> None:
        """Until a card is measured, hands give a guess that is good enough for the finder."""
        if widths := [card.width for card in self.cards if card.sighting.is_measured]:
            self._deck_width, self._deck_seen_at = median(widths), sight.frame.t
        elif sight.frame.t - self._deck_seen_at > DECK_MEMORY_S:
            self._deck_width = None
        self._agenda.card_width = self._deck_width or self._guess_width(sight)
        self._agenda.in_play = bool(self._deck_width) or any(card.rank != UNREAD for card in self.cards)

    def _guess_width(self, sight: Sight) -> float | None:
        self._palms.extend([hand.radius for hand in sight.hands])
        guess = WIDTH_IN_PALMS * median(self._palms) if len(self._palms) >= LEAST_PALMS else 0
        return guess if guess >= CARD_WIDTHS[0] else None  # Such small hands are mistakes, or their cards unreadable.

    def _work(self, sight: Sight, attention: Sequence[Box]) -> None:
        spent = 0.0
        while not spent or spent + self._next_cost <= BUDGET:
            self._look = self._look or self._next_look(sight, attention)
            if not self._look:
                return
            spent += self._next_cost or LOOK_COST
            self._agenda.charge(self._next_cost, sight.frame.t)
            self._next_cost = next(self._look, 0.0)
            if not self._next_cost:
                self._look = None

    def _next_look(self, sight: Sight, attention: Sequence[Box]) -> Look | None:
        t = sight.frame.t
        for card in self._layout.all:
            due = card.check_at is not None and card.check_at <= t
            if due and (clear := [mark for mark in card.showing if self._shows(sight, mark, is_new=not card.id)]):
                return self._check(sight, card, clear)
        outlines = (card.box for card in self._layout.all)
        place = self._agenda.next_errand(sight, attention, outlines) or self._agenda.next_put_off(sight)
        if not place:
            return None
        box, tiles = place
        marks = [mark for card in self._layout.all for mark in card.showing if box.overlaps(mark.box)]
        return self._search(sight, tiles, [mark for mark in marks if _is_clear(sight, mark.box)])

    def _shows(self, sight: Sight, mark: Mark | Proposal, is_new: bool) -> bool:
        """What lingers may be a sleeve. So an index can be found there, but no back, and nothing can be missed."""
        box = mark.pose.box
        return _is_clear(sight, box) or (is_new and mark.kind == INDEX and self._lingering.shows(sight, box))

    def _deck_width_at(self, mark: Mark) -> float | None:
        return self.survey.card_width_at(mark.pose[:2]) if mark.pose.squash else self._deck_width

    def _check(self, sight: Sight, card: Card, marks: Sequence[Mark]) -> Look:
        card.check_at = None
        yield from self._search(sight, [], marks)
        card.checks += 1

    def _search(self, sight: Sight, tiles: Sequence[Tile], sought: Sequence[Mark]) -> Look:
        """Keeps to the one frame, however many go by meanwhile."""
        if tiles or sought:
            kept = replace(sight, arms=sight.arms.copy(), unsettled=sight.unsettled.copy())
            known = [mark for card in self._layout.all for mark in card.showing if mark not in sought]

            def is_open(new: Proposal) -> bool:
                """A known mark that no change has touched need not be read again."""
                return self._shows(kept, new, True) and not any(mark.is_at(new.kind, new.pose) for mark in known)

            found = yield from search(kept.frame, tiles, LEAST_SCORE, self.survey, sought, is_open)
            found = [mark for mark in found if mark.fits_deck(self._deck_width_at(mark))]
            self._layout.update(sought, found, kept.frame.t)
            self.version += 1
