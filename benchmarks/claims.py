"""What an untaught desk claims of the real clips, by default and with every one of `scene.guesses`."""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks._support import data, show
from edge.appliance import Appliance
from edge.camera.source import open_source
from edge.domains.desk.activities.review import shared_seconds, told_spans
from edge.domains.desk.activities.spans import Labelled
from edge.domains.desk.catalogue import CARD
from edge.domains.desk.classes import UNKNOWN
from edge.domains.desk.events import ObjectEvent, SummaryEvent
from edge.domains.desk.guesses import GUESSES
from edge.domains.settings import SceneSettings
from edge.events import Event
from edge.scene.events import ActionEvent
from edge.scene.zones import Zone

FOLDERS = ("clips", "clips-extra", "bench")
SCORED = ("chess", "boat-one-part", "boat-two-parts", "pens-fingers", "pens-clamp", "pens-tongs", "ludo", "duplo-glove")
"""Every pickup and putdown in these is labelled. The other clips' claims are only counted."""
REACH_S, PLACE_S, SLACK_S = 1.5, 0.5, 0.3
BENCH = Zone(role="bench", polygon=[(0.05, 0.05), (0.95, 0.05), (0.95, 0.95), (0.05, 0.95)])
"""A shipped action is told at once only on an article that is known."""
SETTINGS = {
    "default": SceneSettings(),
    "guesses": SceneSettings(guesses=list(GUESSES)),
    "guesses and a zone": SceneSettings(guesses=list(GUESSES), zones=[BENCH]),
}


def run(arguments: list[str]) -> dict[str, int]:
    clips = sorted(path for folder in FOLDERS for path in data(folder).rglob("*") if path.suffix in (".mp4", ".avi"))
    counts, verdicts = {name: Counter[str]() for name in SETTINGS}, list[bool]()
    for clip in clips:
        told = _watch(clip)
        for name, events in told.items():
            counts[name].update(kind for event in events for kind in _claims(event))
        if clip.stem in SCORED:
            truth, spans = list(_handling(clip)), told_spans(told["guesses"])
            verdicts += (2 * shared_seconds(span, truth) >= span.end - span.start for span in spans)
    kinds = sorted({kind for count in counts.values() for kind in count})
    rows = [(kind, *(count[kind] for count in counts.values())) for kind in kinds]
    show(f"Claims in {len(clips)} real clips", ["kind", *SETTINGS], rows)
    return {"sub_activities_scored": len(verdicts), "sub_activities_right": sum(verdicts)}


def _watch(clip: Path) -> dict[str, list[Event]]:
    appliances = {name: Appliance(settings) for name, settings in SETTINGS.items()}
    told: dict[str, list[Event]] = {name: [] for name in SETTINGS}
    with open_source(clip) as footage:
        for frame in footage:
            for name, appliance in appliances.items():
                told[name] += appliance.step(frame)
    return {name: told[name] + appliance.finish() for name, appliance in appliances.items()}


def _claims(event: Event) -> Iterator[str]:
    if getattr(event, "name", "") is None:  # The end of something that was claimed earlier.
        return
    yield f"action: {event.name}" if isinstance(event, ActionEvent) else event.type
    if (
        isinstance(event, ObjectEvent)
        and event.present
        and next(iter(event.beliefs), UNKNOWN) not in (UNKNOWN, BENCH.role)
    ):
        yield "object: a card" if event.kind == CARD else "object: a class" if event.kind else "object: a likely class"
    if isinstance(event, SummaryEvent) and event.activity:
        yield "summary: an activity"


def _handling(clip: Path) -> Iterator[Labelled]:
    """When it would be right to say each sub-activity, whatever object is named."""
    for move in json.loads(clip.with_suffix(".moves.json").read_bytes())["moves"]:
        lifted, put = move["pickup"], move["putdown"]
        yield Labelled("reaching", lifted - REACH_S, lifted + SLACK_S)
        yield Labelled("moving", lifted - SLACK_S, put + SLACK_S)
        yield Labelled("placing", put - PLACE_S, put + PLACE_S)
