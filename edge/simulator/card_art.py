"""Decks of our own drawing, varied by a seed. Lengths are in card widths, from the top left corner."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self

import cv2
import numpy as np

from edge.geometry import Array, Image, Point
from edge.simulator.card_glyphs import pip_mask, rank_mask

Colour = tuple[float, ...]
Layout = Literal["standard", "jumbo", "beside"]
"""`beside` is the giant index of camera-read casino decks, with its pip to the right and not below."""
INDEX_HEIGHTS: dict[Layout, tuple[float, float]] = {
    "standard": (0.115, 0.2),
    "jumbo": (0.2, 0.33),
    "beside": (0.27, 0.44),
}
LAYOUT_SHARES: dict[Layout, int] = {"standard": 6, "jumbo": 3, "beside": 1}
COURT_COLOURS = ((40, 30, 200), (40, 190, 235), (150, 70, 30), (25, 25, 25), (240, 240, 240))
BACK_COLOURS = ((40, 30, 180), (130, 60, 25), (60, 35, 25), (50, 100, 20), (30, 30, 30), (100, 50, 230), (190, 120, 50))

_CORNERS = [(0, 0), (1, 0), (0, 1), (1, 1)]
_SIX = [*_CORNERS, (0, 0.5), (1, 0.5)]
_EIGHT = [*_CORNERS, (0, 1 / 3), (1, 1 / 3), (0, 2 / 3), (1, 2 / 3)]
PIPS: dict[str, Sequence[Point]] = {
    "2": [(0.5, 0), (0.5, 1)],
    "3": [(0.5, 0), (0.5, 0.5), (0.5, 1)],
    "4": _CORNERS,
    "5": [*_CORNERS, (0.5, 0.5)],
    "6": _SIX,
    "7": [*_SIX, (0.5, 0.25)],
    "8": [*_SIX, (0.5, 0.25), (0.5, 0.75)],
    "9": [*_EIGHT, (0.5, 0.5)],
    "10": [*_EIGHT, (0.5, 1 / 6), (0.5, 5 / 6)],
}


@dataclass(frozen=True)
class DeckStyle:
    seed: int
    """Decides the shapes and the back."""
    layout: Layout
    four_corners: bool
    font: str | None
    """A font file, or none for our own pen."""
    aspect: float
    """The card's height."""
    index: Point
    """The middle of the top left rank."""
    index_size: Point
    index_pip: float
    """The height of the index's pip."""
    gap: float
    """Between the rank and its pip."""
    pip: float
    pip_aspect: float
    field: Point
    """The top left corner of the pips or the picture."""
    framed: bool
    paper: Colour
    red: Colour
    black: Colour

    @property
    def index_pip_centre(self) -> Point:
        x, y = self.index
        if self.layout == "beside":
            return 0.95 - self.index_pip * self.pip_aspect / 2, y
        return x, y + self.index_size[1] / 2 + self.gap + self.index_pip / 2

    @classmethod
    def random(cls, seed: int, fonts: Sequence[str] = (), layout: Layout | None = None) -> Self:
        rng = np.random.default_rng(seed)
        draw = rng.uniform
        usual = [each for each, tenths in LAYOUT_SHARES.items() for _ in range(tenths)]
        layout = layout or usual[rng.integers(len(usual))]
        standard = layout == "standard"
        height = draw(*INDEX_HEIGHTS[layout])
        width = height * (draw(0.5, 0.85) + 0.12 * (layout == "beside"))
        width = min(width, 0.125 if standard else 0.37)
        index = (draw(0.025, 0.065) + width / 2, draw(0.04, 0.09) + height / 2)
        left = index[0] + width / 2 + draw(-0.005, 0.05)
        return cls(
            seed=seed,
            layout=layout,
            four_corners=layout != "beside" and rng.random() < 0.2,
            font=fonts[int(rng.integers(len(fonts)))] if fonts and rng.random() < 0.62 else None,
            aspect=draw(1.36, 1.44) if rng.random() < 0.7 else draw(1.44, 1.58),
            index=index,
            index_size=(width, height),
            index_pip=height * draw(0.85, 1.15) if layout == "beside" else min(height * draw(0.55, 0.95), width * 1.45),
            gap=height * draw(0.07, 0.32),
            pip=draw(0.19, 0.29) if standard else draw(0.11, 0.19),
            pip_aspect=draw(0.75, 1.0),
            field=(left, draw(0.09, 0.2)) if standard else (min(left, 0.33), draw(0.15, 0.36)),
            framed=rng.random() < (0.06 if standard else 0.7),
            paper=tuple(draw(240, 255) - draw(0, 1) ** 2 * np.array([30, 10, 0])),
            red=(draw(10, 70), draw(5, 50), draw(165, 240)),
            black=tuple(draw(5, 45) + draw(0, 10, 3)),
        )


def _stamp(card: Image, mask: Array, centre: Point, size: Point, ink: Colour) -> None:
    scale = card.shape[1]
    width, height = (max(round(side * scale), 1) for side in size)
    left, top = max(round(centre[0] * scale - width / 2), 0), max(round(centre[1] * scale - height / 2), 0)
    part = card[top : top + height, left : left + width]
    cover = cv2.resize(mask, (width, height), interpolation=cv2.INTER_AREA)[: part.shape[0], : part.shape[1]]
    share = cover.astype(np.float32) / 255
    part[:] = cv2.blendLinear(_filled(part.shape, ink), part, share, 1 - share)


def _filled(shape: Sequence[int], colour: Colour) -> Image:
    picture = np.empty((*shape[:2], 3), np.uint8)
    cv2.rectangle(picture, (0, 0), (shape[1], shape[0]), colour, -1)
    return picture


def _inner(card: Image, corner: Point) -> Image:
    left, top = (max(round(side * card.shape[1]), 1) for side in corner)
    return card[top:-top, left:-left]


def _frame(part: Image, ink: Colour) -> None:
    cv2.rectangle(part, (0, 0), (part.shape[1] - 1, part.shape[0] - 1), ink, 1 + len(part) // 200)


def _cut_out(card: Image, style: DeckStyle) -> Image:
    """Adds an alpha channel with rounded corners."""
    height, width = card.shape[:2]
    radius = max(round(width * (0.035 + style.seed % 5 * 0.01)), 1)
    alpha = np.zeros((height, width), np.uint8)
    box = (radius, radius), (width - 1 - radius, height - 1 - radius)
    cv2.rectangle(alpha, *box, 255, 2 * radius + 1, cv2.LINE_AA)
    cv2.rectangle(alpha, *box, 255, -1)
    return np.asarray(cv2.merge([card, alpha]), np.uint8)


def _figure(part: Image, rng: np.random.Generator) -> None:
    """A double-headed tangle in the colours of a court card."""
    height, width = part.shape[:2]
    for step in range(36):
        corners = rng.uniform((0.1, 0.12), (0.9, 0.55)) + rng.normal(0, 0.14, (4, 2))
        points, colour = [(corners * (width, height)).astype(np.int32)], COURT_COLOURS[rng.integers(5)]
        if step < 18:
            cv2.fillPoly(part, points, colour, cv2.LINE_AA)
        else:
            cv2.polylines(part, points, False, colour, 1 + width // 120, cv2.LINE_AA)
    part[-(height // 2) :] = part[: height // 2][::-1, ::-1]


def _court(card: Image, style: DeckStyle, pip: Image, ink: Colour, portrait: Image | None, seed: int) -> None:
    part = _inner(card, style.field)
    if portrait is None:
        _figure(part, np.random.default_rng(seed))
        centre = (style.field[0] + style.pip * 0.55, style.field[1] + style.pip * 0.6)
        for side in (card, card[::-1, ::-1]):
            _stamp(side, pip, centre, (style.pip * style.pip_aspect * 0.85, style.pip * 0.85), ink)
    else:
        fitted = cv2.resize(portrait, part.shape[1::-1], interpolation=cv2.INTER_AREA)
        part[:] = cv2.multiply(fitted, part, scale=1 / 255)
    if style.seed % 7:
        _frame(part, COURT_COLOURS[2 + style.seed % 2])


def _pips(card: Image, style: DeckStyle, rank: str, pip: Image, ink: Colour) -> None:
    size = np.array([style.pip_aspect, 1]) * style.pip
    whole = np.array([1, style.aspect])
    if style.framed:
        _frame(_inner(card, style.field), COURT_COLOURS[2 + style.seed % 2])
    if rank == "A":
        _stamp(card, pip, tuple(whole / 2), tuple(size * (1 + style.seed % 4 * 0.4)), ink)
    first = style.field + size / 2 + 0.015
    for place in PIPS.get(rank, []):
        centre = first + place * (whole - 2 * first)
        _stamp(card, pip[::-1] if place[1] > 0.5 else pip, tuple(centre), tuple(size), ink)


def _barcode(card: Image, style: DeckStyle, seed: int) -> None:
    bars = np.random.default_rng(seed).integers(0, 2, (40, 1), np.uint8) * 255
    if style.seed % 3:
        _stamp(card, bars, (0.5, style.aspect / 2), (0.28, 0.3), style.black)


def _indices(card: Image, style: DeckStyle, rank: str, pip: Image, ink: Colour) -> None:
    """The indices along the top edge."""
    (x, y), (width, height) = style.index, style.index_size
    glyph = rank_mask(rank, style.font, style.seed)
    wider = {"10": 1.2 + style.seed % 4 * 0.12, "J": 0.7 + style.seed % 3 * 0.13, "Q": 1.15, "K": 1.1, "A": 1.1}
    size = (min(width * wider.get(rank, 1), 2 * x - 0.025, 0.46), height * (1.1 if rank == "Q" else 1))
    pip_size = (style.index_pip * style.pip_aspect, style.index_pip)
    pip_x, pip_y = style.index_pip_centre
    for right in range(1 + style.four_corners):
        _stamp(card, glyph, (abs(right - x), y), size, ink)
        _stamp(card, pip, (abs(right - pip_x), pip_y), pip_size, ink)


def face(style: DeckStyle, rank: str, suit: str, width: int = 180, portrait: Image | None = None) -> Image:
    """An upright card as BGRA. `portrait` replaces our own picture on a court card."""
    card = _filled((round(width * style.aspect), width), style.paper)
    pip, ink = pip_mask(suit, style.seed), style.red if suit in "HD" else style.black
    seed = style.seed + ord(rank[0]) * 256 + ord(suit)
    if style.layout == "beside":
        _barcode(card, style, seed)
    elif rank in "JQK":
        _court(card, style, pip, ink, portrait, seed)
    else:
        _pips(card, style, rank, pip, ink)
    for side in (card, card[::-1, ::-1]):
        _indices(side, style, rank, pip, ink)
    return _cut_out(card, style)


def _pattern(shape: Sequence[int], rng: np.random.Generator) -> Array:
    """Where a back shows paper through its ink: a lattice, a chequer, dots or scrollwork."""
    y, x = (np.abs(np.linspace(-side, side, side, dtype=np.float32)) / (2 * shape[1]) for side in shape[:2])
    y, pitch = y[:, None], float(rng.uniform(45, 170))
    kind, level = rng.integers(4), rng.uniform(0.1, 0.85)
    if kind == 3:
        quarter = rng.normal(size=(int(pitch / 4), int(pitch / 6))).astype(np.float32)
        whole = np.pad(quarter, [(0, side) for side in quarter.shape], "symmetric")
        return np.abs(cv2.resize(whole, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC)) < level * 0.6
    slant = float(rng.uniform(0.6, 1))
    one, other = np.cos(pitch * (x + slant * y)), np.cos(pitch * (x - slant * y))
    return np.asarray([np.maximum(one, other) > level + 0.1, one * other > 0, one + other > level][kind])


def back(style: DeckStyle, width: int = 180) -> Image:
    """The deck's back as BGRA."""
    rng = np.random.default_rng([style.seed, 1])
    card = _filled((round(width * style.aspect), width), style.paper)
    ink = tuple(np.clip(BACK_COLOURS[rng.integers(len(BACK_COLOURS))] + rng.normal(0, 18, 3), 0, 255))
    part = _inner(card, (rng.uniform(0.035, 0.1),) * 2) if rng.random() < 0.75 else card
    cv2.copyTo(_filled(part.shape, ink), (~_pattern(part.shape, rng)).astype(np.uint8), part)
    if part is not card:
        _frame(part, ink)
    radius = int(width * rng.uniform(0.08, 0.22))
    for height in [(), (0.5,), (0.3, 0.7)][rng.integers(3)]:
        for share, colour in ((1, ink), (0.85, style.paper), (rng.uniform(0.3, 0.75), ink)):
            cv2.circle(card, (width // 2, int(len(card) * height)), int(radius * share), colour, -1, cv2.LINE_AA)
    return _cut_out(card, style)
