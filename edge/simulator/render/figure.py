"""A person at the table: two arms, and a trunk that leans in when a hand reaches far."""

import cmath
import math
from dataclasses import dataclass, field
from typing import NamedTuple

from edge.simulator.render import looks as art
from edge.simulator.render.arm import Arm, Moment
from edge.simulator.render.hand import PALM, PALM_RADIUS, fingertip, hand_sprite
from edge.simulator.render.looks import FOREARM, HALF_SHOULDERS, UPPER_ARM, Looks
from edge.simulator.render.sprite import Placed, ease, unit

REACH = 800
"""From shoulder to fingertip, as it seems from above: the shoulder is nearer the camera, so it is seen farther out."""
ELBOW_OUT = 0.75
"""The forearm's angle to the line of the reach when the hand is drawn right in."""
LEAN_SECONDS = 0.8
LEAN_DEPTH = 420
HEAD_AHEAD = 70
HEAD_RADIUS = 105


class Posture(NamedTuple):
    shoulder: complex
    elbow: complex
    wrist: complex
    palm: complex
    tip: complex
    pointing: complex
    """The hand's direction, and as its length the hand's scale."""

    @property
    def radius(self) -> float:
        return PALM_RADIUS * abs(self.pointing)

    def covers(self, point: complex) -> bool:
        """Whether the arm or the hand lies over that point."""
        bones = ((self.shoulder, self.elbow), (self.elbow, self.wrist), (self.wrist, self.tip))
        return any(_distance(point, start, end) < 1.3 * self.radius for start, end in bones)


def _distance(point: complex, start: complex, end: complex) -> float:
    along = min(max(((point - start) / (end - start)).real, 0), 1)
    return abs(point - start - along * (end - start))


@dataclass
class Figure:
    name: str
    looks: Looks
    place: complex
    """Between the shoulders, when upright."""
    facing: complex
    arms: list[Arm] = field(default_factory=list)
    leans: list[tuple[float, float]] = field(default_factory=list)
    """From when to when the person bends over the table."""
    _drawn: dict[object, tuple[object, list[Placed]]] = field(default_factory=dict)

    def neck(self, t: float, moments: list[Moment]) -> complex:
        bent = max((min(ease((t - a) / LEAN_SECONDS), ease((b - t) / LEAN_SECONDS)) for a, b in self.leans), default=0)
        neck = self.place + self.facing * LEAN_DEPTH * bent
        for arm, moment in zip(self.arms, moments, strict=True):
            stretch = moment.tip - self._shoulder(neck, arm)
            neck += unit(stretch) * max(abs(stretch) - REACH * self.looks.size, 0)
        return neck

    def postures(self, t: float) -> list[Posture]:
        moments = [arm.at(t) for arm in self.arms]
        neck = self.neck(t, moments)
        return [self.posture(arm, moment, neck) for arm, moment in zip(self.arms, moments, strict=True)]

    def head_covers(self, t: float, point: complex) -> bool:
        head = self.neck(t, [arm.at(t) for arm in self.arms]) + self.facing * HEAD_AHEAD
        return abs(point - head) < HEAD_RADIUS

    def draw(self, t: float, detail: float, shadows: complex) -> list[Placed]:
        """`shadows` is the way that shadows fall."""
        moments = [arm.at(t) for arm in self.arms]
        neck = self.neck(t, moments)
        placed: list[Placed] = []
        for arm, moment in sorted(zip(self.arms, moments, strict=True), key=lambda pair: pair[1].lift):
            if self._drawn.get(arm, (None,))[0] != (moment, neck):
                self._drawn[arm] = (moment, neck), self._draw_arm(arm, moment, neck, detail, shadows)
            placed += self._drawn[arm][1]
        if self._drawn.get("trunk", (None,))[0] != neck:
            trunk = Placed.turned(art.trunk(self.looks, detail / 2), neck, self.facing * self.looks.size)
            self._drawn["trunk"] = neck, [trunk]
        return placed + self._drawn["trunk"][1]

    def _shoulder(self, neck: complex, arm: Arm) -> complex:
        return neck + self.facing * 1j * arm.side * HALF_SHOULDERS * self.looks.size

    def posture(self, arm: Arm, moment: Moment, neck: complex) -> Posture:
        shoulder = self._shoulder(neck, arm)
        reach, size = moment.tip - shoulder, self.looks.size * (1 + 0.07 * moment.lift)
        slack = max(1 - abs(reach) / (REACH * self.looks.size), 0)
        # A hand that is drawn right in keeps pointing forward.
        line = unit(reach + self.facing * 600 * slack**2) * cmath.rect(size, -arm.side * ELBOW_OUT * slack)
        pointing = line * cmath.rect(1, arm.side * (moment.wrist + 0.3 * slack))
        finger = fingertip(moment.pose)
        wrist = moment.tip - pointing * complex(finger.real, finger.imag * arm.side)
        return Posture(shoulder, wrist - line * FOREARM, wrist, wrist + pointing * PALM, moment.tip, pointing)

    def _draw_arm(self, arm: Arm, moment: Moment, neck: complex, detail: float, shadows: complex) -> list[Placed]:
        posture, looks = self.posture(arm, moment, neck), self.looks
        turn = math.cos(math.pi * moment.roll)
        width = math.copysign(0.6 + 0.4 * abs(turn), turn) * arm.side
        sprite = hand_sprite(moment.pose, *looks.hand_colours(palm_up=turn < 0), detail)
        hand = Placed.turned(sprite, posture.wrist, posture.pointing, width)
        sprite = art.forearm(looks, looks.watch and arm.side < 0, detail)
        forearm = Placed.turned(sprite, posture.wrist, (posture.wrist - posture.elbow) / FOREARM, arm.side)
        along = (posture.elbow - posture.shoulder) / UPPER_ARM
        upper = Placed(art.upper_arm(looks, detail), posture.elbow, along, unit(along) * 1j * abs(posture.pointing))
        fall = shadows * (7 + 30 * moment.lift)
        return [hand.shadow(fall), forearm.shadow(fall + shadows * 8), forearm, upper, hand]
