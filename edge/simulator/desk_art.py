"""Desk tops, and the things that stand on them."""

from typing import Literal

import cv2
import numpy as np

from edge.geometry import Box, Image
from edge.simulator.render.canvas import View
from edge.simulator.render.relief import Joint, Relief
from edge.simulator.render.sprite import Colour, Sprite, mottle

Surface = Literal["pine", "walnut", "white", "gray", "mat"]
Kind = Literal[
    "mug", "book", "phone", "pen", "ball", "block", "notebook", "printer", "mouse", "keyboard", "bowl", "bottle",
    "carton", "cloth", "counter",
]  # fmt: skip
# A colour, and how strong the grain is.
SURFACES: dict[Surface, tuple[Colour, float]] = {
    "pine": ((112, 160, 205), 0.06),
    "walnut": ((48, 72, 112), 0.11),
    "white": ((222, 226, 228), 0.004),
    "gray": ((128, 124, 120), 0.01),
    "mat": ((84, 96, 36), 0.01),
}
COLOURS: dict[Kind, Colour] = {
    "mug": (190, 110, 40),
    "book": (50, 45, 170),
    "phone": (44, 40, 38),
    "pen": (170, 50, 30),
    "ball": (60, 215, 190),
    "block": (70, 165, 60),
    "notebook": (160, 90, 30),
    "printer": (70, 68, 66),
    "mouse": (48, 46, 46),
    "keyboard": (40, 38, 38),
    "bowl": (200, 150, 90),
    "bottle": (150, 60, 130),
    "carton": (60, 150, 40),
    "cloth": (200, 170, 40),
    "counter": (36, 34, 34),
}
HALF_SIZES: dict[Kind, complex] = {"book": 75 + 105j, "phone": 36 + 74j, "block": 25 + 25j}
HALF_SIZES |= {"notebook": 80 + 110j, "printer": 165 + 135j, "keyboard": 180 + 62j}
HALF_SIZES |= {"carton": 38 + 60j, "cloth": 60 + 70j}
COFFEE = (25, 42, 70)
PAPER = (225, 232, 235)


def desk_top(surface: Surface, view: View, seed: int) -> Image:
    colour, strength = SURFACES[surface]
    rng, shape, zoom = np.random.default_rng(seed), view.size[::-1], abs(view.zoom)
    grain = mottle(shape, (260 + 22j) * zoom, rng) + 0.6 * mottle(shape, (90 + 3j) * zoom, rng)
    level = 1 + strength * grain + 0.008 * mottle(shape, 2 + 2j, rng)
    return np.asarray(cv2.merge([cv2.convertScaleAbs(level, alpha=channel) for channel in (*colour, 255)]), np.uint8)


def thing_sprite(kind: Kind, colour: Colour | None, detail: float) -> Sprite:
    half = HALF_SIZES.get(kind, 75 + 75j if kind == "bowl" else 75 + 45j)
    relief = Relief(Box(-half.real, -half.imag, half.real, half.imag).grown(4), detail)
    paint = np.full((*relief.x.shape, 3), colour or COLOURS[kind], np.float32)
    if kind in HALF_SIZES:
        inset = np.minimum(half.real - np.abs(relief.x), half.imag - np.abs(relief.y))
        paint[(inset > 14) & (np.abs(relief.y + half.imag / 2) < 9)] = PAPER
        return relief.sprite(paint * np.clip(0.7 + inset / 10, 0, 1)[..., None], np.clip(inset * detail, 0, 1))
    if kind == "mug":
        relief.limb(Joint(0, 0, 41), Joint(0, 0, 41), 0.5)
        relief.limb(Joint(40, -10, 7), Joint(64, -10, 7))
        paint[np.hypot(relief.x, relief.y) < 33] = COFFEE
    elif kind == "pen":
        relief.limb(Joint(-66, 0, 6), Joint(66, 0, 5))
    elif kind == "mouse":
        relief.limb(Joint(-24, 0, 31), Joint(26, 0, 29))
    elif kind == "bowl":
        relief.limb(Joint(0, 0, 74), Joint(0, 0, 74), 0.3)
    elif kind == "bottle":
        relief.limb(Joint(0, 0, 30), Joint(0, 0, 30), 0.5)
        paint[np.hypot(relief.x, relief.y) < 17] = PAPER
    elif kind == "counter":
        relief.limb(Joint(0, 0, 17), Joint(0, 0, 17))
    else:
        relief.limb(Joint(0, 0, 33), Joint(0, 0, 33))
    return relief.sprite(paint * relief.shade()[..., None], relief.cover())
