"""Someone seated or standing at a table, with their hands at work."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from edge.geometry import Array
from training.world.body import HAND_AND_PALM, SIDES, Body, bone, hand_share
from training.world.grips import Grip, any_grip, close_fingers, fingertip
from training.world.skeleton import Skeleton, turn_about
from training.world.surface import UP, Surface, frame, joined, unit
from training.world.things import held_thing, loose_thing

RIGHT, AHEAD = np.array([-1.0, 0, 0]), np.array([0, -1.0, 0])
WIDEST_BEND = 1.15  # radians, at the wrist
PALM_AT = 0.62  # of the way from the wrist to the middle knuckle


class PosedHand(NamedTuple):
    palm: Array
    pointing: Array
    tip: Array
    elbow: Array
    wrist: Array
    radius: float
    holding: bool
    height: float
    """Of its lowest point, or of what it holds, over the table."""


class Person(NamedTuple):
    surface: Surface
    hands: list[PosedHand]
    landmarks: list[Array]
    """Parts that are often taken for hands: the face, elbows, shoulders, forearms and the belly."""
    edge: float
    """Where the table starts, in y."""


def any_person(body: Body, rng: Generator) -> Person:
    skeleton, clothes = Skeleton(body), body.dressed(rng)
    grips = [any_grip(rng) for _ in SIDES]
    for side, grip in zip(SIDES, grips, strict=True):
        close_fingers(skeleton, side, grip, rng)
    edge = _take_place(skeleton, rng)
    hands, things, beside = list[PosedHand](), list[Surface](), None
    for index in rng.permutation(2):
        hand, thing = _place_hand(skeleton, SIDES[index], grips[index], edge, beside, rng)
        hands.append(hand)
        things += thing
        beside = hand if rng.random() < 0.25 else None
    marks = [skeleton.joint(name) for name in ("eye.L", "head", "spine03", "upperarm01.L", "upperarm01.R")]
    marks += [hand.elbow + share * (hand.wrist - hand.elbow) for hand in hands for share in (0, 0.4)]
    posed = clothes._replace(vertices=body.skinned(skeleton.turns, skeleton.joints, clothes.vertices))
    return Person(joined([posed, *things]), hands, marks, edge)


def _take_place(skeleton: Skeleton, rng: Generator) -> float:
    seated = rng.random() < 0.55
    lean, twist = rng.uniform(0, 0.5 if seated else 0.8), rng.normal(0, 0.2)
    for name in ("spine05", "spine04", "spine03", "spine02"):
        skeleton.turn(name, turn_about(-RIGHT, lean / 4) @ turn_about(UP, twist / 4))
    skeleton.turn("neck02", turn_about(UP, rng.normal(0, 0.4)) @ turn_about(-RIGHT, rng.uniform(-0.5, 0.5)))
    for side in SIDES if seated else ():
        skeleton.turn(f"upperleg01.{side}", turn_about(RIGHT, 1.2))
        skeleton.turn(f"lowerleg01.{side}", turn_about(RIGHT, -1.2))
    hips = rng.uniform(-0.22, -0.12) if seated else rng.uniform(-0.08, 0.22)
    skeleton.joints += UP * hips - skeleton.joint("root")
    return float(-rng.uniform(0.13, 0.26))


def _place_hand(
    skeleton: Skeleton, side: str, grip: Grip, edge: float, beside: PosedHand | None, rng: Generator
) -> tuple[PosedHand, list[Surface]]:
    body, outward, wrist = skeleton.body, RIGHT * (-1 if side == "L" else 1), f"wrist.{side}"
    shoulder, rest = skeleton.joint(f"upperarm01.{side}"), body.hand_frame(side)
    height = 0.0 if rng.random() < 0.5 else float(np.exp(rng.uniform(np.log(0.02), np.log(0.25))))
    target = shoulder + outward * rng.normal(0.03, 0.17) + AHEAD * rng.uniform(0.2, 0.58)
    if beside:
        target, height = beside.palm + outward * rng.uniform(0.09, 0.2) - AHEAD * rng.uniform(-0.02, 0.1), beside.height
    target[1], target[2] = min(target[1], edge + 0.02), height + 0.06
    elbow_towards = outward * rng.uniform(0.3, 1.5) - UP - 0.3 * AHEAD
    skeleton.reach(side, target, elbow_towards)

    forearm = unit(skeleton.joint(wrist) - skeleton.joint(f"lowerarm01.{side}"))
    slope = -np.arcsin(forearm[2])
    pitch = np.clip(rng.uniform(*grip.pitch) + 0.3 * slope * bool(grip.gap), slope - WIDEST_BEND, slope + WIDEST_BEND)
    yaw = np.arctan2(forearm[1], forearm[0]) + rng.normal(0, 0.25)
    roll = rng.choice([rng.normal(0.15, 0.2), rng.uniform(0.3, 1.7), rng.uniform(1.7, 3)], p=(0.55, 0.4, 0.05))
    axes = Rotation.from_euler("ZYX", (yaw, pitch, roll * (-1 if side == "L" else 1))).as_matrix()
    skeleton.orient(wrist, axes @ rest.T)

    holding = grip.gap is not None and rng.random() < 0.6
    things = [held_thing(fingertip(skeleton, 1, side), fingertip(skeleton, 2, side), axes, rng)] if holding else []
    skin = body.skinned(skeleton.turns, skeleton.joints, body.vertices, hand_share(side) > 0.5)
    lowest = min(part[:, 2].min() for part in (skin, *(thing.vertices for thing in things)))
    before = skeleton.joint(wrist)
    for _ in range(4):  # an elbow stays out of the table
        skeleton.reach(side, before + UP * (height - lowest), elbow_towards)
        elbow = skeleton.joint(f"lowerarm01.{side}")
        if elbow[2] > 0.035 or elbow[1] > edge:
            break
        elbow_towards += 0.6 * UP
    along, lower = skeleton.joint(wrist) - elbow, f"lowerarm02.{side}"
    twist = frame(along, skeleton.turns[bone(f"lowerarm01.{side}")] @ rest[:, 2]).T @ axes[:, 2]
    skeleton.orient(
        lower, turn_about(along, 0.65 * np.arctan2(-twist[1], twist[2])) @ skeleton.turns[bone(f"lowerarm01.{side}")]
    )
    skeleton.orient(wrist, axes @ rest.T)

    shift = skeleton.joint(wrist) - before
    things = [thing.moved(np.eye(3), shift) for thing in things]
    at, knuckle = skeleton.joint(wrist), skeleton.joint(f"finger3-1.{side}")
    ends = [fingertip(skeleton, 2, side), *(skeleton.joint(f"finger2-{part}.{side}") for part in (2, 3))]
    tip = max(ends, key=lambda end: float(end @ unit(axes[:, 0] - 0.5 * UP)))
    if not holding and rng.random() < 0.3:  # near the fingers, but not in them
        things.append(loose_thing(tip + rng.normal(0, 0.06, 3) + 0.05 * axes[:, 0], rng))
    radius = HAND_AND_PALM * float(np.linalg.norm(knuckle - at))
    palm = at + PALM_AT * (knuckle - at) - 0.2 * radius * axes[:, 2]
    return PosedHand(palm, axes[:, 0], tip, elbow, at, radius, holding, lowest + shift[2]), things
