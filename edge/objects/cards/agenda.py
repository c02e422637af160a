"""Where the tracker still has to look, and at what scale."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2

from edge.extraction.sight import Sight
from edge.geometry import Box
from edge.objects.cards.finder import Tile, tiles
from edge.objects.cards.search import shrinks

NARROWEST, BEST_WIDTH = 56, 46
"""A card's width: the least in the picture, and the best in the finder's view."""
TILE, REACH = 120, 6
"""In the finder's view. A look reaches past a change, for a mark that partly settled in an earlier one."""
QUIET_S, LONGEST_S = 0.1, 0.35
"""A card comes out from under a hand as several changes. They are gathered until they pause, or for so long."""
LEAST_CONTRAST = 40
"""Less luma than this between ink and paper is no card."""
LEAST_CHANGE = 0.3
"""In card widths. A smaller change may alter a known mark, but brings no new one."""
MOST_TILES, MOST_WAITING = 10, 256


@dataclass(frozen=True)
class Errand:
    box: Box
    newest: Box
    """The last of the changes that make up `box`."""
    first: float
    last: float

    def is_due(self, sight: Sight) -> bool:
        """An arm that has come back is waited for, since its leaving again will be no change."""
        t = sight.frame.t
        return (t - self.last >= QUIET_S or t - self.first >= LONGEST_S) and sight.hidden(self.newest) < 0.6


def _may_hold_ink(sight: Sight, box: Box) -> bool:
    part = sight.frame.y[box.slices()]
    least, most, _, _ = cv2.minMaxLoc(part) if part.size else (0, 0, None, None)
    return most - least >= LEAST_CONTRAST


class Agenda:
    def __init__(self) -> None:
        self.card_width: float | None = None
        """Once it is known, one scale is searched; until then, all."""
        self.errands: list[Errand] = []
        self._survey: list[Tile] = []
        """What is left of changes too large for one look, such as the whole picture. The last is the next."""

    def add(self, box: Box, t: float) -> None:
        errand = Errand(box, box, t, t)
        for other in list(self.errands):
            both = errand.box.union(other.box)
            if both.area < errand.box.grown(8).area + other.box.grown(8).area:
                self.errands.remove(other)
                errand = Errand(both, box, min(errand.first, other.first), t)
        self.errands = [*self.errands[1 - MOST_WAITING :], errand]

    def next_errand(self, sight: Sight, attention: Sequence[Box]) -> tuple[Box, list[Tile]] | None:
        """A changed place and the tiles to search there: first where something is expected, then the oldest."""
        due = [errand for errand in self.errands if errand.is_due(sight)]
        if not due:
            return None
        errand = min(due, key=lambda each: (not any(map(each.box.overlaps, attention)), each.first))
        self.errands.remove(errand)
        if max(errand.box.width, errand.box.height) < LEAST_CHANGE * (self.card_width or NARROWEST):
            return errand.box, []
        planned = self._tiles(errand.box, sight.frame.box)
        if len(planned) <= MOST_TILES:
            return errand.box, planned if _may_hold_ink(sight, errand.box) else []
        earlier = [tile for tile in self._survey if tile.core.intersection(errand.box) != tile.core]
        self._survey = (earlier + planned)[-4 * MOST_WAITING :]
        return None

    def next_in_survey(self, sight: Sight) -> tuple[Box, list[Tile]] | None:
        while self._survey:
            tile = self._survey.pop()
            if self.card_width is None or 0.6 < self.card_width / tile.shrink / BEST_WIDTH < 1.8:
                return tile.core, [tile] if _may_hold_ink(sight, tile.core) else []
        return None

    def _tiles(self, box: Box, picture: Box) -> list[Tile]:
        if self.card_width:
            scales = [self.card_width / BEST_WIDTH]
        else:
            widest = min(2 * max(box.width, box.height), picture.width, picture.height)
            scales = list(shrinks(NARROWEST, max(widest, NARROWEST + 1), step=2.1))
        return [tile for each in scales for tile in tiles(box.grown(REACH * each).intersection(picture), each, TILE)]
