"""Whole-body actions through the commands: `catwalk train` on painted silhouettes, `catwalk replay` on real video."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from click.testing import CliRunner

from edge.camera.frame import Frame
from edge.camera.writer import save_clip
from edge.cli import main
from edge.geometry import Array

FPS, BETWEEN = 25, 10
CONFIG = '[device]\nstate_dir = "state"\n[scene.motion]\nshapes = "bodies"\n'


def paint(path: Path, clips: list[tuple[str, Array]]) -> list[str]:
    """Writes a video of the silhouettes, one clip after another, before a wall. Returns the spans."""
    rng, spans, index = np.random.default_rng(0), [], 0
    shape = clips[0][1].shape[1:]
    wall = np.kron(rng.integers(140, 200, (shape[0] // 4, shape[1] // 4)), np.ones((4, 4), int))
    grey, grains = np.full((shape[0] // 2, shape[1] // 2), 128, np.uint8), rng.integers(-6, 7, (7, *shape))
    with save_clip(path, FPS, quality=18) as write:
        for name, masks in clips:
            spans.append(f"{name}={(index + BETWEEN) / FPS}-{(index + BETWEEN + len(masks)) / FPS}")
            for mask in [*np.zeros((BETWEEN, *shape), bool), *masks]:
                luma = (np.where(mask, 50, wall) + grains[index % len(grains)]).astype(np.uint8)
                write(Frame(luma, grey, grey, index / FPS, index))
                index += 1
    return spans


def replayed(lessons: list[tuple[str, Array]], videos: list[Path]) -> list[list[str]]:
    """The actions reported in each video."""
    with TemporaryDirectory() as folder:
        config, clip = Path(folder, "bodies.toml"), Path(folder, "lessons.mp4")
        config.write_text(CONFIG)
        _catwalk("train", clip, *paint(clip, lessons), "--config", config)
        outputs = [map(json.loads, _catwalk("replay", video, "--config", config).splitlines()) for video in videos]
    return [[event["name"] for event in events if event["type"] == "action"] for events in outputs]


def _catwalk(*arguments: object) -> str:
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    if result.exit_code:
        raise RuntimeError(result.stderr)
    return result.stdout
