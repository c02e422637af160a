"""Pickup, putdown and press: a belief network for each, rolled out over one hand's visit to one place."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from importlib.resources import files
from math import inf
from typing import Literal, NamedTuple

import numpy as np
from pydantic import BaseModel

from edge.extraction.sight import Hand
from edge.geometry import Array, Box
from edge.models.belief import Example, Network, fading

FILE = "handling.json"
TICK = 1 / 15
GRASP_RADII = 1.3  # how far from the fingers a thing in the hand can be
BREAK_S = 0.25  # between two visits
CONTEXT_S = 0.3  # of the way there and back
# The roots' steps, in palm radii and seconds.
GAPS, SPEEDS, CLOSINGS, DWELLS = (0.01, 0.4, 0.8, GRASP_RADII), (1.0, 2.5, 5.0, 10.0), (-2.0, 2.0), (0.1, 0.4, 0.8, 1.2)
ROOTS = GAPS, SPEEDS, CLOSINGS, DWELLS
Act = Literal["pickup", "putdown", "press"]
HALF_LIVES_S: dict[Act, float] = {"pickup": 2.0, "putdown": 2.0, "press": 0.15}
"""A hand may linger where it has put something. If it lingers on a button, that was no press."""
BELIEVED: dict[Act, float] = {"pickup": 0.03, "putdown": 0.03, "press": 0.5}
"""Less is asked of a pickup or a putdown, because the table has already shown that something moved."""
Past = Iterable[tuple[float, Sequence[Hand]]]
Span = tuple[float, float]


class Phase(IntEnum):
    """A visit goes through the first three if it is the action, and through the others if it is anything else."""

    REACHING, ACTING, LEAVING, COMING, STAYING, GOING = range(6)


@dataclass(frozen=True, slots=True, eq=False)
class Visit:
    hand: int
    start: float
    end: float
    radius: float
    ticks: Array
    roots: Array

    def example(self, act: Span | None) -> Example:
        """`act` is when the action was done, if it was on this visit."""
        phases = np.digitize(self.ticks, act or (self.start, self.end))
        return Example(self.roots, phases + (Phase.REACHING if act else Phase.COMING))


class Verdict(NamedTuple):
    belief: float
    hand: int
    start: float
    end: float
    visit: Visit


class Handling(BaseModel):
    version: Literal[1] = 1
    networks: dict[Act, Network]

    def likeliest(self, act: Act, visits: Iterable[Visit]) -> Verdict | None:
        """The visit on which the act was done, if it is believed of any."""
        best = max((self._judge(act, visit) for visit in visits), key=lambda verdict: verdict.belief, default=None)
        return best if best and best.belief >= BELIEVED[act] else None

    def _judge(self, act: Act, visit: Visit) -> Verdict:
        """The belief as the visit ends, and the part of the visit that is most like the act."""
        phases = self.networks[act].roll_out(visit.roots)
        acting = phases[:, Phase.ACTING]
        belief = fading(acting + phases[:, Phase.LEAVING], HALF_LIVES_S[act] / TICK)[-1]
        during = visit.ticks[acting >= acting.max() / 2]
        return Verdict(float(belief), visit.hand, float(during[0]), float(during[-1]), visit)


def learn_network(examples: Sequence[Example]) -> Network:
    return Network.learn(examples, len(Phase), [len(steps) + 1 for steps in ROOTS])


@cache
def shipped_handling() -> Handling:
    return Handling.model_validate_json((files(__package__) / FILE).read_bytes())


def visits(past: Past, box: Box, since: float, until: float = inf, reach: float = 0) -> list[Visit]:
    """Each time that a hand's fingers, or a tool that reaches so many radii farther, were within grasp of the box."""
    tracks: dict[int, list[tuple[float, ...]]] = {}
    for t, hands in past:
        for hand in hands if since - BREAK_S - CONTEXT_S <= t <= until + CONTEXT_S else ():
            tracks.setdefault(hand.id, []).append((t, hand.radius, *hand.centre, *hand.tip))
    span = since - BREAK_S, until
    return [visit for hand, track in tracks.items() for visit in _visits(hand, np.array(track), box, span, reach)]


def _visits(hand: int, track: Array, box: Box, span: Span, reach: float) -> list[Visit]:
    times, radius, centre, tip = track[:, 0], track[:, 1], track[:, 2:4], track[:, 4:]
    shift = reach * radius[:, None] * (tip - centre) / (np.linalg.norm(tip - centre, axis=1, keepdims=True) + 1e-6)
    fingers = np.stack([tip, (tip + centre) / 2]) + shift
    gap = np.linalg.norm(fingers - np.clip(fingers, box[:2], box[2:]), axis=2).min(axis=0) / radius
    near = times[(gap < GRASP_RADII) & (times >= span[0]) & (times <= span[1])]
    if not len(near):
        return []
    later, earlier = (np.column_stack([np.interp(times + s, times, axis) for axis in centre.T]) for s in (TICK, -TICK))
    toward, velocity = box.centre - fingers[0], (later - earlier) / (2 * TICK)
    closing = (toward * velocity).sum(axis=1) / (np.linalg.norm(toward, axis=1) + radius) / radius
    cues = np.column_stack([gap, np.linalg.norm(velocity, axis=1) / radius, closing])
    runs = np.split(near, np.flatnonzero(np.diff(near) > BREAK_S) + 1)
    return [_visit(hand, float(run[0]), float(run[-1]), float(radius.mean()), times, cues) for run in runs]


def _visit(hand: int, start: float, end: float, radius: float, times: Array, cues: Array) -> Visit:
    ticks = np.arange(max(start - CONTEXT_S, times[0]), min(end + CONTEXT_S, times[-1]) + TICK / 2, TICK)
    gap, speed, closing = (np.interp(ticks, times, cue) for cue in cues.T)
    dwell = TICK * np.cumsum((gap < GRASP_RADII) & (speed < SPEEDS[2]))
    roots = [np.digitize(cue, steps) for cue, steps in zip((gap, speed, closing, dwell), ROOTS, strict=True)]
    return Visit(hand, start, end, radius, ticks, np.column_stack(roots))
