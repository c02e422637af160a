"""Trained actions from pixels: taught at one simulated desk, looked for at others, among ordinary handling."""

from typing import Any, get_args

from benchmarks._support import show
from edge.analysis import Analysis
from edge.domains.settings import SceneSettings
from edge.knowledge import Knowledge
from edge.objects.action_training import Recording, Span, learn
from edge.objects.actions import Match
from edge.simulator.desk import GESTURES, Desk, Side
from edge.simulator.desk_art import Surface

SEEDS = range(20, 26)
REPEATS = 3


def run(arguments: list[str]) -> dict[str, Any]:
    desks = {seed: _watched(seed) for seed in SEEDS}
    rows = []
    for teacher, lesson in desks.items():
        library = learn(*lesson)
        others = [_count(desk.matches(library), spans) for seed, (desk, spans) in desks.items() if seed != teacher]
        rows.append((teacher, *map(sum, zip(*others, strict=True))))
    show(f"{len(GESTURES)} actions, {REPEATS} examples each", ["taught at desk", "made", "found", "false"], rows)
    made, found, false = (sum(row[column] for row in rows) for column in (1, 2, 3))
    return {"made": made, "recall": found / made, "precision": found / (found + false)}


def _watched(seed: int) -> tuple[Recording, list[Span]]:
    desk, analysis, recording = _scripted(seed), Analysis(SceneSettings(), Knowledge()), Recording()
    for frame in desk.frames():
        analysis.step(frame)
        recording.add(frame.t, analysis.scene.sight.hands, analysis.scene.poses)
    return recording, [Span(each["name"], each["start"], each["end"]) for each in desk.truth()["gestures"]]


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
    found = sum(any(m.name == span.name and span.holds(m.start, m.end) for m in matches) for span in spans)
    return len(spans), found, len(matches) - found
