"""Everything in a rendered picture but the cards: the table, what else lies on it, the light and the camera."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from edge.geometry import Array, Box, Image
from edge.simulator.card_art import Colour
from edge.simulator.card_glyphs import typeface
from training.cards.printing import LETTERS, any_colour, any_face, print_layout

FELTS = ((60, 115, 30), (150, 80, 30), (40, 35, 140), (30, 120, 170), (35, 35, 35), (175, 215, 235), (235, 235, 235))


def _clouds(rng: Generator, side: int, across: int, down: int) -> Array:
    return cv2.resize(rng.standard_normal((down, across), np.float32), (side, side))


def _shade(picture: Array, gain: Array) -> Array:
    return cv2.multiply(picture, cv2.merge([gain] * 3), dtype=cv2.CV_8U)


def _spot(rng: Generator, side: int) -> tuple[int, int]:
    return int(rng.integers(side)), int(rng.integers(side))


def _write(
    picture: Array, rng: Generator, fonts: Sequence[str], place: tuple[int, int], size: int, ink: Colour
) -> None:
    cv2.putText(picture, "".join(rng.choice(LETTERS, rng.integers(1, 14))), place, ink, any_face(rng, fonts), size)


def _chip(picture: Array, rng: Generator, centre: tuple[int, int], radius: int) -> None:
    body, spots, count = any_colour(rng), (235, 240, 240), int(rng.choice([4, 6, 8]))
    cv2.circle(picture, centre, radius, body, -1, cv2.LINE_AA)
    for start in np.arange(count) * 360 / count + rng.uniform(0, 90):
        cv2.ellipse(picture, centre, (radius, radius), start, 0, 18, spots, -1, cv2.LINE_AA)
    cv2.circle(picture, centre, int(radius * 0.78), body, -1, cv2.LINE_AA)
    if rng.random() < 0.3:
        return
    cv2.circle(picture, centre, int(radius * rng.uniform(0.3, 0.65)), spots, -1, cv2.LINE_AA)
    value, place = str(rng.choice([1, 2, 5, 10, 25, 100])), (centre[0] - radius // 3, centre[1] + radius // 4)
    cv2.putText(picture, value, place, body, typeface("sans"), int(radius * 0.6), 600)


def _rack(picture: Array, rng: Generator, corner: tuple[int, int]) -> None:
    """Rows of chips on edge in a tray, which look much like the backs of cards."""
    width, length, rows = int(rng.uniform(45, 130)), int(rng.uniform(120, 330)), int(rng.integers(1, 7))
    pitch, (left, top) = int(width * rng.uniform(1.05, 1.25)), (side // 2 for side in corner)
    cv2.rectangle(picture, (left - 12, top - 12), (left + rows * pitch, top + length + 12), any_colour(rng), -1)
    for row in range(rows):
        part = picture[top : top + length, left + row * pitch : left + row * pitch + width]
        part[:] = 25
        if (part := part[: int(length * min(rng.uniform(0.5, 1.3), 1))]).size:
            turns = rng.uniform(0, 7, (max(12 * len(part) // width, 1), 1)) + 6 * np.arcsin(np.linspace(-1, 1, 24))
            spots = cv2.resize(np.cos(turns), part.shape[1::-1], interpolation=cv2.INTER_NEAREST) > rng.uniform(
                0.2, 0.8
            )
            light = np.sin(np.linspace(0.7, 2.44, part.shape[1]))[:, None]
            part[:] = np.where(spots[..., None], 225, any_colour(rng)) * light


def _sheet(picture: Array, rng: Generator, fonts: Sequence[str], corner: tuple[int, int]) -> None:
    """Paper with writing on it, or a slab of something, perhaps with a rim."""
    sheet = picture[corner[1] : corner[1] + rng.integers(50, 350), corner[0] : corner[0] + rng.integers(50, 350)]
    cv2.rectangle(sheet, (0, 0), sheet.shape[1::-1], any_colour(rng) if rng.random() < 0.6 else (240,) * 3, -1)
    if rng.random() < 0.3:
        cv2.rectangle(sheet, (0, 0), sheet.shape[1::-1], any_colour(rng), int(rng.uniform(4, 50)))
    size = int(rng.uniform(12, 40))
    for line in range(rng.integers(-2, 5)):
        _write(sheet, rng, fonts, (size // 2, int(size * 1.3 * (line + 1))), size, (30, 30, 30))


def _clutter(picture: Array, rng: Generator, fonts: Sequence[str]) -> None:
    place, choice = _spot(rng, len(picture)), rng.random()
    if choice < 0.4:
        ink = any_colour(rng) if rng.random() < 0.6 else (240,) * 3
        _write(picture, rng, fonts, (place[0] - 100, place[1]), int(18 * 2 ** (rng.integers(18) / 4)), ink)
    elif choice < 0.52:
        radius, thickness = int(30 * 13 ** rng.random()), int(rng.integers(2, 12))
        cv2.circle(picture, place, radius, any_colour(rng), thickness, cv2.LINE_AA)
    elif choice < 0.72:
        radius = int(rng.uniform(22, 60))
        for _ in range(rng.integers(1, 4)):
            _chip(picture, rng, tuple(rng.normal(place, radius).astype(int).tolist()), radius)
    elif choice < 0.8:
        _rack(picture, rng, place)
    else:
        _sheet(picture, rng, fonts, place)


def _part_of(photo: Image, rng: Generator, side: int) -> Array:
    radius = min(photo.shape[:2]) * rng.uniform(0.1, 0.5)
    centre = rng.uniform(radius, np.array(photo.shape[1::-1]) - radius)
    return cv2.resize(photo[Box.around(tuple(centre), radius).slices()], (side, side))


def _surface(rng: Generator, side: int) -> Array:
    """Felt, wood or a floor of blocks."""
    colour = np.clip(FELTS[rng.integers(len(FELTS))] + rng.normal(0, 14, 3), 0, 255)
    picture = np.empty((side, side, 3), np.uint8)
    cv2.rectangle(picture, (0, 0), (side, side), any_colour(rng) if rng.random() < 0.2 else tuple(colour), -1)
    grain = _clouds(rng, side, int(rng.choice([5, 12, 120])), int(rng.integers(20, 160)))
    if rng.random() < 0.2:
        blocks = rng.standard_normal((rng.integers(3, 70), rng.integers(2, 12)), np.float32)
        return _shade(
            picture, 1 + 0.06 * grain + 0.15 * cv2.resize(blocks, (side, side), None, 0, 0, cv2.INTER_NEAREST)
        )
    return _shade(picture, 1 + grain * float(0.15 * rng.random() ** 3))


def table(rng: Generator, side: int, fonts: Sequence[str], photos: Sequence[Image], clutter: int, tilt: Array) -> Array:
    if photos and rng.random() < 0.3:
        picture, clutter = _part_of(photos[int(rng.integers(len(photos)))], rng, side), 2
    else:
        picture = _surface(rng, side)
        if rng.random() < 0.55:
            print_layout(picture, rng, fonts)
            clutter = 3
    for _ in range(rng.integers(clutter)):
        _clutter(picture, rng, fonts)
    turn = tilt @ cv2.getRotationMatrix2D((0, 0), rng.uniform(0, 360), 1)
    turn[:, 2] = side / 2 - turn[:, :2].sum(axis=1) * side / 2
    return cv2.warpAffine(picture, turn, (side, side), borderMode=cv2.BORDER_REFLECT)


def cover(picture: Array, owners: Array, rng: Generator) -> None:
    """Lays fingers, a chip or a bar of something over the cards, and clears `owners` beneath."""
    start, choice = _spot(rng, len(picture)), rng.random()
    if choice < 0.2:
        _chip(picture, rng, start, 40)
        cv2.circle(owners, start, 40, (0,), -1)
        return
    turn, fingers = rng.uniform(0, 2 * np.pi), choice < 0.75
    along, aside = np.array([np.cos(turn), np.sin(turn)]), np.array([-np.sin(turn), np.cos(turn)])
    colour = np.array([150, 180, 235]) * rng.uniform(0.25, 1) if fingers else np.array(any_colour(rng))
    thickness = int(rng.uniform(28, 42) if fingers else rng.uniform(50, 120))
    for finger in range(rng.integers(1, 5) if fingers else 1):
        tip = start + aside * finger * thickness * rng.uniform(1, 1.3) + along * rng.uniform(0, 40)
        ends = tip.astype(int).tolist(), (tip + along * 400).astype(int).tolist()
        cv2.line(owners, *ends, (0,), thickness)
        for share, light in ((1, 0.72), (0.8, 0.88), (0.5, 1)):
            cv2.line(picture, *ends, tuple(colour * light), int(thickness * share), cv2.LINE_AA)


def _lit(picture: Array, rng: Generator) -> Array:
    side = len(picture)
    gain = 1 + _clouds(rng, side, 3, 3) * float(rng.uniform(0, 0.1))
    if rng.random() < 0.25:
        gain *= 1 - np.clip(_clouds(rng, side, 4, 4) * float(rng.uniform(1, 8)), 0, 1) * float(rng.uniform(0.1, 0.5))
    cast = np.exp(rng.normal(0, 0.2) * np.array([1, 0, -0.8]) + rng.normal(0, 0.03, 3))
    exposure = cast / cast.max() * (rng.uniform(0.75, 1.2) if rng.random() < 0.7 else rng.uniform(0.3, 0.8))
    lit = picture * cv2.merge([gain * float(channel) for channel in exposure])
    if rng.random() < 0.25:
        glare = np.clip(_clouds(rng, side, 5, 5) * 0.5, 0, 1) * float(rng.uniform(0.3, 0.8))
        lit = lit + (255 - lit) * cv2.merge([glare] * 3)
    return np.asarray(lit + float(40 * rng.random() ** 3))


def photograph(picture: Array, rng: Generator, side: int, softness: float) -> bytes:
    """The picture as a camera would send it, `side` pixels square: a JPEG. `softness` is blur in those pixels."""
    seen = _lit(cv2.resize(picture, (side, side), interpolation=cv2.INTER_AREA), rng)
    slant = rng.uniform(0.7, 1.3)
    seen = cv2.GaussianBlur(seen, (0, 0), softness * slant, sigmaY=softness / slant)
    if rng.random() < 0.3:
        sharpening = rng.uniform(0.3, 1.2)
        seen = cv2.addWeighted(seen, 1 + sharpening, cv2.GaussianBlur(seen, (0, 0), 1.2), -sharpening, 0)
    noise = rng.standard_normal((side, side), np.float32) * float(6 * rng.random() ** 2)
    seen = cv2.add(seen, cv2.merge([noise] * 3), dtype=cv2.CV_8U)
    return cv2.imencode(".jpg", seen, [cv2.IMWRITE_JPEG_QUALITY, int(rng.uniform(35, 96))])[1].tobytes()
