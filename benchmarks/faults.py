"""The real process, a real broker and a real pseudo-terminal, under every fault that we can cause.

`python -m benchmarks faults [SCENARIO[=SIZE] ...]` runs some of the scenarios. All of them take about an hour.
"""

import sys
import tempfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from benchmarks._faults import damage, delivery, disk, endurance, fuzz, sanitizer
from benchmarks._rig.process import small_film
from benchmarks._rig.site import Figures, Site
from benchmarks._support import data, show
from edge.errors import InputError


class Scenario(NamedTuple):
    play: Callable[[Site, int], Figures]
    size: int
    film: str | None = None
    """Otherwise a small one is made."""


FILM = "films/green-cheats/film.mp4"
SCENARIOS = {
    "kills": Scenario(delivery.kills, 200),
    "restarts": Scenario(delivery.restarts, 10),
    "broker_killed": Scenario(delivery.broker_killed, 10),
    "frozen": Scenario(delivery.frozen, 5),
    "denied": Scenario(delivery.denied, 10),
    "wrong_password": Scenario(delivery.wrong_password, 5),
    "absent": Scenario(delivery.absent, 100_000),
    "disk_full": Scenario(disk.full, 100),
    "disk_full_stopped": Scenario(disk.full_and_stopped, 100),
    "disk_read_only": Scenario(disk.read_only, 100),
    "damage": Scenario(damage.one_file, 15),
    "commands": Scenario(fuzz.commands, 10_000, FILM),
    "readers": Scenario(fuzz.readers, 2000, FILM),
    "sanitizer": Scenario(lambda site, _: sanitizer.sanitized(site.folder / "copy"), 1),
    "memory": Scenario(endurance.memory, 500_000, FILM),
    "latency": Scenario(endurance.latency, 170, FILM),
}
TOTALS = ("alerts_lost", "kills", "state_failures", "malformed", "unanswered", "crashes", "sanitizer_errors")
HEADLINES = {"memory": ("frames", "peak_rss_mb", "rss_growth"), "latency": ("p99_ms",)}


def run(arguments: list[str]) -> Figures:
    chosen = dict(map(_chosen, arguments or SCENARIOS))
    results = {name: _play(name, scenario) for name, scenario in chosen.items()}
    rows = [(name, ", ".join(f"{key} {value}" for key, value in figures.items())) for name, figures in results.items()]
    show("Faults", ["scenario", "figures"], rows)
    totals = {key: sum(found) for key in TOTALS if (found := [each[key] for each in results.values() if key in each])}
    headlines = {key: results[name][key] for name, keys in HEADLINES.items() if name in results for key in keys}
    return totals | headlines | {"scenarios": results}


def _chosen(argument: str) -> tuple[str, Scenario]:
    name, _, size = argument.partition("=")
    if name not in SCENARIOS or not (size or "1").isdigit():
        raise InputError(f"Name scenarios as NAME or NAME=SIZE, from: {', '.join(SCENARIOS)}.")
    return name, SCENARIOS[name]._replace(size=int(size)) if size else SCENARIOS[name]


def _play(name: str, scenario: Scenario) -> Figures:
    with tempfile.TemporaryDirectory(prefix="catwalk-faults-") as temporary:
        folder = Path(temporary)
        if name.startswith("disk") and not disk.can_mount(folder):
            raise InputError(f"{name} needs a kernel that allows user namespaces.")
        film = data(scenario.film) if scenario.film else small_film(folder / "film.mp4", 600)
        with closing(Site(folder, film)) as site:
            figures = scenario.play(site, scenario.size)
    print(name, figures, file=sys.stderr)
    return figures
