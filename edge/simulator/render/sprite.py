"""Pictures of things, and where they are put."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from edge.geometry import Array, Image

Colour = tuple[float, float, float]
"""Blue, green and red from 0 to 255."""
SHADOW_DETAIL = 0.25
SHADOW_MARGIN = 3
"""In blur widths."""


def unit(vector: complex) -> complex:
    return vector / abs(vector) if vector else 1


def ease(share: float) -> float:
    """The minimum-jerk curve that a reaching hand follows, from 0 to 1."""
    share = min(max(share, 0.0), 1.0)
    return share**3 * (10 - 15 * share + 6 * share * share)


def mottle(shape: tuple[int, ...], grain: complex, rng: np.random.Generator) -> Array:
    """Smooth noise with a spread near 1, whose blotches are `grain.real` pixels wide and `grain.imag` high."""
    coarse = rng.standard_normal((int(shape[0] / grain.imag) + 2, int(shape[1] / grain.real) + 2), np.float32)
    return cv2.resize(coarse, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC)


@dataclass(frozen=True, eq=False)
class Sprite:
    pixels: Array
    """Premultiplied BGRA, packed as uint32, with a clear border."""
    detail: float
    """Pixels a millimetre."""
    origin: complex
    """The pixel by which the sprite is placed."""

    @classmethod
    def of(cls, bgra: Image, detail: float, origin: complex | None = None) -> Self:
        """From straight alpha. The origin is the middle unless given."""
        middle = complex(bgra.shape[1] - 1, bgra.shape[0] - 1) / 2
        padded = cv2.copyMakeBorder(cv2.cvtColor(bgra, cv2.COLOR_RGBA2mRGBA), 2, 2, 2, 2, cv2.BORDER_CONSTANT)
        return cls(padded.view(np.uint32)[..., 0], detail, (middle if origin is None else origin) + 2 + 2j)

    @cached_property
    def corners(self) -> list[complex]:
        height, width = self.pixels.shape
        return [(corner - self.origin) / self.detail for corner in (0, width, height * 1j, width + height * 1j)]

    @cached_property
    def shadow(self) -> "Sprite":
        """Of something well above the table."""
        return self._shadow(blur=9, depth=0.34)

    @cached_property
    def contact_shadow(self) -> "Sprite":
        """Of something that lies on the table."""
        return self._shadow(blur=1.6, depth=0.3)

    def _shadow(self, blur: float, depth: float) -> "Sprite":
        detail = min(max(SHADOW_DETAIL, 1 / blur), self.detail)
        shrink, margin = detail / self.detail, int(blur * detail * SHADOW_MARGIN)
        alpha = (self.pixels >> 24).astype(np.uint8)
        small = np.pad(cv2.resize(alpha, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA), margin)
        soft = (cv2.GaussianBlur(small, (0, 0), blur * detail) * depth).astype(np.uint32)
        return Sprite(soft << 24, detail, self.origin * shrink + margin * (1 + 1j))


@dataclass(frozen=True, slots=True, eq=False)
class Placed:
    """A sprite on the table. It is drawn again only when a new `Placed` takes its place."""

    sprite: Sprite
    at: complex
    x_axis: complex
    """Where a millimetre along the sprite's rows goes."""
    y_axis: complex

    @classmethod
    def turned(cls, sprite: Sprite, at: complex, direction: complex = 1, width: float = 1) -> Self:
        """`width` scales the sprite across `direction`, and mirrors it when negative."""
        return cls(sprite, at, direction, direction * 1j * width)

    def shadow(self, offset: complex, contact: bool = False) -> "Placed":
        sprite = self.sprite.contact_shadow if contact else self.sprite.shadow
        return Placed(sprite, self.at + offset, self.x_axis, self.y_axis)
