"""The tables of pickup, putdown and press, learned from rendered video through the real hand tracker."""

from collections.abc import Iterator
from dataclasses import replace
from random import Random

from edge.extraction.extractor import Extractor
from edge.extraction.sight import Hand
from edge.geometry import Box, Point
from edge.models.belief import Example
from edge.scene.handling import Act, Handling, Span, learn_network, visits
from edge.simulator.desk import WORK, Desk
from edge.simulator.desk_art import Kind
from edge.simulator.desk_scripts import PRESS_S, any_desk

SEEDS = range(2000, 2020)
HALF_SIDES_MM: dict[Kind, float] = {"block": 25, "mug": 45, "book": 90}
HOLD_S = 0.35
SLIP = 0.6
"""In palm radii. A real thing is tall, or is held between fingers other than the one that reaches farthest."""
TEMPOS: dict[Act, tuple[float, ...]] = {"pickup": (0.7, 1, 2, 3, 4), "putdown": (0.7, 1, 2, 3, 4), "press": (1, 1.4)}
"""Each scene is also replayed at these speeds: people are brisker than the simulator."""
Lesson = tuple[Act, Box, Span, Span | None]
"""A place, a time in which to look at its visits, and when the act was done there, if it was."""


def train_handling() -> Handling:
    examples: dict[Act, list[Example]] = {act: [] for act in TEMPOS}
    for seed in SEEDS:
        desk, extractor, chance = any_desk(seed), Extractor(), Random(seed)
        lessons = list(_perform(desk, chance))
        past = [(frame.t, extractor.step(frame).hands) for frame in desk.frames()]
        for lesson in lessons:
            examples[lesson[0]] += _examples(past, lesson, chance)
    return Handling(networks={act: learn_network(each) for act, each in examples.items()})


def _perform(desk: Desk, chance: Random) -> Iterator[Lesson]:
    for kind, half in HALF_SIDES_MM.items():
        source, target = ((chance.uniform(x, x + 0.15), chance.uniform(0.25, 0.7)) for x in (0.2, 0.6))
        thing, there, here = desk.thing(kind, source), _box(desk, source, half), _box(desk, target, half)
        thing.appears = start = desk.clock
        desk.wait(1)
        desk.pass_over(thing)
        desk.move(thing, target, chance.choice((desk.left, desk.right)))
        move, window = desk.truth()["moves"][-1], (start, desk.clock)
        yield "pickup", there, window, (move["pickup"] - HOLD_S, move["pickup"] + 0.1)
        yield "putdown", here, window, (move["putdown"] - 0.1, move["putdown"] + HOLD_S)
        for _ in range(2):
            start = desk.clock
            desk.touch(thing, chance.uniform(*PRESS_S))
            touch = desk.truth()["contacts"][-1]
            yield "press", here, (start, desk.clock), (touch["start"] - 0.1, touch["end"] + 0.1)
        start = desk.clock
        desk.pass_over(thing)
        yield "putdown", here, (start, desk.clock), None
        desk.touch(thing, chance.uniform(1.5, 3))
        desk.gesture(chance.choice(list(WORK)), thing)
        yield "press", here, (start, desk.clock), None
        thing.vanishes = desk.clock


def _box(desk: Desk, centre: Point, half_mm: float) -> Box:
    view = desk.stage.view
    return Box.around((centre[0] * view.size[0], centre[1] * view.size[1]), half_mm * abs(view.zoom))


def _examples(past: list[tuple[float, list[Hand]]], lesson: Lesson, chance: Random) -> Iterator[Example]:
    act, box, (start, end), done = lesson
    for tempo in TEMPOS[act]:
        slip = complex(chance.gauss(0, SLIP), chance.gauss(0, SLIP))
        hurried = [(t / tempo, [_slipped(hand, slip) for hand in hands]) for t, hands in past if start <= t <= end]
        span = done and (done[0] / tempo, done[1] / tempo)
        for visit in visits(hurried, box, 0):
            yield visit.example(span if span and visit.start < span[1] and span[0] < visit.end else None)


def _slipped(hand: Hand, slip: complex) -> Hand:
    tip = complex(*hand.tip) + slip * hand.radius
    return replace(hand, tip=(tip.real, tip.imag))
