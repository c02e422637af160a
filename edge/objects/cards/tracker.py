"""Follows cards through video. It looks only where the table has just settled, and only so much in one frame."""

from collections import deque
from collections.abc import Generator, Sequence
from dataclasses import replace
from statistics import median

from edge.extraction.sight import Sight
from edge.geometry import Box
from edge.objects.cards import UNREAD
from edge.objects.cards.card import Card, CardEvent
from edge.objects.cards.finder import Tile, tiles
from edge.objects.cards.layout import Layout
from edge.objects.cards.search import nets, search, shrinks

BUDGET = 2.0
"""Work for one frame, in the unit of `search`."""
NARROWEST, BEST_WIDTH = 56, 44
"""A card's width: the least in the picture, and the best in the finder's view."""
TILE = 120
LEAST_SCORE = 0.15
MOST_HIDDEN = 0.2
"""The share of a mark that may be unsettled. Masks are coarse, and the reader knows a finger."""
MOST_LOOKS, MOST_TILES, MOST_PUT_OFF = 4, 12, 256
"""Each look holds a frame. Changes beyond that, or too large for one look, are put off until there is time."""

Look = Generator[float, None, None]


def _merged(boxes: Sequence[Box]) -> list[Box]:
    """Joins boxes wherever one look costs less than two."""
    merged: list[Box] = []
    for box in boxes:
        for other in list(merged):
            if box.union(other).area < 1.2 * (box.area + other.area):
                merged.remove(other)
                box = box.union(other)
        merged.append(box)
    return merged


class CardTracker:
    def __init__(self) -> None:
        self._layout = Layout()
        self._looks: deque[Look] = deque()
        self._put_off: list[Tile] = []
        self._next_cost = 0.0
        self.version = 0
        """Goes up whenever `cards` may have changed, even with no event, as when one slides."""
        nets()

    @property
    def cards(self) -> list[Card]:
        """What lies on the table now, covered or not, in the order it was announced."""
        return self._layout.cards

    def step(self, sight: Sight, attention: Sequence[Box] = ()) -> list[CardEvent]:
        """When there is more to look at than time for it, the places in `attention` come first."""
        if sight.changes:
            self._notice(sight, attention)
        if not self._looks:
            self._catch_up(sight)
        if not (self._looks or self._layout.undecided):
            return []
        self._work()
        self.version += 1
        return list(self._layout.decide(sight, caught_up=not self._looks))

    def _shrinks(self, box: Box) -> list[float]:
        """One scale once a card has been read, since a table's cards are of one size; until then, all."""
        widths = [card.width for card in self.cards if card.rank != UNREAD]
        if widths:
            return [median(widths) / BEST_WIDTH]
        return list(shrinks(NARROWEST, max(2 * box.width, 2 * box.height, NARROWEST), step=2.1))

    def _tiles(self, sight: Sight, box: Box) -> list[Tile]:
        """They reach past the box, for a mark that settled partly in an earlier change."""
        reaches = ((box.grown(8 * shrink).intersection(sight.frame.box), shrink) for shrink in self._shrinks(box))
        return [tile for reach, shrink in reaches for tile in tiles(reach, shrink, TILE)]

    def _notice(self, sight: Sight, attention: Sequence[Box]) -> None:
        for box in _merged([change.box for change in sight.changes]):
            planned = self._tiles(sight, box)
            if len(planned) <= MOST_TILES and len(self._looks) < MOST_LOOKS:
                self._begin(sight, planned)
                continue
            self._put_off = [each for each in self._put_off if each.core.intersection(box) != each.core] + planned
            self._put_off.sort(key=lambda tile: any(tile.core.overlaps(place) for place in attention))
            del self._put_off[:-MOST_PUT_OFF]

    def _catch_up(self, sight: Sight) -> None:
        for card in self._layout.all:
            due = card.check_at is not None and card.check_at <= sight.frame.t
            if due and any(sight.hidden(mark.pose.box) <= MOST_HIDDEN for mark in card.showing):
                self._begin(sight, [], card)
                return
        if self._put_off:
            self._begin(sight, [self._put_off.pop()])

    def _begin(self, sight: Sight, planned: Sequence[Tile], card: Card | None = None) -> None:
        self._looks.append(self._look(replace(sight, unsettled=sight.unsettled.copy()), planned, card))

    def _look(self, sight: Sight, planned: Sequence[Tile], checked: Card | None) -> Look:
        """Keeps to the one frame, however many go by meanwhile."""

        def is_clear(box: Box) -> bool:
            return sight.hidden(box) <= MOST_HIDDEN

        sought = [
            mark
            for card in self._layout.all
            for mark in card.showing
            if (card is checked or any(tile.core.overlaps(mark.pose.box) for tile in planned))
            and is_clear(mark.pose.box)
        ]
        found = yield from search(sight.frame, planned, LEAST_SCORE, sought, is_clear)
        self._layout.update(sought, found, sight.frame.t)
        if checked:
            checked.check_at, checked.checks = None, checked.checks + 1

    def _work(self) -> None:
        spent = 0.0
        while self._looks and (not spent or spent + self._next_cost <= BUDGET):
            spent += self._next_cost
            self._next_cost = next(self._looks[0], 0.0)
            if not self._next_cost:
                self._looks.popleft()
