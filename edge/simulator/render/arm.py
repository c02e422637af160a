"""How a hand moves: a script of moments, with smooth reaches between them."""

import cmath
import math
from bisect import bisect_right
from collections.abc import Callable
from random import Random
from typing import NamedTuple

from edge.simulator.render.hand import RELAXED, Pose
from edge.simulator.render.sprite import ease

POSE_STEPS = 3
"""A change of pose is drawn in this many steps, so that the sprites can be kept."""
WITHDRAW_SECONDS = 0.55
STIRS_A_SECOND = 1.2
ARC = 0.07
"""How far a reach bows sideways, for its length."""


class Moment(NamedTuple):
    t: float
    tip: complex
    pose: Pose = RELAXED
    lift: float = 0.0
    """0 on the table, 1 well above it."""
    wrist: float = 0.0
    """The hand's angle to the forearm."""
    roll: float = 0.0
    """0 with the palm down, 1 with it up."""


class Arm:
    """Moments are added in order of time."""

    def __init__(self, side: int, first: Moment, rest: Callable[[float], Moment], chance: Random) -> None:
        """`side` is 1 for a right arm and -1 for a left. `rest(t)` is where the hand goes when it has no work."""
        self.side, self._rest, self._chance = side, rest, chance
        self._phase = chance.uniform(0, 100)
        self.start_at(first)

    def start_at(self, first: Moment) -> None:
        self._moments, self._times = [first], [first.t]

    @property
    def last(self) -> Moment:
        return self._moments[-1]

    def add(self, moment: Moment) -> None:
        self._times.append(max(moment.t, self.last.t + 0.01))
        self._moments.append(moment._replace(t=self._times[-1]))

    def go(self, t: float, tip: complex, pose: Pose, lift: float = 0, wrist: float = 0, roll: float = 0) -> None:
        """Arrives at time `t`, having set out at the moment before."""
        self.add(Moment(t, tip, pose, lift, wrist, roll))

    def stay(self, until: float) -> None:
        self.add(self.last._replace(t=until))

    def idle(self, until: float) -> None:
        """Withdraws if there is time, and rests, shifting now and then."""
        spare = until - self.last.t
        if spare > WITHDRAW_SECONDS + 0.1:
            self.add(self._rest(self.last.t + WITHDRAW_SECONDS))
            while (shift := self.last.t + self._chance.uniform(4, 16)) < until - 1.2:
                self.stay(shift)
                self.add(self._rest(shift + self._chance.uniform(0.6, 1.1)))
            self.stay(until)
        elif spare > 0.2:
            rest = self._rest(until)
            self.go(until, self.last.tip + (rest.tip - self.last.tip) * spare, RELAXED, 0.5)

    def at(self, t: float) -> Moment:
        """While the hand is still, the same moment is returned for a while, so that it need not be drawn again."""
        index = max(bisect_right(self._times, t), 1)
        start, end = self._moments[index - 1], self._moments[min(index, len(self._moments) - 1)]
        if start[1:] == end[1:]:
            stirred = max((math.floor(t * STIRS_A_SECOND + self._phase) - self._phase) / STIRS_A_SECOND, start.t)
            return start._replace(t=stirred, tip=start.tip + self._tremor(stirred))
        share, run = ease((t - start.t) / (end.t - start.t)), end.tip - start.tip
        bow = 4 * share * (1 - share)
        return Moment(
            t,
            start.tip + run * (share + ARC * bow * 1j * self.side) + self._tremor(t),
            start.pose.towards(end.pose, round(share * POSE_STEPS) / POSE_STEPS)
            if start.pose != end.pose
            else end.pose,
            min(start.lift + (end.lift - start.lift) * share + bow * min(abs(run) / 400, 0.7), 1.2),
            start.wrist + (end.wrist - start.wrist) * share,
            start.roll + (end.roll - start.roll) * share,
        )

    def _tremor(self, t: float) -> complex:
        t += self._phase
        return cmath.rect(0.7, 0.9 * t) + cmath.rect(0.5, -2.3 * t) + cmath.rect(0.25, 51 * t)
