"""Makes edge/objects/dynamics/hand_dynamics.json from the simulator's desks: `python -m training.hand_dynamics`."""

import json
from random import Random
from typing import Any

import numpy as np

from edge.geometry import Array
from edge.models.slds import Slds
from edge.models.slds_learning import from_labels
from edge.objects.dynamics.course import FILE, PHASES
from edge.simulator.desk import GESTURES, Desk
from native.trails import TICK

DESKS = 24
REST, REACH, WORK, RETRACT = range(len(PHASES))
STILL, BRISK = 0.02, 0.13
"""Palm radii a tick."""
JITTER = 0.04
"""The tracker's, in palm radii."""
SLOWEST = 2.5
"""The simulator's people are brisk, so their time is stretched by up to this much."""


def performance(seed: int) -> tuple[Array, Array]:
    """A hand's steps as a tracker would see them, and their regimes.

    Each phase has a second regime, 4 on: for dead stillness, for slowing down, or for brisk work.
    """
    desk, rng = _scripted(seed), np.random.default_rng(seed)
    gestures: list[dict[str, Any]] = desk.truth()["gestures"]
    times = np.arange(0, desk.stage.seconds, TICK / SLOWEST ** rng.uniform(-0.2, 1))
    arms = [desk.stage.figures[0].postures(t)[0] for t in times.tolist()]
    palms = np.convolve(np.pad([arm.palm for arm in arms], 2, "edge"), np.array([1, 2, 3, 2, 1]) / 9, "valid")
    units = np.array([(arm.tip - arm.elbow) / abs(arm.tip - arm.elbow) * arm.radius for arm in arms])[1:]
    steps = np.diff(palms) / units
    away = np.diff(np.abs(palms - desk.stage.figures[0].place)) > 0
    phases = np.where(np.abs(steps) < STILL, REST, np.where(away, REACH, RETRACT))
    second = np.where(phases == REST, np.abs(steps) < STILL / 4, np.gradient(np.abs(steps)) < 0)
    for gesture in gestures:
        during = (gesture["start"] < times[1:]) & (times[1:] <= gesture["end"])
        phases[during], second[during] = WORK, np.abs(steps[during]).mean() > BRISK
    noise = np.diff(rng.normal(0, JITTER * rng.uniform(0.3, 1.7), (len(times), 2)), axis=0)
    return np.column_stack([steps.real, steps.imag]) + noise, phases + len(PHASES) * second


def _scripted(seed: int) -> Desk:
    desk, chance = Desk(seed), Random(seed)
    mug = desk.thing("mug", (0.5, 0.5))
    for name in chance.sample(sorted(GESTURES), 3):
        desk.gesture(name, mug)
        desk.move(mug, (chance.uniform(0.2, 0.8), chance.uniform(0.2, 0.8)))
    desk.touch(mug, 0.5)
    return desk


def learned() -> Slds:
    sequences, labels = zip(*map(performance, range(DESKS)), strict=True)
    sequences, labels = (*sequences, *(each * (1, -1) for each in sequences)), labels * 2  # Left hands too.
    return from_labels(sequences, labels, order=4, blur=1e-4)


if __name__ == "__main__":
    FILE.write_text(json.dumps({name: values.tolist() for name, values in learned()._asdict().items()}) + "\n")
