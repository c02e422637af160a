"""The shapes printed on cards, as masks cut to their ink: ranks in a typeface or in our own pen, and suit pips."""

from functools import cache

import cv2
import numpy as np

from edge.geometry import Array, Image

SIDE = 96
MARGIN = 32
Step = tuple[float, ...]
"""A point (x, y), or an arc (x, y, x radius, y radius, from, to) in degrees clockwise from east, in a unit box."""
Stroke = list[Step]

_OVAL: Stroke = [(0.5, 0.5, 0.5, 0.5, 0, 360)]
_HOOK: Stroke = [(0.85, 0), (0.43, 0.75, 0.42, 0.25, 0, 190)]
_SIX: list[list[Stroke]] = [
    [[(0.5, 0.68, 0.5, 0.32, 0, 360)], [(0, 0.68), (0.5, 0.3, 0.5, 0.3, 180, 325)]],
    [[(0.5, 0.68, 0.5, 0.32, 0, 360)], [(0.85, 0.68, 0.85, 0.68, 180, 265)]],
    [[(0.5, 0.7, 0.5, 0.3, 0, 360)], [(0.06, 0.57), (0.65, 0)]],
]
LETTERS: dict[str, list[list[Stroke]]] = {
    "A": [
        [[(0, 1), (0.5, 0), (1, 1)], [(0.17, 0.68), (0.83, 0.68)]],
        [[(0, 1), (0.4, 0), (0.6, 0), (1, 1)], [(0.12, 0.72), (0.88, 0.72)]],
    ],
    "2": [
        [[(0.5, 0.26, 0.48, 0.26, 170, 390), (0, 1), (1, 1)]],
        [[(0.5, 0.25, 0.48, 0.25, 160, 420), (0.5, 0.85, 0.5, 0.3, 245, 180), (0, 1), (1, 1), (1, 0.83)]],
    ],
    "3": [
        [[(0.47, 0.24, 0.47, 0.24, 195, 455), (0.5, 0.73, 0.5, 0.27, 265, 525)]],
        [[(0.05, 0), (0.95, 0), (0.5, 0.69, 0.5, 0.31, 255, 520)]],
        [[(0.05, 0.15), (0.05, 0), (0.95, 0), (0.5, 0.7, 0.5, 0.3, 245, 535)]],
    ],
    "4": [
        [[(0.75, 1), (0.75, 0), (0, 0.7), (1, 0.7)]],
        [[(0.75, 1), (0.75, 0), (0, 0.66), (1, 0.66)], [(0.5, 1), (1, 1)]],
        [[(0.45, 0), (0, 0.72), (1, 0.72)], [(0.75, 0.4), (0.75, 1)]],
    ],
    "5": [
        [[(0.92, 0), (0.15, 0), (0.5, 0.67, 0.5, 0.33, 215, 515)]],
        [[(0.95, 0), (0.05, 0), (0.05, 0.47), (0.5, 0.68, 0.5, 0.32, 225, 530)]],
    ],
    "6": _SIX,
    "7": [
        [[(0, 0), (1, 0), (0.3, 1)]],
        [[(0, 0.18), (0, 0), (1, 0), (1.4, 1, 1, 1.2, 232, 180)]],
        [[(0, 0.18), (0, 0), (1, 0), (0.4, 1)]],
    ],
    "8": [[[(0.5, 0.23, 0.43, 0.23, 0, 360)], [(0.5, 0.73, 0.5, 0.27, 0, 360)]]],
    "0": [[_OVAL]],
    "1": [[[(0.5, 0), (0.5, 1)]], [[(0.5, 0), (0.5, 1)]], [[(0.15, 0.17), (0.5, 0), (0.5, 1)]]],
    "J": [[_HOOK], [_HOOK, [(0.55, 0), (1.15, 0)]], [_HOOK, [(0.2, 0), (0.85, 0)]]],
    "Q": [
        [_OVAL, [(0.55, 0.7), (1.1, 1.05)]],
        [_OVAL, [(0.9, 0.95, 0.4, 0.2, 180, 60)]],
        [_OVAL, [(0.25, 0.9, 0.4, 0.22, 220, 350), (1, 0.9, 0.33, 0.17, 170, 60)]],
        [_OVAL, [(-0.1, 0.72), (0.4, 0.7), (0.8, 1), (1.15, 1)]],
        [_OVAL, [(0.15, 0.62), (0.45, 0.66), (1.05, 1.08)]],
        [_OVAL, [(0.5, 0.72), (0.7, 1.12), (1, 1.12)]],
        [_OVAL, [(0.35, 0.9, 0.4, 0.25, 200, 360), (0.9, 1.08), (1.1, 1.05)]],
    ],
    "K": [
        [[(0.05, 0), (0.05, 1)], [(0.95, 0), (0.05, 0.62)], [(0.38, 0.4), (1, 1)]],
        [[(0.05, 0), (0.05, 1)], [(0.95, 0), (0.1, 0.5), (1, 1)]],
    ],
}
SERIFS: dict[str, Stroke] = {"A": [(0, 1), (1, 1)], "K": [(0.05, 0), (0.05, 1), (0.95, 0), (1, 1)]}


def _cut(mask: Array) -> Image:
    x, y, width, height = cv2.boundingRect(mask)
    return mask[y : y + height, x : x + width].copy()


def _blank() -> Image:
    return np.zeros((SIDE + 2 * MARGIN,) * 2, np.uint8)


def _points(step: Step, roundness: float) -> Array:
    if len(step) == 2:
        return np.array([step])
    turns = np.radians(np.linspace(step[4], step[5], 28))
    circle = np.column_stack([np.cos(turns), np.sin(turns)])
    return np.asarray(step[:2] + np.sign(circle) * np.abs(circle) ** roundness * step[2:4])


def _penned(letter: str, seed: int) -> Image:
    """One of endless monoline hands, as most card makers draw their own indices."""
    if letter == "9":
        return _penned("6", seed)[::-1, ::-1]
    rng = np.random.default_rng(seed)
    roundness, thickness, wide, serif = map(rng.uniform, (0.5, 5, 0.42, -0.15), (1.05, 19, 0.75, 0.3))
    strokes = LETTERS[letter][int(rng.random(128)[ord(letter)] * len(LETTERS[letter]))]
    if serif > 0:
        strokes = strokes + [[(x - serif, y), (x + serif, y)] for x, y in SERIFS.get(letter, [])]
    lines = [np.vstack([_points(step, roundness) for step in stroke]) for stroke in strokes]
    pixels = [(line * (wide * SIDE, SIDE) + MARGIN).astype(np.int32) for line in lines]
    return _cut(cv2.polylines(_blank(), pixels, False, 255, int(thickness), cv2.LINE_AA))


@cache
def typeface(font: str) -> cv2.FontFace:
    """Kept for good: once a face is freed, OpenCV may draw its cached glyphs for another."""
    return cv2.FontFace(font)


@cache
def _typeset(letter: str, font: str) -> Image:
    mask = _blank()
    cv2.putText(mask, letter, (MARGIN, SIDE + MARGIN // 2), (255,), typeface(font), SIDE)
    return _cut(mask)


def _recut(mask: Image, seed: int) -> Image:
    """The letter with its waist moved and, now and then, in a heavier weight."""
    rng = np.random.default_rng([seed, 2])
    down = np.linspace(0, 1, len(mask))
    rows = (down + rng.uniform(-0.22, 0.22) * down * (1 - down)) * (len(mask) - 1)
    heavier = np.ones(rng.integers(1, 8, 2).tolist() if rng.random() < 0.25 else (1, 1), np.uint8)
    return _cut(cv2.dilate(np.pad(mask[rows.round().astype(int)], 4), heavier))


def rank_mask(rank: str, font: str | None, seed: int) -> Image:
    """The rank in the typeface of the file `font`, or with none in the pen that `seed` picks."""
    letters = [_recut(_typeset(letter, font) if font else _penned(letter, seed), seed) for letter in rank]
    if rank != "10":
        return letters[0]
    one, zero = letters
    if seed % 2:
        one = _penned("1", seed)
    one = np.asarray(cv2.resize(one, (one.shape[1], len(zero))), np.uint8)
    return np.hstack([one, np.zeros((len(zero), 6 + seed % 13), np.uint8), zero])


def _heart(cleft: float, taper: float) -> Array:
    """The outline in a unit box. `taper` above 1 hollows the sides, below 1 fills them."""
    lobe = _points((0.5 + cleft, 0.27, 0.5 - cleft, 0.27, 180, 385), 1)
    down = np.linspace(1, 0, 16)
    side = np.column_stack([0.5 + (lobe[-1, 0] - 0.5) * down**taper, 1 - (1 - lobe[-1, 1]) * down])
    right = np.vstack([lobe, side])
    return np.vstack([right, (right * (-1, 1) + (1, 0))[::-1]])


def _pip_outlines(suit: str, rng: np.random.Generator) -> list[Array]:
    cleft, taper, foot, leaf, body, hollow = rng.uniform(
        (0.21, 0.8, 0.08, 0.19, 0.74, 1.9), (0.26, 1.3, 0.24, 0.255, 0.88, 2.7)
    )
    down = np.linspace(0, 1, 10)
    flare = np.column_stack([0.025 + foot * down**3, 0.45 + 0.55 * down])
    stem = np.vstack([flare, flare[::-1] * (-1, 1)]) + np.array([0.5, 0])
    leaves = [(0.5, leaf, leaf), (leaf, body - leaf, leaf), (1 - leaf, body - leaf, leaf), (0.5, 0.5, leaf / 2)]
    return {
        "H": [_heart(cleft, taper)],
        "D": [_points((0.5, 0.5, 0.5, 0.5, step, step + 90), hollow) for step in (0, 90, 180, 270)],
        "S": [_heart(cleft, taper) * (1, -body) + (0, body), stem],
        "C": [*(_points((x, y, radius, radius, 0, 360), 1) for x, y, radius in leaves), stem],
    }[suit]


def pip_mask(suit: str, seed: int) -> Image:
    outlines = _pip_outlines(suit, np.random.default_rng(seed))
    mask = _blank()
    for outline in [np.vstack(outlines)] if suit == "D" else outlines:
        cv2.fillPoly(mask, [(outline * SIDE + MARGIN).astype(np.int32)], 255, cv2.LINE_AA)
    return _cut(mask)
