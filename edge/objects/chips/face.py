"""How a stack's top face looked, kept to tell later whether it is still the same chip, lying the same way."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from edge.camera.frame import Frame
from edge.extraction.sight import Sight
from edge.geometry import Array, Box, Point

RADIUS = 14
"""Faces are compared at this size, in pixels."""
SLACK = 7
"""How far a face is sought from where it was, in those pixels."""
INSIDE = 11
"""Half the side of the square that is matched: the chip, and hardly any felt."""
ANGLES = 64
TURNS = np.linspace(0, 2 * np.pi, 24, endpoint=False)
TURN_GAIN, TURN_FIT = 0.2, 0.6
"""A turn must explain the new look this much better than no turn does, and this well."""
GROUND_TOLERANCE = 14
RIM = 0.78
SAME_COLOR, SAME_RIM_SHARE = 14, 0.55


@dataclass(frozen=True, slots=True)
class Face:
    centre: Point
    radius: float
    pattern: Array
    rim: Array
    """Y, U and V round the rim."""
    ground: Array
    """Y, U and V of the table round the stack."""

    @classmethod
    def at(cls, sight: Sight, centre: Point, radius: float) -> Self:
        frame = sight.frame
        x, y = _circle(frame, centre, 1.6 * radius)
        rows, columns = sight.unsettled.shape
        clear = sight.unsettled[np.minimum(y // sight.cell, rows - 1), np.minimum(x // sight.cell, columns - 1)] == 0
        around = _colors(frame, x, y)
        rim = _colors(frame, *_circle(frame, centre, RIM * radius))
        ground = _median(around[:, clear] if clear.any() else around)
        return cls(centre, radius, _pattern(frame, centre, radius), rim, ground)

    def find_in(self, frame: Frame) -> tuple[float, Point]:
        """How well this face still matches near its place, up to 1, and how far it has shifted, in pixels."""
        middle = RADIUS + SLACK
        inside, around = (np.s_[middle - half : middle + half + 1] for half in (INSIDE, INSIDE + SLACK))
        now = _pattern(frame, self.centre, self.radius)
        fits = cv2.matchTemplate(now[around, around], self.pattern[inside, inside], cv2.TM_CCOEFF_NORMED)
        _, best, _, (x, y) = cv2.minMaxLoc(fits)
        pixel = self.radius / RADIUS
        return best, ((_summit(fits[y], x) - SLACK) * pixel, (_summit(fits[:, x], y) - SLACK) * pixel)

    def is_turned(self, frame: Frame, centre: Point) -> bool:
        """Whether a rotation explains the face now at `centre`. A shadow or a fingertip spoils every rotation alike."""
        before, after = _harmonics(self.pattern), _harmonics(_pattern(frame, centre, self.radius))
        fits = np.fft.irfft((before * after.conj()).sum(axis=1)) * ANGLES / 2
        return bool(fits.max() > TURN_FIT and fits.max() - fits[0] > TURN_GAIN)

    def has_color_of(self, frame: Frame) -> bool:
        """Whether much of the rim is just as it was, as when a finger hides the rest and misleads the judge."""
        same = (
            np.abs(_colors(frame, *_circle(frame, self.centre, RIM * self.radius)) - self.rim).max(axis=0) < SAME_COLOR
        )
        return bool(same.mean() > SAME_RIM_SHARE)

    def shows_ground(self, frame: Frame) -> bool:
        """Whether the table itself, in light or in shadow, is now where the face was."""
        now = _median(_colors(frame, *_circle(frame, self.centre, 0.5 * self.radius)))
        gain = (now[0] + 8) / (self.ground[0] + 8)
        tint = np.abs(now[1:] - 128 - gain * (self.ground[1:] - 128)).max()
        return bool(0.5 < gain < 1.8 and tint < GROUND_TOLERANCE)


def _pattern(frame: Frame, centre: Point, radius: float) -> Array:
    """Local contrast in the logarithm of brightness, which light and soft shadows leave alone."""
    side = 2 * (RADIUS + SLACK) + 1
    span = max(round(side * radius / RADIUS), 2)
    rows, columns = Box.around(centre, span / 2 + 2).slices()
    middle = centre[0] - columns.start - 0.5, centre[1] - rows.start - 0.5
    patch = cv2.getRectSubPix(frame.y[rows, columns], (span, span), middle, patchType=cv2.CV_32F)
    logarithm = cv2.log(cv2.resize(cv2.blur(patch, (3, 3)), (side, side)) + 8)
    return np.asarray(logarithm - cv2.blur(logarithm, (9, 9)))


def _harmonics(pattern: Array) -> Array:
    middle = float(RADIUS + SLACK)
    flags = cv2.INTER_LINEAR | cv2.WARP_FILL_OUTLIERS
    rings = cv2.warpPolar(pattern, (RADIUS, ANGLES), (middle, middle), 0.97 * RADIUS, flags)
    harmonics = np.fft.rfft(rings[:, 2:], axis=0)
    # The lowest two hold only the rings and any error in the centre.
    harmonics[:2] = 0
    return np.asarray(harmonics / (np.linalg.norm(harmonics) + 1e-6))


def _summit(values: Array, peak: int) -> float:
    """The top of the parabola through a peak and its neighbours."""
    if not 0 < peak < len(values) - 1:
        return peak
    left, top, right = values[peak - 1 : peak + 2].tolist()
    return float(peak + (right - left) / (2 * (2 * top - left - right) + 1e-9))


def _circle(frame: Frame, centre: Point, radius: float) -> tuple[Array, Array]:
    x = (centre[0] + radius * np.cos(TURNS)).astype(int).clip(0, frame.width - 1)
    y = (centre[1] + radius * np.sin(TURNS)).astype(int).clip(0, frame.height - 1)
    return x, y


def _colors(frame: Frame, x: Array, y: Array) -> Array:
    across, down = frame.chroma_shift
    chroma = y >> down, x >> across
    return np.array([frame.y[y, x], frame.u[chroma], frame.v[chroma]], float)


def _median(colors: Array) -> Array:
    return np.sort(colors)[:, colors.shape[1] // 2]
