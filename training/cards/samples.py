"""Cuts endless batches for both nets out of a fixed set of scenes."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from edge.camera.frame import Frame
from edge.geometry import Array, Image
from edge.objects.cards import patch
from edge.objects.cards.finder import CARD_WIDTHS, Finder, tiles
from edge.objects.cards.patch import BACK, INDEX, NEITHER, STRIDE, Pose
from training.cards.scenes import SIDE, WIDTH, Label

VIEW = 112
"""The side of the finder's input in training."""
CELLS = VIEW // STRIDE
MUST_FIND, MAY_FIND = {INDEX: 0.75, BACK: 0.55}, {INDEX: 0.3, BACK: 0.3}
"""Shares of a mark that show."""
TOO_CLOSE = 110
"""A card wider than this in the finder's view belongs to a coarser scale."""
IGNORED = -100
LEAST_MISTAKE = {INDEX: 0.08, BACK: 0.03}
"""The finder's scores. It seldom mistakes a back in the scenes that it learned from, so its doubts count too."""


class Example(NamedTuple):
    frame: Frame
    labels: list[Label]

    @property
    def card_width(self) -> float:
        return self.frame.width * WIDTH / SIDE


class Place(NamedTuple):
    example: Example
    kind: int
    pose: Pose


def _recoloured(view: Image, rng: Generator) -> Array:
    """Another exposure, saturation and cast, which also covers both video ranges and matrices. Some lose all colour."""
    colour = 0 if rng.random() < 0.05 else 1
    gain = rng.uniform(0.75, 1.15) * np.exp(rng.normal(0, (0, 0.2, 0.2))) * (1, colour, colour)
    level = rng.normal(128, (10, 3 * colour, 3 * colour)) - 128 * gain
    return cv2.transform(view.astype(np.float32), np.column_stack([np.diag(gain), level]))


def _view(example: Example, rng: Generator) -> Pose:
    """Mostly at a scale that the finder is meant for, sometimes far too close."""
    low, high = CARD_WIDTHS if rng.random() < 0.84 else (CARD_WIDTHS[1], 220)
    shrink = example.card_width / (low * (high / low) ** rng.random())
    play = max(example.frame.width - VIEW * shrink, 0.2 * example.frame.width) / 2
    x, y = example.frame.width / 2 + rng.uniform(-play, play, 2)
    middle = Pose(x, y, rng.uniform(0, 2 * math.pi), shrink)
    return middle.nudged(-VIEW / 2, -VIEW / 2, 0, 0)


def _directions(angle: float, kind: int) -> Array:
    steps = (np.arange(patch.ANGLES) - angle * patch.ANGLES / (2 * math.pi)) % patch.ANGLES
    shares = np.maximum(1 - np.minimum(steps, patch.ANGLES - steps), 0)
    return np.asarray(shares if kind == INDEX else (shares + np.roll(shares, patch.ANGLES // 2)) / 2)


def _paint(label: Label, view: Pose, target: Array, weight: Array) -> None:
    """Adds one mark. `weight` is for the two heats and then for all the other channels."""
    x, y = np.array(view.offset((label.x, label.y))) / STRIDE - 0.5
    if not (-1.5 < x < CELLS + 0.5 and -1.5 < y < CELLS + 0.5):
        return
    rows, columns = np.ogrid[:CELLS, :CELLS]
    spread = 0.5 + 0.12 * label.size / view.size / STRIDE
    bell = np.exp(-((columns - x) ** 2 + (rows - y) ** 2) / (2 * spread**2))
    inside = min(x, y) > 0.5 and max(x, y) < CELLS - 1.5
    if label.visible < MUST_FIND[label.kind] or not inside:
        weight[label.kind][bell > 0.02] = 0
        return
    bell /= bell.max()
    target[label.kind] = np.maximum(target[label.kind], bell)
    rows, columns = np.nonzero(bell > np.maximum(weight[2], 0.25))
    weight[2, rows, columns] = bell[rows, columns]
    sizes = np.log(np.array([label.size, label.width]) / view.size / patch.USUAL_SIZES)
    target[patch.OFFSET, rows, columns] = x - columns, y - rows
    target[patch.LOG_SIZES, rows, columns] = sizes[:, None]
    target[patch.DIRECTION, rows, columns] = _directions(label.angle - view.angle, label.kind)[:, None]


def finder_batch(examples: Sequence[Example], rng: Generator, count: int) -> tuple[Array, Array, Array]:
    """Inputs, targets and weights."""
    views = []
    targets = np.zeros((count, patch.DIRECTION.stop, CELLS, CELLS), np.float32)
    weights = np.zeros((count, 3, CELLS, CELLS), np.float32)
    weights[:, patch.HEAT] = 1
    for target, weight in zip(targets, weights, strict=True):
        example = examples[int(rng.integers(len(examples)))]
        view = _view(example, rng)
        views.append((_recoloured(patch.patch(example.frame, view, VIEW, VIEW), rng) - 128) / patch.FINDER_UNIT)
        for label in example.labels:
            if label.visible >= MAY_FIND[label.kind] and label.width / view.size < TOO_CLOSE:
                _paint(label, view, target, weight)
    return np.array(views).transpose(0, 3, 1, 2), targets, weights


def _truth(place: Place) -> tuple[Label, tuple[float, ...]] | None:
    """The mark that a crop is near enough to, with the nudge that would centre it."""
    pose, period = place.pose, 2 * math.pi if place.kind == INDEX else math.pi
    for label in place.example.labels:
        if label.kind == place.kind and math.hypot(label.x - pose.x, label.y - pose.y) < 0.7 * label.size:
            turn, growth = math.remainder(label.angle - pose.angle, period), math.log(label.size / pose.size)
            if abs(turn) < 0.9 and abs(growth) < 0.6 and label.visible > MUST_FIND[label.kind] - 0.1:
                return label, (*pose.offset((label.x, label.y)), turn, growth)
    return None


def true_places(examples: Sequence[Example]) -> list[Place]:
    return [
        Place(example, label.kind, label.pose)
        for example in examples
        for label in example.labels
        if label.visible >= MAY_FIND[label.kind]
    ]


def false_places(examples: Sequence[Example], finder: Finder, rng: Generator) -> Iterator[Place]:
    """The finder's mistakes, which are what the reader will have to turn down."""
    for example in examples:
        shrink = example.card_width / (20 * 5.5 ** rng.random())
        for tile in tiles(example.frame.box, shrink, 512, context=0):
            proposals = finder.propose(example.frame, tile, min(LEAST_MISTAKE.values()))
            places = (
                Place(example, each.kind, each.pose) for each in proposals if each.score > LEAST_MISTAKE[each.kind]
            )
            yield from (place for place in places if _truth(place) is None)


def _anywhere(example: Example, rng: Generator) -> Place:
    """A back where none was proposed."""
    x, y = rng.uniform(0.2, 0.8, 2) * example.frame.width
    return Place(example, BACK, Pose(x, y, rng.uniform(0, math.pi), example.card_width * rng.uniform(0.35, 0.9)))


def _pick(true: Sequence[Place], false: Sequence[Place], rng: Generator) -> Place:
    choice = rng.random()
    place = false[int(rng.integers(len(false)))] if choice < 0.24 else true[int(rng.integers(len(true)))]
    if choice < 0.03:
        return _anywhere(place.example, rng)
    if choice > 0.94:  # Turned the wrong way, when a 6 must not pass for a 9, or somewhere else on the card.
        slip = rng.normal(0, (2, 2, 2, 0.4)) if choice > 0.97 else np.array([0, 0, rng.integers(1, 4) * math.pi / 2, 0])
    else:
        slip = rng.normal(0, (0.2, 0.2, 0.24, 0.19)) * (1 if choice > 0.6 else 0.35)
    return place._replace(pose=place.pose.nudged(*slip.tolist()))


def reader_batch(
    true: Sequence[Place], false: Sequence[Place], rng: Generator, count: int
) -> tuple[Array, Array, Array]:
    """Inputs; the kind, rank, suit and corner; and the nudge."""
    places = [_pick(true, false, rng) for _ in range(count)]
    classes, nudges = np.full((count, 4), IGNORED), np.zeros((count, 4), np.float32)
    classes[:, 0] = NEITHER
    for row, truth in enumerate(map(_truth, places)):
        if truth:
            label, nudges[row] = truth
            index = INDEX, label.rank, label.suit, label.corner
            classes[row] = index if label.kind == INDEX else (BACK, *[IGNORED] * 3)
    crops = [_recoloured(patch.crop(place.example.frame, place.pose, place.kind), rng) for place in places]
    return np.array(list(map(patch.reader_input, crops))).transpose(0, 3, 1, 2), classes, nudges
