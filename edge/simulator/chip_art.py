"""Seeded chip designs of our own drawing."""

from functools import cache

import cv2
import numpy as np

from edge.geometry import Array, Image
from edge.objects.chips.settings import COLORS, USUAL_VALUES, Color

DIAMETER_MM = 39.0
THICKNESS_MM = 3.3
SIDE = 128
"""Faces are drawn at this many pixels across, then resized."""

Range = tuple[float, float]
Shades = dict[Color, tuple[Range, Range, Range]]
HUE_SATURATION_VALUE: Shades = {
    "white": ((0, 360), (0, 0.08), (0.86, 1)),
    "red": ((-12, 7), (0.62, 0.95), (0.55, 0.92)),
    "green": ((115, 179), (0.55, 1), (0.33, 0.7)),
    "blue": ((193, 232), (0.55, 1), (0.45, 0.9)),
    "black": ((190, 280), (0, 0.45), (0.07, 0.25)),
    "purple": ((262, 305), (0.3, 0.8), (0.4, 0.75)),
    "yellow": ((44, 58), (0.55, 0.95), (0.82, 1)),
    "orange": ((20, 32), (0.75, 1), (0.88, 1)),
    "pink": ((322, 345), (0.28, 0.5), (0.9, 1)),
    "brown": ((20, 32), (0.55, 0.8), (0.28, 0.45)),
    "gray": ((180, 260), (0, 0.08), (0.45, 0.58)),
}
ACCENTS: tuple[Color, ...] = ("blue", "blue", "red", "black", "green")


def paint(rng: np.random.Generator, color: Color, shades: Shades = HUE_SATURATION_VALUE) -> Array:
    """One of the shades that go by that name, as blue, green and red from 0 to 255."""
    hue, saturation, value = (rng.uniform(*limits) for limits in shades[color])
    return 255 * cv2.cvtColor(np.array([[[hue % 360, saturation, value]]], np.float32), cv2.COLOR_HSV2BGR).ravel()


@cache
def polar() -> tuple[Array, Array]:
    """For each pixel of a face, its distance from the centre in radii and its angle in turns."""
    y, x = (np.mgrid[:SIDE, :SIDE].astype(np.float32) + 0.5) / (SIDE / 2) - 1
    return np.hypot(x, y), np.arctan2(y, x) / (2 * np.pi)


def from_nearest(count: int, turn: Array, phase: float = 0.0) -> Array:
    """How far each angle is from the nearest of `count` evenly spaced ones: 0 on one, 1 midway between two."""
    return np.asarray(np.abs((turn * count + phase + 0.5) % 1 - 0.5) * 2)


def dots(count: int, ring: float, size: float, phase: float = 0.0) -> Array:
    radius, turn = polar()
    return np.asarray(np.hypot(radius - ring, from_nearest(count, turn, phase) * np.pi / count * ring) < size)


class ChipSet:
    """One house's chips: a shared mould, in every colour. The same seed always gives the same set."""

    def __init__(self, seed: int) -> None:
        rng = np.random.default_rng(seed)
        self._spots = str(rng.choice(["block", "bar", "dot", "split", "two-tone"], p=[0.3, 0.2, 0.22, 0.14, 0.14]))
        self._count = int(rng.choice([6, 8, 8, 10, 12] if self._spots == "dot" else [3, 4, 6, 6, 6, 8, 8, 12]))
        self._width = rng.uniform(0.22, 0.5) * min(self._count / 6, 1)
        self._depth = rng.uniform(0.68, 0.86)
        self._dot = rng.uniform(0.06, 0.12)
        self._marks = rng.random() < 0.3 and self._spots != "dot"
        self._inlay = rng.uniform(0.4, self._depth - 0.06)
        self._inlay_tint = float(rng.choice([0, 0, rng.uniform(0.15, 0.6), rng.uniform(0.85, 1)]))
        if self._spots == "dot" and rng.random() < 0.6:
            self._inlay_tint = rng.uniform(0.85, 1)
        self._rings = [
            (rng.uniform(0.35, self._depth - 0.03), rng.uniform(0.01, 0.035), int(rng.choice([0, 0, 6, 8, 16, 24])))
            for _ in range(rng.integers(4))
        ]
        self._ornament = int(rng.choice([0, 0, 0, 4, 8, 12]))
        self._lettering = rng.uniform(0.5, 1.1) if rng.random() < (0.4 if self.plain else 0.95) else 0.0
        self._paints = {color: self._choose_paints(rng, color) for color in COLORS}

    @property
    def plain(self) -> bool:
        """Whether the chips lack a pale inlay, as cheap ones do."""
        return self._inlay_tint >= 0.8

    def face(self, color: Color, diameter: int = SIDE, legend: str | None = None) -> Image:
        """A chip seen from above, as BGRA of shape (diameter, diameter, 4). Alpha is not premultiplied."""
        radius, _ = polar()
        body, spot, second, paper, ink = self._paints[color]
        face = np.full((SIDE, SIDE, 3), body, np.float32)
        self._draw_spots(face, spot, second)
        face[radius < self._inlay] = paper + self._inlay_tint * (body - paper)
        self._draw_rings(face, body, spot)
        if self._ornament:
            face[dots(self._ornament, 0.8 * self._inlay, 0.13 * self._inlay)] = ink
        face[radius > 0.96] *= 0.85
        self._draw_value(face, legend or f"{USUAL_VALUES.get(color, 50):g}", spot if self.plain else ink)
        sprite = np.dstack([face, 255 * np.clip((1 - radius) * SIDE / 2 + 0.5, 0, 1)]).astype(np.uint8)
        return np.asarray(cv2.resize(sprite, (diameter, diameter), interpolation=cv2.INTER_AREA), np.uint8)

    def edge(self, color: Color, diameter: int, turn: float = 0.0) -> Image:
        """One row across a chip that stands on edge, rolled by `turn` turns, as BGR of shape (diameter, 3)."""
        body, spot, *_ = self._paints[color]
        across = np.linspace(-0.98, 0.98, diameter)
        spotted = from_nearest(self._count, np.arcsin(across) / (2 * np.pi) + turn) < self._width
        row = np.where(spotted[:, None], spot, body) * (1 - 0.45 * across**2)[:, None]
        return np.asarray(row, np.uint8)

    def _choose_paints(self, rng: np.random.Generator, color: Color) -> tuple[Array, ...]:
        """Body, edge spots, second spot colour, inlay and ink."""
        body, paper = paint(rng, color), paint(rng, "white")
        others = [other for other in COLORS if other != color]
        if color == "white":
            spot = paint(rng, ACCENTS[rng.integers(len(ACCENTS))])
        else:
            spot = paper if rng.random() < 0.8 else paint(rng, others[rng.integers(len(others))])
        ink = paint(rng, "black") if rng.random() < 0.5 else 0.6 * (spot if color == "white" else body)
        return body, spot, paint(rng, others[rng.integers(len(others))]), paper, ink

    def _draw_spots(self, face: Array, spot: Array, second: Array) -> None:
        radius, turn = polar()
        if self._spots == "dot":
            face[dots(self._count, 0.95 - self._dot - (0.86 - self._depth) / 3, self._dot)] = spot
            return
        # A bar has parallel sides; the other spots widen towards the rim.
        off = from_nearest(self._count, turn) * (radius if self._spots == "bar" else 1) / self._width
        rim = radius > self._depth
        face[rim & (off < 1) & (off > (0.3 if self._spots == "split" else -1))] = spot
        if self._spots == "two-tone":
            face[rim & (off < 0.4)] = second
        if self._marks:
            face[dots(self._count, (1 + self._depth) / 2, 0.6 * self._dot, phase=0.5)] = spot

    def _draw_rings(self, face: Array, body: Array, spot: Array) -> None:
        radius, turn = polar()
        for ring, width, dashes in self._rings:
            line = (np.abs(radius - ring) < width) & (from_nearest(dashes, turn) < 0.55)
            face[line] = spot if dashes else 0.7 * body

    def _draw_value(self, face: Array, text: str, ink: Array) -> None:
        if not self._lettering:
            return
        scale = self._lettering * self._inlay * 4.4 / max(len(text), 1.8)
        (width, height), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_DUPLEX, scale, 2)
        mask = np.zeros((SIDE, SIDE), np.uint8)
        cv2.putText(mask, text, ((SIDE - width) // 2, (SIDE + height) // 2), cv2.FONT_HERSHEY_DUPLEX, scale, 255, 2)
        face[mask > 127] = ink
