"""Chips in photos, in renders of designs kept out of training, and in the films.

`python -m benchmarks chips [photos] [renders] [films]` runs the parts named, or all.
"""

from collections import Counter
from collections.abc import Callable
from math import dist

import numpy as np

from benchmarks._chip_films import checks, follow
from benchmarks._chip_photos import score
from benchmarks._support import data, show
from edge.camera.frame import Frame
from edge.errors import InputError
from edge.objects.chips.finder import find_chips
from edge.objects.chips.net import SMALLEST_RADIUS
from training.chips.scenes import HELD_OUT_DESIGNS, Label, scene

RENDERS, FIRST_SEED = 300, 1_000_000
IN_VIEW = 0.7
"""A chip that shows less of its face than this may be found or not."""


def photos() -> dict[str, float]:
    tallies = {f"{name}, {part}": tally for name in ("casino", "inlay", "poker") for part, tally in score(name).items()}
    counts = ["chips", "found", "named", "false"]
    rows = [
        (name, *(each[count] for count in counts), each["ms"] // each["pictures"]) for name, each in tallies.items()
    ]
    show("Chips in photos", ["photos", *counts, "ms each"], rows)
    return {f"{name}, named": tally["named"] / tally["chips"] for name, tally in tallies.items()}


def renders() -> dict[str, float]:
    tally: Counter[str] = Counter()
    for seed in range(FIRST_SEED, FIRST_SEED + RENDERS):
        picture, labels = scene(seed, HELD_OUT_DESIGNS)
        chips = find_chips(Frame.from_bgr(picture))
        tally["found"] += len(chips)
        tally["real"] += sum(any(_is_at(label, chip.centre) for label in labels) for chip in chips)
        for label in (label for label in labels if _in_view(label, len(picture))):
            colors = [chip.color for chip in chips if _is_at(label, chip.centre)]
            tally.update(wanted=1, seen=bool(colors), named=label.color in colors)
    return {
        "chips": tally["wanted"],
        "recall": tally["seen"] / tally["wanted"],
        "precision": tally["real"] / tally["found"],
        "color": tally["named"] / tally["seen"],
    }


def films() -> dict[str, float]:
    runs = {folder.parent.name: follow(folder.parent) for folder in sorted(data("films").glob("*/film.mp4"))}
    results = [(name, held, f"{film}, {where}") for film, run in runs.items() for name, held, where in checks(run)]
    asked, passed = Counter(name for name, *_ in results), Counter(name for name, held, _ in results if held)
    misses = {name: "; ".join(where for same, held, where in results if same == name and not held) for name in asked}
    show("Bets in the films", ["check", "held", "of", "misses"], [(n, passed[n], asked[n], misses[n]) for n in asked])
    costs = 1000 * np.concatenate([run.costs[1:] for run in runs.values()])
    return {
        "checks": asked.total(),
        "held": passed.total(),
        "events_per_round": sum(len(run.events) for run in runs.values())
        / sum(len(run.truth["rounds"]) for run in runs.values()),
        "mean_ms": float(costs.mean()),
        "median_ms": float(np.median(costs)),
        "p99_ms": float(np.quantile(costs, 0.99)),
        "worst_ms": float(costs.max()),
    }


def _is_at(label: Label, centre: tuple[float, float]) -> bool:
    return dist((label.x, label.y), centre) < 0.4 * label.radius


def _in_view(label: Label, side: int) -> bool:
    inside = all(label.radius < place < side - label.radius for place in (label.x, label.y))
    return inside and label.visible >= IN_VIEW and label.radius >= SMALLEST_RADIUS


PARTS: dict[str, Callable[[], dict[str, float]]] = {"photos": photos, "renders": renders, "films": films}


def run(arguments: list[str]) -> dict[str, float]:
    if unknown := set(arguments) - PARTS.keys():
        raise InputError(f"There is no part called {min(unknown)}. The parts are {', '.join(PARTS)}.")
    figures = {f"{part}_{name}": value for part in arguments or PARTS for name, value in PARTS[part]().items()}
    show("Chips", ["measure", "figure"], figures.items())
    return figures
