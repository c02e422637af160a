"""Whole scenes at a simulated desk, for the demo, the benchmarks and training."""

from collections.abc import Sequence
from random import Random
from typing import Literal, NamedTuple, get_args

from edge.domains.desk.plan import Plan
from edge.geometry import Point
from edge.scene.zones import Zone
from edge.simulator.desk import Desk
from edge.simulator.desk_art import Kind, Surface
from edge.simulator.desk_person import Handler
from edge.simulator.render.prop import Prop
from edge.simulator.render.stage import random_light

SMALL = (512, 288)
PRESS_S = 0.2, 0.55
Deviation = Literal["step_skipped", "step_extra", "step_out_of_order", "wrong_object"]
DEVIATIONS: tuple[Deviation, ...] = get_args(Deviation)


class Staged(NamedTuple):
    desk: Desk
    zones: list[Zone]
    unknowns: dict[str, Point]
    """Where each object that should be named lies, by its class."""


def any_desk(seed: int, size: tuple[int, int] = SMALL, span: float = 1000) -> Desk:
    """The seed decides the surface, the light and the person."""
    surfaces = get_args(Surface)
    desk = Desk(seed, size, span, surfaces[seed % len(surfaces)], fps=15)
    desk.stage.lights[0] = random_light(Random(seed))
    return desk


def zone(role: str, centre: Point, half: Point) -> Zone:
    corners = [(centre[0] + x * half[0], centre[1] + y * half[1]) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
    return Zone(role=role, polygon=[(round(x, 3), round(y, 3)) for x, y in corners])


def _about(chance: Random, place: Point, by: float = 0.012) -> Point:
    return place[0] + chance.uniform(-by, by), place[1] + chance.uniform(-by, by)


def new_objects(seed: int) -> Staged:
    """A book, a notebook, a printer and a mouse are carried in and used, beside a keyboard that is declared."""
    desk, chance = any_desk(seed, (640, 360), span=1300), Random(seed)
    keyboard = desk.thing("keyboard", (0.45, 0.76))
    spots: dict[Kind, Point] = {
        "printer": (0.8, 0.28),
        "book": (0.2, 0.33),
        "notebook": (0.46, 0.3),
        "mouse": (0.72, 0.76),
    }
    spots = {kind: _about(chance, place) for kind, place in spots.items()}
    things = {kind: desk.bring(kind, place) for kind, place in spots.items()}
    jobs = ["book", "notebook", "printer", "mouse"]
    for _ in range(3):
        for job in chance.sample(jobs, len(jobs)):
            if job in ("book", "notebook"):
                for action in _reading(chance, writes=job == "notebook"):
                    desk.gesture(action, things["book" if job == "book" else "notebook"])
                continue
            desk.gesture("type", keyboard)
            if job == "mouse":
                desk.gesture("point", things["mouse"])
            else:
                desk.touch(things["printer"], chance.uniform(*PRESS_S))
    return Staged(desk, [zone("keyboard", (0.45, 0.76), (0.14, 0.085))], {str(kind): at for kind, at in spots.items()})


def _reading(chance: Random, writes: bool) -> list[str]:
    flips = chance.choices(["flip_forward", "flip_back"], (3, 1), k=2)
    return [flips[0], chance.choice(["write", "write", "erase"]) if writes else flips[1]]


def action_alone(seed: int) -> Staged:
    """Eleven actions on a notebook that is part of the background, so that its image is never seen."""
    desk, chance = any_desk(seed), Random(seed)
    place = _about(chance, (0.5, 0.45), 0.1)
    notebook = desk.thing("notebook", place, chance.uniform(-0.2, 0.2))
    flips = chance.choices(["flip_forward", "flip_back"], (3, 1), k=chance.randint(2, 5))
    for action in flips + chance.choices(["write", "erase", "flip_forward"], (3, 1, 1), k=11 - len(flips)):
        desk.gesture(action, notebook)
    return Staged(desk, [], {"notebook": place})


def undeclared_meal(seed: int) -> Staged:
    """Stirring, cutting and feeding in a place where nothing is declared or brought."""
    desk, chance = any_desk(seed), Random(seed)
    place = _about(chance, (0.5, 0.42), 0.1)
    dish = desk.thing("bowl", place)
    for action in chance.sample(["stir", "cut", "feed"] * 4, 12):
        desk.gesture(action, dish)
    return Staged(desk, [], {"table": place})


class Bench:
    """A kit is packed: a button is pressed, two parts go into a tray in either order, then a third, then the button."""

    ZONES = (zone("button", (0.88, 0.62), (0.03, 0.05)), zone("tray", (0.58, 0.33), (0.17, 0.2)))
    ORDERS = (("button", "block", "ball", "phone", "button"), ("button", "ball", "block", "phone", "button"))
    HOMES: tuple[tuple[Kind, Point], ...] = (
        ("block", (0.12, 0.3)), ("ball", (0.27, 0.28)), ("phone", (0.14, 0.68)), ("mug", (0.34, 0.68)),
    )  # fmt: skip
    GOALS = (("block", (0.48, 0.24)), ("ball", (0.5, 0.44)), ("phone", (0.67, 0.33)), ("mug", (0.62, 0.74)))

    def __init__(self, desk: Desk, seed: int) -> None:
        self.desk, self._chance = desk, Random(seed)
        self._things: dict[str, Prop] = {kind: desk.thing(kind, _about(self._chance, at)) for kind, at in self.HOMES}
        self._things["button"] = desk.thing("block", (0.88, 0.62), colour=(40, 40, 200))

    @classmethod
    def plan(cls) -> Plan:
        """As a person would write it."""
        press = {"do": "press", "object": "button"}
        block, ball, phone = (
            {"do": "move", "from": home, "to": "tray", "say": f"put the {kind} in the tray"}
            for kind, home in cls.HOMES[:3]
        )
        steps = [press, block, ball | {"after": [1]}, phone | {"after": [2, 3]}, press]
        return Plan.model_validate({"name": "packing a kit", "steps": steps})

    def run(self, steps: Sequence[str]) -> None:
        """A step is `button` or a part. `mug for ball` puts the mug where the ball belongs."""
        for step in steps:
            thing, goal = self._things[step.split()[0]], step.split()[-1]
            if step == "button":
                self.desk.touch(thing, self._chance.uniform(*PRESS_S))
            else:
                arm = self._chance.choice((self.desk.left, self.desk.right))
                self.desk.move(thing, _about(self._chance, dict(self.GOALS)[goal]), arm)

    def tidy(self) -> None:
        for kind, home in self.HOMES:
            if abs(self._things[kind].last.at - self.desk.stage.view.place(home)) > 50:
                self.desk.move(self._things[kind], home, self.desk.left)

    def steps(self, deviation: Deviation | None) -> list[str]:
        steps, pick = list(self._chance.choice(self.ORDERS)), self._chance.randrange
        if deviation == "step_skipped":
            del steps[pick(len(steps))]
        elif deviation == "step_extra":
            steps.insert(pick(1, len(steps)), "mug")
        elif deviation == "step_out_of_order":
            first = (0, 2, 3)[pick(3)]
            steps[first : first + 2] = steps[first + 1], steps[first]
        elif deviation == "wrong_object":
            index = pick(1, 4)
            steps[index] = f"mug for {steps[index]}"
        return steps


def _take_medicine(person: Handler) -> None:
    desk, arm = person.desk, person.arms[0]
    bottle, cup, desk.slowness = person.thing("bottle", 470 + 190j), person.thing("mug", 400 + 360j), 1.4
    person.take(bottle, arm)
    person.put(bottle, arm, 390 - 20j)
    desk.withdraw(arm)
    person.unscrew(bottle, arm)
    person.to_mouth("eating", None, arm, (1.2, 1.6))
    person.take(cup, arm)
    person.to_mouth("drinking", cup, arm, (2, 3))
    person.put(cup, arm, 420 + 250j)
    desk.withdraw(arm)
    desk.take_away(bottle)
    desk.take_away(cup)
    desk.wait(3)
    desk.slowness = 1


def workshop(seed: int, rounds: int) -> tuple[Desk, list[tuple[Deviation, float]]]:
    """Medicine is taken, a notebook is used, and kits are packed, the first correctly. Also says when slips start."""
    desk, staged = any_desk(seed, (960, 540)), []
    bench = Bench(desk, seed)
    _take_medicine(Handler(desk, (desk.right, desk.left), Random(seed)))
    notebook = desk.bring("notebook", (0.86, 0.27))
    for action in ("flip_forward", "write", "erase", "write"):
        desk.gesture(action, notebook)
    for turn in range(rounds):
        bench.tidy()
        deviation = DEVIATIONS[(turn - 1) % len(DEVIATIONS)] if turn else None
        staged += [(deviation, desk.clock)] if deviation else []
        bench.run(bench.steps(deviation))
    desk.wait(3)
    return desk, staged
