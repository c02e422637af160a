"""Pickups and putdowns in the real clips through `catwalk replay`, also shifted, mirrored, turned and re-encoded."""

import json
import runpy
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from statistics import fmean, median
from typing import Any, NamedTuple

from benchmarks._support import DATA, data, replay, show
from benchmarks._variants import VARIANTS, changed, size_of
from benchmarks.clips import Count, pooled
from benchmarks.hands import BLIND

Record = dict[str, Any]
PLACES = {"pickup": "from", "putdown": "to"}


class MoveScore(NamedTuple):
    acts: Count
    delays: list[float]
    """Of each act that was found, from its labelled time to its event."""
    same_ids: list[bool]
    """For each move with both ends found."""


def labelled_clips() -> list[Path]:
    videos = [path for folder in ("clips", "bench") for path in sorted(data(folder).rglob("*.[ma][pv][4i]"))]
    return [each for each in videos if each.with_suffix(".moves.json").exists()]


@cache
def _scorer() -> Any:
    """The one that comes with the data."""
    return runpy.run_path(str(DATA.parent / "score.py"))["clip_moves"]


def _count(events: Sequence[Record], labels: Record) -> Count:
    (tally,) = _scorer()(events, labels).values()
    return Count(tally.found, tally.there, tally.false)


def _take(events: list[Record], move: Record, name: str) -> Record | None:
    """The event nearest in time that the scorer accepts for one end of a move. It is removed from `events`."""
    label = {"moves": [{name: move[name], PLACES[name]: move[PLACES[name]]}]}
    fitting = (event for event in events if _count([event], label).found)
    if event := min(fitting, key=lambda each: abs(each["end"] - move[name]), default=None):
        events.remove(event)
    return event


def score_moves(clip: Path, variant: str = "as it is") -> MoveScore:
    labels, size = json.loads(clip.with_suffix(".moves.json").read_text()), size_of(clip)
    events = [each for each in map(json.loads, replay(changed(clip, variant)).splitlines()) if each["type"] == "action"]
    for event in events:
        event["x"], event["y"] = VARIANTS[variant].back(event["x"], event["y"], *size)
    score = MoveScore(_count(events, labels), [], [])
    for move in labels["moves"] + labels.get("removed", []):
        ends = [(move[name], event) for name in PLACES if name in move and (event := _take(events, move, name))]
        score.delays.extend(event["t"] - t for t, event in ends)
        if len(ends) == len(PLACES):
            score.same_ids.append(len({event["object"] for _, event in ends}) == 1)
    return score


def _figures(scores: Sequence[MoveScore]) -> dict[str, float]:
    total = pooled([each.acts for each in scores])
    return {
        "recall": total.recall,
        "precision": total.precision,
        "same_id": fmean([same for each in scores for same in each.same_ids] or [0]),
        "median_delay_s": median([delay for each in scores for delay in each.delays] or [float("nan")]),
    }


def run(arguments: list[str]) -> dict[str, object]:
    scores = {clip: [score_moves(clip, variant) for variant in VARIANTS] for clip in labelled_clips()}
    rows = [
        (
            clip.stem + " (blind)" * (clip.stem in BLIND),
            each[0].acts.there,
            *(f"{one.acts.found}, {one.acts.false}" for one in each),
        )
        for clip, each in scores.items()
    ]
    show("Acts found, and false ones", ("clip", "acts", *VARIANTS), rows)
    groups = {folder: [clip for clip in scores if clip.parent.name == folder] for folder in ("bench", "tools", "clips")}
    groups["seen"] = [clip for clip in scores if clip.stem not in BLIND]
    groups["blind"] = [clip for clip in scores if clip.stem in BLIND]
    figures = {name: _figures([one for clip in clips for one in scores[clip]]) for name, clips in groups.items()}
    show("Over all five variants", ("clips", *figures["seen"]), [(name, *f.values()) for name, f in figures.items()])
    return dict(figures)
