"""The patches that still have to be searched for chips, cut into pieces that each fit in a frame's budget."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from math import ceil
from statistics import median

from edge.camera.frame import Frame
from edge.extraction.sight import Change
from edge.geometry import Box
from edge.objects.chips.finder import alike_in_size
from edge.objects.chips.net import BEST_RADIUS, Mark, scout

RADII_ACROSS = (64, 120, 34, 18)
"""Until the chips' size is known, it is sought at these shares of the picture's longer side, likeliest first."""
COARSENESS = 1.15
"""Once it is known, the scout looks at a picture that much smaller than it likes best."""
AGREEING = 3
"""This many stacks of one size settle it."""
PIECE, MARGIN = 7.0, 1.6
"""The side of a piece, and the surroundings that the scout needs with it, in radii."""


@dataclass(frozen=True, slots=True)
class Search:
    box: Box
    radius: float
    since: float
    rank: int

    @property
    def pixels(self) -> float:
        """The size of the scout's input."""
        return self.box.grown(MARGIN * self.radius).area * (BEST_RADIUS / self.radius) ** 2

    def marks(self, frame: Frame) -> list[Mark]:
        window = frame.window(self.box.grown(MARGIN * self.radius))
        found = [
            Mark((window.left + x, window.top + y), radius, confidence)
            for (x, y), radius, confidence in scout(frame.bgr(window), self.radius)
        ]
        return [mark for mark in found if self.box.grown(0.9 * mark.radius).intersection(window).contains(mark.centre)]


class Searches:
    """Pieces near one another are merged, so there are never more than the picture has room for."""

    def __init__(self) -> None:
        self.radius: float | None = None
        """The size of this table's chips, once known."""
        self._pending: dict[tuple[float, float, float], Search] = {}

    def __bool__(self) -> bool:
        return bool(self._pending)

    def add(self, change: Change, picture: Box) -> None:
        box = change.box.intersection(picture)
        if box.area > picture.area / 2:
            # The camera may have been moved or zoomed.
            self.radius = None
        for rank, radius in enumerate(self._radii(picture)):
            side = PIECE * radius
            for piece in _pieces(box, side):
                key = radius, piece.centre[0] // (side / 2), piece.centre[1] // (side / 2)
                old = self._pending.get(key) or Search(piece, radius, change.since, rank)
                self._pending[key] = Search(old.box.union(piece), radius, min(old.since, change.since), rank)

    def take(self, attention: Sequence[Box]) -> Search:
        """The oldest piece of the likeliest size, taking first those where the domain is watching."""
        rank = min(search.rank for search in self._pending.values())
        keys = [key for key, search in self._pending.items() if search.rank == rank]
        watched = (key for key in reversed(keys[-12:]) if any(map(self._pending[key].box.overlaps, attention)))
        return self._pending.pop(next(watched, keys[0]))

    def cover(self, box: Box) -> bool:
        return any(search.box.overlaps(box) for search in self._pending.values())

    def fits(self, radius: float) -> bool:
        return self.radius is None or alike_in_size(radius, self.radius)

    def learn_size(self, radii: list[float]) -> None:
        if self.radius is not None or not radii:
            return
        usual = median(radii)
        if sum(alike_in_size(radius, usual) for radius in radii) >= AGREEING:
            self.radius = usual
            self._pending = {key: search for key, search in self._pending.items() if self.fits(search.radius)}

    def _radii(self, picture: Box) -> list[float]:
        if self.radius is not None:
            return [COARSENESS * self.radius]
        side = max(picture.width, picture.height)
        return list(dict.fromkeys(max(side / across, BEST_RADIUS) for across in RADII_ACROSS))


def _pieces(box: Box, side: float) -> Iterator[Box]:
    columns, rows = ceil(box.width / side), ceil(box.height / side)
    for row, column in product(range(rows), range(columns)):
        width, height = box.width / columns, box.height / rows
        left, top = box.left + column * width, box.top + row * height
        yield Box(left, top, left + width, top + height)
