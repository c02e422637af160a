"""Everything on a table that is not a chip, and above all what looks like one. Sizes are in chip radii."""

from functools import cache

import cv2
import numpy as np

from edge.geometry import Array, Image
from edge.objects.chips.settings import COLORS
from edge.simulator.chip_art import ChipSet, paint
from training.chips.designs import FONTS, SHADES, Rng, text_mask, word

Ink = tuple[float, ...]
UNIT = 24
"""Pixels to a chip's radius in every sprite."""


def ink(rng: Rng, pale: float = 0.3) -> Ink:
    """An opaque colour, white with the chance `pale`."""
    color = "white" if rng.random() < pale else COLORS[rng.integers(len(COLORS))]
    return (*paint(rng, color).tolist(), 255)


def skin(rng: Rng) -> Ink:
    return (*(np.array([rng.uniform(0.5, 0.8), rng.uniform(0.68, 0.84), 1]) * rng.uniform(55, 245)).tolist(), 255)


def shaded(color: Ink, gain: float) -> Ink:
    return (*(min(gain * channel, 255) for channel in color[:3]), 255)


def blank(width: float, height: float) -> Image:
    return np.zeros((int(height * UNIT), int(width * UNIT), 4), np.uint8)


def middle(sprite: Image) -> tuple[int, int]:
    return sprite.shape[1] // 2, sprite.shape[0] // 2


def write(rng: Rng, sprite: Image, letters: int, height: float, color: Ink) -> None:
    text, font = word(rng, letters), int(rng.choice(FONTS))
    scale, weight = height * UNIT / 22, int(rng.integers(1, 4))
    (width, tall), _ = cv2.getTextSize(text, font, scale, weight)
    mask = np.zeros(sprite.shape[:2], np.uint8)
    x, y = middle(sprite)
    cv2.putText(mask, text, (x - width // 2, y + tall // 2), font, scale, 255, weight)
    sprite[mask > 127] = color


def lettering(rng: Rng) -> Image:
    sprite = blank(12, 4)
    write(rng, sprite, int(rng.integers(1, 12)), rng.uniform(0.5, 2.6), ink(rng, 0.6))
    return sprite


def printed_circle(rng: Rng) -> Image:
    sprite, color, radius = blank(7, 7), ink(rng, 0.6), rng.uniform(0.6, 3.2)
    for share in (1, rng.uniform(0.6, 0.9))[: rng.integers(1, 3)]:
        cv2.circle(sprite, middle(sprite), int(share * radius * UNIT), color, int(rng.integers(2, 6)))
    if rng.random() < 0.3:
        write(rng, sprite, int(rng.integers(1, 3)), 0.7 * radius, color)
    return sprite


def logo(rng: Rng) -> Image:
    """A filled shape with an outline and a few words, as printed on a betting spot."""
    radius = rng.uniform(0.7, 1.5) if rng.random() < 0.5 else rng.uniform(1.5, 3.5)
    sprite, angles = blank(2.8 * radius, 2.8 * radius), np.linspace(0, 2 * np.pi, 60)
    reach = UNIT * radius * (1 + rng.uniform(0, 0.18) * np.cos(rng.choice([2, 3, 3, 4, 5, 6]) * angles))
    outline = [(middle(sprite) + (reach * [np.cos(angles), np.sin(angles)]).T).astype(np.int32)]
    cv2.fillPoly(sprite, outline, ink(rng, 0.1))
    color, lines = ink(rng, 0.4), int(rng.integers(4))
    cv2.polylines(sprite, outline, True, color if rng.random() < 0.6 else ink(rng), int(rng.integers(1, 4)))
    height = int(UNIT * radius * rng.uniform(0.7, 1.2) / max(lines, 2))
    for line in range(lines):
        width = int(UNIT * radius * rng.uniform(0.8, 1.6))
        top, left = int(middle(sprite)[1] + (line - lines / 2) * height), middle(sprite)[0] - width // 2
        sprite[top : top + height, left : left + width][
            text_mask(rng, word(rng, rng.integers(3, 9)), width, height)
        ] = color
    return sprite


def small_print(rng: Rng) -> Image:
    sprite, color, height = blank(7, 5), ink(rng, 0.7), rng.uniform(0.25, 0.6)
    for line in np.array_split(sprite, int(3 / height)):
        write(rng, line, int(rng.integers(6, 24)), height, color)
    return sprite


def speckles(rng: Rng) -> Image:
    """Terrazzo, or a patterned cloth."""
    sprite, colors = blank(10, rng.uniform(2, 8)), [ink(rng), ink(rng)]
    sprite[:] = shaded(ink(rng, 0.1), rng.uniform(0.2, 1))
    for place in rng.uniform(0, sprite.shape[1::-1], (rng.integers(30, 250), 2)).astype(int).tolist():
        cv2.circle(sprite, place, int(rng.integers(1, 4)), colors[rng.integers(2)], -1)
    return sprite


def button(rng: Rng) -> Image:
    """A dealer's button, a coin, a lid, or a chess piece seen from above."""
    sprite, color, radius = blank(4, 4), ink(rng), rng.uniform(0.5, 1.6)
    cv2.circle(sprite, middle(sprite), int(radius * UNIT), color, -1)
    if rng.random() < 0.5:
        lettered, (_, y), half = ink(rng, 0.5), middle(sprite), int(0.45 * radius * UNIT)
        for line in np.array_split(sprite[y - half : y + half], rng.integers(1, 3)):
            write(rng, line, int(rng.integers(3, 7)), rng.uniform(0.25, 0.36) * radius, lettered)
        return sprite
    lean = rng.normal(0, 4, 2)
    for step, share in enumerate(np.sort(rng.uniform(0.1, 0.95, rng.integers(4)))[::-1]):
        x, y = (middle(sprite) + step * lean).astype(int).tolist()
        cv2.circle(sprite, (x, y), int(share * radius * UNIT), shaded(color, rng.uniform(0.5, 1.5)), -1)
    return sprite


def drink(rng: Rng) -> Image:
    sprite, radius = blank(6, 6), int(rng.uniform(0.8, 2.2) * UNIT)
    liquid, (x, y) = ink(rng, 0.1), middle(sprite)
    cv2.circle(sprite, (x, y), radius, (*ink(rng, 0.8)[:3], rng.uniform(40, 255)), -1)
    cv2.circle(sprite, (x + int(rng.normal(0, 5)), y), int(radius * rng.uniform(0.7, 0.95)), liquid, -1)
    for _ in range(rng.integers(5)):
        cube = (tuple(rng.normal((x, y), radius / 4)), (radius / 2, radius / 2), rng.uniform(0, 90))
        cv2.fillConvexPoly(sprite, cv2.boxPoints(cube).astype(np.int32), shaded(liquid, rng.uniform(1.1, 1.7)))
    cv2.circle(sprite, (x, y), radius, ink(rng, 0.9), int(rng.integers(1, 4)))
    return sprite


def watch(rng: Rng) -> Image:
    sprite, radius = blank(8, 3.2), rng.uniform(0.7, 1.2) * UNIT
    (x, y), strap, pointer = middle(sprite), int(radius * rng.uniform(0.4, 0.7)), ink(rng)
    sprite[:] = skin(rng)
    sprite[:, : int(x - radius * rng.uniform(0.8, 4))] = ink(rng)
    sprite[:, x - strap : x + strap] = ink(rng)
    cv2.circle(sprite, (x, y), int(radius), shaded(ink(rng, 0.7), rng.uniform(0.5, 1)), -1)
    cv2.circle(sprite, (x, y), int(radius * rng.uniform(0.7, 0.9)), ink(rng), -1)
    hours = [(hour * np.pi / 6, 0.55) for hour in range(12 * rng.integers(2))]
    for angle, start in hours + [(rng.uniform(0, 7), 0) for _ in range(2 * rng.integers(2))]:
        ends = [(int(x + far * radius * np.cos(angle)), int(y + far * radius * np.sin(angle))) for far in (start, 0.7)]
        cv2.line(sprite, ends[0], ends[1], pointer, 1)
    return sprite


def hand(rng: Rng) -> Image:
    sprite, color = blank(11, 8), skin(rng)
    x, y = middle(sprite)
    spread, length = rng.uniform(0.1, 0.3), rng.uniform(2, 5) * UNIT
    for finger in range(-2, 3):
        tip = int(x + length * np.cos(finger * spread)), int(y + finger * 12 + length * np.sin(finger * spread) * 0.6)
        for gain, width in ((0.6, 24), (0.85, 19), (1.05, 10)):
            cv2.line(sprite, (x - UNIT, y + finger * 15), tip, shaded(color, gain), width)
        cv2.circle(sprite, tip, 7, shaded(color, 1.3), -1)
    cv2.line(sprite, (2 * UNIT, y), (x - UNIT, y), color, int(3.4 * UNIT))
    return sprite


def card_back(rng: Rng) -> Image:
    sprite, color, paper = blank(3.2, 4.5), ink(rng, 0), ink(rng, 1)
    y, x = np.mgrid[: sprite.shape[0], : sprite.shape[1]]
    pitch, line = rng.integers(5, 14), rng.integers(1, 4)
    sprite[:] = np.where((((x + y) % pitch < line) | ((x - y) % pitch < line))[..., None], paper, color)
    cv2.rectangle(sprite, (0, 0), (int(x.max()), int(y.max())), paper, int(rng.integers(1, 12)))
    medallions, radius = rng.integers(3), int(rng.uniform(0.3, 1) * UNIT)
    for place in range(medallions):
        centre = middle(sprite)[0], int(len(sprite) * (0.5 + 0.42 * (place - (medallions - 1) / 2)))
        for share, fill in ((1, color), (0.85, paper), (rng.uniform(0.3, 0.75), color)):
            cv2.circle(sprite, centre, int(radius * share), fill, -1)
    return sprite


def tray(rng: Rng) -> Image:
    """Rolls of chips on edge."""
    sprite, chips = blank(9.4, 6), chip_set(int(rng.integers(40)))
    sprite[:] = shaded(ink(rng, 0.7), rng.uniform(0.1, 0.8))
    for left in range(6, sprite.shape[1] - 2 * UNIT, 2 * UNIT + 6):
        roll, color = sprite[6:-6, left : left + 2 * UNIT, :3], COLORS[rng.integers(6)]
        roll[:] = 15
        for top in range(0, int(len(roll) * rng.uniform(0.3, 1.2)), 4):
            roll[top : top + 3] = chips.edge(color, 2 * UNIT, rng.random())
    return sprite


def block(rng: Rng) -> Image:
    """A die or a box."""
    sprite, color, dots = blank(*rng.uniform(1.2, 4, 2)), ink(rng), ink(rng)
    sprite[:] = color
    sprite[: rng.integers(12)] = shaded(color, 0.6)
    for _ in range(rng.integers(7)):
        cv2.circle(sprite, rng.uniform(5, sprite.shape[1::-1]).astype(int).tolist(), int(rng.integers(3, 7)), dots, -1)
    return sprite


def tile(rng: Rng) -> Image:
    """A framed letter: a toy block, a key or a sign."""
    side = rng.uniform(1.4, 2.4)
    sprite, colors = blank(side, side + rng.uniform(0, 0.8)), [ink(rng, 0), ink(rng, 0.8)]
    frame, ground = colors[:: rng.choice([1, -1])]
    sprite[:] = skin(rng)
    face, border = sprite[: sprite.shape[1]], rng.integers(2, 8)
    face[:] = frame
    face[border:-border, border:-border] = ground
    write(rng, face, 1, 0.55 * side, frame)
    return sprite


def emblem(rng: Rng) -> Image:
    """A crest within a ring of lettering, as on an ace or a beer mat."""
    sprite, color, radius = blank(3.4, 4.4), ink(rng, 0), rng.uniform(0.7, 1.3) * UNIT
    sprite[:] = ink(rng, 1) if rng.random() < 0.7 else 0
    x, y = middle(sprite)
    for angle in np.arange(0, rng.uniform(3, 6.3), rng.uniform(0.25, 0.4)):
        place = int(x + radius * np.cos(angle)), int(y + radius * np.sin(angle))
        write(rng, sprite[place[1] - 6 : place[1] + 6, place[0] - 6 : place[0] + 6], 1, 0.3, color)
    spade = np.array([(0, -0.8), (0.7, 0.1), (0.5, 0.5), (0, 0.3), (0.2, 0.8)]) + rng.normal(0, 0.08, (5, 2))
    outline = np.vstack([spade, spade[::-1] * (-1, 1)]) * radius
    cv2.fillPoly(sprite, [(0.6 * outline + (x, y)).astype(np.int32)], color)
    cv2.polylines(sprite, [(0.9 * outline + (x, y)).astype(np.int32)], True, color, int(rng.integers(1, 4)))
    return sprite


def grid(rng: Rng) -> Image:
    """A ruled mat."""
    sprite, pitch, line = blank(12, 12), rng.integers(14, 50), rng.integers(1, 4)
    sprite[np.any(np.indices(sprite.shape[:2]) % pitch < line, axis=0)] = ink(rng, 0.8)
    return sprite


def stripe(rng: Rng) -> Image:
    """A printed line, a rail or the table's edge."""
    sprite = blank(20, (rng.uniform(0.08, 0.3), rng.uniform(0.3, 5))[rng.integers(2)])
    sprite[:] = ink(rng, 0.4)
    return sprite


@cache
def chip_set(seed: int) -> ChipSet:
    return ChipSet(seed)


def surface(rng: Rng, side: int, felt: Array | None = None) -> Array:
    """Felt, wood, carpet or a chessboard, as BGR of shape (side, side, 3). `felt` asks for felt of a colour."""
    kind = rng.random() if felt is None else 0
    if kind < 0.65:
        felts = [1, 2, 2, 2, 3, 3, 4, 5, int(rng.integers(len(COLORS)))]
        color = (paint(rng, COLORS[rng.choice(felts)], SHADES) if felt is None else felt) * rng.uniform(0.6, 1)
        grain, depth = (int(rng.integers(3, 160)),) * 2, 0.09
    else:
        color = np.array([rng.uniform(0.4, 0.88), rng.uniform(0.75, 0.93), 1]) * min(rng.uniform(80, 330), 250)
        grain, depth = (int(rng.integers(2, 8)), int(rng.integers(8, 120))), 0.1
    if kind > 0.92:
        squares = int(rng.integers(4, 12))
        board = 1 - rng.uniform(0.3, 0.8) * (np.indices((squares, squares)).sum(axis=0) % 2)
        return np.asarray(cv2.resize((board[..., None] * color).astype(np.uint8), (side, side), interpolation=0))
    texture = rng.normal(1, rng.uniform(0, depth), (*grain, 1)) * color
    return np.asarray(cv2.resize(texture.clip(0, 255).astype(np.uint8), (side, side)))


PRINT = (
    lettering,
    lettering,
    small_print,
    speckles,
    logo,
    logo,
    logo,
    printed_circle,
    printed_circle,
    stripe,
    stripe,
    grid,
)
THINGS = (button, button, button, drink, watch, watch, hand, card_back, card_back, tray, block, tile, tile, emblem)
ROUND = (button, drink)
