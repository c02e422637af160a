"""How a stack's top face looked, kept to tell later whether it is still the same chip, lying the same way."""

from dataclasses import dataclass
from operator import sub
from typing import Self

import cv2
import numpy as np
from numpy.fft import irfft, rfft

from edge.camera.frame import Frame
from edge.extraction.sight import Sight
from edge.geometry import Array, Box, Point
from native.matching import best_match, ring

RADIUS = 14
"""Faces are compared at this size, in pixels."""
SLACK = 7
"""How far a face is sought from where it was, in those pixels."""
INSIDE = 11
"""Half the side of the square that is matched: the chip, and hardly any felt."""
ANGLES = 64
TURN_GAIN, TURN_FIT = 0.2, 0.6
"""A turn must explain the new look this much better than no turn does, and this well."""
GROUND_TOLERANCE = 14
RIM = 0.78
SAME_COLOR, SAME_RIM_SHARE = 14, 0.55
Color = tuple[int, ...]
"""Y, U and V."""


@dataclass(frozen=True, slots=True)
class Face:
    centre: Point
    radius: float
    pattern: Array
    rim: list[Color]
    ground: Color
    """Of the table round the stack."""

    @classmethod
    def at(cls, sight: Sight, centre: Point, radius: float) -> Self:
        frame, cell = sight.frame, sight.cell
        around, hidden = _colors(frame, centre, 1.6 * radius), ring(sight.unsettled, centre, 1.6 * radius, cell, cell)
        ground = _median([color for color, covered in zip(around, hidden, strict=True) if not covered] or around)
        return cls(centre, radius, _pattern(frame, centre, radius), _colors(frame, centre, RIM * radius), ground)

    def find_in(self, frame: Frame) -> tuple[float, Point]:
        """How well this face still matches near its place, up to 1, and how far it has shifted, in pixels."""
        best, x, y = best_match(_pattern(frame, self.centre, self.radius), self.pattern, INSIDE, SLACK)
        return best, (x * self.radius / RADIUS, y * self.radius / RADIUS)

    def is_turned(self, frame: Frame, centre: Point, shift: Point) -> bool:
        """Whether a rotation explains the face now at `centre`. A shadow or a fingertip spoils every rotation alike.

        `centre` may be a pixel off, so the rotation must also do better than none at the `shift` that matched best.
        """
        matched = self.centre[0] + shift[0], self.centre[1] + shift[1]
        fits, unturned = self._fits(frame, centre), self._fits(frame, matched)[0]
        return bool(fits.max() > TURN_FIT and fits.max() - max(fits[0], unturned) > TURN_GAIN)

    def _fits(self, frame: Frame, centre: Point) -> Array:
        """How well the face at `centre` matches this one at each angle."""
        before, after = _harmonics(self.pattern), _harmonics(_pattern(frame, centre, self.radius))
        return np.asarray(irfft((before * after.conj()).sum(axis=1)) * ANGLES / 2)

    def has_color_of(self, frame: Frame) -> bool:
        """Whether much of the rim is just as it was, as when a finger hides the rest and misleads the judge."""
        pairs = zip(_colors(frame, self.centre, RIM * self.radius), self.rim, strict=True)
        same = sum(max(map(abs, map(sub, now, before))) < SAME_COLOR for now, before in pairs)
        return same > SAME_RIM_SHARE * len(self.rim)

    def shows_ground(self, frame: Frame) -> bool:
        """Whether the table itself, in light or in shadow, is now where the face was."""
        now = _median(_colors(frame, self.centre, 0.5 * self.radius))
        gain = (now[0] + 8) / (self.ground[0] + 8)
        tint = max(abs(now[plane] - 128 - gain * (self.ground[plane] - 128)) for plane in (1, 2))
        return 0.5 < gain < 1.8 and tint < GROUND_TOLERANCE


def _pattern(frame: Frame, centre: Point, radius: float) -> Array:
    """Local contrast in the logarithm of brightness, which light and soft shadows leave alone."""
    side = 2 * (RADIUS + SLACK) + 1
    span = max(round(side * radius / RADIUS), 2)
    box = Box.around(centre, span / 2 + 2)
    rows, columns = box.slices()
    middle = centre[0] - columns.start - 0.5, centre[1] - rows.start - 0.5
    patch = cv2.getRectSubPix(frame.luma(box)[rows, columns], (span, span), middle, patchType=cv2.CV_32F)
    logarithm = cv2.log(cv2.resize(cv2.blur(patch, (3, 3)), (side, side)) + 8)
    return np.asarray(logarithm - cv2.blur(logarithm, (9, 9)))


def _harmonics(pattern: Array) -> Array:
    middle = float(RADIUS + SLACK)
    flags = cv2.INTER_LINEAR | cv2.WARP_FILL_OUTLIERS
    rings = cv2.warpPolar(pattern, (RADIUS, ANGLES), (middle, middle), 0.97 * RADIUS, flags)
    harmonics = rfft(rings[:, 2:], axis=0)
    # The lowest two hold only the rings and any error in the centre.
    harmonics[:2] = 0
    return np.asarray(harmonics / (np.linalg.norm(harmonics) + 1e-6))


def _colors(frame: Frame, centre: Point, radius: float) -> list[Color]:
    """Round a circle."""
    (y, *chroma), (across, down) = frame.planes(Box.around(centre, radius + 2)), frame.chroma_shift
    u, v = (ring(plane, centre, radius, 1 + across, 1 + down) for plane in chroma)
    return list(zip(ring(y, centre, radius), u, v, strict=True))


def _median(colors: list[Color]) -> Color:
    return tuple(sorted(plane)[len(colors) // 2] for plane in zip(*colors, strict=True))
