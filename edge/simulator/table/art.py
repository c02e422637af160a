"""What never moves at a table: the floor, the rail, the printed felt and the dealer's furniture."""

import cmath
import math
from dataclasses import dataclass
from random import Random

import cv2
import numpy as np

from edge.geometry import Array, Box, Image
from edge.objects.chips.settings import USUAL_VALUES
from edge.simulator.card_glyphs import typeface
from edge.simulator.chip_art import DIAMETER_MM, THICKNESS_MM, ChipSet
from edge.simulator.render.canvas import View, lay
from edge.simulator.render.relief import Relief
from edge.simulator.render.sprite import Colour, Placed, Sprite, mottle
from edge.simulator.table.layout import RACK, RAIL_WIDTH, SHOE, Layout

FELTS: dict[str, Colour] = {
    "green": (62, 118, 26),
    "blue": (160, 88, 30),
    "red": (42, 36, 150),
    "burgundy": (52, 32, 98),
    "purple": (120, 48, 86),
    "teal": (120, 118, 24),
    "charcoal": (52, 48, 46),
    "ochre": (44, 122, 164),
    "camel": (104, 146, 178),
}
INKS: tuple[Colour, ...] = ((232, 234, 234), (95, 200, 228), (170, 215, 228))
RAILS: tuple[Colour, ...] = ((36, 36, 40), (38, 56, 104), (40, 34, 84), (86, 128, 170))
FLOORS: tuple[Colour, ...] = ((34, 26, 74), (62, 36, 30), (70, 72, 76), (60, 86, 112))
PLASTIC = (38, 35, 34)
STEEL = (140, 138, 134)
BRASS = (70, 145, 175)
DEALER_RAIL = 38


def slab(half: complex, colour: Colour, detail: float, hollow: float = 0) -> Sprite:
    """A bevelled rectangle. With `hollow`, it is dark inside a rim of that width."""
    relief = Relief(Box(-half.real, -half.imag, half.real, half.imag).grown(2), detail)
    inset = np.minimum(half.real - np.abs(relief.x), half.imag - np.abs(relief.y))
    shade = np.clip(0.8 + inset / 10, 0, 1) * np.where((hollow > 0) & (inset > hollow), 0.25, 1)
    return relief.sprite(shade[..., None] * colour, np.clip(inset * detail, 0, 1))


@dataclass
class TableArt:
    layout: Layout
    view: View
    felt: str
    chips: ChipSet
    back: Sprite
    hits_soft_17: bool
    seed: int

    def paint(self) -> Image:
        self._chance, self._rng = Random(self.seed), np.random.default_rng(self.seed)
        self._detail, self._ink = abs(self.view.zoom), self._chance.choice(INKS)
        self._picture = self._surfaces()
        self._print_spots()
        self._print_words()
        self._furnish()
        return self._picture

    def _surfaces(self) -> Image:
        shape, chance, origin = self.view.size[::-1], self._chance, self.view.place((0, 0))
        rows, columns = (np.arange(side, dtype=np.complex64) / self.view.zoom for side in shape)
        at = origin + columns + 1j * rows[:, None]
        beyond = np.maximum(
            np.abs(at - self.layout.centre) - self.layout.felt_radius, -at.imag * RAIL_WIDTH / DEALER_RAIL
        )
        across = np.clip(beyond / RAIL_WIDTH, 0, 1)
        weave = 0.012 * mottle(shape, 2 + 2j, self._rng) + 0.012 * mottle(shape, 90 + 90j, self._rng)
        # Some felts have a pattern woven in, tone on tone.
        weave += chance.choice((0, 0, 0.03)) * np.sin(at.real / 9) * np.sin(at.imag / 9)
        felt = _tinted(1 + weave - 0.3 * np.clip(1 + beyond / 14, 0, 1) ** 2, self._vary(FELTS[self.felt]))
        rail = _tinted(0.55 + 2.2 * across * (1 - across) + 2 * weave, chance.choice(RAILS))
        floor = _tinted(0.8 + 0.4 * np.clip(4 * mottle(shape, 34 + 34j, self._rng) - 3, 0, 1), chance.choice(FLOORS))
        for surface, begins in ((rail, 0), (floor, RAIL_WIDTH)):
            cv2.copyTo(surface, (beyond > begins).view(np.uint8), felt)
        return felt

    def _vary(self, colour: Colour) -> Colour:
        level = self._chance.uniform(0.8, 1.15)
        blue, green, red = (channel * level + self._chance.uniform(-8, 8) for channel in colour)
        return blue, green, red

    def _line(self, points: list[complex]) -> None:
        pixels = np.array([(16 * pixel.real, 16 * pixel.imag) for pixel in map(self.view.pixel, points)], np.int32)
        cv2.polylines(self._picture, [pixels], True, (*self._ink, 255), 2, cv2.LINE_AA, 4)

    def _print_spots(self) -> None:
        layout, size = self.layout, self._chance.uniform(40, 52)
        circle = [cmath.rect(size, math.tau * step / 48) for step in range(48)]
        box = [complex(0.85 * size * x, size * y) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
        outline = self._chance.choice((circle, circle, box))
        for seat in range(1, layout.seats + 1):
            self._line([layout.near(seat, corner) for corner in outline])
        arc = [layout.outward(0.5 + layout.seats * step / 60) for step in range(61)]
        edges = (arc, layout.insurance_radius + 21), (arc[::-1], layout.insurance_radius - 21)
        self._line([layout.centre + direction * radius for directions, radius in edges for direction in directions])

    def _print_words(self) -> None:
        line = self.layout.insurance_radius
        rule = "Dealer hits soft 17" if self.hits_soft_17 else "Dealer must draw to 16 and stand on all 17s"
        self._words("INSURANCE PAYS 2 TO 1", line, self._chance.uniform(20, 28))
        self._words(rule, line + 44, self._chance.uniform(15, 19))
        self._words("BLACKJACK PAYS 3 TO 2", line + 84, self._chance.uniform(26, 42))

    def _words(self, text: str, radius: float, height: float) -> None:
        weight = self._chance.choice((400, 600, 800))
        letters = [self._letter(letter, round(height * self._detail), weight) for letter in text]
        along = -sum(width for _, width in letters) / 2
        for sprite, width in letters:
            outward = cmath.rect(1, math.pi / 2 - (along + width / 2) / radius)
            lay(self._picture, self.view, Placed.turned(sprite, self.layout.centre + outward * radius, outward * -1j))
            along += width

    def _letter(self, letter: str, size: int, weight: int) -> tuple[Sprite, float]:
        mask = np.zeros((2 * size, 2 * size), np.uint8)
        (end, _), _ = cv2.putText(mask, letter, (2, size * 4 // 3), (235,), typeface("sans"), size, weight)
        bgra = np.dstack([np.full((*mask.shape, 3), self._ink, np.uint8), mask])
        return Sprite.of(bgra, self._detail, complex(end / 2, size)), end / self._detail

    def _put(self, sprite: Sprite, at: complex, direction: complex = 1, tall: bool = False) -> None:
        placed = Placed.turned(sprite, at, direction)
        if tall:
            lay(self._picture, self.view, placed.shadow(cmath.rect(8, self.seed)))
        lay(self._picture, self.view, placed)

    def _furnish(self) -> None:
        layout, detail = self.layout, self._detail
        self._put(slab(layout.tray, self._chance.choice((STEEL, PLASTIC)), detail, hollow=6), layout.tray_centre)
        rolls = int((2 * layout.tray.real - 12) / (DIAMETER_MM + 3))
        for roll in range(rolls):
            self._put(self._roll(), layout.tray_centre + (roll - (rolls - 1) / 2) * (DIAMETER_MM + 3))
        self._put(slab(RACK, PLASTIC, detail, hollow=5), layout.rack, tall=True)
        self._put(self.back, layout.rack)
        self._put(slab(38 + 17j, BRASS, detail, hollow=13), layout.drop_slot)
        self._put(slab(SHOE, PLASTIC, detail), layout.shoe_centre, tall=True)
        self._put(self.back, layout.shoe_mouth)
        self._put(slab(SHOE - 24, PLASTIC, detail), layout.shoe_centre + 24)
        edges = np.full((80, 130, 4), 255, np.uint8)
        edges[..., :3] = self._rng.integers(140, 215, (1, 130, 1))
        self._put(Sprite.of(edges, 1), layout.shoe_centre + 20)

    def _roll(self) -> Sprite:
        """Chips on edge in one groove of the tray."""
        colour, room = self._chance.choice(list(USUAL_VALUES)), int((2 * self.layout.tray.imag - 14) / THICKNESS_MM)
        chips = [
            self.chips.edge(colour, 48, self._chance.random()) for _ in range(self._chance.randint(room // 2, room))
        ]
        bgr = (np.array(chips)[:, None] * np.array([0.6, 1, 1, 0.9])[:, None, None]).reshape(-1, 48, 3)
        bgra = np.dstack([bgr, np.full(bgr.shape[:2], 255)]).astype(np.uint8)
        return Sprite.of(bgra, 48 / DIAMETER_MM, complex(24, 2 * room))


def _tinted(level: Array, colour: Colour) -> Image:
    channels = [cv2.convertScaleAbs(level, alpha=channel) for channel in colour]
    return np.asarray(cv2.merge([*channels, np.full(level.shape, 255, np.uint8)]), np.uint8)
