"""Trained actions from pixels: taught at one simulated desk, looked for at others, among ordinary handling."""

from typing import Any, get_args

from benchmarks._support import show
from edge.analysis import Analysis
from edge.domains.settings import SceneSettings
from edge.extraction.sight import Hand
from edge.knowledge import Knowledge
from edge.objects.actions.tracker import Match
from edge.objects.actions.training import Recording, Span, learn
from edge.simulator.desk import GESTURES, Desk, Side
from edge.simulator.desk_art import Surface

SEEDS = range(20, 26)
REPEATS = 3


Lesson = tuple[Recording, list[Span]]


def run(arguments: list[str]) -> dict[str, Any]:
    tracked, exact = _cross_test(list(map(_watched, SEEDS))), _cross_test(list(map(_known, SEEDS)))
    rows = [("tracked from pixels", *tracked), ("the simulator's own", *exact)]
    show(f"{len(GESTURES)} actions, {REPEATS} examples each", ["palms", "made", "recall", "precision"], rows)
    return dict(
        zip(("made", "recall", "precision", "exact_recall", "exact_precision"), tracked + exact[1:], strict=True)
    )


def _cross_test(desks: list[Lesson]) -> tuple[int, float, float]:
    counts = []
    for lesson in desks:
        library = learn(*lesson)
        counts += [
            _count(recording.matches(library), spans) for recording, spans in desks if recording is not lesson[0]
        ]
    made, found, false = map(sum, zip(*counts, strict=True))
    return made, found / made, found / (found + false)


def _watched(seed: int) -> Lesson:
    desk, analysis, recording = _scripted(seed), Analysis(SceneSettings(), Knowledge()), Recording()
    for frame in desk.frames():
        analysis.step(frame)
        recording.add(frame.t, analysis.scene.sight.hands, analysis.scene.poses)
    return recording, _spans(desk)


def _known(seed: int) -> Lesson:
    """With a perfect tracker, to tell its faults from the recogniser's."""
    desk, recording = _scripted(seed), Recording()
    spans = _spans(desk)
    for index in range(int(desk.stage.seconds * desk.stage.fps)):
        t = index / desk.stage.fps
        arm = desk.stage.figures[-1].postures(t)[0]
        palm, elbow = (arm.palm.real, arm.palm.imag), (arm.elbow.real, arm.elbow.imag)
        recording.add(t, [Hand(0, palm, palm, arm.radius, elbow, (0, 0))], {})
    return recording, spans


def _spans(desk: Desk) -> list[Span]:
    return [Span(each["name"], each["start"], each["end"]) for each in desk.truth()["gestures"]]


def _scripted(seed: int) -> Desk:
    surfaces, sides = get_args(Surface), get_args(Side)
    desk = Desk(seed, surface=surfaces[seed % len(surfaces)], fps=(15, 20, 30)[seed % 3])
    arm = desk.person(sides[seed % len(sides)])[0]
    book, mug = desk.thing("book", (0.55, 0.5)), desk.thing("mug", (0.25, 0.3))
    for repeat in range(REPEATS):
        for name in GESTURES:
            desk.gesture(name, book, arm)
        desk.touch(book, arm=arm)
        desk.pass_over(book, arm)
        desk.move(mug, (0.3, 0.3 if repeat % 2 else 0.65), arm)
    return desk


def _count(matches: list[Match], spans: list[Span]) -> tuple[int, int, int]:
    found = sum(span.is_among(matches) for span in spans)
    return len(spans), found, len(matches) - found
