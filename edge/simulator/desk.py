"""A scripted desk. Places in a script are fractions of the picture, as in events.

desk = Desk(seed=1, size=(640, 360))
mug = desk.thing("mug", (0.3, 0.5))
desk.move(mug, (0.7, 0.4))
desk.pass_over(mug)
frames, truth = desk.frames(), desk.truth()
"""

import cmath
import math
from collections.abc import Callable, Iterator
from functools import partial
from random import Random
from typing import Any, Literal

from edge.camera.frame import Frame
from edge.geometry import Point
from edge.simulator.desk_art import Kind, Surface, desk_top, thing_sprite
from edge.simulator.render.arm import WITHDRAW_SECONDS, Arm, Moment
from edge.simulator.render.canvas import Light, View
from edge.simulator.render.figure import Figure
from edge.simulator.render.hand import FLAT, GRASP, OPEN, PINCH, POINT, RELAXED, Pose
from edge.simulator.render.looks import HALF_SHOULDERS, Looks
from edge.simulator.render.prop import Prop
from edge.simulator.render.sprite import Colour, unit
from edge.simulator.render.stage import Record, Stage

Side = Literal["top", "bottom", "left", "right"]
FACING: dict[Side, complex] = {"top": 1j, "bottom": -1j, "left": 1, "right": -1}
SITS_BACK = 330
WITHDRAWN = 90
"""How far outside the picture a fingertip waits."""
# A pose, and the fingertip's path from 0 to 1: millimetres from the thing, with x ahead of the person.
GESTURES: dict[str, tuple[Pose, Callable[[float], complex]]] = {
    "stir": (PINCH, lambda s: cmath.rect(32, 3 * math.tau * s)),
    "wipe": (FLAT, lambda s: 90j * math.sin(2.5 * math.tau * s)),
    "flip": (PINCH, lambda s: 80j * math.cos(math.pi * s) + 45 * math.sin(math.pi * s)),
    "write": (PINCH, lambda s: 130j * (s - 0.5) + 16 * math.sin(5 * math.tau * s)),
    "scroll": (POINT, lambda s: 45 * math.cos(2.5 * math.tau * s)),
}
# The work that the desk domain ships models of.
WORK: dict[str, tuple[Pose, Callable[[float], complex]]] = {
    "flip_forward": GESTURES["flip"],
    "flip_back": (PINCH, lambda s: GESTURES["flip"][1](1 - s)),
    "write": GESTURES["write"],
    "stir": GESTURES["stir"],
    "erase": (PINCH, lambda s: 35j * math.cos(3 * math.tau * s)),
    "type": (OPEN, lambda s: 75j * math.sin(1.5 * math.tau * s) + 22 * math.sin(3 * math.tau * s)),
    "point": (RELAXED, lambda s: cmath.rect(38, -math.tau * s)),
    "cut": (GRASP, lambda s: 40 * math.cos(3 * math.tau * s)),
    "feed": (PINCH, lambda s: -150 * math.sin(math.pi * s) ** 2 + 28j * math.sin(math.tau * s) + 40),
    "open": (GRASP, lambda s: 60 - 110 * min(2 * s, 1) + 110j * max(2 * s - 1, 0) - 40j),
}
PATH_STEPS = 60


class Desk:
    """Each step starts at `clock` and moves it on. Set `clock` back to have two hands at work together."""

    def __init__(
        self,
        seed: int = 0,
        size: tuple[int, int] = (640, 360),
        span: float = 900,
        surface: Surface = "pine",
        fps: float = 20,
        **looks: Any,
    ) -> None:
        """`span` is the picture's width in millimetres; a palm is 84. `looks` are the first person's."""
        self._chance, self._view = Random(seed), View(size, 0, size[0] / span)
        self.stage = Stage(self._view, partial(desk_top, surface, self._view, seed), seed, fps)
        self.clock = 1.0
        self.slowness = 1.0
        """How many times longer than usual a reach takes."""
        self._acts: Record = {"moves": [], "contacts": [], "gestures": []}
        self._names: dict[Prop, str] = {}
        self.right, self.left = self.person("bottom", **looks)

    def person(self, side: Side, aside: float = 0, **looks: Any) -> tuple[Arm, Arm]:
        """Seats someone just outside the picture, `aside` millimetres to their right of its middle.

        Returns their right and left arms. See `Looks`.
        """
        facing, corner = FACING[side], self._view.place((1, 1))
        edge = facing * complex(-(corner.real if facing.real else corner.imag), aside)
        figure = Figure(side, Looks.random(self._chance, **{"glove": None} | looks), edge - facing * SITS_BACK, facing)
        for hand in (1, -1):
            away = edge + facing * complex(-WITHDRAWN, hand * HALF_SHOULDERS)
            figure.arms.append(Arm(hand, Moment(0, away), partial(Moment, tip=away, lift=0.5), self._chance))
        self.stage.figures.append(figure)
        return figure.arms[0], figure.arms[1]

    def thing(self, kind: Kind, at: Point, angle: float = 0, colour: Colour | None = None) -> Prop:
        """Something that is there from the start."""
        prop = Prop(thing_sprite(kind, colour, self.stage.detail), self._view.place(at), angle)
        self.stage.props.append(prop)
        self._names[prop] = kind
        return prop

    def move(self, thing: Prop, to: Point, arm: Arm | None = None) -> None:
        arm = arm or self.right
        self._acts["moves"].append(self._pick_up(thing, arm) | self._put_down(thing, to, arm))
        self.withdraw(arm)

    def take_away(self, thing: Prop, arm: Arm | None = None) -> None:
        arm = arm or self.right
        self._acts["moves"].append(self._pick_up(thing, arm))
        self.reach(arm, self._offstage(arm), arm.last.pose, lift=0.5)
        thing.put_down(self.clock, arm.last.tip)
        thing.vanishes = self.clock
        self.withdraw(arm)

    def bring(self, kind: Kind, to: Point, arm: Arm | None = None) -> Prop:
        arm = arm or self.right
        self.reach(arm, self._offstage(arm), GRASP, lift=0.5)
        thing = self.thing(kind, self._view.fraction(arm.last.tip))
        thing.appears = self.clock
        thing.pick_up(self.clock, arm)
        self._acts["moves"].append(self._put_down(thing, to, arm))
        self.withdraw(arm)
        return thing

    def touch(self, thing: Prop, seconds: float = 1.0, arm: Arm | None = None, pose: Pose = POINT) -> None:
        arm = arm or self.right
        self.reach(arm, thing.last.at, pose)
        self.hold(arm, seconds)
        self._acts["contacts"].append({"object": self._names[thing], "start": self.clock - seconds, "end": self.clock})
        self.withdraw(arm)

    def pass_over(self, thing: Prop, arm: Arm | None = None) -> None:
        """The hand sweeps across, high above the thing, and leaves without coming back over it."""
        arm = arm or self.right
        facing = self.figure(arm).facing
        self.reach(arm, thing.last.at + facing * complex(130, arm.side * 260), OPEN, lift=1)
        self.reach(arm, thing.last.at + facing * complex(130, -arm.side * 260), OPEN, lift=1)
        self.reach(arm, self._offstage(arm) - facing * arm.side * 450j, RELAXED, lift=1)
        self.withdraw(arm)

    def rest(self, at: Point, seconds: float, arm: Arm | None = None, pose: Pose = RELAXED) -> None:
        """The palm lies at `at`. With `clock` at 0 it is there in the first frame."""
        arm, palm = arm or self.right, self._view.place(at)
        figure, tip = self.figure(arm), palm
        for _ in range(3):  # moving the fingertip also turns the hand
            tip += palm - figure.posture(arm, Moment(0, tip, pose), figure.place).palm
        if self.clock:
            self.reach(arm, tip, pose)
        else:
            arm.start_at(Moment(0, tip, pose))
        self.hold(arm, seconds)
        self.withdraw(arm)

    def gesture(self, name: str, thing: Prop, arm: Arm | None = None) -> None:
        """One of `GESTURES` or `WORK`, on a thing. No two are quite alike."""
        arm, (pose, path), vary = arm or self.right, (GESTURES | WORK)[name], self._chance.uniform
        frame = self.figure(arm).facing * cmath.rect(vary(0.85, 1.15), thing.last.angle + vary(-0.15, 0.15))
        centre, seconds, hurry = thing.last.at + complex(vary(-8, 8), vary(-8, 8)), vary(1.7, 2.4), vary(0.85, 1.15)
        self.reach(arm, centre + frame * path(0), pose)
        start, self.clock = self.clock, self.clock + seconds
        for step in range(1, PATH_STEPS + 1):
            arm.go(start + seconds * step / PATH_STEPS, centre + frame * path((step / PATH_STEPS) ** hurry), pose)
        self._acts["gestures"].append({"name": name, "object": self._names[thing], "start": start, "end": self.clock})
        self.withdraw(arm)

    def lean(self, seconds: float, arm: Arm | None = None) -> None:
        """The head and shoulders of that arm's owner come into the picture."""
        self.figure(arm or self.right).leans.append((self.clock, self.clock + seconds))
        self.clock += seconds

    def wait(self, seconds: float) -> None:
        self.clock += seconds

    def relight(self, light: Light) -> None:
        self.stage.lights[self.clock] = light

    def frames(self) -> Iterator[Frame]:
        return self._finished().frames()

    def truth(self) -> Record:
        """The palms as in a film's truth, with `moves`, `contacts` and `gestures`."""
        return self._finished().truth() | self._acts

    def _finished(self) -> Stage:
        ends = [arm.last.t for figure in self.stage.figures for arm in figure.arms]
        self.stage.seconds = max(self.clock, *ends) + 1
        return self.stage

    def figure(self, arm: Arm) -> Figure:
        return next(figure for figure in self.stage.figures if arm in figure.arms)

    def _offstage(self, arm: Arm) -> complex:
        figure = self.figure(arm)
        return figure.place + figure.facing * complex(SITS_BACK - 2 * WITHDRAWN, arm.side * HALF_SHOULDERS)

    def reach(self, arm: Arm, tip: complex, pose: Pose, lift: float = 0) -> None:
        arm.stay(self.clock)
        usual = 0.35 + abs(tip - arm.last.tip) / 1000
        self.clock = arm.last.t + self.slowness * usual * self._chance.uniform(0.9, 1.2)
        arm.go(self.clock, tip, pose, lift)

    def hold(self, arm: Arm, seconds: float) -> None:
        self.clock += seconds
        arm.stay(self.clock)

    def withdraw(self, arm: Arm) -> None:
        self.clock += WITHDRAW_SECONDS + 0.6
        arm.idle(self.clock)

    def grip(self, at: complex, arm: Arm) -> complex:
        return at + unit(self._offstage(arm) - at) * 10

    def _pick_up(self, thing: Prop, arm: Arm) -> Record:
        self.reach(arm, self.grip(thing.last.at, arm), GRASP)
        self.hold(arm, 0.35)
        thing.pick_up(self.clock, arm)
        return {"object": self._names[thing], "pickup": self.clock, "from": self._view.fraction(thing.last.at)}

    def _put_down(self, thing: Prop, to: Point, arm: Arm) -> Record:
        self.reach(arm, self.grip(self._view.place(to), arm), GRASP)
        thing.put_down(self.clock, self._view.place(to))
        self.hold(arm, 0.3)
        return {"object": self._names[thing], "putdown": thing.last.t, "to": to}


def busy_desk(seed: int, rounds: int, size: tuple[int, int] = (960, 540)) -> Desk:
    """In each round something is brought, another thing is moved and passed over, and the first is taken away."""
    desk = Desk(seed, size, span=1000)
    mug = desk.thing("mug", (0.25, 0.5))
    desk.thing("book", (0.85, 0.3), angle=0.2)
    for turn in range(rounds):
        phone = desk.bring("phone", (0.68, 0.62))
        desk.move(mug, (0.25, 0.5) if turn % 2 else (0.48, 0.3), desk.left)
        desk.pass_over(mug)
        desk.touch(phone, 1.5)
        desk.take_away(phone)
    return desk
