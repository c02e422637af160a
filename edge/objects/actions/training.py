"""Learns actions from what hands did during spans of time."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple, Protocol

import numpy as np

from edge.errors import InputError
from edge.extraction.sight import Hand
from edge.models.hmm_shapes import learn_shape
from edge.objects.actions.library import Action, Judge, Library, Model
from edge.objects.actions.motion import MAX_STROKES, Motion, motions_ending
from edge.objects.actions.tracker import ActionTracker, Match
from edge.objects.article import Pose
from native.trails import MAX_SECONDS, STILL, Stroke, Trail

TOLERANCE = 1.5
"""Nats a step by which a motion may score under the examples' mean."""
LEAST_TOLERANCE = 0.8
"""The same, when the recording shows other motion that is much like the action."""
SIZE_SLACK = 1.8
TIME_SLACK = 2.0
WINDING_SLACK = 1.6
REPEATING = 8.5
"""A winding between those of two swings and three. Once there and back is no different from a reach."""
PLACE_SLACK = 0.35
"""As a share of the article's size."""
LONGEST_REST = 0.25
HESITATION = 0.3
"""Seconds of stillness that mean nothing: any action may hold them, and none needs them around it."""


class Claim(Protocol):
    """An action as it was reported."""

    @property
    def name(self) -> str: ...
    @property
    def start(self) -> float: ...
    @property
    def end(self) -> float: ...


class Span(NamedTuple):
    name: str
    start: float
    end: float
    hand: int | None = None
    """By default, the hand that moves most."""

    def __str__(self) -> str:
        return f"{self.name} at {self.start:g}-{self.end:g} s"

    def holds(self, start: float, end: float) -> bool:
        """Whether this and another interval share most of the shorter of the two."""
        return 2 * (min(self.end, end) - max(self.start, start)) > min(self.end - self.start, end - start)

    def is_among(self, claims: Iterable[Claim]) -> bool:
        return any(claim.name == self.name and self.holds(claim.start, claim.end) for claim in claims)


class Example(NamedTuple):
    motion: Motion
    rest_after: float


class Recording:
    """The strokes of every hand, cut just as the recogniser cuts them."""

    def __init__(self, still: float = STILL) -> None:
        self._still = still
        self._trails: dict[int, Trail] = {}
        self._strokes: dict[int, list[Stroke]] = {}
        self._frames: list[tuple[float, list[Hand], dict[int, Pose]]] = []

    def add(self, t: float, hands: Sequence[Hand], poses: Mapping[int, Pose]) -> None:
        if hands or self._trails:
            self._frames.append((t, list(hands), dict(poses)))
        self._end([id_ for id_, trail in self._trails.items() if trail.is_lost(t)])
        for hand in hands:
            if hand.id not in self._trails:
                self._trails[hand.id] = Trail(t, hand, self._still)
            self._strokes.setdefault(hand.id, []).extend(self._trails[hand.id].step(t, hand, poses.get(hand.id)))

    def example(self, span: Span) -> Example:
        """The motion that a span points at: from the rest nearest its start to the rest nearest its end."""
        self._end(list(self._trails))
        found = [example for id_ in self._strokes if span.hand in (None, id_) and (example := self._during(span, id_))]
        if not found:
            raise InputError(f"{span}: no hand moves then. See what is tracked with `catwalk replay --annotate`.")
        best = max(found, key=lambda example: example.motion.shape.length)
        if best.motion.seconds > min(3 * (span.end - span.start) + 1, MAX_SECONDS):
            moving = f"{best.motion.start:.1f} to {best.motion.end:.1f} s"
            raise InputError(f"{span}: the hand moves from {moving}. It must rest just before and after the action.")
        if len(best.motion.strokes) > MAX_STROKES:
            raise InputError(
                f"{span}: the hand stops more than {MAX_STROKES - 1} times. Give each action its own span."
            )
        return best

    def matches(self, library: Library) -> list[Match]:
        """What a library finds in the recording."""
        tracker = ActionTracker(library, self._still)
        return [match for frame in self._frames for match in tracker.step(*frame)] + tracker.finish()

    def motions(self) -> Iterator[Motion]:
        for strokes in self._strokes.values():
            for end in range(1, len(strokes) + 1):
                yield from motions_ending(strokes[max(end - MAX_STROKES, 0) : end])

    def _during(self, span: Span, hand: int) -> Example | None:
        strokes = self._strokes[hand]
        inside = [index for index, stroke in enumerate(strokes) if span.holds(stroke.start, stroke.end)]
        if not inside:
            return None
        after = inside[-1] + 1
        return Example(
            Motion(strokes[inside[0] : after]), strokes[after].rest_before if after < len(strokes) else math.inf
        )

    def _end(self, ids: list[int]) -> None:
        for id_ in ids:
            self._strokes[id_] += self._trails.pop(id_).finish()


def learn(recording: Recording, spans: Sequence[Span]) -> Library:
    """One action for each name. Raises InputError for a span in which there is nothing to learn from."""
    examples: dict[str, list[Example]] = {}
    for span in spans:
        examples.setdefault(span.name, []).append(recording.example(span))
    drafts = Library().updated(_draft(name, each) for name, each in examples.items())
    return Library().updated(_calibrated(draft, examples[draft.name], recording) for draft in drafts.actions)


def _draft(name: str, examples: list[Example]) -> Action:
    motions = [example.motion for example in examples]
    on_article = all(motion.is_on_article for motion in motions)
    views = [(on_article and motion.from_article) or motion.from_person for motion in motions]
    paths = [motion.path * np.exp(-1j * view.angle) for motion, view in zip(motions, views, strict=True)]
    place = _shifted([view.place.real for view in views]), _shifted([view.place.imag for view in views])
    rest = min(min(example.motion.rest_before, example.rest_after) for example in examples)
    pause = _usual([motion.longest_pause for motion in motions])[1]
    return Action(
        name=name,
        place=place if on_article else None,
        spread=_scaled([view.spread for view in views], SIZE_SLACK),
        winding=_windings([motion.shape.winding for motion in motions]),
        seconds=_scaled([motion.seconds for motion in motions], TIME_SLACK),
        rest=round(min(max(rest - HESITATION, 0) / 2, LONGEST_REST), 3),
        pause=round(min(max(1.5 * pause, HESITATION), MAX_SECONDS), 3),
        threshold=0.0,
        model=Model.of(learn_shape(paths)),
    )


def _calibrated(action: Action, examples: list[Example], recording: Recording) -> Action:
    """Raises the threshold past whatever else in the recording comes close, as far as the examples allow."""
    judge = Judge(Library(actions=(action,)))
    own = [score for example in examples for _, score in judge.scores(example.motion)]
    highest = min(fmean(own) - LEAST_TOLERANCE, max(min(own) - 0.2, fmean(own) - TOLERANCE))
    rivals = [
        score + 0.1
        for motion in recording.motions()
        for _, score in judge.scores(motion)
        if score + 0.1 < highest and all(motion.is_apart(example.motion) for example in examples)
    ]
    return action.model_copy(update={"threshold": round(max([fmean(own) - TOLERANCE, *rivals]), 3)})


def _windings(values: list[float]) -> tuple[float, float]:
    """Motion that repeats may do so half or twice as often, as long as it still repeats."""
    least, greatest = _scaled(values, WINDING_SLACK)
    if least < REPEATING:
        return least, greatest
    least, greatest = _scaled(values, 2)
    return max(least, REPEATING), greatest


def _scaled(values: list[float], factor: float) -> tuple[float, float]:
    least, greatest = _usual(values)
    return round(least / factor, 4), round(greatest * factor, 4)


def _shifted(values: list[float]) -> tuple[float, float]:
    least, greatest = _usual(values)
    return round(least - PLACE_SLACK, 4), round(greatest + PLACE_SLACK, 4)


def _usual(values: list[float]) -> tuple[float, float]:
    """The range without a tenth at each end, so that one badly tracked example in many does not widen it."""
    ordered, odd = sorted(values), len(values) // 10
    return ordered[odd], ordered[-1 - odd]
