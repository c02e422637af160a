"""Small labelled pictures of chips among clutter, at twice the scale at which the scout looks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import cv2
import numpy as np

from edge.geometry import Array, Box, Image
from edge.objects.chips.net import LARGEST_RADIUS, SMALLEST_RADIUS
from edge.objects.chips.settings import COLORS, Color
from edge.simulator.chip_art import DIAMETER_MM, THICKNESS_MM
from training.chips import clutter
from training.chips.clutter import UNIT, Rng

SIDE = 320
COLOR_SHARES = np.array([5, 4, 5, 5, 4, 2, 1.5, 1, 1, 0.6, 0.6]) / 29.7
SPRITES_OF_A_KIND = 250
TRAINING_DESIGNS, HELD_OUT_DESIGNS = range(900), range(900, 1100)


@dataclass(frozen=True)
class Label:
    """The top face of a stack, in pixels."""

    x: float
    y: float
    radius: float
    color: Color
    lean: float
    """How far the bottom chip lies from the top one, in radii."""
    visible: float = 1.0


Scene = tuple[Image, list[Label]]
"""A BGR picture and its stacks."""


@cache
def chip_face(design: int, color: Color) -> Image:
    """The legend is random, so that the net cannot tell the colour from it."""
    legend = np.random.default_rng([design, COLORS.index(color)]).choice(["1", "5", "10", "25", "100", "500", "$", "@"])
    return clutter.chip_set(design).face(color, 2 * UNIT, str(legend))


@cache
def clutter_sprite(kind: int, seed: int) -> Image:
    return (clutter.PRINT + clutter.THINGS)[kind](np.random.default_rng([kind, seed]))


class Table:
    """One scene being drawn. `owner` holds, for each pixel, the number of the top face that shows there."""

    def __init__(self, rng: Rng, ground: Image, radius: float) -> None:
        self.rng, self.picture, self.radius = rng, ground, radius
        self.owner = np.zeros(ground.shape[:2], np.uint8)
        self.faces: list[Label] = []
        squash = rng.uniform(0.62, 1) if rng.random() < 0.25 else 1.0
        tilt = _rotation(rng.uniform(0, 7))
        self.view = tilt @ np.diag([squash**-0.5, squash**0.5]) @ tilt.T * radius / UNIT
        self.parallax = tilt[:, 1] * rng.uniform(0, 0.8) * 2 * radius * THICKNESS_MM / DIAMETER_MM
        self.shadow, self.shade = rng.normal(0, 0.08 * radius, 2), rng.uniform(0, 0.55)

    def anywhere(self) -> Array:
        return self.rng.uniform(0, SIDE, 2)

    def paste(self, sprite: Image, centre: Array, size: float = 1, gain: float = 1, owner: int = 0) -> None:
        """Lays a sprite at a random rotation."""
        linear = self.view @ _rotation(self.rng.uniform(0, 7)) * size
        half = (np.array(sprite.shape[1::-1]) - 1) / 2
        rows, columns = self._window(centre, float((np.abs(linear) @ half).max()) + 2)
        part = self.picture[rows, columns]
        if not part.size:
            return
        shift = centre - 0.5 - (columns.start, rows.start) - linear @ half
        laid = cv2.warpAffine(sprite, np.column_stack([linear, shift]), part.shape[1::-1])
        alpha = laid[..., 3].astype(np.float32) / 255
        part[:] = cv2.blendLinear(
            cv2.convertScaleAbs(cv2.cvtColor(laid, cv2.COLOR_BGRA2BGR), alpha=gain), part, alpha, 1 - alpha
        )
        self.owner[rows, columns][alpha > 0.5] = owner

    def stack(self, design: int, top: Array, below: int) -> None:
        rng = self.rng
        color = self.faces[-1].color if self.faces and rng.random() < 0.35 else _any_color(rng)
        size, mixed, untidy = rng.uniform(0.95, 1.06), rng.random() < 0.3, rng.uniform(0, 0.07) * self.radius
        self._cast_shadow(top + below * self.parallax + self.shadow * (1 + below / 4))
        dim = rng.uniform(0.55, 0.95)
        for depth in range(below, 0, -1):
            face = chip_face(design, _any_color(rng) if mixed else color)
            self.paste(face, top + depth * self.parallax + rng.normal(0, untidy, 2), size, dim)
        self.paste(self._glossy(chip_face(design, color)), top, size, rng.uniform(0.9, 1.05), len(self.faces) + 1)
        lean = below * float(np.hypot(*self.parallax)) / self.radius
        self.faces.append(Label(top[0], top[1], size * self.radius, color, lean))

    def labels(self) -> list[Label]:
        showing = np.bincount(self.owner.ravel(), minlength=len(self.faces) + 1)[1:]
        return [
            replace(face, visible=pixels / (np.pi * face.radius**2))
            for face, pixels in zip(self.faces, showing, strict=True)
        ]

    def _window(self, centre: Array, reach: float) -> tuple[slice, slice]:
        return Box.around((centre[0], centre[1]), reach).slices()

    def _cast_shadow(self, centre: Array) -> None:
        rows, columns = self._window(centre, 1.5 * self.radius)
        part = self.picture[rows, columns]
        y, x = np.ogrid[rows.start : rows.start + part.shape[0], columns.start : columns.start + part.shape[1]]
        depth = np.clip((1.15 - np.hypot(x - centre[0], y - centre[1]) / self.radius) * 4, 0, 1)
        part[:] = part * (1 - self.shade * depth)[..., None]

    def _glossy(self, face: Image) -> Image:
        if self.rng.random() < 0.6:
            return face
        sheen = cv2.resize(self.rng.uniform(0, 50, (4, 4)).astype(np.uint8), face.shape[:2])
        return np.asarray(cv2.add(face, cv2.merge([sheen, sheen, sheen, 0 * sheen])), np.uint8)


def _rotation(angle: float) -> Array:
    return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])


def _any_color(rng: Rng) -> Color:
    return COLORS[rng.choice(len(COLORS), p=COLOR_SHARES)]


def _ground(rng: Rng, photos: Sequence[Image]) -> Image:
    if not photos or rng.random() < 0.8:
        return clutter.surface(rng, SIDE)
    photo = photos[int(rng.integers(len(photos)))]
    side = int(min(photo.shape[:2]) * rng.uniform(0.25, 1))
    top, left = (rng.integers(length - side + 1) for length in photo.shape[:2])
    return np.asarray(cv2.resize(photo[top : top + side, left : left + side], (SIDE, SIDE)), np.uint8)


def _scatter_clutter(table: Table, cards: Sequence[Image], most_things: int) -> None:
    rng, printed = table.rng, len(clutter.PRINT)
    kinds = [
        *rng.integers(printed, size=rng.integers(4)),
        *printed + rng.integers(len(clutter.THINGS), size=rng.integers(most_things + 1)),
    ]
    for kind in kinds:
        size = rng.uniform(0.8, 1.25) if rng.random() < 0.7 else 2 ** rng.uniform(-1, 1)
        table.paste(clutter_sprite(int(kind), int(rng.integers(SPRITES_OF_A_KIND))), table.anywhere(), size)
    for _ in range(rng.integers(3) if cards else 0):
        card = cards[int(rng.integers(len(cards)))]
        table.paste(card, table.anywhere(), 3.2 * UNIT / card.shape[1] * 2 ** rng.uniform(-1, 1.3))


def _scatter_chips(table: Table, designs: Sequence[int], heights: Sequence[int]) -> None:
    rng = table.rng
    tops: list[Array] = []
    for _ in range(rng.integers(2, 14)):
        top = table.anywhere()
        if tops and rng.random() < 0.55:
            gap = rng.uniform(0.6, 1.9) if rng.random() < 0.45 else rng.uniform(1.9, 2.4)
            top = tops[-1] + table.view @ _rotation(rng.uniform(0, 7))[0] * gap * UNIT
        if not tops or rng.random() < 0.3:
            design = designs[int(rng.integers(len(designs)))]
        if all(np.hypot(*(top - other)) > 0.58 * table.radius for other in tops):
            tops.append(top)
            table.stack(design, top, below=0 if rng.random() < 0.55 else heights[int(rng.integers(len(heights)))])


def _photograph(rng: Rng, picture: Image, worst_blur: float) -> Image:
    """Uneven light, a lens, a sensor and a codec."""
    light = cv2.resize(rng.normal(128, rng.uniform(0, 16), (3, 3, 1)).repeat(3, 2).astype(np.uint8), (SIDE, SIDE))
    taken = cv2.GaussianBlur(
        cv2.multiply(picture, light, scale=1 / 128), (9, 9), 0.3 + (worst_blur - 0.3) * rng.random() ** 2
    )
    noise = rng.integers(0, rng.integers(1, 14), (SIDE, SIDE), np.uint8)
    taken = cv2.add(taken, cv2.cvtColor(noise, cv2.COLOR_GRAY2BGR))
    _, packed = cv2.imencode(".jpg", taken, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(25, 98))])
    return np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR), np.uint8)


def busy_scene(seed: int, designs: Sequence[int], cards: Sequence[Image] = (), photos: Sequence[Image] = ()) -> Scene:
    """Crowded, and often blurred. In one of twelve the chips are too large for the scout, which must pass them over."""
    rng = np.random.default_rng(seed)
    radius = SMALLEST_RADIUS * (LARGEST_RADIUS / SMALLEST_RADIUS) ** rng.uniform(-0.1, 1.1)
    too_large = rng.random() < 1 / 12
    table = Table(rng, _ground(rng, photos), 2 * (LARGEST_RADIUS * rng.uniform(1.5, 2.6) if too_large else radius))
    _scatter_clutter(table, cards, most_things=6)
    _scatter_chips(table, designs, heights=(1, 1, 2, 2, 3, 4, 6, 8, 11))
    if rng.random() < 0.3:
        kind = len(clutter.PRINT) + clutter.THINGS.index(clutter.hand)
        table.paste(clutter_sprite(kind, int(rng.integers(SPRITES_OF_A_KIND))), table.anywhere())
    return _photograph(rng, table.picture, worst_blur=2), table.labels()


def tidy_scene(seed: int, designs: Sequence[int], cards: Sequence[Image] = ()) -> Scene:
    """More like a real table under a focused camera, with taller stacks."""
    rng = np.random.default_rng(seed)
    table = Table(rng, clutter.surface(rng, SIDE), rng.uniform(16, 27))
    _scatter_clutter(table, cards, most_things=2)
    _scatter_chips(table, designs, heights=range(1, 16))
    return _photograph(rng, table.picture, worst_blur=1.1), table.labels()
