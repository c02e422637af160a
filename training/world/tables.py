"""Table tops and loose things, far more varied than real ones, so that the net can rely on none of them."""

import cmath
from functools import cache
from random import Random

import cv2
import numpy as np

from edge.geometry import Image
from edge.simulator import card_art
from edge.simulator.chip_art import ChipSet
from edge.simulator.desk_art import thing_sprite
from edge.simulator.render.looks import skin_tone
from edge.simulator.render.sprite import Colour, Placed, Sprite, mottle

DETAIL = 0.3  # pixels a millimetre
FELTS: tuple[Colour, ...] = ((70, 125, 40), (160, 85, 35), (40, 35, 130), (30, 105, 140), (100, 40, 90))
WOODS: tuple[Colour, ...] = ((112, 160, 205), (48, 72, 112), (60, 110, 165), (30, 45, 85), (160, 195, 220))


def any_colour(chance: Random) -> Colour:
    grey = chance.uniform(15, 245)
    anything = chance.uniform(0, 255), chance.uniform(0, 255), chance.uniform(0, 255)
    kinds = (anything, anything, (grey,) * 3, (grey / 4,) * 3, (235,) * 3, chance.choice(FELTS), chance.choice(WOODS))
    return varied(chance.choice((*kinds, skin_tone(chance.random()))), chance)


def varied(colour: Colour, chance: Random, spread: float = 0.07) -> Colour:
    blue, green, red = (min(channel * chance.gauss(1, spread), 255) for channel in colour)
    return blue, green, red


def table_top(size: tuple[int, int], chance: Random, rng: np.random.Generator) -> Image:
    """BGRA."""
    base = varied(chance.choice((chance.choice(FELTS), chance.choice(WOODS), any_colour(chance))), chance)
    top = np.full((*size[::-1], 3), base, np.uint8)
    for _ in range(chance.choice((0, 0, 1, 1, 2, 3, 4))):
        chance.choice((_squares, _lines, _words, _words, _rail, _rail))(top, chance)
    grain = mottle(size[::-1], complex(chance.uniform(3, 60), chance.uniform(2, 10)), rng)
    level = 1 + chance.choice((0.005, 0.02, 0.08)) * grain
    return np.asarray(cv2.cvtColor(cv2.convertScaleAbs(top * level[..., None]), cv2.COLOR_BGR2BGRA), np.uint8)


def _squares(top: Image, chance: Random) -> None:
    side, left = chance.randint(7, 28), chance.randrange(top.shape[1] // 2)
    y, x = np.indices(top.shape[:2])
    top[:, left:] = any_colour(chance)
    top[((x // side + y // side) % 2 == 0) & (x >= left)] = any_colour(chance)


def _lines(top: Image, chance: Random) -> None:
    gap, colour = chance.randint(3, 12), np.array(any_colour(chance))
    for stripes in (top[::gap], top[:, ::gap])[: chance.randint(1, 2)]:
        stripes[:] = (stripes + colour) / 2


def _words(top: Image, chance: Random) -> None:
    text = "".join(chance.choices("ABCDEGHKMNORSTW0O8 ", k=chance.randint(3, 16)))
    corner, scale = (chance.randrange(-40, top.shape[1]), chance.randrange(top.shape[0])), chance.uniform(0.25, 1.3)
    cv2.putText(top, text, corner, cv2.FONT_HERSHEY_DUPLEX, scale, any_colour(chance), chance.randint(1, 3))


def _rail(top: Image, chance: Random) -> None:
    radius, width = chance.randint(100, 500), chance.randint(12, 45)
    middle = complex(*top.shape[1::-1]) / 2 + cmath.rect(radius - chance.uniform(10, 80), chance.uniform(0, 7))
    centre = int(middle.real), int(middle.imag)
    dark = (chance.uniform(12, 60),) * 3
    cv2.circle(top, centre, radius + 100, varied(chance.choice((dark, any_colour(chance))), chance, 0.3), 200)
    colour = np.array(varied(chance.choice((dark, chance.choice(WOODS), any_colour(chance))), chance))
    for share, light in ((1, 0.7), (0.7, 0.9), (0.4, 1.05)):
        cv2.circle(top, centre, radius, (colour * light).tolist(), int(width * share), cv2.LINE_AA)


def confetti(side: int, chance: Random) -> Image:
    """BGR. Sharp shapes in a few strong colours, as on games, packets and tools."""
    top = np.full((side, side, 3), any_colour(chance), np.uint8)
    colours = [any_colour(chance) for _ in range(chance.randint(3, 12))]
    sizes = [60 * 0.04 ** chance.random() ** 0.6 for _ in range(chance.choice((30, 100, 400)))]
    for size in sorted(sizes, reverse=True):
        at, corners = complex(chance.uniform(0, side), chance.uniform(0, side)), chance.choice((2, 3, 4, 4, 20, 20))
        way, squash = cmath.rect(size, chance.uniform(0, 7)), chance.choice((1, 1, 0.6, 0.25))
        ring = np.exp(2j * np.pi * (np.arange(corners) + 0.5) / corners)
        points = at + way * (ring.real + 1j * squash * ring.imag)
        outline = [np.column_stack([points.real, points.imag]).astype(np.int32)]
        cv2.fillPoly(top, outline, chance.choice(colours), cv2.LINE_AA)
        if chance.random() < 0.4:
            cv2.polylines(top, outline, True, chance.choice(colours), chance.randint(1, 3), cv2.LINE_AA)
    return top


@cache
def _things() -> list[list[Sprite]]:
    chance = Random(0)
    decks = [card_art.DeckStyle.random(seed) for seed in range(40)]
    faces = [card_art.face(deck, chance.choice("A23589JQK"), chance.choice("SHDC"), 64) for deck in decks]
    cards = [*faces, *(card_art.back(deck, 64) for deck in decks)]
    chips = [ChipSet(seed).face(chance.choice(("red", "green", "black", "white")), 64) for seed in range(30)]
    kinds = chance.choices(("mug", "book", "phone", "pen", "ball", "block", "block", "block"), k=150)
    return [
        [_shrunk(card, 63) for card in cards],
        [_shrunk(chip, 39) for chip in chips],
        [thing_sprite(kind, any_colour(chance), DETAIL) for kind in kinds],  # type: ignore[arg-type]
    ]


def _shrunk(picture: Image, millimetres: float) -> Sprite:
    scale = DETAIL * millimetres / picture.shape[1]
    small = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return Sprite.of(np.asarray(small, np.uint8), DETAIL)


def heap(at: complex, chance: Random) -> list[Placed]:
    """One thing, or a few of one kind close together."""
    kind, count = chance.choice(_things()), chance.choice((1, 1, 1, 2, 3, 6))
    places = [at + complex(chance.gauss(0, 14), chance.gauss(0, 14)) * index**0.8 for index in range(count)]
    turns = [cmath.rect(chance.uniform(0.6, 1.15), chance.uniform(0, 7)) for _ in places]
    return [Placed.turned(chance.choice(kind), place, turn) for place, turn in zip(places, turns, strict=True)]
