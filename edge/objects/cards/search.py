"""Finds the marks in part of a picture, a step at a time, so that video can spread the work over frames."""

import math
from collections.abc import Callable, Generator, Iterator, Sequence
from functools import cache

from edge.camera.frame import Frame
from edge.objects.cards.finder import CARD_WIDTHS, Finder, Proposal, Tile
from edge.objects.cards.reader import Mark, Reader

READ_COST, PIXEL_COST = 0.3, 0.00007
"""Work is counted, never timed, so that a replay repeats. The unit is about 0.4 ms of a desktop core."""
MOST_PASSES = 3
HOPELESS, NEW_MARK, KNOWN_MARK = 0.03, 0.8, 0.25
"""Chances of presence. A known mark needs less to stay than a new one to come, so that neither flickers."""


@cache
def nets() -> tuple[Finder, Reader]:
    return Finder(), Reader()


def cost_of(tile: Tile) -> float:
    return math.prod(tile.shape) * PIXEL_COST


def shrinks(narrowest: float, widest: float, step: float) -> Iterator[float]:
    """The scales at which the finder sees every card between these widths."""
    shrink = narrowest / CARD_WIDTHS[0]
    while shrink * CARD_WIDTHS[0] <= widest:
        yield shrink
        shrink *= step


def _examine(frame: Frame, start: Proposal | Mark) -> Generator[float, None, Mark]:
    for _ in range(MOST_PASSES):
        yield READ_COST
        start = mark = nets()[1].read(frame, start.kind, start.pose, start.width)
        if mark.steady or mark.presence < HOPELESS:
            break
    return mark


def search(
    frame: Frame,
    tiles: Sequence[Tile],
    least_score: float,
    known: Sequence[Mark] = (),
    is_open: Callable[[Proposal], bool] = lambda proposal: True,
) -> Generator[float, None, list[Mark]]:
    """Yields the cost of each step before taking it. Returns the marks in `tiles`, and those of `known` that stay."""
    proposals: list[Proposal] = []
    for tile in tiles:
        yield cost_of(tile)
        proposals += nets()[0].propose(frame, tile, least_score)
    marks: list[Mark] = []
    starts: list[Mark | Proposal] = [*known, *filter(is_open, sorted(proposals, key=lambda each: -each.score))]
    for start in starts:
        if not any(other.is_at(start.kind, start.pose) for other in marks):
            mark = yield from _examine(frame, start)
            stayed = isinstance(start, Mark) and start.is_at(mark.kind, mark.pose)
            repeated = any(other.is_at(mark.kind, mark.pose) for other in marks)
            if mark.presence > (KNOWN_MARK if stayed else NEW_MARK) and not repeated:
                marks.append(mark)
    return marks
