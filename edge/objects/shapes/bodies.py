"""Whole people in an ordinary side view, cut out from the background.

The table's background model is too coarse for a limb, and takes in whatever stands still. This one needs no empty
frame either: behind someone who is there from the start, it takes each row to go on as it does beside them.
"""

from itertools import count
from math import ceil, dist

import cv2
import numpy as np

from edge.camera.frame import Frame
from edge.extraction.sight import Sight
from edge.geometry import Array, Box, Image
from edge.objects.shapes.silhouettes import Silhouette
from native.tunnel import SIDE

ROWS = 180
"""The most that the working picture has."""
MOVED, DIFFERS = 18, 32
"""Grey levels."""
COLOUR_WEIGHTS = np.array([[1, 1.5, 1.5]], np.float32)
FIRST_S, STILL_S = 0.3, 2.0
"""How long it takes to see who is there at the start, and for someone who is still to become background."""
ABSORBING = 0.15
LEAST_AREA, MOST_SHARE, MAX_BODIES = 120, 0.4, 8
MARGIN = 3
SQUARE, GAPS = np.ones((3, 3), np.uint8), np.ones((9, 9), np.uint8)


class Bodies:
    def __init__(self) -> None:
        self._backdrop: Backdrop | None = None
        self._ids = count(1)
        self._last: list[tuple[int, Box, int]] = []

    def __call__(self, sight: Sight) -> list[Silhouette]:
        frame, scale = sight.frame, ceil(sight.frame.height / ROWS)
        picture = _shrunk(frame, scale)
        if self._backdrop is None or self._backdrop.is_outdated(picture):
            self._backdrop = Backdrop(picture, frame.t)
        _, labels, stats, _ = cv2.connectedComponentsWithStats(self._backdrop.foreground(picture, frame.t))
        largest = [label for label in 1 + np.argsort(-stats[1:, 4])[:MAX_BODIES] if stats[label, 4] >= LEAST_AREA]
        boxes = [_box(stats[label]) for label in largest]
        self._last = [self._identified(box) for box in boxes]
        return [
            _silhouette(subject, labels[box.slices()] == label, box, stride, scale)
            for label, (subject, box, stride) in zip(largest, self._last, strict=True)
        ]

    def _identified(self, box: Box) -> tuple[int, Box, int]:
        """The id and the stride that fits it into the kernel. A body that outgrows its stride starts afresh."""
        side = max(box.width, box.height)
        could_be = [each for each in self._last if each[1].overlaps(box) and side <= each[2] * SIDE]
        if not could_be:
            return next(self._ids), box, ceil(side / SIDE)
        self._last.remove(same := min(could_be, key=lambda each: dist(each[1].centre, box.centre)))
        return same[0], box, same[2]


class Backdrop:
    def __init__(self, picture: Image, t: float) -> None:
        self._started, self._before, self._mean = t, picture, picture.astype(np.float32)
        self._moved = np.full(picture.shape[:2], -np.inf)
        self._unseen = np.ones(picture.shape[:2], bool)
        self._share = 0.0

    def is_outdated(self, picture: Image) -> bool:
        """As after a change of light."""
        return picture.shape != self._before.shape or self._share > MOST_SHARE

    def foreground(self, picture: Image, t: float) -> Image:
        moving = cv2.medianBlur(_differs(picture, self._before, MOVED), 3)
        self._before, self._moved[moving > 0] = picture, t
        if t - self._started < FIRST_S:
            return np.zeros(picture.shape[:2], np.uint8)
        stirred = t - self._moved < STILL_S
        if self._unseen.any():
            self._unseen &= self._boxes(stirred)
        mask = cv2.morphologyEx(_differs(picture, self._expected(picture), DIFFERS), cv2.MORPH_CLOSE, SQUARE)
        _, labels = cv2.connectedComponents(mask)
        alive = np.zeros(labels.max() + 1, np.uint8)
        alive[labels[stirred]], alive[0] = 1, 0
        people = cv2.medianBlur(alive.take(np.asarray(labels, np.intp)), 3)
        cv2.accumulateWeighted(picture, self._mean, ABSORBING, 1 - cv2.dilate(people, SQUARE))
        self._share = np.count_nonzero(mask) / mask.size
        return np.asarray(people, np.uint8)

    @staticmethod
    def _boxes(stirred: Array) -> Array:
        busy = np.zeros_like(stirred)
        for stats in cv2.connectedComponentsWithStats(cv2.dilate(stirred.view(np.uint8), GAPS))[2][1:]:
            busy[_box(stats).grown(MARGIN).slices()] = True
        return busy

    def _expected(self, picture: Image) -> Array:
        """The background. Where it has never been seen, the median of the row's nearest parts that have."""
        expected = cv2.convertScaleAbs(self._mean)
        if self._unseen.any():
            for stats in cv2.connectedComponentsWithStats(self._unseen.view(np.uint8))[2][1:]:
                rows, columns = (box := _box(stats)).slices()
                around = np.s_[rows, box.grown(box.width).slices()[1]]
                guess = np.median(picture[around], axis=1, keepdims=True).astype(np.uint8)
                np.copyto(expected[rows, columns], guess, where=self._unseen[rows, columns, None])
        return expected


def _shrunk(frame: Frame, scale: int) -> Image:
    size = max(frame.width // scale, 1), max(frame.height // scale, 1)
    planes = [cv2.resize(plane, size, interpolation=cv2.INTER_AREA) for plane in (frame.y, frame.u, frame.v)]
    return np.asarray(cv2.merge(planes), np.uint8)


def _differs(one: Array, other: Array, by: int) -> Array:
    return np.asarray(cv2.transform(cv2.absdiff(one, other), COLOUR_WEIGHTS) > by).view(np.uint8)


def _box(stats: Array) -> Box:
    left, top, width, height = stats[:4].tolist()
    return Box(left, top, left + width, top + height)


def _silhouette(subject: int, inside: Array, box: Box, stride: int, scale: int) -> Silhouette:
    mask = np.ascontiguousarray(inside[::stride, ::stride], np.uint8)
    return Silhouette(subject, mask, complex(*box[:2]) / stride, (box.centre[0] * scale, box.centre[1] * scale))
