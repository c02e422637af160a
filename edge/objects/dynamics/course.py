"""What a hand is doing and where it will be, by a switching linear dynamic system of its steps.

A step is one tick's movement in palm radii, along and across the arm.
"""

import json
from collections import deque
from functools import cache
from pathlib import Path
from typing import Literal, get_args

import numpy as np

from edge.extraction.sight import Hand
from edge.models.slds import Filter, Slds
from edge.objects.shapes.silhouettes import forward
from native.trails import TICK, ticks_between

Phase = Literal["rest", "reach", "work", "retract"]
PHASES: tuple[Phase, ...] = get_args(Phase)
FILE = Path(__file__).with_name("hand_dynamics.json")
RECALLED = 10
"""Ticks. Older steps change the estimate too little to be worth filtering."""
FAR, LATELY = 2.5, 20
"""One swing of quick work moves like a reach. A true reach gets this many palm radii away in this many ticks."""
LASTING: dict[Phase, float] = {"rest": 0.25, "reach": 0.1, "work": 0.4, "retract": 0.1}
"""Seconds before each is told."""


@cache
def hand_model() -> Slds:
    """Regime r belongs to phase r % 4."""
    stored = json.loads(FILE.read_bytes())
    return Slds(*(np.array(stored[name]) for name in Slds._fields))


class Course:
    """One hand's. Steps are only noted until something is asked, so a hand in plain view costs next to nothing."""

    def __init__(self, t: float, hand: Hand) -> None:
        self.seen, self._clock, self._hand = t, t, hand
        self._filter = Filter(hand_model())
        self._steps: deque[complex] = deque(maxlen=RECALLED)
        self._points = deque([complex(*hand.centre)], maxlen=LATELY)
        self._ahead: list[complex] = []
        self._phase: Phase | None = None
        self._trying: tuple[Phase, float] = "rest", t

    def follow(self, t: float, hand: Hand) -> None:
        before, now, unit = complex(*self._hand.centre), complex(*hand.centre), forward(hand)
        for clock, point in ticks_between(self._clock, self.seen, before, t, now):
            self._clock = clock
            self._steps.append((point - self._points[-1]) / unit)
            self._points.append(point)
        if self._ahead:
            self._filter, self._ahead = Filter(hand_model()), []
        self.seen, self._hand = t, hand

    def shift(self, t: float) -> complex:
        """How far the hand will have gone by then from where it was last seen, in pixels."""
        self._catch_up()
        ticks = max((t - self._clock) / TICK, 0)
        self._ahead = self._ahead or [self._points[-1]]
        while len(self._ahead) < ticks + 1 - 1e-6:
            self._filter.step(None)
            self._ahead.append(self._ahead[-1] + complex(*self._filter.estimate) * forward(self._hand))
        return complex(np.interp(ticks, np.arange(len(self._ahead)), self._ahead)) - complex(*self._hand.centre)

    def new_phase(self) -> tuple[Phase, float] | None:
        """The phase that has just been confirmed, and when it began. Ask after every `follow`."""
        phase = self._likeliest()
        if phase != self._trying[0]:
            self._trying = phase, self.seen
        if phase == self._phase or self.seen - self._trying[1] < LASTING[phase]:
            return None
        self._phase = phase
        return self._trying

    def _likeliest(self) -> Phase:
        self._catch_up()
        phase = PHASES[int(self._filter.chances.reshape(-1, len(PHASES)).sum(axis=0).argmax())]
        way = (self._points[-1] - self._points[0]) / forward(self._hand)
        if phase in ("rest", "work"):
            return phase
        return "work" if abs(way) < FAR else "reach" if way.real > 0 else "retract"

    def _catch_up(self) -> None:
        if len(self._steps) == RECALLED:
            self._filter = Filter(hand_model())
        while self._steps:
            step = self._steps.popleft()
            self._filter.step(np.array([step.real, step.imag]))
