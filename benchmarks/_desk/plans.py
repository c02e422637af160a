"""Plans: learned from the real chess clip and from rendered demonstrations, and then followed."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from math import dist
from pathlib import Path
from statistics import fmean

from benchmarks._support import data, show
from edge.appliance import Appliance
from edge.camera.frame import Frame
from edge.camera.settings import CameraSettings
from edge.camera.source import open_source
from edge.domains.desk import plan
from edge.domains.desk.deeds import Deed
from edge.domains.desk.domain import Desk
from edge.domains.desk.plan_learning import learn_plan
from edge.domains.settings import SceneSettings
from edge.events import Alert
from edge.knowledge import Knowledge
from edge.simulator.desk_scripts import DEVIATIONS, Bench, any_desk

PLACE_RADIUS = 0.06
CUT_S = 9.5, 10.75
"""The sixth move of the chess clip, from before the hand comes until it has gone."""
RUNS_A_PLAN = 20


def watch(
    frames: Iterable[Frame], settings: SceneSettings, followed: plan.Plan | None = None
) -> tuple[list[Deed], list[Alert]]:
    appliance = Appliance(settings, Knowledge().updated({plan.FILE: followed.dump()} if followed else {}))
    alerts = [event for _, events in appliance.watch(frames) for event in events if isinstance(event, Alert)]
    desk = appliance.analysis.domain
    assert isinstance(desk, Desk)
    return list(map(desk.wording, desk.done)), alerts


def chess() -> dict[str, float]:
    clip, settings = data("clips/chess.avi"), SceneSettings()
    learned = learn_plan([watch(_frames(clip), settings)[0]], "the game")
    print(learned.english())
    listed, steps = 0, [step for step in learned.steps if step.do == "move"]
    for move in json.loads(data("clips/chess.moves.json").read_text())["moves"]:
        if fits := [
            n for n, step in enumerate(steps) if _is_at(step.source, move["from"]) and _is_at(step.to, move["to"])
        ]:
            listed, steps = listed + 1, steps[fits[0] + 1 :]
    whole, cut = (watch(_frames(clip, span), settings, learned)[1] for span in ((0, 0), CUT_S))
    print("\n".join(f"With the sixth move cut out: {alert.describe()}" for alert in cut))
    return {"chess_moves_listed": listed, "chess_alerts_whole": len(whole), "chess_alerts_cut": len(cut)}


def _is_at(place: tuple[float, float] | str | None, truth: list[float]) -> bool:
    return isinstance(place, tuple) and dist(place, truth) < PLACE_RADIUS


def _frames(clip: Path, cut: tuple[float, float] = (0, 0)) -> Iterator[Frame]:
    with open_source(clip, CameraSettings()) as footage:
        for index, frame in enumerate(frame for frame in footage if not cut[0] <= frame.t < cut[1]):
            yield replace(frame, t=frame.t - (cut[1] - cut[0]) * (frame.t >= cut[1]), index=index)


def simulated(runs: int) -> dict[str, float]:
    """Half of the runs are correct. Each has its own surface, light and person, which the plan has not seen."""
    settings, raised = SceneSettings(zones=list(Bench.ZONES)), {kind: list[list[str]]() for kind in (None, *DEVIATIONS)}
    for seed in range(runs):
        if seed % RUNS_A_PLAN == 0:
            lessons = [_performed(5000 + seed // RUNS_A_PLAN * 2 + n, order) for n, order in enumerate(Bench.ORDERS)]
            learned = learn_plan([watch(frames, settings)[0] for frames in lessons], "packing")
        deviation = DEVIATIONS[seed // 2 % len(DEVIATIONS)] if seed % 2 else None
        bench = Bench(any_desk(seed), seed)
        bench.run(bench.steps(deviation))
        raised[deviation].append([alert.rule for alert in watch(bench.desk.frames(), settings, learned)[1]])
    rows = [
        (kind or "correct", len(r), sum(map(bool, r)), sum(kind in each for each in r)) for kind, r in raised.items()
    ]
    show("Simulated runs", ["run", "made", "flagged", "with that rule"], rows)
    return {
        "deviations_caught": fmean(bool(rules) for kind in DEVIATIONS for rules in raised[kind]),
        "correct_runs_flagged": fmean(map(bool, raised[None])),
    }


def _performed(seed: int, steps: tuple[str, ...]) -> Iterator[Frame]:
    bench = Bench(any_desk(seed), seed)
    bench.run(steps)
    return bench.desk.frames()
