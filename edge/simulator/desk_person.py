"""A person who handles things at a simulated desk, one labelled sub-activity after another.

Places are millimetres from the middle of the picture's near edge: x ahead of the person, and y to their right.
"""

import cmath
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from random import Random

from edge.domains.desk.activities.spans import Labelled
from edge.simulator.desk import SITS_BACK, Desk
from edge.simulator.desk_art import Kind
from edge.simulator.render.arm import Arm
from edge.simulator.render.figure import HEAD_AHEAD, HEAD_RADIUS, LEAN_DEPTH, LEAN_SECONDS
from edge.simulator.render.hand import FLAT, GRASP, PINCH, RELAXED
from edge.simulator.render.prop import Prop
from edge.simulator.render.sprite import Colour

STEPS_A_SECOND = 20
MOUTH = LEAN_DEPTH + HEAD_AHEAD + HEAD_RADIUS - SITS_BACK
"""How far ahead it is when the person leans in."""
USES = {
    "reaching": ("reachable", ""),
    "moving": ("movable", ""),
    "placing": ("placeable", ""),
    "opening": ("openable", ""),
    "pouring": ("pourable", "pour_to"),
    "drinking": ("drinkable", ""),
    "eating": ("", ""),
    "wiping": ("wiper", ""),
}
"""The affordance of the object in hand, and of the one that it is used on."""


class Handler:
    def __init__(self, desk: Desk, arms: tuple[Arm, Arm], chance: Random) -> None:
        self.desk, self.arms, self.chance, self._figure = desk, arms, chance, desk.figure(arms[0])
        self.spans: list[Labelled] = []
        self.things: list[Prop | None] = []
        """The thing that each span is about."""
        self.activity = ""
        self._rests = {arm: arm.last.tip for arm in arms}

    def at(self, place: complex) -> complex:
        return self._figure.place + self._figure.facing * (place + SITS_BACK)

    def place_of(self, thing: Prop) -> complex:
        return (thing.last.at - self._figure.place) / self._figure.facing - SITS_BACK

    def thing(self, kind: Kind, place: complex, colour: Colour | None = None) -> Prop:
        return self.desk.thing(kind, self.desk.stage.view.fraction(self.at(place)), self.chance.uniform(-1, 1), colour)

    def arm_for(self, thing: Prop) -> Arm:
        return self.arms[self.place_of(thing).imag < self.chance.uniform(-140, 20)]

    def reach(self, thing: Prop, arm: Arm) -> None:
        self.desk.clock = max(self.desk.clock, arm.last.t)
        with self._doing("reaching", thing):
            self.desk.reach(arm, self.desk.grip(thing.last.at, arm), GRASP)
            self._hold(arm, 0.2, 0.45)

    def take(self, thing: Prop, arm: Arm) -> None:
        self.reach(thing, arm)
        thing.pick_up(self.desk.clock, arm)

    def carry(self, thing: Prop | None, arm: Arm, place: complex) -> None:
        with self._doing("moving", thing):
            self.desk.reach(arm, self.at(place), arm.last.pose, lift=0.4)

    def put(self, thing: Prop, arm: Arm, place: complex) -> None:
        self.carry(thing, arm, place + self._jitter(12))
        with self._doing("placing", thing):
            self.desk.clock += self.chance.uniform(0.25, 0.5)
            arm.go(self.desk.clock, self.desk.grip(self.at(place), arm), GRASP)
            thing.put_down(self.desk.clock, self.at(place))
            self._hold(arm, 0.25, 0.45)

    def unscrew(self, thing: Prop, arm: Arm) -> None:
        """One hand steadies the thing while the other twists."""
        other = self.arms[arm is self.arms[0]]
        start, beside = self.desk.clock, self._figure.facing * complex(-10, other.side * self.chance.uniform(35, 60))
        self.desk.reach(other, thing.last.at + beside, GRASP)
        self.desk.clock = start
        self.reach(thing, arm)
        rate, swing = self.chance.uniform(1, 1.8) * math.tau, self.chance.uniform(0.25, 0.5)
        with self._doing("opening", thing):
            self._work(arm, (1.8, 3.5), lambda t: (9j * math.sin(rate * t), swing * math.sin(rate * t), 0))
        other.stay(self.desk.clock)
        self.relax(other)

    def pour(self, thing: Prop, arm: Arm, into: Prop) -> None:
        self.carry(thing, arm, self.place_of(into) + 70j * arm.side + self._jitter(15))
        shake = self.chance.uniform(1, 7)
        with self._doing("pouring", thing):
            self._work(arm, (1.8, 4), lambda t: (shake * 1j * math.sin(9 * t), -0.3 * min(t, 1), 0.45 * min(t, 1)))

    def to_mouth(self, name: str, thing: Prop | None, arm: Arm, seconds: tuple[float, float]) -> None:
        start = self.desk.clock
        arm.add(arm.last._replace(t=start, pose=GRASP if thing else PINCH))
        self.carry(thing, arm, complex(MOUTH + (30 if thing else 0), 25 * arm.side) + self._jitter(15))
        with self._doing(name, thing):
            self._work(arm, seconds, lambda t: (-12 * min(t, 1), -0.5 * min(2 * t, 1), 0.3 * min(t, 1)))
        self._figure.leans.append((start - 0.1, self.desk.clock + LEAN_SECONDS))

    def wipe(self, cloth: Prop, arm: Arm) -> None:
        vary = self.chance.uniform
        self.carry(cloth, arm, complex(vary(280, 400), vary(-120, 120)))
        rate, sweep, drift = vary(0.7, 1.5) * math.tau, cmath.rect(vary(60, 130), vary(0.6, 2.5)), self._jitter(12)
        bow = vary(0, 0.6) * 1j
        arm.add(arm.last._replace(t=self.desk.clock, pose=FLAT, lift=0))
        with self._doing("wiping", cloth):
            self._work(
                arm, (3, 6), lambda t: (sweep * (math.sin(rate * t) + bow * (1 - math.cos(rate * t))) + drift * t, 0, 0)
            )

    def hover(self, arm: Arm, place: complex) -> None:
        """The hand wanders, as when its owner thinks or talks."""
        self.desk.reach(arm, self.at(place), self.chance.choice((RELAXED, PINCH, GRASP)), lift=0.6)
        rate, sway = self.chance.uniform(1, 8), self._jitter(self.chance.choice((3, 15, 40)))
        self._work(arm, (0.3, 3), lambda t: (sway * math.sin(rate * t), 0, 0))

    def relax(self, arm: Arm) -> None:
        """The hand leaves the picture or lies on the desk, while the script goes on."""
        now, vary = self.desk.clock, self.chance.uniform
        if arm.last.tip == self._rests[arm]:
            return
        rest = complex(vary(150, 220), arm.side * vary(200, 280)) if vary(0, 1) < 0.3 else complex(-90, arm.side * 200)
        self.desk.reach(arm, self.at(rest), RELAXED, lift=0.2)
        self._rests[arm], self.desk.clock = arm.last.tip, now + vary(0.1, 1.2)

    def _work(
        self, arm: Arm, seconds: tuple[float, float], path: Callable[[float], tuple[complex, float, float]]
    ) -> None:
        """`path` gives the fingertip's shift, the wrist's angle and the hand's roll at each time."""
        first, start = arm.last, self.desk.clock
        for step in range(1, round(self.chance.uniform(*seconds) * STEPS_A_SECOND)):
            shift, wrist, roll = path(step / STEPS_A_SECOND)
            self.desk.clock = start + step / STEPS_A_SECOND
            arm.go(self.desk.clock, first.tip + self._figure.facing * shift, first.pose, first.lift, wrist, roll)

    def _hold(self, arm: Arm, least: float, most: float) -> None:
        self.desk.hold(arm, self.chance.uniform(least, most))

    def _jitter(self, millimetres: float) -> complex:
        return complex(self.chance.gauss(0, millimetres), self.chance.gauss(0, millimetres))

    @contextmanager
    def _doing(self, name: str, thing: Prop | None) -> Iterator[None]:
        start = self.desk.clock
        yield
        self.spans.append(Labelled(name, start, self.desk.clock, self.activity, *USES[name]))
        self.things.append(thing)
