"""Two small nets: a scout that marks what may be chips, and a judge that takes a close look at each mark.

training/chips makes their weights.
"""

from dataclasses import dataclass
from functools import cache
from math import dist, exp, tanh
from pathlib import Path
from typing import NamedTuple, TypeVar

import cv2
import numpy as np

from edge.camera.frame import Frame, yuv_to_bgr
from edge.camera.monochrome import is_monochrome, shows_color
from edge.geometry import Array, Box, Image, Point
from edge.models.net import Net, fixed
from edge.objects.chips.kernels import count_votes
from edge.objects.chips.settings import COLORS, UNSEEN, SeenColor
from edge.objects.closeup import REPEAT_EDGE, closeup

SCOUT, JUDGE = (Path(__file__).with_name(f"{name}.npz") for name in ("scout", "judge"))
SCORE, OFFSET, LOG_RADIUS, LEAN, COLOR = 0, slice(1, 3), 3, 4, slice(5, 5 + len(COLORS))
"""The nets' outputs. The scout stops after the radius."""
STRIDE = 4
"""The scout answers once for each square of this many pixels. Both nets give offsets in strides."""
SMALLEST_RADIUS, BEST_RADIUS, LARGEST_RADIUS = 7.0, 10.0, 14.0
"""The sizes of chip that the scout knows, in pixels of its input."""
PORTRAIT, PORTRAIT_RADIUS = 40, 12.0
"""The side of the judge's input, and the size of the chip in it."""
FAINTEST = 0.2
SAME_CHIP = 0.45
"""Centres nearer than this many radii are one chip."""


class Mark(NamedTuple):
    """What may be a chip, in pixels."""

    centre: Point
    radius: float
    confidence: float


@dataclass(frozen=True, slots=True)
class Chip:
    """A single chip or the top of a stack, in pixels."""

    centre: Point
    radius: float
    confidence: float
    """That this is a chip, from 0 to 1."""
    color: SeenColor
    lean: float
    """How much of the stack's side shows, in radii."""

    @property
    def box(self) -> Box:
        return Box.around(self.centre, self.radius)


Found = TypeVar("Found", Mark, Chip)


shipped = cache(Net.load)


def scout(frame: Frame, box: Box, radius: float) -> list[Mark]:
    """What may be chips of about that radius in a part of the frame, surest first."""
    columns, rows = (max(round(length * BEST_RADIUS / radius / STRIDE), 1) for length in (box.width, box.height))
    across, down = box.width / columns, box.height / rows
    view, unit = _view(frame, box, STRIDE * columns, STRIDE * rows), BEST_RADIUS / STRIDE
    cells = shipped(SCOUT).run(fixed(view, 255 / 2, 255), (rows, columns))
    return [
        Mark((box.left + x * across, box.top + y * down), size * unit * (across + down) / 2, confidence)
        for x, y, size, confidence in count_votes(cells, FAINTEST, SAME_CHIP * unit)
    ]


def judge(frame: Frame, mark: Mark) -> Chip:
    """What the mark is, with its place and size corrected."""
    crop = portrait(frame, mark)
    white = white_of(crop)
    output = shipped(JUDGE).run(fixed(crop, white / 2, white))[0, 0].tolist()
    (x, y), (right, down), stride = mark.centre, output[OFFSET], STRIDE * mark.radius / PORTRAIT_RADIUS
    radius, confidence = mark.radius * exp(output[LOG_RADIUS]), (1 + tanh(output[SCORE] / 2)) / 2
    # Either alone would be too little: a black chip may lie on grey cloth, or be the only thing on a plain felt.
    colored = shows_color(crop) or not is_monochrome(frame)
    color: SeenColor = COLORS[output[COLOR].index(max(output[COLOR]))] if colored else UNSEEN
    return Chip((x + right * stride, y + down * stride), radius, confidence, color, max(output[LEAN], 0.0))


def portrait(frame: Frame, mark: Mark) -> Image:
    """The judge's input: the mark and its surroundings, at a fixed size."""
    return _view(frame, Box.around(mark.centre, PORTRAIT / 2 * mark.radius / PORTRAIT_RADIUS), PORTRAIT, PORTRAIT)


def white_of(crop: Array) -> float:
    """The level that the judge takes as white, so that exposure does not matter."""
    return max(float(crop.max()), 64)


def distinct(found: list[Found]) -> list[Found]:
    """The surest of each group that marks the same chip, surest first."""
    kept: list[Found] = []
    for one in sorted(found, key=lambda one: -one.confidence):
        if all(dist(one.centre, other.centre) > SAME_CHIP * min(one.radius, other.radius) for other in kept):
            kept.append(one)
    return kept


def _view(frame: Frame, box: Box, width: int, height: int) -> Image:
    """In BGR."""
    shrink = box.width / width
    view = closeup(frame, box, width, height, 4 if shrink > 4 else 2 if shrink > 2 else 1, REPEAT_EDGE)
    return np.asarray(cv2.transform(view, yuv_to_bgr(frame.matrix, frame.full_range)), np.uint8)
