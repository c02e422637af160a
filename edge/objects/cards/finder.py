"""The first net: it proposes where indices and backs may be, in a shrunken view of the picture.

It looks for ink, not outlines, because the edge of one white card on another barely shows.
"""

import math
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from edge.camera.frame import Frame
from edge.geometry import Array, Box
from edge.models.net import Net, fixed
from edge.objects.cards import patch
from edge.objects.cards.patch import Pose
from edge.objects.closeup import closeup

WEIGHTS = Path(__file__).with_name("finder.npz")
CARD_WIDTHS = (33, 76)
"""How wide a card may be in the finder's view."""
MOST_PROPOSALS = 48
"""From one tile. No real table comes near it."""
NEIGHBOURS = list(product((-1, 0, 1), repeat=2))


class Proposal(NamedTuple):
    kind: int
    pose: Pose
    width: float
    """Of the card."""
    score: float


class Tile(NamedTuple):
    box: Box
    """The part of the picture to look at."""
    core: Box
    """The part of `box` that this tile answers for. The rest is context."""
    shrink: float

    @property
    def shape(self) -> tuple[int, int]:
        """The width and height of the net's input."""
        return 16 * math.ceil(self.box.width / self.shrink / 16), 16 * math.ceil(self.box.height / self.shrink / 16)


def tiles(box: Box, shrink: float, side: int, context: int = 12) -> Iterator[Tile]:
    """Covers `box` with tiles of at most `side` pixels of the net's input, not counting their context."""
    across, down = (max(math.ceil(length / shrink / side), 1) for length in (box.width, box.height))
    width, height = box.width / across, box.height / down
    for row, column in product(range(down), range(across)):
        left, top = box.left + column * width, box.top + row * height
        core = Box(left, top, left + width, top + height)
        yield Tile(core.grown(context * shrink), core, shrink)


def _direction(logits: list[float]) -> float:
    """The likeliest direction, refined by its two neighbours."""
    best = logits.index(max(logits))
    before, after = (math.exp(logits[(best + step) % patch.ANGLES] - logits[best]) for step in (-1, 1))
    return (best + (after - before) / (before + 1 + after)) * 2 * math.pi / patch.ANGLES


def _proposal(tile: Tile, kind: int, row: int, column: int, cell: list[float]) -> Proposal:
    (right, down), side = cell[patch.OFFSET], patch.STRIDE * tile.shrink
    x, y = tile.box.left + (column + 0.5 + right) * side, tile.box.top + (row + 0.5 + down) * side
    size, width = (
        math.exp(min(max(said, -2), 2)) * usual * tile.shrink
        for said, usual in zip(cell[patch.LOG_SIZES], patch.USUAL_SIZES, strict=True)
    )
    pose = Pose(x, y, _direction(cell[patch.DIRECTION]), size if kind == patch.INDEX else width / 2)
    return Proposal(kind, pose, width, 1 / (1 + math.exp(-cell[kind])))


def _reflected(proposal: Proposal, box: Box) -> Proposal:
    pose = proposal.pose
    return proposal._replace(pose=pose._replace(x=box.left + box.right - pose.x, angle=-pose.angle))


def _summits(heat: Array, least: float) -> list[tuple[int, int, int]]:
    """The row, column and kind of each cell that is hot enough, and as hot as any beside it."""
    places = np.nonzero(heat > least)
    hot = dict(zip(zip(*(axis.tolist() for axis in places), strict=True), heat[places].tolist(), strict=True))
    return [
        (row, column, kind)
        for (row, column, kind), value in hot.items()
        if all(hot.get((row + down, column + right, kind), value) <= value for down, right in NEIGHBOURS)
    ]


class Finder:
    def __init__(self, weights: Path = WEIGHTS) -> None:
        self._net = Net.load(weights)

    def propose(self, frame: Frame, tile: Tile, least_score: float, flipped: bool = False) -> list[Proposal]:
        """With `flipped`, for a mirrored picture."""
        (width, height), (left, top, _, _) = tile.shape, tile.box
        box = Box(left, top, left + width * tile.shrink, top + height * tile.shrink)
        view = closeup(frame, box, width, height, 2 if tile.shrink > patch.FINE else 1, patch.OUTSIDE)
        view = view[:, ::-1].copy() if flipped else view
        cells = self._net.run(fixed(view, 128, patch.FINDER_UNIT), (height // patch.STRIDE, width // patch.STRIDE))
        least = math.log(least_score / (1 - least_score))
        summits = _summits(cells[..., patch.HEAT], least)
        proposals = (_proposal(tile, kind, row, column, cells[row, column].tolist()) for row, column, kind in summits)
        if flipped:
            proposals = (_reflected(each, box) for each in proposals)
        core = tile.core.grown(tile.shrink * 2)  # Neighbours may each place a mark on the other's side of a seam.
        kept = sorted((each for each in proposals if core.contains(each.pose[:2])), key=lambda each: -each.score)
        return kept[:MOST_PROPOSALS]
