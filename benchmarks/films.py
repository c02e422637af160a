"""The blackjack films, which come from another renderer than ours, each with only its own table.toml.

usage: python -m benchmarks films [FOLDER...]
"""

import json
from pathlib import Path

from benchmarks._alerts import show_rules
from benchmarks._support import data, show
from edge.appliance import Appliance
from edge.camera.source import open_source
from edge.config.load import load_config
from edge.simulator.scoring import Tally, pooled, score_film

SHOWN = ("rounds", "honest rounds right", "violations")


def measure(folder: Path) -> dict[str, Tally]:
    """Runs the loop of `catwalk replay`."""
    config = load_config(folder / "table.toml")
    with open_source(folder / "film.mp4", config.camera) as footage:
        events = [event for _, events in Appliance(config.scene).watch(footage) for event in events]
    return score_film(json.loads((folder / "truth.json").read_text()), events)


def run(arguments: list[str]) -> dict[str, object]:
    folders = list(map(Path, arguments)) or sorted(path.parent for path in data("films").glob("*/film.mp4"))
    scores = [measure(folder) for folder in folders]
    rows = [
        [folder.name, *(f"{len(score[name].found)}/{score[name].there} +{len(score[name].false)}" for name in SHOWN)]
        for folder, score in zip(folders, scores, strict=True)
    ]
    show("Films: found/there +false", ["film", *SHOWN], rows)
    rounds, honest, alerts = map(pooled(scores).__getitem__, SHOWN)
    show_rules(alerts)
    return {
        "rounds": rounds.there,
        "rounds_found": rounds.recall,
        "honest_rounds": honest.there,
        "honest_rounds_right": honest.recall,
        "violations": alerts.there,
        "caught": alerts.recall,
        "false_alerts": len(alerts.false),
    }
