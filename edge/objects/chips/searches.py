"""The patches that still have to be searched for chips, cut into pieces that each fit in a frame's budget."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, product
from math import ceil, inf
from statistics import median

from edge.camera.frame import Frame
from edge.extraction.sight import Change, Sight
from edge.geometry import Box
from edge.objects.chips.finder import alike_in_size
from edge.objects.chips.net import BEST_RADIUS, Mark, scout

RADII_ACROSS = (64, 120, 34, 18)
"""Until the chips' size is known, it is sought at these shares of the picture's longer side, likeliest first."""
AGREEING = 3
"""This many stacks of one size settle it."""
PIECE, MARGIN = 7.0, 1.6
"""The side of a piece, and the surroundings that the scout needs with it, in radii."""
WAIT_S = 1.0
"""Where the domain is not watching, changes are gathered for this long, and searched together."""
BUSY_S, MOST_BUSY_S = 12.0, 32.0
"""Each search there marks the place as busy for a while, and a busy place waits a quarter of what is left of that."""
SLIVER, SPECK = 0.9, 0.6
"""In radii. There, a narrower patch than a sliver is passed over; anywhere, a shorter one than a speck."""
COVERED = 0.25
"""There too, a patch waits while this share of it is covered."""
LEAST_CONTRAST = 30
"""In a patch whose brightness varies less, there is no chip: it is bare felt."""


@dataclass(slots=True)
class Search:
    box: Box
    radius: float
    since: float
    due: float

    @property
    def pixels(self) -> float:
        """The size of the scout's input."""
        return self.box.grown(MARGIN * self.radius).area * (BEST_RADIUS / self.radius) ** 2

    def is_bare(self, frame: Frame) -> bool:
        darkest, brightest = self.box.levels(frame.luma(self.box))
        return brightest - darkest < min(LEAST_CONTRAST, brightest / 2)

    def marks(self, frame: Frame) -> list[Mark]:
        window = frame.window(self.box.grown(MARGIN * self.radius))
        found = scout(frame, window, self.radius)
        return [mark for mark in found if self.box.grown(0.9 * mark.radius).intersection(window).contains(mark.centre)]


class Searches:
    """Pieces near one another are merged, so there are never more than the picture has room for."""

    def __init__(self) -> None:
        self.radius: float | None = None
        """The size of this table's chips, once known."""
        self._urgent: dict[tuple[float, ...], Search] = {}
        self._later: dict[tuple[float, ...], Search] = {}
        self._busy_until: dict[tuple[float, ...], float] = {}
        self._next_due = inf

    def add(self, change: Change, frame: Frame, attention: Sequence[Box]) -> None:
        box = change.box.intersection(frame.box)
        everything = box.area > frame.box.area / 2
        if everything:
            # The camera may have been moved or zoomed.
            self.radius = None
            self._busy_until.clear()
        for rank, radius in enumerate(self._radii(frame.box)):
            for piece in _pieces(box, PIECE * radius):
                key = radius, *(2 * place // (PIECE * radius) for place in piece.centre)
                wait = 0 if everything else max(WAIT_S, (self._busy_until.get(key, 0) - frame.t) / 4)
                # A payout may be set down just outside a betting spot.
                near = piece.grown(radius) if min(piece.width, piece.height) > radius else piece
                pending = self._urgent if not rank and near.overlaps_any(attention) else self._later
                search = pending.setdefault(key, Search(piece, radius, change.since, frame.t + wait))
                search.box, search.since = search.box.union(piece), min(search.since, change.since)
                self._next_due = min(self._next_due, search.due)

    def take(self, sight: Sight) -> Search | None:
        """The next piece that is due and could hold a chip."""
        frame = sight.frame
        while self._urgent:
            search = self._urgent.pop(next(iter(self._urgent)))
            if max(search.box.width, search.box.height) > SPECK * search.radius and not search.is_bare(frame):
                return search
        return self._take_later(sight) if frame.t >= self._next_due else None

    def _take_later(self, sight: Sight) -> Search | None:
        now = sight.frame.t
        for key, search in [item for item in self._later.items() if item[1].due <= now]:
            if min(search.box.width, search.box.height) < SLIVER * search.radius or search.is_bare(sight.frame):
                del self._later[key]
            elif sight.hidden(search.box) >= COVERED:
                search.due = now + WAIT_S
            else:
                self._busy_until[key] = min(max(self._busy_until.get(key, now), now) + BUSY_S, now + MOST_BUSY_S)
                return self._later.pop(key)
        self._next_due = min((search.due for search in self._later.values()), default=inf)
        return None

    def cover(self, box: Box) -> bool:
        return any(search.box.overlaps(box) for search in chain(self._urgent.values(), self._later.values()))

    def likely_radius(self, frame: Frame) -> float:
        return self.radius or max(frame.shape) / RADII_ACROSS[0]

    def fits(self, radius: float) -> bool:
        return self.radius is None or alike_in_size(radius, self.radius)

    def learn_size(self, radii: list[float]) -> None:
        if self.radius is not None or not radii:
            return
        usual = median(radii)
        if sum(alike_in_size(radius, usual) for radius in radii) >= AGREEING:
            self.radius = usual
            self._later = {key: search for key, search in self._later.items() if self.fits(search.radius)}

    def _radii(self, picture: Box) -> list[float]:
        if self.radius is not None:
            return [self.radius]
        side = max(picture.width, picture.height)
        return list(dict.fromkeys(max(side / across, BEST_RADIUS) for across in RADII_ACROSS))


def _pieces(box: Box, side: float) -> Iterator[Box]:
    columns, rows = ceil(box.width / side), ceil(box.height / side)
    for row, column in product(range(rows), range(columns)):
        width, height = box.width / columns, box.height / rows
        left, top = box.left + column * width, box.top + row * height
        yield Box(left, top, left + width, top + height)
