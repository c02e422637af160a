"""What fingers do at a table."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from edge.geometry import Array
from training.world.skeleton import Skeleton, turn_about
from training.world.surface import unit

FULL_CURL = np.array([1.35, 1.65, 0.9])  # radians at a finger's three joints
CURL_AT_REST = 0.17


class Grip(NamedTuple):
    share: float
    curls: tuple[float, float, float, float]
    """From the forefinger on: 0 is straight, and 1 a fist."""
    gap: tuple[float, float] | None
    """Between the thumb and the forefinger, if they oppose each other."""
    pitch: tuple[float, float]
    """How far the hand points down, in radians."""


GRIPS = {
    "flat": Grip(0.12, (0.02, 0.02, 0.02, 0.02), None, (-0.15, 0.25)),
    "relaxed": Grip(0.15, (0.2, 0.27, 0.32, 0.35), None, (-0.3, 0.6)),
    "pinch": Grip(0.14, (0.42, 0.45, 0.55, 0.6), (0.002, 0.03), (-0.2, 0.9)),
    "pinch, others tucked": Grip(0.12, (0.42, 0.7, 0.88, 0.92), (0.002, 0.03), (-0.2, 0.9)),
    "pinch, others spread": Grip(0.05, (0.45, 0.25, 0.18, 0.1), (0.002, 0.03), (-0.2, 0.8)),
    "claw": Grip(0.14, (0.28, 0.3, 0.33, 0.33), (0.03, 0.08), (-0.2, 1.0)),
    "wrap": Grip(0.13, (0.52, 0.58, 0.62, 0.62), (0.02, 0.06), (-0.3, 0.7)),
    "point": Grip(0.06, (0.08, 0.8, 0.88, 0.9), None, (-0.1, 0.7)),
    "fist": Grip(0.09, (0.85, 0.9, 0.92, 0.92), (0.01, 0.03), (-0.3, 0.6)),
}


def any_grip(rng: Generator) -> Grip:
    grips = list(GRIPS.values())
    return grips[rng.choice(len(grips), p=[grip.share for grip in grips])]


def fingertip(skeleton: Skeleton, finger: int, side: str) -> Array:
    body = skeleton.body
    return skeleton.carried(f"finger{finger}-3.{side}", body.vertices[body.tip(finger, side)])


def close_fingers(skeleton: Skeleton, side: str, grip: Grip, rng: Generator) -> None:
    """The arm must still be at rest."""
    forward, across, back = skeleton.body.hand_frame(side).T
    to_thumb = across * (-1 if side == "L" else 1)
    together, spread = rng.normal(0, 0.06), rng.uniform(-0.16, 0.08)
    at_knuckles = rng.uniform(0.55, 1.3)
    for finger, curl, outward in zip(range(2, 6), grip.curls, (1, 0, -0.8, -1.8), strict=True):
        angles = FULL_CURL * np.clip(curl + together + rng.normal(0, 0.05), -0.03, 1)
        angles *= (min(at_knuckles, 1.15 / max(curl, 0.1)), min(2 - at_knuckles, 1.1 / max(curl, 0.1)), 1)
        names = [f"finger{finger}-{part}.{side}" for part in (1, 2, 3)]
        hinge = np.cross(back, skeleton.joint(names[1]) - skeleton.joint(names[0]))
        for name, angle in reversed(list(zip(names, angles, strict=True))):
            skeleton.turn(name, turn_about(hinge, angle - CURL_AT_REST))
        skeleton.turn(names[0], turn_about(np.cross(forward, to_thumb), outward * spread + rng.normal(0, 0.03)))

    base = f"finger1-1.{side}"
    if grip.gap:
        pad = (fingertip(skeleton, 2, side) + skeleton.joint(f"finger2-3.{side}")) / 2
        if grip.curls[0] > 0.7:
            pad = skeleton.joint(f"finger2-2.{side}")
        target = pad + unit(rng.uniform(0.2, 1) * to_thumb - 0.6 * forward - 0.5 * back) * (
            0.01 + rng.uniform(*grip.gap)
        )
    else:
        target = (
            skeleton.joint(f"finger2-1.{side}") + to_thumb * rng.uniform(0.025, 0.1) - back * rng.uniform(0.01, 0.04)
        )
    hinge = np.cross(fingertip(skeleton, 1, side) - skeleton.joint(base), -to_thumb - 0.6 * back)
    for _ in range(rng.integers(1, 6)):
        if np.linalg.norm(fingertip(skeleton, 1, side) - skeleton.joint(base)) > np.linalg.norm(
            target - skeleton.joint(base)
        ):
            for part in (3, 2):
                skeleton.turn(f"finger1-{part}.{side}", turn_about(hinge, 0.13))
    skeleton.aim(base, fingertip(skeleton, 1, side), target)
