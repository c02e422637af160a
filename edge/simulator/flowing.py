"""Desk work that does not stop: actions that run into each other, signs with both hands, and unscripted motion."""

import cmath
from collections.abc import Sequence
from random import Random

import numpy as np

from edge.models.slds import sample
from edge.objects.actions.training import Span
from edge.objects.dynamics.course import hand_model
from edge.simulator.desk import FACING, GESTURES, PATH_STEPS, Desk, Side
from edge.simulator.render.arm import Arm
from edge.simulator.render.hand import FLAT, OPEN, PALM_RADIUS
from native.trails import TICK

# A pose, and the right fingertip's places in millimetres, with x ahead of the person. The left hand mirrors it.
SIGNS = {
    "clear_hands": (OPEN, (70j, 230j, 70j, 230j)),
    "push": (FLAT, (-60 + 130j, 90 + 130j, -60 + 130j, 90 + 130j)),
}
ARRIVING = 1.3
TETHER = 0.96
"""How much of its way from the start a fidgeting hand keeps at each tick, so that it stays in the picture."""


def in_a_row(desk: Desk, arm: Arm, facing: complex, names: Sequence[str], rest: float, chance: Random) -> list[Span]:
    """Each of `GESTURES` starts where the last one ended, after `rest` seconds, which may be none."""
    spans = []
    for name in names:
        (pose, path), seconds = GESTURES[name], chance.uniform(1.7, 2.4)
        frame, origin = facing * cmath.rect(chance.uniform(0.85, 1.15), chance.uniform(-0.15, 0.15)), arm.last.tip
        spans.append(Span(name, arm.last.t, arm.last.t + seconds))
        for step in range(1, PATH_STEPS + 1):
            arm.go(arm.last.t + seconds / PATH_STEPS, origin + frame * (path(step / PATH_STEPS) - path(0)), pose)
        if rest:
            arm.stay(arm.last.t + rest)
    desk.clock = arm.last.t
    return spans


def fidget(desk: Desk, arm: Arm, facing: complex, seconds: float, seed: int) -> None:
    """The hand rests, reaches and works as a sample of the learned hand dynamics does."""
    origin, away = arm.last.tip, 0j
    for along, across in sample(hand_model(), round(seconds / TICK), np.random.default_rng(seed), 0.5)[1].tolist():
        away = TETHER * away + complex(along, across) * facing * PALM_RADIUS
        arm.go(arm.last.t + TICK, origin + away, arm.last.pose)
    desk.clock = arm.last.t


def with_both_hands(desk: Desk, name: str, chance: Random, side: Side) -> Span:
    """One of `SIGNS`, by the person who was seated last, at `side`."""
    (pose, places), facing, size = SIGNS[name], FACING[side], chance.uniform(0.9, 1.1)
    middle, pace, start = (
        complex(chance.uniform(20, 80), chance.uniform(-40, 40)),
        chance.uniform(0.4, 0.55),
        desk.clock,
    )
    for arm in desk.stage.figures[-1].arms:
        arm.stay(start)
        for step, place in enumerate(places):
            tip = facing * (middle + size * complex(place.real, arm.side * place.imag))
            arm.go(start + ARRIVING + step * pace, tip, pose)
        arm.stay(arm.last.t + 0.3)
    desk.clock = start + ARRIVING + (len(places) - 1) * pace + 0.3
    return Span(name, start + ARRIVING, desk.clock - 0.3)
