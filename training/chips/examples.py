"""Turns labelled scenes into what each net is shown and should answer.

An answer holds the net's channels up to the lean, then the number of the colour.
"""

from collections.abc import Iterable, Iterator
from itertools import chain
from math import dist, log

import cv2
import numpy as np

from edge.camera.frame import Frame
from edge.geometry import Array, Image
from edge.objects.chips.finder import marks_of_any_size
from edge.objects.chips.net import (
    BEST_RADIUS,
    COLOR,
    LARGEST_RADIUS,
    OFFSET,
    PORTRAIT_RADIUS,
    STRIDE,
    Mark,
    portrait,
    scout,
)
from edge.objects.chips.settings import COLORS
from training.chips.scenes import SIDE, Label, Scene

UNSURE = -1
"""In place of a score of 1 or 0: either answer will do."""
NO_CHIP = (0.0,) * (COLOR.start + 1)
HARDLY_VISIBLE, VISIBLE = 0.2, 0.42


def for_scout(scenes: list[Scene]) -> tuple[Image, Array]:
    pictures = [cv2.resize(picture, (SIDE // 2, SIDE // 2)) for picture, _ in scenes]
    return np.stack(pictures), np.stack([_cells(labels) for _, labels in scenes])


def for_judge(scenes: list[Scene], photos: Iterable[Image]) -> tuple[Image, Array]:
    """Portraits of whatever the trained scout marks in the scenes, and in photos that hold no chips."""
    rng = np.random.default_rng(0)
    frames = ((Frame.from_bgr(picture), labels) for picture, labels in scenes)
    marked = chain(
        ((frame, labels, _marks(rng, frame, labels)) for frame, labels in frames),
        ((frame, [], _marks_in_photo(rng, frame)) for frame in map(Frame.from_bgr, photos)),
    )
    examples = [(portrait(frame, mark), _verdict(mark, labels)) for frame, labels, marks in marked for mark in marks]
    return np.stack([crop for crop, _ in examples]), np.array([verdict for _, verdict in examples], np.float32)


def _cells(labels: list[Label]) -> Array:
    y, x = np.indices((SIDE // 2 // STRIDE,) * 2) + 0.5
    wanted, nearest = np.zeros((*x.shape, OFFSET.stop + 1), np.float16), np.full(x.shape, np.inf)
    for label in labels:
        radius, across, down = label.radius / 2, label.x / 2 / STRIDE - x, label.y / 2 / STRIDE - y
        if label.visible < HARDLY_VISIBLE or radius > 1.3 * LARGEST_RADIUS:
            continue
        distance = np.hypot(across, down) * STRIDE
        own = distance < np.minimum(nearest, max(0.42 * radius, 4))
        nearest[own] = distance[own]
        score = np.where((distance < max(0.27 * radius, 2.9)) & (label.visible > VISIBLE), 1, UNSURE)
        wanted[own] = np.dstack([score, across, down, np.full(x.shape, log(radius / BEST_RADIUS))])[own]
    return wanted


def _marks(rng: np.random.Generator, frame: Frame, labels: list[Label]) -> Iterator[Mark]:
    for radius in (2 * BEST_RADIUS, 3.2 * BEST_RADIUS, 5 * BEST_RADIUS):
        for mark in scout(frame, frame.box, radius):
            if _verdict(mark, labels) == NO_CHIP:
                yield from (mark, _nudged(rng, mark), _nudged(rng, mark))
            elif rng.random() < 0.6:
                yield _nudged(rng, mark)
    # The tracker also asks about places from which a chip has just been taken.
    for _ in range(3):
        x, y = rng.uniform(0, SIDE, 2)
        yield Mark((x, y), rng.uniform(14, 30), 0)


def _marks_in_photo(rng: np.random.Generator, frame: Frame) -> Iterator[Mark]:
    return (_nudged(rng, mark) for mark in 3 * list(marks_of_any_size(frame)))


def _nudged(rng: np.random.Generator, mark: Mark) -> Mark:
    x, y = rng.normal(mark.centre, 0.06 * mark.radius)
    return Mark((x, y), mark.radius * rng.lognormal(0, 0.07), mark.confidence)


def _verdict(mark: Mark, labels: list[Label]) -> tuple[float, ...]:
    showing = [label for label in labels if label.visible > HARDLY_VISIBLE]
    if not showing:
        return NO_CHIP
    label = min(showing, key=lambda label: dist((label.x, label.y), mark.centre))
    off, growth = dist((label.x, label.y), mark.centre) / label.radius, log(label.radius / mark.radius)
    if off > 0.5 or abs(growth) > 0.45:
        return NO_CHIP
    score = 1 if off < 0.3 and abs(growth) < 0.25 and label.visible > VISIBLE else UNSURE
    across, down = np.subtract((label.x, label.y), mark.centre) * PORTRAIT_RADIUS / mark.radius / STRIDE
    return score, across, down, growth, label.lean, COLORS.index(label.color)
