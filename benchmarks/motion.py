"""What each key of [scene.motion] gains and costs, from pixels, at simulated desks. Given a folder, it draws there."""

import cmath
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any, get_args

import cv2
import numpy as np

from benchmarks._dynamics.restless import REST, filmed, scripted
from benchmarks._support import cpu_seconds, show
from edge.analysis import Analysis
from edge.camera.frame import Frame
from edge.domains.settings import SceneSettings
from edge.events import Event
from edge.knowledge import Knowledge
from edge.objects.actions.library import FILE, SHAPES_FILE
from edge.objects.actions.training import Span, learn
from edge.objects.shapes.library import Shapes
from edge.objects.shapes.silhouettes import PATCH, Arms, Segment
from edge.objects.shapes.training import learn_shapes, shown
from edge.scene.motion_jobs import JointsEvent, PhaseEvent, describer
from edge.scene.motion_settings import MotionSettings
from edge.simulator.desk import FACING, GESTURES, Desk, Side
from edge.simulator.desk_art import Surface
from edge.simulator.flowing import SIGNS, fidget, in_a_row, with_both_hands
from edge.simulator.render.hand import RELAXED

SEEDS = range(20, 24)
KEYS: dict[str, Any] = {"shapes": "arms", "continuous": True, "predict": True, "phases": True, "joints": True}


def run(arguments: list[str]) -> dict[str, Any]:
    if arguments:
        _draw_signs(Path(arguments[0], "signs.png"))
    lessons = list(map(_signs, SEEDS))
    figures = _sign_scores(lessons) | _identities() | _arms() | _costs(learn_shapes(*lessons[0], "arms", Shapes()))
    show("The keys of [scene.motion]", ["measure", "figure"], figures.items())
    return figures


def analysis(knowledge: Knowledge | None = None, **keys: Any) -> Analysis:
    return Analysis(SceneSettings(motion=MotionSettings(**keys)), knowledge or Knowledge())


def signing(seed: int, rounds: int = 3) -> tuple[Desk, list[Span]]:
    """Signs with both hands, among one hand's work and fidgeting."""
    side, chance, spans = get_args(Side)[seed % 4], Random(seed), []
    desk = Desk(seed, (480, 400), surface=get_args(Surface)[seed % 3], fps=(15, 30)[seed % 2])
    right, _ = desk.person(side)
    for turn in range(rounds):
        spans += [with_both_hands(desk, name, chance, side) for name in SIGNS]
        in_a_row(desk, right, FACING[side], [chance.choice(sorted(GESTURES))], 0, chance)
        fidget(desk, right, FACING[side], 1, seed + turn)
    return desk, spans


def _signs(seed: int) -> tuple[list[Segment], list[Span]]:
    (desk, spans), watcher, segments = signing(seed), analysis(), []
    arms = describer("arms", watcher.scene)
    for frame in desk.frames():
        watcher.step(frame)
        segments += arms.step(watcher.scene.sight)
    return segments, spans


def _draw_signs(path: Path) -> None:
    """Frames of `clear_hands` from the side of a desk, over their silhouettes."""
    (desk, (span, _)), watcher, arms, tiles = signing(2, rounds=1), analysis(), Arms(lambda hand: 0), []
    for frame in islice(desk.frames(), int(span.end * desk.stage.fps)):
        watcher.step(frame)
        if (seen := arms(watcher.scene.sight)) and frame.t > span.start and frame.index % 3 == 0:
            picture = cv2.resize(
                frame.bgr(), (PATCH, PATCH * frame.height // frame.width), interpolation=cv2.INTER_AREA
            )
            tiles.append(np.vstack([picture, cv2.cvtColor(255 - seen[0].mask, cv2.COLOR_GRAY2BGR)]))
    cv2.imwrite(str(path), np.hstack(tiles), [cv2.IMWRITE_PNG_COMPRESSION, 9])


def _sign_scores(lessons: list[tuple[list[Segment], list[Span]]]) -> dict[str, float]:
    made = right = told = 0
    for lesson in lessons:
        shapes = learn_shapes(*lesson, "arms", Shapes())
        for segments, spans in (other for other in lessons if other is not lesson):
            runs = shown(segments, shapes)
            right += sum(span.is_among(runs) for span in spans)
            made, told = made + len(spans), told + len(runs)
    return {"signs": made, "signs_recall": right / made, "signs_precision": right / told}


def with_gaps(seed: int, sweeps: int) -> Iterator[Frame]:
    """A hand sweeps to and fro. In the middle of each sweep the camera sees the empty desk for 0.3 s."""
    desk, chance, gaps = Desk(seed, (480, 270), span=1100, surface="white", fps=30), Random(seed), []
    desk.right.go(1, 350, RELAXED)
    for sweep in range(sweeps):
        desk.right.stay(start := desk.right.last.t + 0.4)
        desk.right.go(
            start + chance.uniform(0.8, 1.2), complex((-350, 350)[sweep % 2], chance.uniform(-60, 60)), RELAXED
        )
        gaps.append(start + chance.uniform(0.25, 0.4))
    frames = desk.frames()
    first = next(frames)
    empty = replace(first, y=first.y.copy(), u=first.u.copy(), v=first.v.copy())
    yield empty
    for frame in frames:
        yield replace(empty, t=frame.t, index=frame.index) if any(0 <= frame.t - gap < 0.3 for gap in gaps) else frame


def ids_used(frames: Iterable[Frame], predict: bool) -> int:
    watcher, ids = analysis(predict=predict), set[int]()
    for frame in frames:
        watcher.step(frame)
        ids.update(hand.id for hand in watcher.scene.sight.hands)
    return len(ids)


def _identities() -> dict[str, float]:
    """How many new ids one hand is given, for each gap."""
    return {
        key: fmean((ids_used(with_gaps(seed, 6), predict) - 1) / 6 for seed in SEEDS)
        for key, predict in (("new_ids", True), ("new_ids_without", False))
    }


def _arms() -> dict[str, float]:
    """The forearm's angle in degrees, fitted and as the line to the arm's entry; and how often work is called work."""
    fitted, rough, working = [], [], []
    for seed in SEEDS:
        (desk, spans), watcher, phase = scripted(seed, REST), analysis(joints=True, phases=True), ""
        for frame in islice(desk.frames(), 400):
            events, true = watcher.step(frame), desk.stage.figures[-1].postures(frame.t)[0]
            phase = next((event.phase for event in events if isinstance(event, PhaseEvent)), phase)
            working += [phase == "work" for span in spans if span.start < frame.t < span.end]
            for line, hand in zip(_forearms(events, frame), watcher.scene.sight.hands, strict=False):
                fitted.append(_degrees(line, true.wrist - true.elbow))
                rough.append(_degrees(complex(*hand.centre) - complex(*hand.entry), true.wrist - true.elbow))
    return {"forearm_error": fmean(fitted), "forearm_error_without": fmean(rough), "work_told": fmean(working)}


def _forearms(events: list[Event], frame: Frame) -> list[complex]:
    arms = [arm for event in events if isinstance(event, JointsEvent) for arm in event.arms]
    lines = [complex(*arm.wrist) - complex(*arm.elbow) for arm in arms]
    return [complex(line.real * frame.width, line.imag * frame.height) for line in lines]


def _degrees(one: complex, other: complex) -> float:
    return abs(cmath.phase(one / other)) * 180 / cmath.pi


def _costs(shapes: Shapes) -> dict[str, float]:
    """Milliseconds a frame for all analysis, with one hand at work throughout."""
    film = filmed(SEEDS[0], REST)
    knowledge = Knowledge({FILE: learn(film.recording(), film.spans), SHAPES_FILE: shapes})
    frames = [
        replace(frame, y=frame.y.copy(), u=frame.u.copy(), v=frame.v.copy())
        for frame in islice(scripted(SEEDS[0], 0)[0].frames(), 300)
    ]

    def cost(**keys: Any) -> float:
        return 1000 * cpu_seconds(lambda: list(map(analysis(knowledge, **keys).step, frames)), 3) / len(frames)

    return {"off_ms": cost()} | {f"{key}_ms": cost(**{key: value}) for key, value in KEYS.items()}
