"""Where the tracker still has to look, and at what scale."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from edge.extraction.sight import Sight
from edge.geometry import Box
from edge.objects.cards.finder import CARD_WIDTHS, Tile, tiles
from edge.objects.cards.glance import has_contrast, has_paper
from edge.objects.cards.search import shrinks

NARROWEST, BEST_WIDTH = 56, 46
"""A card's width: the least in the picture, and the best in the finder's view."""
TILE, REACH = 120, 6
"""In the finder's view. A look reaches past a change, for a mark that partly settled in an earlier one."""
QUIET_S, LONGEST_S = 0.1, 0.35
"""A card comes out from under a hand as several changes. They are gathered until they pause, or for so long."""
GATHER = 10
"""Changes this many pixels apart may make one errand."""
LEAST_CHANGE = 0.3
"""In card widths. A smaller change may alter a known mark, but brings no new one."""
LEAST_LONE_CHANGE = 0.8
"""Of a card that overlaps no other, most settles at once."""
MOST_TILES, MOST_WAITING, MOST_PUT_OFF = 10, 256, 1024
IDLE_WORK_A_SECOND, IDLE_SAVINGS = 1.5, 40.0
"""With no cards in play or expected, the search gets only so much work, in the unit of `search`, and may save it up."""
KEPT_FROM_SURVEY, KEPT_FROM_UNLIKELY = 24.0, 34.0
"""The savings are for a card that has just been put down. Other searches must leave it so much of them."""


class Errand(NamedTuple):
    box: Box
    newest: Box
    """The last of the changes that make up `box`."""
    first: float
    last: float
    at_rest: bool = False
    """It is known to lie still and clear of arms, though it has not settled."""

    def is_due(self, sight: Sight) -> bool:
        """An arm that has come back is waited for, since its leaving again will be no change."""
        t = sight.frame.t
        paused = t - self.last >= QUIET_S or t - self.first >= LONGEST_S
        return self.at_rest or (paused and sight.hidden(self.newest) < 0.6)


class Agenda:
    def __init__(self) -> None:
        self.card_width: float | None = None
        """Once it is known or can be guessed, one scale is searched; until then, all."""
        self.in_play = False
        """Whether a card has been read lately."""
        self.errands: list[Errand] = []
        self._due: list[Errand] = []
        self._sorted_at: float | None = None
        self._survey: list[Tile] = []
        """What is left of changes too large for one look, such as the whole picture. The last is the next."""
        self._fresh: list[Tile] = []
        self._likely: list[Tile] = []
        self._unlikely: list[Tile] = []
        """Tiles that wait for idle time: with paper just put down, with paper in the survey, and with none."""
        self._repaid_at = -math.inf
        """When the savings will be whole again."""

    def add(self, box: Box, t: float, at_rest: bool = False) -> None:
        errand = Errand(box, box, t, t, at_rest)
        near = box.grown(GATHER)
        for other in [each for each in self.errands if near.overlaps(each.box)]:
            both = errand.box.union(other.box)
            if both.area < errand.box.grown(GATHER).area + other.box.grown(GATHER).area:
                self.errands.remove(other)
                errand = Errand(both, box, min(errand.first, other.first), t, at_rest or other.at_rest)
        self.errands, self._sorted_at = [*self.errands[1 - MOST_WAITING :], errand], None

    def next_errand(
        self, sight: Sight, attention: Sequence[Box], cards: Iterable[Box]
    ) -> tuple[Box, list[Tile]] | None:
        """A changed place and the tiles to search there: first where something is expected, then the oldest."""
        if not self.errands:
            return None
        if sight.frame.t != self._sorted_at:
            due = [each for each in self.errands if each.is_due(sight)]
            self._due = sorted(due, key=lambda each: (not each.box.overlaps_any(attention), each.first))
            self._sorted_at = sight.frame.t
        if not self._due:
            return None
        errand = self._due.pop(0)
        self.errands.remove(errand)
        least = LEAST_CHANGE if errand.box.grown(GATHER).overlaps_any(cards) else LEAST_LONE_CHANGE
        if max(errand.box.width, errand.box.height) < least * (self.card_width or NARROWEST):
            return errand.box, []
        planned = self._tiles(errand.box, sight.frame.box)
        if len(planned) <= MOST_TILES:
            expected = errand.box.overlaps_any(attention)
            return errand.box, self._worthwhile(sight, errand.box, planned, expected, self._fresh)
        earlier = [tile for tile in self._survey if tile.core.intersection(errand.box) != tile.core]
        self._survey = (earlier + planned)[-MOST_PUT_OFF:]
        return None

    def next_put_off(self, sight: Sight) -> tuple[Box, list[Tile]] | None:
        if not (self._fresh or self._likely or self._survey or self._unlikely):
            return None
        savings = math.inf if self.in_play else IDLE_SAVINGS - (self._repaid_at - sight.frame.t) * IDLE_WORK_A_SECOND
        for waiting, kept in ((self._fresh, 0), (self._likely, KEPT_FROM_SURVEY)):
            if savings > kept and (tile := self._pop(waiting)):
                return tile.core, [tile]
        if savings > KEPT_FROM_SURVEY and (tile := self._pop(self._survey)):
            return tile.core, self._worthwhile(sight, tile.core, [tile], False, self._likely)
        return (tile.core, [tile]) if savings > KEPT_FROM_UNLIKELY and (tile := self._pop(self._unlikely)) else None

    def charge(self, work: float, t: float) -> None:
        if not self.in_play:
            self._repaid_at = max(self._repaid_at, t) + work / IDLE_WORK_A_SECOND

    def _pop(self, waiting: list[Tile]) -> Tile | None:
        """The next tile whose scale can still be right."""
        while waiting:
            tile = waiting.pop()
            if self.card_width is None or 0.6 * self.in_play < self.card_width / tile.shrink / BEST_WIDTH < 1.8:
                return tile
        return None

    def _worthwhile(
        self, sight: Sight, box: Box, planned: list[Tile], expected: bool, likely: list[Tile]
    ) -> list[Tile]:
        """The tiles to search now. With no cards in play or expected they queue, those with paper in `likely`."""
        if not has_contrast(sight.frame, box):
            return []
        if self.in_play or expected:
            return planned
        for tile in planned:
            queue = likely if has_paper(sight.frame, tile) else self._unlikely
            queue.append(tile)
            del queue[:-MOST_PUT_OFF]
        return []

    def _tiles(self, box: Box, picture: Box) -> list[Tile]:
        if self.card_width:
            scales = [self.card_width / BEST_WIDTH]
            if not self.in_play and (side := min(box.width, box.height)) > 2 * self.card_width:
                scales.append(side / CARD_WIDTHS[1])  # The width is only a guess, and the change may be one card.
        else:
            widest = min(2 * max(box.width, box.height), picture.width, picture.height)
            scales = list(shrinks(NARROWEST, max(widest, NARROWEST + 1), step=2.1))
        return [tile for each in scales for tile in tiles(box.grown(REACH * each).intersection(picture), each, TILE)]
