"""Two small nets: a scout that marks what may be chips, and a judge that takes a close look at each mark.

training/chips makes their weights.
"""

from dataclasses import dataclass
from functools import cache
from math import dist, exp, log, tanh
from pathlib import Path
from typing import NamedTuple, TypeVar

import cv2
import numpy as np

from edge.geometry import Array, Box, Image, Point
from edge.objects.chips.settings import COLORS, Color

SCOUT, JUDGE = (Path(__file__).with_name(f"{name}-v1.onnx") for name in ("scout", "judge"))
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
    color: Color
    lean: float
    """How much of the stack's side shows, in radii."""

    @property
    def box(self) -> Box:
        return Box.around(self.centre, self.radius)


Found = TypeVar("Found", Mark, Chip)


@cache
def _net(weights: Path) -> cv2.dnn.Net:
    return cv2.dnn.readNetFromONNX(str(weights))


def _run(weights: Path, picture: Array, white: float) -> Array:
    net = _net(weights)
    net.setInput(cv2.dnn.blobFromImage(picture, 1 / white, mean=(white / 2,) * 3))
    return np.asarray(net.forward()[0])


def scout(picture: Image, radius: float) -> list[Mark]:
    """What may be chips of about that radius in a BGR picture, surest first."""
    height, width = picture.shape[:2]
    size = [STRIDE * max(round(length * BEST_RADIUS / radius / STRIDE), 1) for length in (width, height)]
    across, down = width / size[0], height / size[1]
    return [
        Mark((x * across, y * down), seen * (across + down) / 2, confidence)
        for (x, y), seen, confidence in _count_votes(_run(SCOUT, _resized(picture, *size), 255))
    ]


def judge(picture: Image, mark: Mark) -> Chip:
    """What the mark in a BGR picture is, with its place and size corrected."""
    crop = portrait(picture, mark)
    output = _run(JUDGE, crop, white_of(crop))
    x, y = (mark.centre + output[OFFSET] * STRIDE * mark.radius / PORTRAIT_RADIUS).tolist()
    radius, confidence = mark.radius * exp(output[LOG_RADIUS]), (1 + tanh(output[SCORE] / 2)) / 2
    return Chip((x, y), radius, confidence, COLORS[output[COLOR].argmax()], max(float(output[LEAN]), 0.0))


def portrait(picture: Image, mark: Mark) -> Image:
    """The judge's input: the mark and its surroundings, at a fixed size."""
    side = round(PORTRAIT * mark.radius / PORTRAIT_RADIUS)
    crop = cv2.getRectSubPix(picture, (side, side), (mark.centre[0] - 0.5, mark.centre[1] - 0.5))
    return _resized(crop, PORTRAIT, PORTRAIT)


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


def _resized(picture: Array, width: int, height: int) -> Image:
    """Halving, then one bilinear step, is several times as fast as averaging over areas of any size."""
    while picture.shape[1] > 2 * width and picture.shape[0] > 2 * height:
        picture = cv2.resize(picture, (picture.shape[1] // 2, picture.shape[0] // 2))
    return np.asarray(cv2.resize(picture, (width, height)), np.uint8)


def _count_votes(output: Array) -> list[Mark]:
    """Each cell near a chip's centre votes for it; votes that agree are averaged."""
    rows, columns = np.nonzero(output[SCORE] > log(FAINTEST / (1 - FAINTEST)))
    if not len(rows):
        return []
    votes = output[:, rows, columns].T
    votes[:, OFFSET] = (votes[:, OFFSET] + np.column_stack([columns, rows]) + 0.5) * STRIDE
    scores = 1 / (1 + np.exp(-votes[:, SCORE]))
    marks = []
    while scores[best := scores.argmax()]:
        reach = SAME_CHIP * BEST_RADIUS * exp(votes[best, LOG_RADIUS])
        weights = scores * (np.hypot(*(votes[:, OFFSET] - votes[best, OFFSET]).T) < reach)
        _, x, y, log_radius = (weights @ votes / weights.sum()).tolist()
        marks.append(Mark((x, y), BEST_RADIUS * exp(log_radius), float(scores[best])))
        scores[weights > 0] = 0
    return marks
