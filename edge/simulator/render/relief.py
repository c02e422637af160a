"""Rounded forms, built of limbs and lit from above."""

from typing import NamedTuple

import cv2
import numpy as np

from edge.geometry import Array, Box
from edge.simulator.render.sprite import Sprite

BLEND = 2.5
"""Millimetres over which the outlines of neighbouring limbs flow together."""
FLOOR = -150.0


class Joint(NamedTuple):
    at: complex
    height: float
    radius: float


class Relief:
    def __init__(self, bounds: Box, detail: float) -> None:
        self.bounds, self.detail = bounds, detail
        y, x = np.mgrid[: int(bounds.height * detail), : int(bounds.width * detail)].astype(np.float32) / detail
        self.x, self.y = x + bounds.left, y + bounds.top
        self.height = np.full_like(x, FLOOR)
        self._inside = np.zeros_like(x)

    def limb(self, start: Joint, end: Joint, thickness: float = 1.0) -> None:
        """A tapering rod with round ends. `thickness` flattens it."""
        ends = np.array([(joint.at.real, joint.at.imag) for joint in (start, end)])
        reach = Box.of(ends - self.bounds[:2]).grown(max(start.radius, end.radius) + 4 * BLEND)
        part = reach.slices(1 / self.detail)
        x, y, run = self.x[part] - start.at.real, self.y[part] - start.at.imag, end.at - start.at
        along = np.clip((x * run.real + y * run.imag) / max(abs(run) ** 2, 1e-3), 0, 1)
        distance = np.hypot(x - along * run.real, y - along * run.imag)
        radius = start.radius + along * (end.radius - start.radius)
        top = start.height + along * (end.height - start.height)
        top += thickness * np.sqrt(np.maximum(radius**2 - distance**2, 0))
        np.maximum(self.height[part], top - 2 * np.maximum(distance - radius, 0), out=self.height[part])
        self._inside[part] += np.exp(np.minimum((radius - distance) * (2 / BLEND), 20))

    def spot(self, at: complex, direction: complex, length: float, width: float) -> Array:
        """A soft-edged ellipse, from 0 to 1."""
        spot: Array = np.zeros_like(self.x)
        corner = at - complex(self.bounds.left, self.bounds.top)
        part = Box.around((corner.real, corner.imag), max(length, width)).slices(1 / self.detail)
        local = (self.x[part] - at.real + 1j * (self.y[part] - at.imag)) / direction
        spot[part] = np.clip(3 * (1 - np.hypot(local.real / length, local.imag / width)), 0, 1)
        return spot

    def blurred(self, field: Array, millimetres: float) -> Array:
        return np.asarray(cv2.GaussianBlur(field, (0, 0), millimetres * self.detail))

    def cover(self) -> Array:
        """From 0 to 1."""
        return np.asarray(np.clip(np.log(self._inside + 1e-6) * BLEND / 2 * self.detail + 0.5, 0, 1))

    def shade(self, smoothing: float = 1.0) -> Array:
        """1 where the surface faces the light; darker on slopes and in hollows."""
        cover = self.cover() + 1e-4

        def smooth(millimetres: float) -> Array:
            return np.asarray(self.blurred(self.height * cover, millimetres) / self.blurred(cover, millimetres))

        height = smooth(smoothing)
        slope_y, slope_x = np.gradient(height, 1 / self.detail)
        facing = 1 / np.sqrt(1 + slope_x**2 + slope_y**2)
        hollow = np.clip((smooth(5) - height) / 12, 0, 0.3)
        return np.asarray((0.42 + 0.52 * facing + 0.06 * facing**24 - 0.1 * slope_y * facing) * (1 - hollow))

    def sprite(self, colour: Array, cover: Array) -> Sprite:
        """Placed by the point (0, 0) of the relief."""
        bgra = np.dstack([np.clip(colour, 0, 255), cover * 255]).astype(np.uint8)
        return Sprite.of(bgra, self.detail, -complex(self.bounds.left, self.bounds.top) * self.detail)
