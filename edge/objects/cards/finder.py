"""The first net: it proposes where indices and backs may be, in a shrunken view of the picture.

It looks for ink, not outlines, because the edge of one white card on another barely shows.
"""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from edge.camera.frame import Frame
from edge.geometry import Array, Box
from edge.objects.cards import patch
from edge.objects.cards.patch import Pose

WEIGHTS = Path(__file__).with_name("finder.onnx")
CARD_WIDTHS = (33, 76)
"""How wide a card may be in the finder's view."""
MOST_PROPOSALS = 48
"""From one tile. No real table comes near it."""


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
    for row, column in np.ndindex(down, across):
        left, top = box.left + column * width, box.top + row * height
        core = Box(left, top, left + width, top + height)
        yield Tile(core.grown(context * shrink), core, shrink)


def _direction(logits: Array) -> float:
    """The likeliest direction, refined by its two neighbours."""
    near = int(logits.argmax()) + np.array([-1, 0, 1])
    weights = np.exp(logits[near % patch.ANGLES] - logits.max())
    return float(near @ weights / weights.sum()) * 2 * math.pi / patch.ANGLES


def _proposal(tile: Tile, kind: int, row: int, column: int, cell: Array) -> Proposal:
    x, y = (cell[patch.OFFSET] + (column + 0.5, row + 0.5)) * patch.STRIDE * tile.shrink + tile.box[:2]
    size, width = (np.exp(cell[patch.LOG_SIZES].clip(-2, 2)) * patch.USUAL_SIZES * tile.shrink).tolist()
    pose = Pose(float(x), float(y), _direction(cell[patch.DIRECTION]), size if kind == patch.INDEX else width / 2)
    return Proposal(kind, pose, width, 1 / (1 + math.exp(-cell[kind])))


class Finder:
    def __init__(self, weights: Path = WEIGHTS) -> None:
        self._net = cv2.dnn.readNetFromONNX(np.fromfile(weights, np.uint8))

    def propose(self, frame: Frame, tile: Tile, least_score: float) -> list[Proposal]:
        view = patch.patch(frame, Pose(tile.box.left, tile.box.top, 0, tile.shrink), *tile.shape)
        self._net.setInput(patch.finder_input(view[None]))
        cells = self._net.forward()[0]
        least = math.log(least_score / (1 - least_score))
        proposals = [
            _proposal(tile, kind, row, column, cells[:, row, column])
            for kind, heat in enumerate(cells[patch.HEAT])
            for row, column in np.argwhere((heat > least) & (heat == cv2.dilate(heat, np.ones((3, 3))))).tolist()
        ]
        core = tile.core.grown(tile.shrink * 2)  # Neighbours may each place a mark on the other's side of a seam.
        return sorted((each for each in proposals if core.contains(each.pose[:2])), key=lambda each: -each.score)[
            :MOST_PROPOSALS
        ]
