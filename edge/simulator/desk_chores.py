"""Scripts of whole activities at a simulated desk, among other work that is none of them."""

from collections.abc import Callable, Sequence
from random import Random
from typing import get_args

from edge.simulator.desk import WORK, Side
from edge.simulator.desk_art import Kind
from edge.simulator.desk_person import Handler
from edge.simulator.desk_scripts import any_desk
from edge.simulator.render.arm import Arm
from edge.simulator.render.prop import Prop

CLEAR_MM = 135
FRONT = 370 + 0j
"""Kept clear, for what is being worked on."""
ODDMENTS: tuple[Kind, ...] = ("block", "ball", "phone", "counter", "counter", "mug", "mouse", "carton", "bottle")


class Chores:
    """Each script takes the things that it needs from the desk, where they have lain since the start."""

    def __init__(self, person: Handler, kinds: Sequence[Kind], corner: complex = 580 + 330j) -> None:
        """Things lie no farther than `corner` ahead of the person, or to either side."""
        self.person, self._chance, self._corner = person, person.chance, corner
        self._things: list[tuple[Kind, Prop]] = []
        for kind in kinds:
            self._things.append((kind, person.thing(kind, self._clear_place())))

    def do(self, activity: str) -> None:
        """One of `ACTIVITIES`, or with no name, something else."""
        self.person.activity = activity
        (ACTIVITIES[activity][0] if activity else Chores._other_work)(self)
        for arm in self.person.arms:
            self.person.relax(arm)
        self.person.activity = ""

    def _take_medicine(self) -> None:
        person, bottle = self.person, self._the("bottle")
        home, arm = person.place_of(bottle), person.arm_for(bottle)
        self._move(bottle, self._front(), relax=0.5)
        person.unscrew(bottle, arm)
        person.to_mouth("eating", None, arm, (0.8, 1.6))
        self._drink()
        if self._chance.random() < 0.7:
            self._move(bottle, home)

    def _make_cereal(self) -> None:
        person, bowl = self.person, self._the("bowl")
        self._move(bowl, self._front())
        for carton in [thing for kind, thing in self._things if kind == "carton"][:2]:
            arm, home = person.arm_for(carton), person.place_of(carton)
            person.take(carton, arm)
            person.pour(carton, arm, bowl)
            person.put(carton, arm, self._chance.choice((home, self._clear_place())))
            person.relax(arm)

    def _have_meal(self) -> None:
        person, bowl = self.person, self._the("bowl")
        if self._chance.random() < 0.6:
            self._move(bowl, self._front() + 40)
        arm = person.arm_for(bowl)
        for turn in range(self._chance.randint(3, 5)):
            person.reach(bowl, arm)
            person.to_mouth("eating", None, arm, (0.8, 1.8))
            if turn and self._chance.random() < 0.35:
                person.relax(arm)
                self._drink()

    def _clean(self) -> None:
        person, cloth = self.person, self._the("cloth")
        arm = person.arm_for(cloth)
        person.take(cloth, arm)
        for _ in range(self._chance.randint(1, 2)):
            person.wipe(cloth, arm)
        person.put(cloth, arm, self._clear_place())

    def _drink(self) -> None:
        person, cup = self.person, self._the("mug")
        arm, home = person.arm_for(cup), person.place_of(cup)
        for other in (other for other in person.arms if other is not arm):
            person.relax(other)
        person.take(cup, arm)
        person.to_mouth("drinking", cup, arm, (1.5, 3.5))
        person.put(cup, arm, self._chance.choice((home, self._clear_place())))
        person.relax(arm)

    def _other_work(self) -> None:
        person, desk, chance = self.person, self.person.desk, self._chance
        for _ in range(chance.randint(4, 8)):
            kind, thing = chance.choice(self._things)
            arm = person.arm_for(thing)
            match chance.choice(("move", "move", "ponder", "hover", "hover", "both", "gesture", "touch", "sip")):
                case "move":
                    self._move(thing, self._clear_place())
                    continue
                case "ponder":
                    self._ponder(thing)
                case "hover":
                    self._muse(arm)
                case "both":
                    self._fidget()
                case "gesture":
                    desk.gesture(chance.choice(list(WORK)), thing, arm)
                case "touch":
                    desk.touch(thing, chance.uniform(0.2, 2.5), arm)
                case "sip" if kind == "mug":
                    self._drink()
            person.relax(arm)

    def _ponder(self, thing: Prop) -> None:
        """A thing is held for a while, in the picture or out of it, before it goes somewhere else."""
        person, arm = self.person, self.person.arm_for(thing)
        person.take(thing, arm)
        person.carry(thing, arm, self._anywhere() if self._chance.random() < 0.5 else complex(-150, 150 * arm.side))
        person.desk.hold(arm, self._chance.uniform(0.3, 2.5))
        person.put(thing, arm, self._clear_place())

    def _muse(self, arm: Arm) -> None:
        person, start = self.person, self.person.desk.clock
        for _ in range(self._chance.randint(1, 3)):
            person.hover(arm, self._anywhere())
        if self._chance.random() < 0.2:
            person.desk.figure(arm).leans.append((start, person.desk.clock))

    def _fidget(self) -> None:
        person, start, place = self.person, self.person.desk.clock, self._anywhere()
        for arm in person.arms:
            person.desk.clock = start
            person.hover(arm, place + 1j * arm.side * self._chance.uniform(40, 200))
        person.desk.clock = max(arm.last.t for arm in person.arms)
        for arm in person.arms:
            person.relax(arm)

    def _move(self, thing: Prop, place: complex, relax: float = 0.75) -> None:
        arm = self.person.arm_for(thing)
        for other in (other for other in self.person.arms if other is not arm):
            self.person.relax(other)
        self.person.take(thing, arm)
        self.person.put(thing, arm, place)
        if self._chance.random() < relax:
            self.person.relax(arm)

    def _the(self, kind: Kind) -> Prop:
        return next(thing for its_kind, thing in self._things if its_kind == kind)

    def _front(self) -> complex:
        for _, thing in self._things:
            if abs(self.person.place_of(thing) - FRONT) < 0.6 * CLEAR_MM:
                self._move(thing, self._clear_place())
        return FRONT + complex(self._chance.uniform(-25, 25), self._chance.uniform(-25, 25))

    def _anywhere(self) -> complex:
        return complex(self._chance.uniform(100, self._corner.real), self._chance.uniform(-1, 1) * self._corner.imag)

    def _clear_place(self) -> complex:
        """Also clear of the head of someone who leans in."""
        taken = [FRONT, 110 + 0j, 220 + 0j, *(self.person.place_of(thing) for _, thing in self._things)]
        places = (self._anywhere() for _ in range(40))
        return max(places, key=lambda place: min(1.2 * CLEAR_MM, *(abs(place - other) for other in taken)))


ACTIVITIES: dict[str, tuple[Callable[[Chores], None], tuple[Kind, ...]]] = {
    "taking_medicine": (Chores._take_medicine, ("bottle", "mug")),
    "making_cereal": (Chores._make_cereal, ("bowl", "carton", "carton")),
    "having_meal": (Chores._have_meal, ("bowl", "mug")),
    "cleaning": (Chores._clean, ("cloth",)),
}
"""Each script, and the things that it needs."""


def chores(seed: int) -> Handler:
    """One activity, with other work before it or after. The seed also decides the person's side and pace."""
    chance, activity = Random(seed), list(ACTIVITIES)[seed % len(ACTIVITIES)]
    person, corner = _seated(seed, chance, span=chance.uniform(950, 1200), slowness=chance.uniform(0.9, 2))
    work = Chores(person, [*ACTIVITIES[activity][1], *chance.sample(ODDMENTS, 2)], corner)
    for name in chance.choice(([activity, ""], ["", activity])):
        work.do(name)
        person.desk.wait(chance.uniform(0.5, 6))
    return person


def pottering(seed: int) -> Handler:
    """No activity, but brisk work with odd things, often under a low camera."""
    chance = Random(seed)
    person, corner = _seated(seed, chance, span=chance.uniform(550, 1100), slowness=chance.uniform(0.6, 1.4))
    work = Chores(person, chance.sample([kind for kind in ODDMENTS if kind != "mug"], 4), corner)
    work.do("")
    work.do("")
    return person


def _seated(seed: int, chance: Random, span: float, slowness: float) -> tuple[Handler, complex]:
    """Also gives the far corner of where the person can work and be seen."""
    desk, side = any_desk(seed, (512, 384), span), chance.choice(get_args(Side))
    desk.slowness, desk.stage.fps = slowness, chance.choice((10, 15, 20))
    depth, width = (0.75 * span, span) if side in ("top", "bottom") else (span, 0.75 * span)
    arms = (desk.right, desk.left) if side == "bottom" else desk.person(side)
    return Handler(desk, arms, chance), complex(min(depth - 80, 580), min(width / 2 - 70, 330))
