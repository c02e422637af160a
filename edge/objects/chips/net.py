"""The scout marks what may be chips, and the judge finds each mark's outline, along which the rim is then read.

training/chips makes their weights.
"""

from dataclasses import dataclass, replace
from functools import cache
from math import cosh, dist, exp, hypot, sinh, tanh
from pathlib import Path
from typing import NamedTuple, TypeVar

import cv2
import numpy as np

from edge.camera.frame import Frame, yuv_to_bgr
from edge.camera.monochrome import is_monochrome, shows_color
from edge.geometry import Array, Box, Image, Point
from edge.models.net import fixed
from edge.objects.chips.rim import ANGLES, RINGS, SCORE, Rim, read_rim, run_on, shipped
from edge.objects.chips.settings import COLORS, UNSEEN, SeenColor
from edge.objects.closeup import REPEAT_EDGE, closeup
from native.matching import count_votes

SCOUT, JUDGE = (Path(__file__).with_name(f"{name}.npz") for name in ("scout", "judge"))
OFFSET, LOG_RADIUS, STRETCH = slice(1, 3), 3, slice(4, 6)
"""The judge's outputs, after the score. The scout stops after the radius."""
STRIDE = 4
"""The scout answers once for each square of this many pixels. It and the judge give offsets in strides."""
SMALLEST_RADIUS, BEST_RADIUS, LARGEST_RADIUS = 7.0, 10.0, 14.0
"""The sizes of chip that the scout knows, in pixels of its input."""
PORTRAIT, PORTRAIT_RADIUS = 40, 13.0
"""The side of the judge's input, and the size of the chip in it."""
RIM_VIEW, RIM_VIEW_RADIUS = 80, 20.0
"""The side of the picture that the rim's samples are taken from, and the size of the chip in it."""
HOPELESS, JUDGE_WEIGHT = -4.0, 0.5
"""Below these log odds from the judge the rim is not read. Otherwise the rim net adds to this share of them."""
MIRRORS = (1, 1), (-1, 1), (1, -1), (-1, -1)
FAINTEST = 0.2
SAME_CHIP = 0.45
"""Centres nearer than this many radii are one chip."""
PART = 0.85


class Mark(NamedTuple):
    """What may be a chip, in pixels."""

    centre: Point
    radius: float
    confidence: float


class Outline(NamedTuple):
    """The ellipse of a top face, in pixels."""

    centre: Point
    radius: float
    """Of a circle with the same area."""
    stretch: Point
    """The log of the long half-axis in radii, times the cosine and sine of twice its direction."""
    log_odds: float
    """That it is a chip's."""


@dataclass(frozen=True, slots=True)
class Chip:
    """A single chip or the top of a stack, in pixels."""

    centre: Point
    radius: float
    confidence: float
    """That this is a chip, from 0 to 1."""
    color: SeenColor
    """Of its body. `?` in a picture without colour, and for what is plainly no chip."""
    rim: Rim | None = None
    """If it has a colour."""
    value: float | None = None
    """Set by `ChipKinds`, which may also correct the colour."""

    @property
    def box(self) -> Box:
        return Box.around(self.centre, self.radius)


Found = TypeVar("Found", Mark, Chip)


def scout(frame: Frame, box: Box, radius: float, faintest: float = FAINTEST) -> list[Mark]:
    """What may be chips of about that radius in a part of the frame, surest first."""
    columns, rows = (max(round(length * BEST_RADIUS / radius / STRIDE), 1) for length in (box.width, box.height))
    across, down = box.width / columns, box.height / rows
    view, unit = _view(frame, box, STRIDE * columns, STRIDE * rows), BEST_RADIUS / STRIDE
    cells = shipped(SCOUT).run(fixed(view, 255 / 2, 255), (rows, columns))
    return [
        Mark((box.left + x * across, box.top + y * down), size * unit * (across + down) / 2, confidence)
        for x, y, size, confidence in count_votes(cells, faintest, SAME_CHIP * unit)
    ]


def judge(frame: Frame, mark: Mark, careful: bool = False) -> Chip:
    """What the mark is, with its place and size corrected. A careful look is the mean of several, and costs as many."""
    outline = outline_of(frame, mark, careful)
    if outline.log_odds < HOPELESS:
        return Chip(outline.centre, outline.radius, _chance(outline.log_odds), UNSEEN)
    rim = read_rim(unrolled_rim(frame, outline), careful)
    chip = Chip(outline.centre, outline.radius, _chance(JUDGE_WEIGHT * outline.log_odds + rim.log_odds), UNSEEN)
    # Either alone would be too little: a black chip may lie on grey cloth, or be the only thing on a plain felt.
    colored = shows_color(rim.picture) or not is_monochrome(frame)
    return replace(chip, color=COLORS[rim.colors.argmax()], rim=rim) if colored else chip


def outline_of(frame: Frame, mark: Mark, careful: bool = False) -> Outline:
    crop, mirrors = portrait(frame, mark), MIRRORS if careful else MIRRORS[:1]
    # A mirror changes the sign of the offset across it, and of the ellipse's slant.
    looks = (
        run_on(JUDGE, np.ascontiguousarray(crop[::down, ::right]))[0, 0, : STRETCH.stop]
        * (1, right, down, 1, 1, right * down)
        for right, down in mirrors
    )
    output = (np.sum(list(looks), axis=0) / len(mirrors)).tolist()
    (x, y), (right, down), stride = mark.centre, output[OFFSET], STRIDE * mark.radius / PORTRAIT_RADIUS
    centre, radius = (x + right * stride, y + down * stride), mark.radius * exp(output[LOG_RADIUS])
    return Outline(centre, radius, tuple(output[STRETCH]), output[SCORE])


def unrolled_rim(frame: Frame, outline: Outline) -> Image:
    """A row for each of RINGS and a column for each of ANGLES, as if the chip were seen from straight above."""
    box = Box.around(outline.centre, RIM_VIEW / 2 * outline.radius / RIM_VIEW_RADIUS)
    (along, askew), size = outline.stretch, hypot(*outline.stretch) + 1e-6
    squash = cosh(size) * np.eye(2) + sinh(size) / size * np.array([[along, askew], [askew, -along]])
    places = cv2.transform(_circles(), np.column_stack([RIM_VIEW_RADIUS * squash, [(RIM_VIEW - 1) / 2] * 2]))
    view, (across, down) = _view(frame, box, RIM_VIEW, RIM_VIEW), cv2.split(places)
    return np.asarray(cv2.remap(view, across, down, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE), np.uint8)


def portrait(frame: Frame, mark: Mark) -> Image:
    """The judge's input: the mark and its surroundings, at a fixed size."""
    return _view(frame, Box.around(mark.centre, PORTRAIT / 2 * mark.radius / PORTRAIT_RADIUS), PORTRAIT, PORTRAIT)


def same_chip(centre: Point, radius: float, other_centre: Point, other_radius: float) -> bool:
    """Chips that overlap are of one size, so a smaller outline within a larger is a part of its pattern."""
    smaller, larger = sorted((radius, other_radius))
    return dist(centre, other_centre) <= (larger if smaller < PART * larger else SAME_CHIP * smaller)


def distinct(found: list[Found]) -> list[Found]:
    """The surest of each group that marks the same chip, surest first."""
    kept: list[Found] = []
    for one in sorted(found, key=lambda one: -one.confidence):
        if not any(same_chip(one.centre, one.radius, other.centre, other.radius) for other in kept):
            kept.append(one)
    return kept


@cache
def _circles() -> Array:
    angles = np.arange(ANGLES) * 2 * np.pi / ANGLES
    return np.asarray(RINGS[:, None, None] * np.column_stack([np.cos(angles), np.sin(angles)]), np.float32)


def _chance(log_odds: float) -> float:
    return (1 + tanh(log_odds / 2)) / 2


def _view(frame: Frame, box: Box, width: int, height: int) -> Image:
    """In BGR."""
    shrink = box.width / width
    view = closeup(frame, box, width, height, 4 if shrink > 4 else 2 if shrink > 2 else 1, REPEAT_EDGE)
    return np.asarray(cv2.transform(view, yuv_to_bgr(frame.matrix, frame.full_range)), np.uint8)
