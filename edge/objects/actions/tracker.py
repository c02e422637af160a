"""Recognises learned actions in the motion of hands."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from edge.extraction.sight import Hand
from edge.geometry import Point
from edge.objects.actions.library import Action, Judge, Library
from edge.objects.actions.motion import MAX_STROKES, Motion, motions_ending
from edge.objects.article import Pose
from native.trails import MAX_SECONDS, STILL, Stroke, Trail


class Match(NamedTuple):
    name: str
    hand: int
    article: str | None
    start: float
    end: float
    centre: Point
    entry: Point
    """Where the arm crosses the edge of the picture."""


class Candidate(NamedTuple):
    action: Action
    motion: Motion
    merit: float
    """Grows with the fit and with the length of the path, so that a whole action beats one like a part of it."""

    def match(self) -> Match:
        motion, hand = self.motion, self.motion.samples[len(self.motion.samples) // 2].hand
        article = motion.pose.article if motion.pose and (self.action.place or motion.is_on_article) else None
        centre = motion.shape.centre.real, motion.shape.centre.imag
        return Match(self.action.name, hand.id, article, motion.start, motion.end, centre, hand.entry)


class Recogniser:
    """One hand's. A candidate waits until the hand has rested too long for it to be a part of something longer."""

    def __init__(self, judge: Judge, trail: Trail) -> None:
        self.trail = trail
        self._judge = judge
        self._patience = max(max(action.pause, action.rest) for action in judge.actions)
        self._longest = min(max(action.seconds[1] for action in judge.actions), MAX_SECONDS)
        self._strokes: list[Stroke] = []
        self._candidates: list[Candidate] = []

    def step(self, t: float, hand: Hand, pose: Pose | None) -> list[Match]:
        for stroke in self.trail.step(t, hand, pose):
            self._consider(stroke)
        if not self._candidates:
            return []
        if (self.trail.moving_since or t) - self._strokes[-1].end > self._patience:
            return self._decide()
        return self._decide(t - self._longest) if self._candidates[0].motion.end <= t - self._longest else []

    def cut(self) -> None:
        """Ends the stroke under way, although the hand moves on."""
        for stroke in self.trail.finish():
            self._consider(stroke)

    def finish(self) -> list[Match]:
        self.cut()
        return self._decide()

    def _consider(self, stroke: Stroke) -> None:
        self._drop_unrested(stroke.start)
        self._strokes = [*self._strokes[1 - MAX_STROKES :], stroke]
        for motion in motions_ending(self._strokes):
            accepted = [(action, score) for action, score in self._judge.scores(motion) if score >= action.threshold]
            if accepted:
                action, score = max(accepted, key=lambda pair: pair[1])
                self._candidates.append(Candidate(action, motion, (1 + score - action.threshold) * motion.shape.length))

    def _drop_unrested(self, moved_again: float) -> None:
        self._candidates = [each for each in self._candidates if moved_again - each.motion.end >= each.action.rest]

    def _decide(self, until: float = math.inf) -> list[Match]:
        """Settles the candidates that have ended by then. Later ones may still be parts of something longer."""
        self._drop_unrested(self.trail.moving_since or math.inf)
        chosen: list[Candidate] = []
        for candidate in sorted(self._candidates, key=lambda each: -each.merit):
            if all(candidate.motion.is_apart(other.motion) for other in chosen):
                chosen.append(candidate)
        chosen = [each for each in chosen if each.motion.end <= until]
        used_until = max((each.motion.end for each in chosen), default=-math.inf)
        self._candidates = [c for c in self._candidates if c.motion.end > until and c.motion.start >= used_until]
        self._strokes = [stroke for stroke in self._strokes if stroke.end > used_until]
        return sorted(map(Candidate.match, chosen), key=lambda match: match.start)


class ActionTracker:
    def __init__(self, library: Library, still: float = STILL) -> None:
        """`still` must be what the library was recorded with."""
        self._still = still
        self._judge = Judge(library)
        self._hands: dict[int, Recogniser] = {}

    def step(self, t: float, hands: Sequence[Hand], poses: Mapping[int, Pose]) -> list[Match]:
        """`poses` has the article that each hand is in contact with, by the hand's id."""
        if not (self._judge.actions and (hands or self._hands)):
            return []
        lost = [id_ for id_, each in self._hands.items() if each.trail.is_lost(t)]
        matches = self._end(lost) if lost else []
        for hand in hands:
            if hand.id not in self._hands:
                self._hands[hand.id] = Recogniser(self._judge, Trail(t, hand, self._still))
            matches += self._hands[hand.id].step(t, hand, poses.get(hand.id))
        return matches

    def cut(self, hand: int) -> None:
        if hand in self._hands and self._hands[hand].trail.moving_since is not None:
            self._hands[hand].cut()

    def finish(self) -> list[Match]:
        """Ends every hand's trail. More frames may follow."""
        return self._end(list(self._hands))

    def _end(self, ids: list[int]) -> list[Match]:
        return [match for id_ in ids for match in self._hands.pop(id_).finish()]
