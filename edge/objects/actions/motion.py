"""Strokes of a hand's trail in a row, as they look from a person or an article. Points are complex pixels, x + iy."""

import cmath
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import numpy as np

from edge.geometry import Array
from edge.models.hmm_shapes import Shape
from edge.objects.article import Pose
from native.trails import MAX_SECONDS, Sample, Stroke

MAX_STROKES = 24
"""The most that one action can have."""


class View(NamedTuple):
    """A motion in the axes and units of an article or a person."""

    angle: float
    spread: float
    place: complex
    """Of its centre. Always zero for a person, whose gestures mean the same anywhere."""


class Motion:
    """Strokes in a row, which may be one action."""

    def __init__(self, strokes: Sequence[Stroke]) -> None:
        self.strokes = strokes
        self.start, self.end, self.rest_before = strokes[0].start, strokes[-1].end, strokes[0].rest_before
        self.seconds = self.end - self.start
        self.longest_pause = max([0.0] + [after.start - before.end for before, after in pairwise(strokes)])

    @property
    def samples(self) -> list[Sample]:
        return [sample for stroke in self.strokes for sample in stroke.samples]

    @property
    def path(self) -> Array:
        return np.array([sample.point for stroke in self.strokes for sample in stroke.samples], complex)

    @cached_property
    def shape(self) -> Shape:
        return Shape(self.path)

    @property
    def pose(self) -> Pose | None:
        """Of the first article touched, before the hand could move it."""
        return next((sample.pose for sample in self.samples if sample.pose), None)

    def is_apart(self, other: "Motion") -> bool:
        return self.end <= other.start or other.end <= self.start

    @property
    def is_on_article(self) -> bool:
        return 2 * sum(sample.pose is not None for sample in self.samples) >= len(self.samples)

    @cached_property
    def from_person(self) -> View:
        samples = self.samples
        arm = sum([sample.point - complex(*sample.hand.entry) for sample in samples])
        palm = median([sample.hand.radius for sample in samples])
        return View(cmath.phase(arm), self.shape.spread / max(palm, 1), 0)

    @cached_property
    def from_article(self) -> View | None:
        if not (pose := self.pose):
            return None
        unit = cmath.rect(max(pose.size, 1), pose.angle)
        return View(pose.angle, self.shape.spread / abs(unit), (self.shape.centre - complex(*pose.centre)) / unit)


def motions_ending(strokes: Sequence[Stroke]) -> list[Motion]:
    """Each way in which the last stroke could be the end of an action."""
    firsts = range(max(len(strokes) - MAX_STROKES, 0), len(strokes))
    return [Motion(strokes[first:]) for first in firsts if strokes[-1].end - strokes[first].start <= MAX_SECONDS]
