"""Installs the last commit outside the checkout, from a wheel and from a git URL, and replays a clip with each."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks._support import show
from edge.camera.writer import save_clip
from edge.errors import InputError
from edge.simulator.desk import busy_desk

ROOT = Path(__file__).resolve().parents[1]


def _run(folder: Path, *command: str | Path) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise InputError(f"{' '.join(map(str, command))} failed:\n{done.stderr[-3000:]}")
    return done.stdout


def _make_clip(path: Path) -> int:
    frames = 0
    with save_clip(path, 20) as write:
        for frame in busy_desk(seed=1, rounds=1, size=(640, 360)).frames():
            write(frame)
            frames += 1
    return frames


def _make_wheel(folder: Path) -> Path:
    """By way of the source archive, which shows that it is complete too."""
    _run(folder, "git", "clone", "-q", ROOT, "clone")
    _run(folder, sys.executable, "-m", "build", "--outdir", "dist", "clone")
    return next((folder / "dist").glob("*.whl"))


def _replay_with(folder: Path, name: str, package: str | Path) -> list[dict[str, object]]:
    _run(folder, sys.executable, "-m", "venv", name)
    _run(folder, folder / name / "bin/pip", "install", "-q", package)
    output = _run(folder, folder / name / "bin/catwalk", "replay", "clip.mp4", "--hands")
    return [json.loads(line) | {"boot": None, "time": None, "synced": None} for line in output.splitlines()]


def _seconds_to_first_line(folder: Path, *arguments: str) -> float:
    start = time.monotonic()
    with subprocess.Popen([folder / "wheel/bin/catwalk", *arguments], cwd=folder, stdout=subprocess.PIPE) as process:
        assert process.stdout
        process.stdout.readline()
        return time.monotonic() - start


def run(arguments: list[str]) -> dict[str, object]:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        frames, wheel = _make_clip(folder / "clip.mp4"), _make_wheel(folder)
        replays = [_replay_with(folder, "wheel", wheel), _replay_with(folder, "git", f"git+{ROOT.as_uri()}")]
        whole = [sum(event["type"] == "hands" for event in events) == frames for events in replays]
        figures: dict[str, object] = {
            "wheel_replays": whole[0],
            "git_replays": whole[1],
            "same_events": replays[0] == replays[1],
            "wheel_mb": wheel.stat().st_size / 1e6,
            "help_s": min(_seconds_to_first_line(folder, "--help") for _ in range(5)),
            "first_frame_s": min(_seconds_to_first_line(folder, "replay", "clip.mp4", "--hands") for _ in range(5)),
        }
    show("Installed outside the checkout", ["measure", "figure"], figures.items())
    return figures
