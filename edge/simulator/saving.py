"""Writes a simulated scene as a folder that `catwalk replay` can play and be scored on."""

import json
from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from edge.camera.frame import Frame
from edge.simulator.render.stage import Record


def save_film(folder: Path, frames: Iterable[Frame], truth: Record, config: str | None = None) -> Path:
    """Writes film.mp4, truth.json and, given a config, table.toml. Returns the film's path."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "truth.json").write_text(json.dumps(truth))
    if config:
        (folder / "table.toml").write_text(config)
    with av.open(str(folder / "film.mp4"), "w") as film:
        options = {"preset": "ultrafast", "crf": "23", "threads": "1"}
        stream = film.add_stream("libx264", Fraction(truth["fps"]).limit_denominator(1001), options)
        stream.width, stream.height = truth["width"], truth["height"]
        for frame in frames:
            packed = np.concatenate([frame.y.ravel(), frame.u.ravel(), frame.v.ravel()]).reshape(-1, frame.width)
            film.mux(stream.encode(av.VideoFrame.from_ndarray(packed, "yuv420p")))
        film.mux(stream.encode())
    return folder / "film.mp4"
