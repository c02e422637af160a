"""The image evidence: an article's size, shape and colour."""

import colorsys
from bisect import bisect
from collections import deque
from statistics import median
from typing import Annotated, Literal, get_args

import cv2
import numpy as np
from pydantic import Field

from edge.camera.frame import Frame
from edge.extraction.sight import Sight
from edge.geometry import Array, Box, Image
from edge.settings import Settings

Hue = Literal["red", "orange", "yellow", "green", "blue", "purple"]
Colour = Literal[Hue, "black", "grey", "white"]
Shape = Literal["round", "square"]
HUES: tuple[Hue, ...] = get_args(Hue)
HUE_ENDS = (15, 42, 75, 170, 260, 330)
PALM_RADIUS_MM = 42
PALMS = 256
SAMPLES = 48
"""About this many along the longer side, so that a large article costs no more than a small one."""
LEAST_CONTRAST = 20
SQUARE_FILL = 0.89  # midway between an ellipse and a rectangle


class Look(Settings):
    size: Annotated[float, Field(gt=0)]
    """The length, as a fraction of the picture's width."""
    elongation: Annotated[float, Field(ge=1)]
    shape: Shape
    colour: Colour

    def resembles(self, other: "Look") -> bool:
        return 0.7 < self.size / other.size < 1.4 and not clash(self.colour, other.colour)

    def may_be_a_card(self, millimetres: float | None) -> bool:
        """A playing card is 88 by 63 mm. Its colour says nothing: it may lie face down, or in a coloured light."""
        sized = millimetres is None or 50 < self.size * millimetres < 150
        return sized and self.shape == "square" and 1.15 < self.elongation < 1.75


class Ruler:
    """Judges how wide the picture is by the palms that are seen in it."""

    def __init__(self, millimetres: float | None) -> None:
        self._widths = deque([millimetres] * (PALMS // 4) if millimetres else [], PALMS)

    def step(self, sight: Sight) -> None:
        if sight.hands and sight.frame.index % 4 == 0:
            self._widths.append(PALM_RADIUS_MM * sight.frame.width / sight.hands[0].radius)

    @property
    def millimetres(self) -> float | None:
        return round(median(self._widths), -1) if self._widths else None


def clash(one: Colour | None, other: Colour | None) -> bool:
    """Whether no change of light could make one colour pass for the other."""
    if one in HUES and other in HUES:
        return 1 < abs(HUES.index(one) - HUES.index(other)) < len(HUES) - 1
    return {one, other} == {"black", "white"}


def measure(frame: Frame, box: Box) -> Look | None:
    """The look of whatever stands out in `box` from the table around it."""
    window = frame.window(box.grown(4 + 0.1 * max(box.width, box.height)))
    if not window.area:
        return None
    step = max(round(max(window.width, window.height) / SAMPLES), 1)
    picture = _sampled(frame, window, step)
    table = _quantile(np.concatenate([picture[0], picture[-1], picture[:, 0], picture[:, -1]]), 0.5)
    distance = np.abs(picture - table).max(axis=2)
    differs = distance > max(LEAST_CONTRAST, 0.4 * float(_quantile(distance.ravel(), 0.8)))
    outlines, _ = cv2.findContours(differs.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if not outlines:
        return None
    hull = cv2.convexHull(max(outlines, key=cv2.contourArea))
    width, length = sorted(cv2.minAreaRect(hull)[1])
    return Look(
        size=round((length + 1) * step / frame.width, 4),
        elongation=round((length + 1) / (width + 1), 2),
        shape="square" if cv2.contourArea(hull) >= SQUARE_FILL * width * length else "round",
        colour=_colour(*_quantile(picture[differs], 0.5).tolist()),
    )


def _quantile(values: Array, share: float) -> Array:
    """NumPy's own imports its masked arrays at first use, which would hold up a frame."""
    return np.asarray(np.sort(values, axis=0)[int(share * len(values))], float)


def _sampled(frame: Frame, window: Box, step: int) -> Image:
    rows, columns = (np.arange(part.start, part.stop, step) for part in window.slices())
    across, down = frame.chroma_shift
    chroma = np.ix_(rows >> down, columns >> across)
    y, u, v = frame.planes(window)
    return frame.showing(y[np.ix_(rows, columns)], u[chroma], v[chroma]).bgr()


def _colour(blue: float, green: float, red: float) -> Colour:
    hue, saturation, value = colorsys.rgb_to_hsv(red, green, blue)
    if saturation > 0.3 and value > 55:
        return HUES[bisect(HUE_ENDS, 360 * hue) % len(HUES)]
    return "black" if value < 75 else "grey" if value < 175 else "white"
