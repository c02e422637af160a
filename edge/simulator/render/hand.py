"""A right hand with jointed fingers. The wrist is at 0, the fingers point along x and the thumb is towards -y."""

import cmath
import math
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from edge.geometry import Array, Box, Image
from edge.simulator.render.relief import Joint, Relief
from edge.simulator.render.sprite import Colour, Sprite, mottle, unit

PALM = 62 + 0j
"""The middle of the hand."""
PALM_RADIUS = 42
WRIST_RADIUS = 28
BOUNDS = Box(-30, -112, 204, 92)


class Pose(NamedTuple):
    """Each finger is 0 when straight and 1 when curled up; the thumb is 0 when stuck out and 1 when tucked in."""

    forefinger: float
    middle: float
    ring: float
    little: float
    thumb: float
    spread: float

    def towards(self, other: "Pose", share: float) -> "Pose":
        return Pose(*(mine + (theirs - mine) * share for mine, theirs in zip(self, other, strict=True)))


OPEN = Pose(0.03, 0.02, 0.03, 0.05, 0.0, 1.0)
FLAT = Pose(0.05, 0.05, 0.05, 0.05, 0.6, 0.1)
RELAXED = Pose(0.2, 0.25, 0.3, 0.33, 0.45, 0.45)
PINCH = Pose(0.4, 0.42, 0.58, 0.68, 0.95, 0.05)
GRASP = Pose(0.42, 0.42, 0.45, 0.48, 0.55, 0.5)
POINT = Pose(0.1, 0.85, 0.95, 1.0, 0.85, 0.2)
FIST = Pose(1.0, 1.0, 1.0, 1.0, 1.0, 0.0)


class Finger(NamedTuple):
    knuckle: complex
    bones: tuple[float, float, float]
    radius: float
    splay: float


FINGERS = (
    Finger(92 - 28j, (42, 24, 16), 9.8, -0.2),
    Finger(96 - 8j, (46, 28, 17), 10, -0.02),
    Finger(91 + 11.5j, (43, 26, 17), 9.4, 0.17),
    Finger(82 + 29j, (34, 19, 15), 8.4, 0.42),
)
FULL_CURL = (1.15, 2.5, 3.1)
"""How far below level each bone of a curled finger points, in radians."""


def _finger(finger: Finger, curl: float, spread: float) -> list[Joint]:
    direction = cmath.rect(1, finger.splay * (1.15 * spread - 0.15))
    joints = [Joint(finger.knuckle, 4 + 6 * curl, finger.radius + 1)]
    for bone, bend, girth in zip(finger.bones, FULL_CURL, (0.97, 0.84, 0.74), strict=True):
        at, height, _ = joints[-1]
        pitch = bend * curl
        joints.append(
            Joint(at + direction * bone * math.cos(pitch), height - bone * math.sin(pitch), finger.radius * girth)
        )
    return joints


def _thumb(tuck: float) -> list[Joint]:
    joints = [Joint(16 - 15j, -4, 17)]
    for bone, out, tucked, radius in ((47, -0.8, -0.58, 12.5), (33, -0.78, -0.05, 10.5), (23, -0.9, 0.4, 8.6)):
        at, height, _ = joints[-1]
        joints.append(Joint(at + cmath.rect(bone, out + (tucked - out) * tuck), height - 4 - 7 * tuck, radius))
    return joints


@lru_cache(maxsize=256)
def fingertip(pose: Pose) -> complex:
    """Where the hand touches things: the farthest part of the forefinger."""
    return max((joint.at for joint in _finger(FINGERS[0], pose.forefinger, pose.spread)), key=lambda at: at.real)


def _build(pose: Pose, relief: Relief) -> list[list[Joint]]:
    digits = [_finger(finger, curl, pose.spread) for finger, curl in zip(FINGERS, pose, strict=False)]
    relief.limb(Joint(-60, 0, WRIST_RADIUS + 1), Joint(8, 0, WRIST_RADIUS - 0.5), 0.7)
    relief.limb(Joint(8, 0, WRIST_RADIUS - 1), Joint(62 + 2j, 1, 36), 0.56)
    for knuckle, *_ in digits:
        relief.limb(Joint(14 + knuckle.at.imag * 0.4j, 0, 16), knuckle._replace(radius=knuckle.radius + 1.5))
    webs = [Joint(0.75 * knuckle.at + 0.25 * joint.at, joint.height - 2, 8) for knuckle, joint, *_ in digits]
    digits.append(_thumb(pose.thumb))
    for start, end in (*pairwise(webs), (digits[-1][1]._replace(radius=12), Joint(72 - 26j, -2, 14))):
        relief.limb(start, end, 0.6)
    for digit in digits:
        for start, end in pairwise(digit):
            relief.limb(start, end)
    return digits


def _marks(relief: Relief, digits: list[list[Joint]]) -> tuple[Array, Array]:
    """Where the nails are, and where the skin is flushed over the joints."""
    nails, flush = np.zeros_like(relief.x), np.zeros_like(relief.x)
    for *joints, last, tip in digits:
        run = tip.at - last.at
        on_top = relief.height < last.height + last.radius + 2
        if run.real > 0 and abs(run) > 6:
            nails += relief.spot(tip.at - run * 0.05, unit(run), abs(run) * 0.42, tip.radius * 0.75) * on_top
        for joint in (*joints[-2:], last):
            flush += relief.spot(joint.at, 1, 5, joint.radius * 0.8) * (relief.height < joint.height + joint.radius + 6)
    return np.minimum(nails, 1), relief.blurred(np.minimum(flush, 1), 1.5)


@lru_cache(maxsize=96)
def _layers(pose: Pose, detail: float) -> Image:
    """What every hand in this pose shares: the light on skin, nails and joints, and the outline."""
    relief = Relief(BOUNDS, detail)
    nails, flush = _marks(relief, _build(pose, relief))
    rng = np.random.default_rng(0)
    shade = relief.shade(1.3) * (1 + 0.014 * mottle(nails.shape, (7 + 4j) * detail, rng))
    cover = relief.cover() * np.clip((relief.x - BOUNDS.left) / 22, 0, 1)  # fades into the forearm
    return np.asarray(np.clip(np.dstack([shade, shade * nails, shade * flush, cover]) * 255, 0, 255), np.uint8)


@lru_cache(maxsize=160)
def hand_sprite(pose: Pose, skin: Colour, nails: Colour, detail: float) -> Sprite:
    tone = np.array(skin)
    mix = np.zeros((4, 4))
    mix[:3, :3], mix[3, 3] = np.column_stack([tone, nails - tone, tone * (-0.1, -0.11, -0.04)]) / 255, 1
    layers = _layers(pose, detail)
    left, top, width, height = cv2.boundingRect(layers[..., 3].copy())
    bgra = np.asarray(cv2.transform(layers[top : top + height, left : left + width], mix), np.uint8)
    return Sprite.of(bgra, detail, -complex(BOUNDS.left, BOUNDS.top) * detail - complex(left, top))
