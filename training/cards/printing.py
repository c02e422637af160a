"""What is printed on a gaming table. Much of it has a card's size and shape, and none of it is a card."""

import string
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from edge.geometry import Array, Box
from edge.objects.cards import SUITS
from edge.simulator.card_art import Colour
from edge.simulator.card_glyphs import pip_mask, typeface

LETTERS = list(string.ascii_uppercase + "AJQK" + string.digits * 3 + "abdegnorst    ")
PROSE = list(string.ascii_uppercase * 2 + "aeinorst" * 2 + string.digits + "$-.&" + " " * 14)
INKS = ((235, 240, 240), (235, 240, 240), (70, 190, 235), (30, 30, 30), (40, 40, 190))


def any_colour(rng: Generator) -> Colour:
    return tuple(np.clip(rng.uniform(0, 255) + rng.normal(0, rng.choice([8, 60]), 3), 0, 255))


def any_face(rng: Generator, fonts: Sequence[str]) -> cv2.FontFace:
    return typeface(fonts[int(rng.integers(len(fonts)))])


def _ink(rng: Generator) -> Colour:
    return INKS[rng.integers(len(INKS))] if rng.random() < 0.65 else any_colour(rng)


def _paragraph(part: Array, rng: Generator, font: cv2.FontFace, ink: Colour) -> None:
    """House rules, a table of odds, or a name in a line or two."""
    size = int(10 * 2 ** (rng.integers(9) / 4))
    pitch, full = size * rng.uniform(0.95, 1.5), 1.6 * part.shape[1] / size
    for line in range(int(len(part) / pitch)):
        share = rng.uniform(0.55, 1)
        place = int(part.shape[1] * (1 - share) / 2 * (size % 2)), int(size * 0.9 + line * pitch)
        cv2.putText(part, "".join(rng.choice(PROSE, 1 + int(full * share))), place, ink, font, size)


def _lattice(part: Array, rng: Generator, ink: Colour) -> None:
    height, pitch, thickness = len(part), int(rng.uniform(28, 70)), int(rng.integers(1, 4))
    for x in range(-height, part.shape[1] + height, pitch):
        for lean in (-height // 2, height // 2):
            cv2.line(part, (x, 0), (x + lean, height), ink, thickness, cv2.LINE_AA)


def _emblem(part: Array, rng: Generator, ink: Colour) -> None:
    mask = cv2.resize(pip_mask(SUITS[rng.integers(4)], int(rng.integers(1000))), part.shape[1::-1])
    part[mask > 127] = ink


def _outline(box: Box, rng: Generator) -> Array:
    """A box with square or round corners, an oval or a shield."""
    turns, roundness = np.linspace(0, 2 * np.pi, 64), rng.choice([0.02, 0.02, 0.15, 0.3, 0.7, 1])
    circle = np.column_stack([np.cos(turns), np.sin(turns)])
    points = np.sign(circle) * np.abs(circle) ** roundness
    if rng.random() < 0.2:
        points[:, 0] *= 1 - 0.4 * points[:, 1]
    return np.asarray(box.centre + points * (box.width / 2, box.height / 2), np.int32)


def _panel(picture: Array, rng: Generator, fonts: Sequence[str]) -> None:
    """Bare, outlined or filled, with something inside or nothing."""
    width = 128 * np.exp(rng.normal(0.1, 0.3))
    sides = rng.permutation([width, width * rng.uniform(1.1, 1.8)])
    middle = rng.uniform(0.2, 0.8, 2) * len(picture)
    box, ink, choice = Box(*(middle - sides / 2), *(middle + sides / 2)), _ink(rng), rng.random()
    outline, inside = _outline(box, rng), picture[box.grown(-width * rng.uniform(0.04, 0.2)).slices()]
    if filled := rng.random() < 0.25:
        cv2.fillPoly(picture, [outline], any_colour(rng), cv2.LINE_AA)
    if choice > 0.65 or rng.random() < 0.45:
        cv2.polylines(picture, [outline], True, ink, int(rng.integers(1, 9)), cv2.LINE_AA)
    if choice < 0.65:
        _paragraph(inside, rng, any_face(rng, fonts), ink if rng.random() < 0.6 else _ink(rng))
    elif choice < 0.75:
        _emblem(inside, rng, _ink(rng))
    elif choice < 0.82 and not filled:
        _lattice(inside, rng, ink)


def _band(picture: Array, rng: Generator, fonts: Sequence[str]) -> None:
    """Large letters, often edged in another colour, between two lines."""
    side, size, font = len(picture), int(32 * 2 ** (rng.integers(8) / 4)), any_face(rng, fonts)
    base, words, ink = int(rng.uniform(0.25, 0.85) * side), "".join(rng.choice(PROSE, 2 * side // size)), _ink(rng)
    for y in (base - size, base + size // 3)[: rng.integers(4)]:
        cv2.line(picture, (0, y), (side, y), ink, 2 + size // 20, cv2.LINE_AA)
    for right, down in ((-2, -2), (2, -2), (-2, 2), (2, 2)) if rng.random() < 0.5 else ():
        cv2.putText(picture, words, (right, base + down), ink, font, size)
    cv2.putText(picture, words, (0, base), _ink(rng), font, size)


def print_layout(picture: Array, rng: Generator, fonts: Sequence[str]) -> None:
    for _ in range(rng.integers(1, 4)):
        (_panel if rng.random() < 0.72 else _band)(picture, rng, fonts)
