"""How confident the watchers are of true and of false table events, on the simulator's video.

usage: python -m benchmarks confidences [FIRST_SEED [TABLES]]

Its last line is edge/simulator/confidences.json, from which `shifts` draws.
"""

from collections import defaultdict
from collections.abc import Iterator
from operator import attrgetter
from pathlib import Path

import numpy as np

from benchmarks._support import show
from benchmarks.tables import table
from edge.appliance import Appliance
from edge.config.load import parse_config
from edge.domains.blackjack.counting import UNREAD
from edge.domains.blackjack.domain import Blackjack
from edge.domains.blackjack.table_events import TableEvent
from edge.errors import InputError
from edge.simulator.game.acts import Round
from edge.simulator.noise import SOURCES, Transcript
from edge.simulator.table.film import Film

FIRST_SEED, TABLES = 500, 21
SLACK_SECONDS = 1.5
QUANTILES = 200
LEAST_FALSE = 10
"""A source with fewer false events than this is given those of all sources together."""
ALIKE = {
    "cap": ("cap", "touch"),
    "pinch": ("pinch", "touch"),
    "count": ("take",),
    "switch": ("switch", "handle", "card"),
}
"""What else is true of an act. To halve a surrendered bet, the dealer may take it away first."""


def heard(film: Film) -> Iterator[TableEvent]:
    appliance = Appliance(parse_config(film.config, Path()).scene)
    for frame in film.frames():
        appliance.step(frame)
        if isinstance(domain := appliance.analysis.domain, Blackjack):
            yield from domain.heard


def sort_out(games: list[Round], events: list[TableEvent]) -> Iterator[tuple[TableEvent, bool]]:
    """A round's events that did not happen, and the surest telling of each one that did."""
    transcript = Transcript()
    for game in games:
        truths = transcript.of(game)
        told = [event for event in events if event.kind in SOURCES and game.start <= event.at <= game.end]
        yield from ((event, False) for event in told if not any(_is_same(truth, event) for truth in truths))
        for truth in truths:
            if same := [event for event in told if _is_same(truth, event) and abs(truth.at - event.at) < SLACK_SECONDS]:
                yield max(same, key=attrgetter("confidence")), True


def _is_same(truth: TableEvent, event: TableEvent) -> bool:
    if truth.seat != event.seat or event.kind not in ALIKE.get(truth.kind, (truth.kind,)):
        return False
    if event.kind == "card":
        return event.rank in (truth.rank, UNREAD)
    return abs(truth.at - event.at) < SLACK_SECONDS * (2 if truth.kind == "count" else 1)


def summarise(sorted_out: list[tuple[TableEvent, bool]]) -> dict[str, dict[str, list[float]]]:
    samples: dict[str, dict[str, list[float]]] = defaultdict(lambda: {"true": [], "false": []})
    for event, true in sorted_out:
        samples[SOURCES[event.kind]]["true" if true else "false"].append(event.confidence)
    rows = [
        (source, truth, len(values), *np.quantile(values, (0.05, 0.5, 0.95)))
        for source, both in samples.items()
        for truth, values in both.items()
        if values
    ]
    show("Confidences", ("source", "events", "count", "5%", "median", "95%"), rows)
    everywhere = [event.confidence for event, true in sorted_out if not true]
    for both in samples.values():
        both["false"] = both["false"] if len(both["false"]) >= LEAST_FALSE else everywhere
    return {source: {truth: _quantiles(values) for truth, values in both.items()} for source, both in samples.items()}


def _quantiles(values: list[float]) -> list[float]:
    count = min(len(values), QUANTILES)
    return [round(sorted(values)[int((step + 0.5) * len(values) / count)], 3) for step in range(count)]


def run(arguments: list[str]) -> dict[str, object]:
    if len(arguments) > 2 or not all(argument.isdecimal() and int(argument) for argument in arguments):
        raise InputError("usage: python -m benchmarks confidences [FIRST_SEED [TABLES]]")
    first, tables = [*map(int, arguments), *(FIRST_SEED, TABLES)[len(arguments) :]]
    films = map(table, range(first, first + tables))
    sorted_out = [pair for film in films for pair in sort_out(film.rounds, list(heard(film)))]
    return {"version": 1, "first_seed": first, "tables": tables, "sources": summarise(sorted_out)}
