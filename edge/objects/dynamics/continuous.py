"""Finds the actions of hands that do not rest, by cutting their trails where the arm's silhouette tunnel changes."""

from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from math import dist
from typing import NamedTuple

from edge.extraction.sight import Hand
from edge.models.covariance_changes import Peaks
from edge.objects.actions.library import Library
from edge.objects.actions.tracker import ActionTracker, Match
from edge.objects.article import Pose
from edge.objects.shapes.silhouettes import Segment
from native.trails import LOST

RATE, REACH = 25, 3
"""Cuts may be as close as a few frames: one too many costs the hidden Markov models only a little time."""
DELAY = (Peaks(REACH).delay + 2) / RATE
SAME_RADII = 2.5


class Moment(NamedTuple):
    t: float
    hands: Sequence[Hand]
    poses: Mapping[int, Pose]


class Heirs:
    """A hand that appears just where another vanished carries on its trail, since no rest will come to start afresh."""

    def __init__(self) -> None:
        self._last: dict[int, tuple[float, Hand]] = {}
        """By the tracker's id: when it was seen, and the hand under its first id."""

    def renamed(self, moment: Moment) -> Moment:
        self._last = {id_: last for id_, last in self._last.items() if 0 <= moment.t - last[0] <= LOST}
        for hand in moment.hands:
            self._last[hand.id] = moment.t, replace(hand, id=self._first_id(hand, moment))
        poses = {self.first(id_): pose for id_, pose in moment.poses.items() if id_ in self._last}
        return Moment(moment.t, [self._last[hand.id][1] for hand in moment.hands], poses)

    def first(self, hand: int) -> int:
        return self._last[hand][1].id

    def _first_id(self, hand: Hand, moment: Moment) -> int:
        if hand.id in self._last:
            return self.first(hand.id)
        for gone in self._last.keys() - {each.id for each in moment.hands}:
            if dist(self._last[gone][1].centre, hand.centre) < SAME_RADII * hand.radius:
                return self._last.pop(gone)[1].id
        return hand.id


class ContinuousActions:
    """A change is known only some time later, so the trails are followed that far behind."""

    def __init__(self, library: Library) -> None:
        restless = tuple(action.model_copy(update={"rest": 0.0}) for action in library.actions)
        self._tracker = ActionTracker(Library(actions=restless))
        self._heirs = Heirs()
        self._waiting: deque[Moment] = deque()
        self._cuts: deque[tuple[float, int]] = deque()
        self._peaks: dict[int, Peaks] = {}

    def step(self, moment: Moment, segments: Iterable[Segment]) -> list[Match]:
        """The subjects of the segments are hands, and they come at RATE."""
        self._peaks = {hand.id: self._peaks.get(hand.id) or Peaks(REACH) for hand in moment.hands}
        self._waiting.append(self._heirs.renamed(moment))
        for segment in segments:
            if peak := self._peaks[segment.subject].push(segment.descriptor):
                self._cuts.append((segment.end - peak.age / RATE, self._heirs.first(segment.subject)))
        return self._follow(moment.t - DELAY)

    def finish(self) -> list[Match]:
        matches = self._follow(float("inf")) + self._tracker.finish()
        self._peaks = {}
        return matches

    def _follow(self, until: float) -> list[Match]:
        matches = []
        while self._waiting and self._waiting[0].t <= until:
            moment = self._waiting.popleft()
            matches += self._tracker.step(*moment)
            while self._cuts and self._cuts[0][0] <= moment.t:
                self._tracker.cut(self._cuts.popleft()[1])
        return matches
