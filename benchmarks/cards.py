"""Card reading, on decks that training never saw.

usage: python -m benchmarks cards [poker] [casino] [close] [unseen] [clips] [films] [cost]
"""

import json
import math
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks._card_stills import casino, close, poker, unseen
from benchmarks._support import cpu_seconds, data, show
from benchmarks._variants import VARIANTS, changed, size_of
from edge.appliance import Appliance
from edge.camera.source import open_source
from edge.config.load import load_config
from edge.domains.settings import SceneSettings
from edge.errors import InputError
from edge.events import Event, NoticeEvent
from edge.extraction.extractor import Extractor
from edge.extraction.sight import Change, Sight
from edge.objects.cards import UNREAD
from edge.objects.cards.card import Card, CardEvent
from edge.objects.cards.tracker import CardTracker
from edge.simulator.scoring import Tally, match, pooled, score_film

PLACE_SLACK = 0.08
CLIPS = "bench/blackjack-close.mp4", "clips/baccarat-1.mp4", "clips/baccarat-2.mp4"
PROMPT_S = 1.0


def _replay(video: Path, settings: SceneSettings) -> list[Event]:
    with open_source(video) as footage:
        return [event for _, events in Appliance(settings).watch(footage) for event in events]


def _shown(events: Sequence[Event]) -> list[CardEvent]:
    cards = (event for event in events if isinstance(event, CardEvent) and event.change != "removed")
    return [card for card in cards if UNREAD not in (card.rank, card.suit)]


def _summary(name: str, tallies: dict[str, Tally]) -> dict[str, object]:
    rows = [(clip, tally.there, len(tally.found), len(tally.false)) for clip, tally in tallies.items()]
    show(name.capitalize(), ("video", "cards", "found", "false"), rows)
    total = pooled({name: tally} for tally in tallies.values())[name]
    return {f"{name}_cards": total.there, f"{name}_found": len(total.found), f"{name}_false": len(total.false)}


def _delays(clip: Path, variant: str) -> tuple[list[float], int, int, bool]:
    """For each card found, how long after it came to rest; the cards there and false; and whether it was mirrored."""
    labels, size = json.loads(clip.with_suffix(".cards.json").read_text())["cards"], size_of(clip)
    events = _replay(changed(clip, variant), SceneSettings())

    def same(label: dict[str, Any], card: CardEvent) -> bool:
        near = math.dist((label["x"], label["y"]), VARIANTS[variant].back(card.x, card.y, *size)) <= PLACE_SLACK
        return near and (label["rank"], label["suit"]) == (card.rank, card.suit)

    shown = _shown(events)
    tally = match(labels, shown, same)
    delays = [next(card.t for card in shown if same(label, card)) - label["rests_at"] for label in tally.found]
    mirrored = any(isinstance(event, NoticeEvent) and event.about == "mirrored" for event in events)
    return delays, tally.there, len(tally.false), mirrored


def clips() -> dict[str, object]:
    """With no config. Delays count from when a card stops moving, though fingers may cover it for longer."""
    rows, figures = [], {}
    for variant in VARIANTS:
        total = Counter[str]()
        for clip in map(data, CLIPS):
            delays, there, false, mirrored = _delays(clip, variant)
            count = {
                "cards": there,
                "found": len(delays),
                "prompt": sum(each <= PROMPT_S for each in delays),
                "false": false,
            }
            rows.append((clip.stem, variant, *count.values(), max(delays, default=0.0), "yes" if mirrored else ""))
            total.update(count)
        figures[variant] = dict(total)
    header = "video", "variant", "cards", "found", f"within {PROMPT_S:g} s", "false", "latest, s", "called mirrored"
    show("Real clips", header, rows)
    return {"clips": figures}


def films() -> dict[str, object]:
    tallies = {}
    for film in sorted(data("films").glob("*/film.mp4")):
        events = _replay(film, load_config(film.with_name("table.toml")).scene)
        tallies[film.parent.name] = score_film(json.loads(film.with_name("truth.json").read_text()), events)["ranks"]
    return _summary("films", tallies)


def _reading_cost(sight: Sight, card: Card) -> float:
    """Milliseconds for a new tracker, which must try every scale, from the card's settling to its event."""
    tracker, start = CardTracker(), time.thread_time()
    for step in range(60):
        now = replace(sight, frame=replace(sight.frame, t=step / 20), changes=[Change(card.box, 0, 1)][step:])
        if any(isinstance(event, CardEvent) and event.rank == card.rank for event in tracker.step(now)):
            break
    return 1000 * (time.thread_time() - start)


def cost() -> dict[str, object]:
    extractor, tracker, frames, readings = Extractor(), CardTracker(), [], []
    with open_source(data("films/green-honest/film.mp4")) as footage:
        for frame in footage:
            sight, start = extractor.step(frame), time.thread_time()
            events = tracker.step(sight)
            frames.append(1000 * (time.thread_time() - start))
            new = {event.card for event in _shown(events)}
            readings += [_reading_cost(sight, card) for card in tracker.cards if card.id in new]
    rest = replace(sight, changes=[])
    figures = {
        "median_ms_a_card": float(np.median(readings)),
        "most_ms_a_card": max(readings),
        "mean_ms_a_frame": float(np.mean(frames)),
        "most_ms_a_frame": max(frames),
        "us_a_frame_at_rest": 1000 * cpu_seconds(lambda: [tracker.step(rest) for _ in range(1000)]),
    }
    show("CPU time of the tracker on green-honest", ("measure", "figure"), figures.items())
    return dict(figures)


PARTS: dict[str, Callable[[], dict[str, object]]] = {
    part.__name__: part for part in (poker, casino, close, unseen, clips, films, cost)
}


def run(arguments: list[str]) -> dict[str, object]:
    if not set(arguments) <= set(PARTS):
        raise InputError(f"usage: python -m benchmarks cards [{'] ['.join(PARTS)}]")
    return {key: figure for part in arguments or PARTS for key, figure in PARTS[part]().items()}
