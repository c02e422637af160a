"""The desk's gestures, learned from rendered video through the real hand tracker."""

from contextlib import suppress
from dataclasses import replace
from random import Random

from edge.errors import InputError
from edge.extraction.extractor import Extractor
from edge.objects.actions.library import Library
from edge.objects.actions.training import Recording, Span, learn
from edge.simulator.desk import WORK, Desk
from edge.simulator.desk_scripts import any_desk

SEEDS = range(1000, 1024)
SLACK_S = 0.45


def train_actions() -> Library:
    recording, spans, clock = Recording(), [], 0.0
    for seed in SEEDS:
        desk, extractor = _lesson(seed), Extractor()
        for frame in desk.frames():
            hands = [replace(hand, id=hand.id + 1000 * seed) for hand in extractor.step(frame).hands]
            recording.add(clock + frame.t, hands, {})
        spans += [Span(each["name"], clock + each["start"], clock + each["end"]) for each in desk.truth()["gestures"]]
        clock += desk.stage.seconds + 10
    return learn(recording, [span for span in spans if _is_whole(recording, span)])


def _lesson(seed: int) -> Desk:
    """Every gesture once, among the ordinary handling that must be rejected."""
    desk, chance = any_desk(seed, span=900 + seed % 4 * 100), Random(seed)
    things = [desk.thing("book", (x + chance.uniform(-0.1, 0.1), chance.uniform(0.3, 0.65))) for x in (0.3, 0.65)]
    mug = desk.thing("mug", (0.1, 0.3))
    for name in WORK:
        desk.gesture(name, chance.choice(things))
    for _ in range(2):
        desk.move(mug, (chance.uniform(0.1, 0.4), chance.uniform(0.2, 0.7)))
        desk.touch(chance.choice(things), 0.4)
    return desk


def _is_whole(recording: Recording, span: Span) -> bool:
    with suppress(InputError):
        motion = recording.example(span).motion
        return max(abs(motion.start - span.start), abs(motion.end - span.end)) < SLACK_S
    return False
