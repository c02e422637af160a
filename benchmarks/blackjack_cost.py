"""The CPU time of the blackjack domain alone, inside the running loop, and how it grows with seats and hands.

usage: python -m benchmarks blackjack_cost [films | growth]
"""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from time import thread_time

import numpy as np

from benchmarks._support import data, show
from edge.appliance import Appliance
from edge.camera.source import open_source
from edge.config.load import load_config, parse_config
from edge.domains.blackjack.domain import Blackjack
from edge.domains.settings import SceneSettings
from edge.errors import InputError
from edge.events import Event
from edge.extraction.sight import Hand
from edge.scene.scene import Scene
from edge.simulator.table.film import Film, Wish

SEATS, HANDS = (1, 2, 3, 5, 7), (1, 2, 4, 8, 16)


class Timed(Blackjack):
    """Watches only the first `seats`. With `hands`, those in view are copied or dropped to make that many."""

    def __init__(self, settings: SceneSettings, seats: int = 16, hands: int | None = None) -> None:
        super().__init__(settings.rules, [zone for zone in settings.zones if (zone.seat or 0) <= seats])
        self.milliseconds: list[float] = []
        self._hands = hands

    def step(self, scene: Scene, events: Sequence[Event]) -> list[Event]:
        if self._hands:
            scene = copy(scene)
            scene.sight = replace(scene.sight, hands=list(_made_up_to(self._hands, scene.sight.hands)))
        start = thread_time()
        told = super().step(scene, events)
        self.milliseconds.append(1e3 * (thread_time() - start))
        return told


def _made_up_to(count: int, hands: list[Hand]) -> Iterator[Hand]:
    for place, hand in zip(range(count), cycle(hands)):
        yield replace(hand, id=hand.id * count + place // len(hands))


def on_film(folder: Path) -> list[float]:
    config = load_config(folder / "table.toml")
    appliance, timed = Appliance(config.scene), Timed(config.scene)
    appliance.analysis.domain = timed
    with open_source(folder / "film.mp4", config.camera) as footage:
        for frame in footage:
            appliance.step(frame)
    return timed.milliseconds


def growth() -> dict[str, list[float]]:
    """Each is given the same scene, one after another, so caches are warmer than on the films."""
    film = Film(21, [Wish(), Wish(cheat="loser_paid")], seats=7, fps=20)
    settings = parse_config(film.config, Path()).scene
    domains = {f"{seats} seats": Timed(settings, seats=seats) for seats in SEATS}
    domains |= {f"{hands} hands": Timed(settings, hands=hands) for hands in HANDS}
    appliance = Appliance(settings)
    for frame in film.frames():
        appliance.step(frame)
        for domain in domains.values():
            domain.step(appliance.analysis.scene, [])
    return {name: domain.milliseconds for name, domain in domains.items()}


def run(arguments: list[str]) -> dict[str, object]:
    if arguments not in ([], ["films"], ["growth"]):
        raise InputError("usage: python -m benchmarks blackjack_cost [films | growth]")
    films = [] if arguments == ["growth"] else sorted(data("films").glob("*/film.mp4"))
    times = {path.parent.name: on_film(path.parent) for path in films} | ({} if arguments == ["films"] else growth())
    rows = [(name, np.mean(each), np.quantile(each, 0.999), max(each)) for name, each in times.items()]
    show("The blackjack domain: milliseconds a frame", ("on", "mean", "99.9%", "worst"), rows)
    return {name: {"mean_ms": mean, "worst_ms": worst} for name, mean, _, worst in rows}
