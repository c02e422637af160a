"""What the two nets see and say. Training and the appliance share this, so that they cannot drift apart."""

import cmath
import math
from typing import NamedTuple

import cv2
import numpy as np

from edge.camera.frame import Frame
from edge.camera.table_plane import squashed
from edge.geometry import Array, Box, Image, Point

STRIDE = 4
"""Pixels of the finder's input for each cell of its output."""
ANGLES = 12
"""The finder picks among this many directions, since a corner may suggest two and their mean is neither."""
HEAT, OFFSET, LOG_SIZES, DIRECTION = slice(0, 2), slice(2, 4), slice(4, 6), slice(6, 6 + ANGLES)
"""The finder's channels. Heat is for an index and for a back; the sizes are the mark's and the card's width."""
USUAL_SIZES = (10.0, 50.0)
FINDER_UNIT = 64
"""The levels, from 128, that stand for 1 in the finder's input."""
OUTSIDE = 96, 128, 128
"""The colour beyond the picture."""
FINE = 1.25
"""In a view that is shrunk more than this, each pixel of luma is the mean of four."""

CROP = 48
CROP_SPAN = 3.5
"""The side of the reader's crop, in sizes of the mark."""
INDEX_CROP_CENTRE = (0.55, 0.7)
"""Below and right of the rank, where its pip is."""
KIND, RANK, SUIT, CORNER, NUDGE = slice(0, 3), slice(3, 16), slice(16, 20), slice(20, 22), slice(22, 26)
"""The reader's outputs. Kind is index, back or neither; corner is left or right; for the nudge see `Pose.nudged`."""
INDEX, BACK, NEITHER = range(3)


class Pose(NamedTuple):
    """Where a mark lies. An index is placed and sized by its rank; a back by its middle and half its width."""

    x: float
    y: float
    angle: float
    """Radians clockwise from upright."""
    size: float
    squash: complex = 0j
    """Of the table's plane here. The angle and the size are as they would be from straight above."""

    @property
    def box(self) -> Box:
        """About the extent of a rank."""
        return Box.around((self.x, self.y), 0.6 * self.size)

    def point(self, right: float, down: float) -> Point:
        """The place so many sizes to the mark's own right and below it."""
        step = squashed(cmath.rect(self.size, self.angle) * complex(right, down), self.squash)
        return self.x + step.real, self.y + step.imag

    def offset(self, point: Point) -> Point:
        """The inverse of `point`."""
        step = self._step_to(point) / cmath.rect(self.size, self.angle)
        return step.real, step.imag

    def distance(self, point: Point) -> float:
        """In the table's plane, in the unit of `size`."""
        return abs(self._step_to(point))

    def _step_to(self, point: Point) -> complex:
        return squashed(complex(point[0] - self.x, point[1] - self.y), -self.squash)

    def nudged(self, right: float, down: float, turn: float, growth: float) -> "Pose":
        return Pose(*self.point(right, down), self.angle + turn, self.size * math.exp(growth), self.squash)

    def view(self, columns: int, rows: int, size: float) -> "Pose":
        """For `patch`: so many pixels centred here, of which `size` span this pose's size."""
        return self._replace(size=self.size / size).nudged(-columns / 2, -rows / 2, 0, 0)

    def squashed(self, squash: complex) -> "Pose":
        """The same upright stroke of the picture, taken to lie in another plane."""
        if squash == self.squash:
            return self
        down = self._replace(squash=squash)._step_to(self.point(0, 1))
        return Pose(self.x, self.y, cmath.phase(down / 1j), abs(down), squash)


def _warp(plane: Image, view: Pose, size: tuple[int, int], shrink: Point, outside: int) -> Array:
    (x, y), turn = view.point(0.5, 0.5), cmath.rect(view.size, view.angle)
    right, below = squashed(turn, view.squash), squashed(1j * turn, view.squash)
    across, down = shrink
    matrix = np.array(
        [
            [right.real * across, below.real * across, x * across - 0.5],
            [right.imag * down, below.imag * down, y * down - 0.5],
        ]
    )
    return cv2.warpAffine(plane, matrix, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, borderValue=(outside,))


def _extent(view: Pose, width: int, height: int) -> Box:
    reach = view.size * (1 + 2 * abs(view.squash)) * math.hypot(width, height) / 2 + 4
    return Box.around(view.point(width / 2, height / 2), reach)


def luma_patch(frame: Frame, view: Pose, width: int, height: int) -> Array:
    """At any angle. `view` is the patch's top left pixel, its corner and its side."""
    y = frame.luma(_extent(view, width, height))
    if view.size <= FINE:
        return _warp(y, view, (width, height), (1, 1), OUTSIDE[0])
    fine = _warp(y, view._replace(size=view.size / 2), (2 * width, 2 * height), (1, 1), OUTSIDE[0])
    return cv2.resize(fine, (width, height), interpolation=cv2.INTER_AREA)


def patch(frame: Frame, view: Pose, width: int, height: int) -> Image:
    """Like `luma_patch`, but YUV of shape (height, width, 3)."""
    _, *chroma = frame.planes(_extent(view, width, height))
    across, down = frame.chroma_shift
    u, v = (_warp(plane, view, (width, height), (0.5**across, 0.5**down), OUTSIDE[1]) for plane in chroma)
    return np.asarray(cv2.merge([luma_patch(frame, view, width, height), u, v]), np.uint8)


def crop(frame: Frame, pose: Pose, kind: int, flipped: bool = False) -> Image:
    """The reader's upright view of a mark, or the view that it would have in a mirror."""
    right, down = INDEX_CROP_CENTRE if kind == INDEX else (0, 0)
    corner = pose.point((-right if flipped else right) - CROP_SPAN / 2, down - CROP_SPAN / 2)
    view = patch(frame, Pose(*corner, pose.angle, pose.size * CROP_SPAN / CROP, pose.squash), CROP, CROP)
    return view[:, ::-1].copy() if flipped else view


def reader_input(crop: Array) -> Array:
    """Exposure and contrast are taken out; colour is kept."""
    mean, deviation = cv2.meanStdDev(crop)
    gain = 1 / (deviation.item(0) + 6)
    levels = gain * np.array([[1, 0, 0, -mean.item(0)], [0, 1, 0, -128], [0, 0, 1, -128]])
    return cv2.transform(crop.astype(np.float32), levels)
