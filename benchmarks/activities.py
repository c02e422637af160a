"""The shipped activity model: `python -m benchmarks activities [renders] [clips]`."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from statistics import fmean

import cv2
import numpy as np

from benchmarks._activities import anticipation_counts, shares, tally
from benchmarks._support import data, show
from edge.analysis import Analysis
from edge.camera.frame import Frame
from edge.camera.source import open_source
from edge.domains.desk.activities.events import ActivityEvent, AnticipationEvent, SubActivityEvent
from edge.domains.desk.activities.labelling import read
from edge.domains.desk.activities.model import shipped_activities
from edge.domains.desk.activities.review import announces, is_found, shared_seconds, told_spans
from edge.domains.desk.activities.truth import Lesson, episodes
from edge.domains.desk.activities.watcher import Activities
from edge.domains.desk.activities.windows import collect
from edge.domains.settings import SceneSettings
from edge.errors import InputError
from edge.events import Event
from edge.knowledge import Knowledge
from edge.scene.scene import Scene
from edge.simulator.desk_chores import chores, pottering
from edge.simulator.desk_person import Handler

CHORES, POTTERING = range(100, 160), range(200, 230)
"""Training uses none of these seeds."""
USUAL_ORDER = range(5000, 5040)
"""The scripts that the baseline of anticipation learns from."""
EVERYDAY = {None, "reaching", "moving", "placing"}
"""Anything else is false in the real clips, where nobody eats, drinks, opens, pours or wipes."""
REPEATS = 3
LOOPED = ("clips/chess.avi", "clips/blocks.mp4", "clips-extra/gloves.mp4")
SLOWINGS_AND_TURNS = ((1, 0), (2, 0), (1.5, 1), (1, 2))


def run(arguments: list[str]) -> dict[str, float]:
    parts = {"renders": _renders, "clips": _clips}
    if set(arguments) - set(parts):
        raise InputError(f"The parts are {', '.join(parts)}.")
    return {key: figure for name in arguments or parts for key, figure in parts[name]().items()}


def _renders() -> dict[str, float]:
    model, counts, taught = shipped_activities(), Counter[str](), [chores(seed).spans for seed in USUAL_ORDER]
    for person in (*map(chores, CHORES), *map(pottering, POTTERING)):
        events: list[Event] = []
        lesson = Lesson(collect(_played(person, events)), person.spans)
        _score(counts, person, events)
        for history in lesson.windows:
            readings = [read(model.mrf, model.trust, tracks) for tracks in history]
            counts.update(anticipation_counts(model, readings, lesson.spans, taught))
    figures = shares(counts) | {"false_activities": counts["false"], "minutes": counts["seconds"] / 60}
    show("Unseen renders, from pixels", ["measure", "figure"], figures.items())
    return figures


def _played(person: Handler, kept: list[Event]) -> Iterator[tuple[Scene, Sequence[Event]]]:
    analysis = Analysis(SceneSettings(guesses=["activities"]), Knowledge())
    for frame in person.desk.frames():
        kept += (events := analysis.step(frame))
        yield analysis.scene, events
    kept += analysis.finish()


def _score(counts: Counter[str], person: Handler, events: list[Event]) -> None:
    told, done = told_spans(events), episodes(person.spans)
    right = round(10 * sum(shared_seconds(span, told) for span in person.spans))
    counts.update({"sub_activity_recall": right, "sub_activity_precision": right})
    counts["of sub_activity_recall"] += round(10 * sum(span.end - span.start for span in person.spans))
    counts["of sub_activity_precision"] += round(10 * sum(span.end - span.start for span in told))
    for span in person.spans:
        tally(counts, **{f"found_{span.name}": is_found(span, told)})
    for episode in done:
        tally(counts, activity=any(announces(event, episode) for event in events))
    named = (event for event in events if isinstance(event, ActivityEvent) and event.name)
    counts["false"] += sum(not any(announces(event, episode) for episode in done) for event in named)
    counts["seconds"] += round(person.desk.stage.seconds)


def _clips() -> dict[str, float]:
    paths = [path for folder in ("clips", "clips-extra") for path in sorted(data(folder).glob("*.[ma][pv][4i]"))]
    rows = [(path.stem, *_watch(path)) for path in paths]
    show("Real clips", ["clip", "sub-activities", "false claims", "mean us a frame", "worst us"], rows)
    _, _, false, means, worst = zip(*rows, strict=True)
    looped = [_false_claims(_looped(data(name), *way)) for name in LOOPED for way in SLOWINGS_AND_TURNS]
    show("The same, to and fro, slowed and turned", ["runs", "false claims"], [(len(looped), sum(looped))])
    false += tuple(looped)
    return {"real_false_claims": sum(false), "highest_mean_us": max(means), "worst_frame_us": max(worst)}


def _watch(path: Path) -> tuple[int, int, float, float]:
    """Each frame's cost is the least of several runs, with the caches as decoding and analysis leave them."""
    runs = [list(_timed(path)) for _ in range(REPEATS)]
    costs = [min(cost for cost, _ in frame) for frame in zip(*runs, strict=True)]
    events = [event for _, told in runs[0] for event in told]
    told = sum(isinstance(event, SubActivityEvent) and bool(event.name) for event in events)
    return told, _false_claims(events), fmean(costs), max(costs)


def _false_claims(events: Iterable[Event]) -> int:
    claims = (e for e in events if isinstance(e, SubActivityEvent | ActivityEvent | AnticipationEvent))
    return sum(claim.name not in EVERYDAY for claim in claims)


def _looped(path: Path, slowing: float, turns: int) -> Iterator[Event]:
    """The clips are too short for an activity to build up, so each is played forward and back twice."""
    with open_source(path) as footage:
        small = [(frame.t, cv2.resize(frame.bgr(), (640, 320 * frame.height // frame.width * 2))) for frame in footage]
    pictures = [np.rot90(each, turns).astype(np.uint8, "C") for _, each in small]
    analysis = Analysis(SceneSettings(guesses=["activities"]), Knowledge())
    for index, picture in enumerate(2 * (pictures + pictures[::-1])):
        yield from analysis.step(Frame.from_bgr(picture, index * slowing * (small[1][0] - small[0][0]), index))


def _timed(path: Path) -> Iterator[tuple[float, list[Event]]]:
    analysis = Analysis(SceneSettings(activities=False), Knowledge())
    activities = Activities(shipped_activities(), lambda _: None)
    with open_source(path) as footage:
        for frame in footage:
            events, start = analysis.step(frame), time.thread_time()
            told = activities.step(analysis.scene, events)
            yield 1e6 * (time.thread_time() - start), told
