"""Silhouettes of people, and their descriptors on a steady clock. Points are complex, x + iy."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from edge.extraction.sight import Hand, Sight
from edge.geometry import Array, Image, Point
from edge.models.covariance import Segments
from native.tunnel import FRAMES

PATCH, PALM = 96, 4
"""The side of an arm silhouette, and a palm's radius in it."""
FOREARM_RADII = 6
"""How much of an arm is kept, so that the edge of the picture does not show in its shape."""
STEADYING = 0.05
MOST_REPEATS = 4
"""Of one frame, for a camera that is slower than the clock."""


class Silhouette(NamedTuple):
    subject: int
    mask: Image
    origin: complex
    """Of the mask, in its own axes and units."""
    centre: Point
    """In the picture."""
    hand: int | None = None


class Segment(NamedTuple):
    start: float
    end: float
    descriptor: Array
    subject: int
    centre: Point
    hand: int | None


class Describer:
    """Turns each subject's silhouettes into segments, `rate` a second."""

    def __init__(self, silhouettes: Callable[[Sight], Iterable[Silhouette]], rate: float) -> None:
        self._silhouettes, self._rate, self._tick = silhouettes, rate, -1
        self._streams: dict[int, Segments] = {}

    def step(self, sight: Sight) -> list[Segment]:
        t = sight.frame.t
        before, self._tick = self._tick, int(t * self._rate + 0.25)
        if self._tick == before:
            return []
        if not 0 < self._tick - before <= MOST_REPEATS:
            before, self._streams = self._tick - 1, {}
        seen = list(self._silhouettes(sight))
        self._streams = {each.subject: self._streams.get(each.subject) or Segments() for each in seen}
        return [
            Segment(t - (FRAMES - 1) / self._rate, t, stream.descriptor(), each.subject, each.centre, each.hand)
            for each, stream in zip(seen, self._streams.values(), strict=True)
            for _ in range(self._tick - before)
            if stream.push(each.mask, each.origin)
        ]


class Stance(NamedTuple):
    """A subject's own frame."""

    unit: complex
    """One step down the silhouette, which is away from the body, in pixels of the picture."""
    centre: complex
    travelled: complex


class Arms:
    """Each subject's hands and forearms in one silhouette, turned and scaled to that subject."""

    def __init__(self, subject_of: Callable[[int], int]) -> None:
        """`subject_of` takes a hand's id."""
        self._subject_of = subject_of
        self._stances: dict[int, Stance] = {}

    def __call__(self, sight: Sight) -> list[Silhouette]:
        groups: dict[int, list[Hand]] = {}
        for hand in sight.hands:
            groups.setdefault(self._subject_of(hand.id), []).append(hand)
        self._stances = {subject: _stance(hands, self._stances.get(subject)) for subject, hands in groups.items()}
        return [_silhouette(sight, subject, groups[subject], stance) for subject, stance in self._stances.items()]


def forward(hand: Hand) -> complex:
    """Along the arm toward the fingers, one palm radius long."""
    line = complex(*hand.tip) - complex(*hand.entry) or 1
    return line / abs(line) * hand.radius


def _stance(hands: Sequence[Hand], last: Stance | None) -> Stance:
    centre = sum(complex(*hand.centre) for hand in hands) / len(hands)
    facing = sum(map(forward, hands)) or 1
    unit = facing / abs(facing) * hands[0].radius / PALM
    if last is None:
        return Stance(unit, centre, 0)
    unit = last.unit + STEADYING * (unit - last.unit)
    return Stance(unit, centre, last.travelled + 1j * (centre - last.centre) / unit)


def _silhouette(sight: Sight, subject: int, hands: Sequence[Hand], stance: Stance) -> Silhouette:
    middle, across = PATCH * (0.5 + 0.5j), stance.unit / 1j
    step, corner = across / sight.cell, (stance.centre - middle * across) / sight.cell - (0.5 + 0.5j)
    to_cells = np.array([[step.real, -step.imag, corner.real], [step.imag, step.real, corner.imag]])
    arms = cv2.warpAffine(sight.arms, to_cells, (PATCH, PATCH), flags=cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP)
    own = np.zeros((PATCH, PATCH), np.uint8)
    for hand in hands:
        ends = complex(*hand.tip), complex(*hand.centre) - FOREARM_RADII * forward(hand)
        tip, elbow = ((end - stance.centre) / across + middle for end in ends)
        cv2.line(own, (round(tip.real), round(tip.imag)), (round(elbow.real), round(elbow.imag)), 255, 4 * PALM)
    own[arms == 0] = 0
    return Silhouette(subject, own, stance.travelled, (stance.centre.real, stance.centre.imag), hands[0].id)
