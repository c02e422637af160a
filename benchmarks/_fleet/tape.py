"""What a real device says about a simulated table, for a thousand others to repeat."""

from pathlib import Path
from typing import Any, NamedTuple

from edge.appliance import Appliance
from edge.config import edits
from edge.config.load import parse_config
from edge.simulator.table.film import Film, Wish


class Tape(NamedTuple):
    events: list[dict[str, Any]]
    seconds: float
    zones: list[dict[str, Any]]

    def of_type(self, kind: str) -> list[dict[str, Any]]:
        return [event for event in self.events if event["type"] == kind]


def record_tape(seed: int, seats: int, wishes: list[Wish]) -> Tape:
    film = Film(seed, wishes, seats=seats, fps=15)
    config = parse_config(film.config, Path())
    events = [event for _, told in Appliance(config.scene).watch(film.frames()) for event in told]
    zones = edits.shown(config)["scene"]["zones"]
    return Tape([event.model_dump(mode="json") for event in events], film.stage.seconds, zones)
