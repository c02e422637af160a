"""Small pictures of cards on a table, with the true place of every index and back."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from edge.camera.frame import Frame
from edge.geometry import Array, Image
from edge.objects.cards import RANKS, SUITS
from edge.objects.cards.patch import BACK, INDEX, Pose
from edge.simulator.card_art import DeckStyle, back, face
from training.cards.printing import any_colour
from training.cards.surroundings import cover, photograph, table

WIDTH = 128
"""Cards are drawn this wide, and the picture is then scaled."""
SIDE = 432
GRID = np.stack(np.meshgrid(*[np.linspace(-0.5, 0.5, 6)] * 2), -1).reshape(-1, 2)


class Label(NamedTuple):
    kind: int
    x: float
    y: float
    angle: float
    size: float
    width: float
    """The card's."""
    visible: float
    """The share of the rank, or of the back, that shows."""
    pip_visible: float
    rank: int
    suit: int
    corner: int
    """1 for an index on the right."""
    card: int

    @property
    def pose(self) -> Pose:
        return Pose(self.x, self.y, self.angle, self.size)


@dataclass(frozen=True)
class Materials:
    fonts: Sequence[str]
    portraits: dict[str, Image]
    """Court pictures by rank and suit, as `KH`."""
    photos: Sequence[Image]
    """Backgrounds."""


class Laid(NamedTuple):
    style: DeckStyle
    rank: int
    """-1 for a card that lies face down."""
    suit: int
    matrix: Array
    """From card widths on the card to pixels of the picture."""


@dataclass(frozen=True)
class Scene:
    jpeg: bytes
    labels: list[Label]

    def frame(self) -> Frame:
        return Frame.from_bgr(np.asarray(cv2.imdecode(np.frombuffer(self.jpeg, np.uint8), cv2.IMREAD_COLOR), np.uint8))


def _hand(rng: Generator) -> Iterator[Pose]:
    """The middles of one card, or of a staircase, a fan or a row."""
    draw = rng.uniform
    pose = Pose(draw(0.2, 0.8) * SIDE, draw(0.2, 0.8) * SIDE, draw(0, 2 * math.pi), WIDTH)
    right, down, turn = [
        (draw(0.2, 0.5), draw(-0.1, 0.5), 0),
        (draw(-0.5, 0.5), draw(-0.5, 0.5), 0),
        (draw(0.12, 0.35), draw(0, 0.15), draw(0.1, 0.55)),
        (draw(0.95, 1.2), 0, 0),
    ][rng.integers(4)]
    for _ in range(rng.choice([1, 1, 2, 2, 3, 4])):
        yield pose
        slip = rng.normal(0, (0.03, 0.03, 0.05, 0.005))
        pose = pose.nudged(*np.add(slip, (right, down, turn + (rng.random() < 0.05) * math.pi / 2, 0)))


def _tilt(rng: Generator) -> Array:
    """The squash of a camera that looks from one side, by up to 56 degrees."""
    turn = rng.uniform(0, math.pi)
    direction = np.array([math.cos(turn), math.sin(turn)])
    squash = rng.uniform(0, 0.44) if rng.random() < 0.4 else 0
    return np.asarray((np.eye(2) - np.outer(direction, direction) * squash) / math.sqrt(1 - squash))


def _deal(rng: Generator, styles: Iterator[DeckStyle], tilt: Array) -> Iterator[Laid]:
    for _ in range(rng.choice([0, 1, 2, 3], p=[0.14, 0.28, 0.45, 0.13])):
        style, face_down = next(styles), rng.choice([0.07, 0.8], p=[0.85, 0.15])
        for pose in _hand(rng):
            origin, right, down = (
                np.array(pose.point(x - 0.5, y - style.aspect / 2)) for x, y in ((0, 0), (1, 0), (0, 1))
            )
            matrix = tilt @ np.column_stack([right - origin, down - origin, origin - SIDE / 2])
            matrix[:, 2] += SIDE / 2
            yield Laid(style, -1 if rng.random() < face_down else int(rng.integers(13)), int(rng.integers(4)), matrix)


def _styles(rng: Generator, fonts: Sequence[str], typeset: bool) -> Iterator[DeckStyle]:
    while True:
        style = DeckStyle.random(int(rng.integers(2**31)), fonts, "beside" if rng.random() < 0.07 else None)
        if rng.random() < 0.15:
            style = replace(style, red=(rng.uniform(60, 130), rng.uniform(30, 90), 240))
        if style.layout != "beside" and rng.random() < 0.2:  # A casino's deck, with its indices set low for the peeker.
            style = replace(style, index=(style.index[0], style.index[1] + rng.uniform(0.03, 0.14)))
        if style.layout == "jumbo" and rng.random() < 0.3:  # Large pips, close beside a large index.
            field = min(style.index[0] + style.index_size[0] / 2, 0.27), rng.uniform(0.09, 0.2)
            style = replace(style, pip=rng.uniform(0.19, 0.26), field=field, framed=False)
        yield replace(style, font=fonts[int(rng.integers(len(fonts)))]) if typeset else style


def _art(card: Laid, rng: Generator, portraits: dict[str, Image], width: int = 170) -> Image:
    if card.rank < 0:
        return back(card.style, width)
    rank, suit = RANKS[card.rank], SUITS[card.suit]
    portrait = portraits.get(rng.choice(list("JQK")) + suit) if rng.random() < 0.75 else None
    return face(
        card.style, rank, suit, width, portrait if portrait is None or card.style.seed % 3 else portrait[:, ::-1]
    )


def _close_up(rng: Generator, style: DeckStyle, portraits: dict[str, Image]) -> Array:
    """Part of a card, far larger than life: what a search at too fine a scale sees."""
    rank = int(rng.choice([-1, int(rng.integers(13)), int(rng.integers(10, 13))]))
    art = _art(Laid(style, rank, int(rng.integers(4)), np.eye(2, 3)), rng, portraits, 600)[..., :3]
    middle = rng.uniform(0.3, 0.7, 2) * art.shape[1::-1]
    turn = cv2.getRotationMatrix2D(tuple(middle), rng.uniform(0, 360), rng.uniform(1, 2))
    turn[:, 2] = turn[:, 2] + SIDE / 2 - middle
    return cv2.warpAffine(art, turn, (SIDE, SIDE), borderValue=any_colour(rng))


def _lay(picture: Array, owners: Array, art: Image, card: Laid, number: int, shadow: float) -> None:
    outline = np.array([(x, y, 1) for x in (0, 1) for y in (0, card.style.aspect)]) @ card.matrix.T
    (left, top), (right, bottom) = (
        np.clip(end, 0, SIDE).astype(int) for end in (outline.min(0) - 5, outline.max(0) + 5)
    )
    part = picture[top:bottom, left:right]
    if not part.size:
        return
    matrix = card.matrix / (art.shape[1], art.shape[1], 1)
    matrix[:, 2] += matrix[:, :2].sum(axis=1) / 2 - 0.5 - (left, top)
    warped = cv2.warpAffine(art, matrix, part.shape[1::-1])
    alpha = warped[..., 3].astype(np.float32) / 255
    beneath = cv2.multiply(part, cv2.merge([1 - shadow * cv2.blur(alpha, (5, 5))] * 3), dtype=cv2.CV_8U)
    part[:] = cv2.blendLinear(cv2.cvtColor(warped, cv2.COLOR_BGRA2BGR), beneath, alpha, 1 - alpha)
    owners[top:bottom, left:right][alpha > 0.5] = number


def _visible(owners: Array, number: int, matrix: Array, centre: Sequence[float], size: Sequence[float]) -> float:
    x, y = ((GRID * size + centre) @ matrix[:, :2].T + matrix[:, 2]).T
    inside = (x >= 0) & (x < SIDE) & (y >= 0) & (y < SIDE)
    return np.count_nonzero(owners[y[inside].astype(int), x[inside].astype(int)] == number) / len(GRID)


def _labels(card: Laid, number: int, owners: Array, scale: float) -> Iterator[Label]:
    style, width = card.style, math.sqrt(abs(np.linalg.det(card.matrix[:, :2]))) * scale
    if card.rank < 0:
        middle, down = (0.5, style.aspect / 2), card.matrix[:, 1]
        shown = _visible(owners, number, card.matrix, middle, (0.9, style.aspect * 0.9))
        x, y = card.matrix @ (*middle, 1) * scale
        yield Label(BACK, x, y, math.atan2(-down[0], down[1]), width / 2, width, shown, 0, 0, 0, 0, number)
        return
    for matrix in (card.matrix, card.matrix @ [[-1, 0, 1], [0, -1, style.aspect], [0, 0, 1]]):
        down = matrix[:, 1] * style.index_size[1] * scale
        for corner in range(1 + style.four_corners):
            rank, pip = ((abs(corner - x), y) for x, y in (style.index, style.index_pip_centre))
            shown = _visible(owners, number, matrix, rank, style.index_size)
            pip_shown = _visible(owners, number, matrix, pip, (style.index_pip * 0.7,) * 2)
            x, y = matrix @ (*rank, 1) * scale
            pose = (x, y, math.atan2(-down[0], down[1]), math.hypot(*down))
            yield Label(INDEX, *pose, width, shown, pip_shown, card.rank, card.suit, corner, number)


def render(rng: Generator, materials: Materials, width: float, softness: float, typeset: bool = False) -> Scene:
    """A scene whose cards are `width` pixels wide. With `typeset`, no index is in our own pen."""
    styles, owners = _styles(rng, materials.fonts, typeset), np.zeros((SIDE, SIDE), np.uint8)
    tilt = _tilt(rng)
    cards, shadow = list(_deal(rng, styles, tilt)), rng.uniform(0.2, 1) ** 2
    if cards or rng.random() < 0.75:
        picture = table(rng, SIDE, materials.fonts, materials.photos, 6 if cards else 14, tilt)
    else:
        picture = _close_up(rng, next(styles), materials.portraits)
    for number, card in enumerate(cards, 1):
        _lay(picture, owners, _art(card, rng, materials.portraits), card, number, shadow)
    for _ in range(rng.choice([0, 0, 0, 1, 1, 2])):
        cover(picture, owners, rng)
    side = round(SIDE * width / WIDTH)
    labels = [label for number, card in enumerate(cards, 1) for label in _labels(card, number, owners, side / SIDE)]
    return Scene(photograph(picture, rng, side, softness), [label for label in labels if label.visible > 0])
