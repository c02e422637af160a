"""The three experiments of Moore, Essa and Hayes (ICCV 1999) as rendered video, with and without attention."""

from collections import Counter
from collections.abc import Callable
from statistics import fmean
from typing import NamedTuple

from benchmarks._support import show
from edge.analysis import Analysis
from edge.domains.desk.attention import ALL
from edge.domains.desk.domain import Desk
from edge.domains.desk.events import ObjectEvent
from edge.domains.desk.guesses import GUESSES
from edge.domains.settings import SceneSettings
from edge.events import Event
from edge.geometry import Box, Point
from edge.knowledge import Knowledge
from edge.objects.actions.library import Library
from edge.objects.actions.training import Span
from edge.scene.events import ActionEvent
from edge.simulator.desk import WORK
from edge.simulator.desk_scripts import Staged, action_alone, new_objects, undeclared_meal

EXPERIMENTS: dict[str, Callable[[int], Staged]] = {
    "I, new objects": new_objects,
    "II, action alone": action_alone,
    "III, undeclared place": undeclared_meal,
}
PLOTTED_EVENTS = 12


class Outcome(NamedTuple):
    experiment: str
    kind: str
    events: int | None
    """After which the object had its right name and kept it."""
    beliefs: list[float]
    """In the right class, after each event."""


def run(seeds: int) -> tuple[dict[str, float], dict[str, list[float]]]:
    """The figures, and each object's mean belief after each event."""
    outcomes: list[Outcome] = []
    tallies = {True: Counter[str](), False: Counter[str]()}
    for name, script in EXPERIMENTS.items():
        for staged in map(script, range(seeds)):
            for attends, (desk, events) in _watch(staged).items():
                found = [_outcome(name, kind, place, events) for kind, place in staged.unknowns.items()]
                named = sum(outcome.events is not None for outcome in found)
                tallies[attends].update(_actions(staged, events), evaluations=desk.watcher.evaluations, named=named)
                outcomes += found * attends
    groups: dict[str, list[Outcome]] = {}
    for outcome in outcomes:
        groups.setdefault(f"{outcome.experiment}: {outcome.kind}", []).append(outcome)
    rows = [(label, *_naming(group)) for label, group in groups.items()]
    show(f"Naming, {seeds} seeds", ["object", "named", "events"], rows)
    figures = dict(zip(("objects_named", "events_to_name"), _naming(outcomes), strict=True))
    curves = {label: list(map(fmean, zip(*(o.beliefs for o in group), strict=True))) for label, group in groups.items()}
    return figures | _attention(tallies[True], tallies[False], len(outcomes)), curves


def _watch(staged: Staged) -> dict[bool, tuple[Desk, list[Event]]]:
    """A second domain, which runs every model on every motion, has its own scene and shares the extraction."""
    analyses = {attends: Analysis(SceneSettings(zones=staged.zones), Knowledge()) for attends in (True, False)}
    desks = {attends: Desk(staged.zones, Library(), guesses=GUESSES) for attends in analyses}
    desks[False].watcher.policy = ALL
    events: dict[bool, list[Event]] = {True: [], False: []}
    for frame in staged.desk.frames():
        sight = analyses[True].extractor.step(frame)
        for attends, analysis in analyses.items():
            events[attends] += desks[attends].step(analysis.scene, analysis.scene.step(sight, ()))
    return {attends: (desks[attends], events[attends]) for attends in analyses}


def _outcome(experiment: str, kind: str, place: Point, events: list[Event]) -> Outcome:
    told = [event for event in events if isinstance(event, ObjectEvent) and event.origin != "zone"]
    there = [
        event for event in {e.object: e for e in told}.values() if event.present and Box(*event.box).contains(place)
    ]
    own = [event for event in told if there and event.object == there[0].object]
    settled = [event.events for n, event in enumerate(own) if all(later.kind == kind for later in own[n:])]
    beliefs = [
        next((event.beliefs.get(kind, 0.0) for event in reversed(own) if event.events <= count), 0.0)
        for count in range(1, PLOTTED_EVENTS + 1)
    ]
    return Outcome(experiment, kind, settled[0] if settled else None, beliefs)


def _naming(outcomes: list[Outcome]) -> tuple[float, float]:
    counts = [outcome.events for outcome in outcomes if outcome.events is not None]
    return len(counts) / len(outcomes), fmean(counts or [0])


def _actions(staged: Staged, events: list[Event]) -> dict[str, int]:
    made = [Span(each["name"], each["start"], each["end"]) for each in staged.desk.truth()["gestures"]]
    claims = [event for event in events if isinstance(event, ActionEvent) and event.name in WORK]
    found = sum(any(c.name == span.name and span.holds(c.start, c.end) for c in claims) for span in made)
    return {"made": len(made), "claimed": len(claims), "found": found}


def _attention(on: Counter[str], off: Counter[str], objects: int) -> dict[str, float]:
    def f1(tally: Counter[str]) -> float:
        return 2 * tally["found"] / (tally["made"] + tally["claimed"])

    rows = [(label, t["evaluations"], f1(t), t["named"] / objects) for label, t in (("on", on), ("off", off))]
    show("Attention", ["attention", "model evaluations", "action F1", "objects named"], rows)
    return {
        "attention_saved": 1 - on["evaluations"] / off["evaluations"],
        "action_f1": f1(on),
        "action_f1_without_attention": f1(off),
        "objects_named_without_attention": off["named"] / objects,
    }
