"""A hand's trail, cut into strokes at its rests. Points are complex pixels, x + iy."""

import cmath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import numpy as np

from edge.extraction.sight import Hand
from edge.geometry import Array
from edge.models.hmm_shapes import Shape
from edge.objects.article import Pose

TICK = 1 / 30
"""Trails are sampled on this clock, whatever the camera's."""
SMOOTHING = 0.5
STILL = 0.25
"""In palm radii: a hand that stays this near a point has not moved."""
SLOWING = 3
"""A rest is this many times as long as the stroke has taken, on average, from one point to the next."""
CERTAIN_REST = 0.4
DIP = 0.6
"""People seldom stop between two movements. A dip under this share of the top speed is a rest of no length."""
SURGE, STEADY = 2.5, 0.7
"""So is a spurt to this many times the mean speed of a stroke that has lasted this many seconds."""
LOST = 0.4
"""Seconds unseen after which a hand has gone."""
MAX_SECONDS = 10.0
MAX_STROKES = 24
"""The most that one action can have."""


class Sample(NamedTuple):
    point: complex
    hand: Hand
    pose: Pose | None


@dataclass(slots=True)
class Stroke:
    start: float
    end: float
    rest_before: float
    samples: list[Sample] = field(default_factory=list)

    @property
    def is_jitter(self) -> bool:
        return len(self.samples) < 3


def ticks_between(clock: float, seen: float, was: complex, t: float, now: complex) -> Iterator[tuple[float, complex]]:
    """Each tick after `clock` and up to `t`, with the place then of a point that has moved evenly since `seen`."""
    while clock + TICK <= t + 1e-6 and t > seen:
        clock += TICK
        yield clock, now + (was - now) * (t - clock) / (t - seen)


class Trail:
    """One hand's. It holds only the stroke that is under way."""

    def __init__(self, t: float, hand: Hand, still: float = STILL) -> None:
        self._still = still
        self._seen = self._clock = t
        self._raw = self._smooth = self._anchor = complex(*hand.centre)
        self._stroke: Stroke | None = None
        self._last_end = -cmath.inf
        self._speed = self._top_speed = self._travelled = 0.0

    @property
    def moving_since(self) -> float | None:
        return None if self._stroke is None or self._stroke.is_jitter else self._stroke.start

    def is_lost(self, t: float) -> bool:
        return not 0 <= t - self._seen <= LOST

    def step(self, t: float, hand: Hand, pose: Pose | None) -> list[Stroke]:
        """The strokes that have ended since the last frame. Not for a trail that is lost."""
        ended: list[Stroke] = []
        point = complex(*hand.centre)
        for clock, between in ticks_between(self._clock, self._seen, self._raw, t, point):
            self._clock = clock
            ended += self._tick(SMOOTHING * (between - self._smooth), hand, pose)
        self._seen, self._raw = t, point
        return ended

    def finish(self) -> list[Stroke]:
        """Ends the stroke under way."""
        stroke, self._stroke, self._anchor = self._stroke, None, self._smooth
        if stroke is None or stroke.is_jitter:
            return []
        self._last_end = stroke.end
        stroke.samples.append(stroke.samples[-1]._replace(point=self._smooth))
        return [stroke]

    def _tick(self, shift: complex, hand: Hand, pose: Pose | None) -> list[Stroke]:
        speed = abs(shift)
        ended = self.finish() if self._sets_off_again(speed, self._still * hand.radius / 2) else []
        self._smooth += shift
        if self._stroke is None:
            self._top_speed = self._travelled = 0.0
        self._speed, self._top_speed, self._travelled = speed, max(self._top_speed, speed), self._travelled + speed
        if abs(self._smooth - self._anchor) > self._still * hand.radius:
            self._move(hand, pose)
        elif self._stroke and self._has_rested(self._stroke):
            return self.finish()
        return ended

    def _sets_off_again(self, speed: float, brisk: float) -> bool:
        """In a stroke that was never `brisk`, dips are the tracker's noise."""
        if self._stroke is None or self._stroke.is_jitter or speed <= self._speed:
            return False
        ticks = (self._clock - self._stroke.start) / TICK
        dipped = self._speed < DIP * self._top_speed and self._top_speed > brisk
        return dipped or (ticks > STEADY / TICK and speed > SURGE * self._travelled / ticks)

    def _move(self, hand: Hand, pose: Pose | None) -> None:
        if self._stroke is None:
            start = max(self._clock - 2 * TICK, self._last_end)  # Smoothing lags by one tick.
            self._stroke = Stroke(start, start, start - self._last_end, [Sample(self._anchor, hand, pose)])
        self._stroke.end, self._anchor = self._clock, self._smooth
        if self._clock - self._stroke.start <= MAX_SECONDS:
            self._stroke.samples.append(Sample(self._smooth, hand, pose))

    def _has_rested(self, stroke: Stroke) -> bool:
        pace = (stroke.end - stroke.start) / len(stroke.samples)
        needed = CERTAIN_REST if stroke.is_jitter else min(SLOWING * pace, CERTAIN_REST)
        return self._clock - stroke.end >= needed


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
        self.longest_pause = max((after.start - before.end for before, after in pairwise(strokes)), default=0.0)

    @cached_property
    def samples(self) -> list[Sample]:
        return [sample for stroke in self.strokes for sample in stroke.samples]

    @cached_property
    def path(self) -> Array:
        return np.array([sample.point for sample in self.samples])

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
        arm = sum(sample.point - complex(*sample.hand.entry) for sample in self.samples)
        palm = median(sample.hand.radius for sample in self.samples)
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
