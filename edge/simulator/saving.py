"""Writes a simulated scene as a folder that `catwalk replay` can play and be scored on."""

import json
from collections.abc import Iterable
from pathlib import Path

from edge.camera.frame import Frame
from edge.camera.writer import save_clip
from edge.errors import InputError
from edge.simulator.render.stage import Record


def save_film(
    folder: Path, frames: Iterable[Frame], truth: Record, config: str = "", models: dict[str, bytes] | None = None
) -> Path:
    """Writes film.mp4, truth.json, table.toml and any models, and overwrites nothing. Returns the film's path."""
    texts, film = {"truth.json": json.dumps(truth), "table.toml": config}, folder / "film.mp4"
    texts |= {f"state/models/{name}": data.decode() for name, data in (models or {}).items()}
    if taken := [name for name in (film.name, *texts) if (folder / name).exists()]:
        raise InputError(f"{folder} already holds {taken[0]}. Name another folder.")
    try:
        for name, text in texts.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}.") from None
    with save_clip(film, truth["fps"]) as write:
        for frame in frames:
            write(frame)
    return film
