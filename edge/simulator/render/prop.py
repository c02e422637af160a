"""A thing that lies on the table or is carried over it."""

import cmath
import math
from bisect import bisect_right
from typing import NamedTuple

from edge.simulator.render.arm import Arm
from edge.simulator.render.canvas import View
from edge.simulator.render.sprite import Placed, Sprite, ease

GATHER_SECONDS = 0.3
FLIP_SECONDS = 0.22
FLIP_LEAD = 0.4
"""A card starts to turn over this long before it lands."""


class Stop(NamedTuple):
    t: float
    at: complex
    angle: float
    sprite: Sprite
    height: float = 0.0
    carrier: Arm | None = None
    """Takes the thing from here to the next stop."""


class Prop:
    def __init__(self, sprite: Sprite, at: complex, angle: float = 0, t: float = 0, height: float = 0) -> None:
        self._stops = [Stop(t, at, angle, sprite, height)]
        self.appears, self.vanishes = t, math.inf
        self._drawn: tuple[Stop, list[Placed]] | None = None

    @property
    def last(self) -> Stop:
        return self._stops[-1]

    def pick_up(self, t: float, arm: Arm) -> None:
        self._stops.append(self.last._replace(t=t, carrier=arm))

    def put_down(
        self, t: float, at: complex, angle: float | None = None, sprite: Sprite | None = None, height: float = 0
    ) -> None:
        """With another sprite, the thing is turned over on the way."""
        self._stops.append(Stop(t, at, self.last.angle if angle is None else angle, sprite or self.last.sprite, height))

    def draw(self, t: float, view: View, shadows: complex) -> tuple[tuple[float, float], list[Placed]]:
        """The thing's place in the order of drawing, and its shadow and itself."""
        index = bisect_right(self._stops, t, key=lambda stop: stop.t) - 1
        stop = self._stops[index]
        if stop.carrier:
            return (math.inf, stop.height), self._carried(t, stop, self._stops[index + 1], stop.carrier, shadows)
        if not self._drawn or self._drawn[0] is not stop:
            placed = Placed.turned(stop.sprite, view.raised(stop.at, stop.height), cmath.rect(1, stop.angle))
            self._drawn = stop, [placed.shadow(shadows * (0.7 + stop.height * 0.3), contact=True), placed]
        return (stop.height, stop.t), self._drawn[1]

    @staticmethod
    def _carried(t: float, start: Stop, end: Stop, arm: Arm, shadows: complex) -> list[Placed]:
        hand, seconds = arm.at(t), end.t - start.t
        first, last = start.at - arm.at(start.t).tip, end.at - arm.at(end.t).tip
        at = hand.tip + first + (last - first) * ease((t - start.t) / min(GATHER_SECONDS, seconds))
        turn = math.remainder(end.angle - start.angle, math.pi if start.sprite is not end.sprite else math.tau)
        direction = cmath.rect(1 + 0.06 * hand.lift, end.angle - turn * (1 - ease((t - start.t) / seconds)))
        flipped = ease((t - max(end.t - FLIP_LEAD, start.t)) / FLIP_SECONDS) if start.sprite is not end.sprite else 0
        sprite, width = end.sprite if flipped > 0.5 else start.sprite, abs(math.cos(math.pi * flipped))
        placed = Placed(sprite, at, direction * width, direction * 1j)
        return [placed.shadow(shadows * (1 + 22 * hand.lift), contact=True), placed]
