"""The simulated camera. It keeps the last picture, and draws only where something has moved."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from edge.camera.frame import Frame
from edge.geometry import Box, Image, Point
from edge.simulator.render.sprite import Colour, Placed, mottle
from native import compose

CAMERA_HEIGHT = 1900
NOISE_SLACK = 1 << 16
"""Each frame's noise is a window at a random place in a pool that is this much longer."""
UNIT_GAIN = 128


@dataclass(frozen=True)
class View:
    size: tuple[int, int]
    """Width and height in pixels, both even."""
    centre: complex
    """The point under the camera."""
    zoom: complex
    """Its length is pixels a millimetre; its angle turns the table in the picture."""

    def pixel(self, at: complex) -> complex:
        return (at - self.centre) * self.zoom + complex(*self.size) / 2

    def fraction(self, at: complex) -> Point:
        pixel = self.pixel(at)
        return pixel.real / self.size[0], pixel.imag / self.size[1]

    def place(self, fraction: Point) -> complex:
        """The point of the table that is seen at that fraction of the picture."""
        offset = complex((fraction[0] - 0.5) * self.size[0], (fraction[1] - 0.5) * self.size[1])
        return self.centre + offset / self.zoom

    def raised(self, at: complex, height: float) -> complex:
        """Where something at that height seems to be."""
        return self.centre + (at - self.centre) * CAMERA_HEIGHT / (CAMERA_HEIGHT - height)


@dataclass(frozen=True)
class Light:
    tint: Colour = (1, 1, 1)
    """Gains for blue, green and red."""
    falloff: float = 0.2
    """How much darker it is half a picture's diagonal from the brightest place."""
    brightest: Point = (0.5, 0.5)

    def gains(self, size: tuple[int, int]) -> Image:
        """For each pixel and channel of BGRA, with `UNIT_GAIN` for 1."""
        y, x = np.mgrid[0:1:36j, 0:1:64j]
        level = 1 - self.falloff * 2 * ((x - self.brightest[0]) ** 2 + (y - self.brightest[1]) ** 2)
        coarse = np.clip(level[..., None] * (*self.tint, 1) * UNIT_GAIN, 0, 255).astype(np.uint8)
        return np.asarray(cv2.resize(coarse, size), np.uint8)


def lay(picture: Image, view: View, thing: Placed, corner: complex = 0) -> None:
    """Draws on a BGRA picture whose first pixel is the view's pixel `corner`."""
    sprite, x_axis, y_axis = thing.sprite, thing.x_axis * view.zoom, thing.y_axis * view.zoom
    area = (x_axis.conjugate() * y_axis).imag / sprite.detail
    if abs(area) > 1e-3:
        right, down = complex(y_axis.imag, -x_axis.imag) / area, complex(-y_axis.real, x_axis.real) / area
        start = corner - view.pixel(thing.at)
        first = sprite.origin + start.real * right + start.imag * down
        compose.lay(picture.view(np.uint32)[..., 0], sprite.pixels, first, right, down)


def _merged(boxes: Iterable[Box]) -> list[Box]:
    merged: list[Box] = []
    for box in boxes:
        while other := next((other for other in merged if other.overlaps(box)), None):
            merged.remove(other)
            box = box.union(other)
        merged.append(box)
    return merged


class Canvas:
    def __init__(self, view: View, backdrop: Image, noise: float, seed: int) -> None:
        """`backdrop` is BGRA. `noise` is the sensor's, in grey levels."""
        width, height = view.size
        self._view, self._backdrop, self._whole = view, backdrop, Box(0, 0, width, height)
        self._rng = np.random.default_rng(seed)
        self._planes = [np.empty((height >> half, width >> half), np.uint8) for half in (0, 1, 1)]
        grain = mottle((height + NOISE_SLACK // width + 1, width), 1.4 + 1.4j, self._rng).ravel() * noise
        self._noise = np.rint(grain).astype(np.int8), np.rint(grain * 0.6).astype(np.int8)
        self._boxes: dict[Placed, Box | None] = {}
        self._light: Light | None = None

    def frame(self, things: Sequence[Placed], light: Light, exposure: float, t: float, index: int) -> Frame:
        """`things` are in order from the table up."""
        before = self._boxes
        self._boxes = {thing: before[thing] if thing in before else self._box(thing) for thing in things}
        moved = [
            box for thing, box in (before | self._boxes).items() if box and (thing in before) != (thing in self._boxes)
        ]
        if light is not self._light:
            self._light, self._gains, moved = light, light.gains(self._view.size), [self._whole]
        for box in _merged(moved):
            self._redraw(box)
        y, u, v = self._planes
        return Frame(self._expose(y, 0, exposure), self._expose(u, 1), self._expose(v, 1), t, index)

    def _box(self, thing: Placed) -> Box | None:
        """Whole chroma samples; none if the thing is out of the picture."""
        zoom, at = self._view.zoom, self._view.pixel(thing.at)
        corners = [at + (c.real * thing.x_axis + c.imag * thing.y_axis) * zoom for c in thing.sprite.corners]
        xs, ys = [int(c.real) & ~1 for c in corners], [int(c.imag) & ~1 for c in corners]
        box = Box(min(xs), min(ys), max(xs) + 2, max(ys) + 2)
        return box.intersection(self._whole) if box.overlaps(self._whole) else None

    def _redraw(self, box: Box) -> None:
        rows, columns = box.slices()
        patch = self._backdrop[rows, columns].copy()
        for thing, extent in self._boxes.items():
            if extent and extent.overlaps(box):
                lay(patch, self._view, thing, complex(box.left, box.top))
        cv2.multiply(patch, self._gains[rows, columns], patch, 1 / UNIT_GAIN)
        height, width = patch.shape[:2]
        packed = cv2.cvtColor(patch, cv2.COLOR_BGRA2YUV_I420)
        y, u, v = self._planes
        y[rows, columns] = packed[:height]
        u[box.slices(2)], v[box.slices(2)] = packed[height:].reshape(2, height // 2, width // 2)

    def _expose(self, plane: Image, chroma: int, gain: float = 1) -> Image:
        out = np.empty_like(plane)
        noise = self._noise[chroma][self._rng.integers(NOISE_SLACK) :]
        compose.expose(plane.ravel(), noise, round(gain * UNIT_GAIN), out.ravel())
        return out
