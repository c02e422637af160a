"""Recognises actions by shape: each segment votes, and a run with one majority is an action."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from edge.geometry import Point
from edge.models.covariance_gallery import majority
from edge.objects.shapes.library import OTHER, Shapes
from edge.objects.shapes.silhouettes import Segment
from native.trails import LOST, MAX_SECONDS

VOTES = 11
FARTHEST = 3.0
"""A segment farther than this from every example is none of them."""
LEAST_SHARE, LONG_ENOUGH = 0.6, 0.9
"""A run must last this share of its action's shortest example, or this many seconds."""


class Shown(NamedTuple):
    name: str
    subject: int
    hand: int | None
    start: float
    end: float
    centre: Point


@dataclass
class Ballot:
    """One subject's."""

    votes: deque[tuple[str, Segment]] = field(default_factory=lambda: deque(maxlen=VOTES))
    run: Shown | None = None

    def cast(self, name: str, segment: Segment) -> Shown | None:
        """Returns the run that this vote has ended."""
        self.votes.append((name, segment))
        winner, ended = majority(vote for vote, _ in self.votes), None
        backers = [each for vote, each in self.votes if vote == winner]
        if self.run and (self.run.name != winner or self.run.end - self.run.start >= MAX_SECONDS):
            ended, self.run = self.run, None
        start = self.run.start if self.run else backers[0].start
        self.run = Shown(winner, segment.subject, segment.hand, start, backers[-1].end, backers[-1].centre)
        return ended


class ShapeTracker:
    def __init__(self, shapes: Shapes) -> None:
        """There must be an example."""
        self._gallery = shapes.gallery()
        self._least = dict.fromkeys(shapes.names, LONG_ENOUGH) | {OTHER: float("inf")}
        for example in shapes.examples:
            if example.name != OTHER:
                self._least[example.name] = min(self._least[example.name], LEAST_SHARE * example.seconds)
        self._ballots: dict[int, Ballot] = {}

    def step(self, t: float, segments: Iterable[Segment]) -> list[Shown]:
        gone = [subject for subject, each in self._ballots.items() if not 0 <= t - each.votes[-1][1].end <= LOST]
        runs = [self._ballots.pop(subject).run for subject in gone]
        for segment in segments:
            name, distance = self._gallery.nearest(segment.descriptor)
            ballot = self._ballots.setdefault(segment.subject, Ballot())
            runs.append(ballot.cast(name if distance <= FARTHEST else OTHER, segment))
        return [run for run in runs if run and run.end - run.start >= self._least[run.name]]

    def finish(self) -> list[Shown]:
        return self.step(float("inf"), ())
