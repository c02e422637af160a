"""A film's first round, replayed here and by the arm64 package under qemu-aarch64.

usage: python -m benchmarks arm64 [FOLDER]
"""

import json
import sys
import tempfile
from pathlib import Path
from typing import Any

import av

from benchmarks._support import data, show
from release import deb, python
from release.tools import run as run_program

UNREPEATABLE = ("boot", "time", "synced")
AFTER_S = 3


def _excerpt(folder: Path, clip: Path) -> float:
    """The film's own packets, up to the end of that round."""
    end = float(json.loads((folder / "truth.json").read_text())["rounds"][0]["end"]) + AFTER_S
    with av.open(folder / "film.mp4") as film, av.open(clip, "w") as out:
        stream = out.add_stream_from_template(film.streams.video[0])
        for packet in film.demux(video=0):
            if packet.dts is not None and packet.dts * packet.time_base < end:
                packet.stream = stream
                out.mux(packet)
    return end


def _replay(clip: Path, config: Path, *program: object) -> list[dict[str, Any]]:
    lines = run_program(*program, "replay", clip, "--config", config, "--hands").splitlines()
    return [json.loads(line) | dict.fromkeys(UNREPEATABLE) for line in lines]


def run(arguments: list[str]) -> dict[str, object]:
    folder = Path(arguments[0]) if arguments else data("films") / "green-cheats"
    programs = deb.tree() / deb.PREFIX / "bin"
    with tempfile.TemporaryDirectory() as temporary:
        seconds = _excerpt(folder, clip := Path(temporary, "round.mp4"))
        here = _replay(clip, folder / "table.toml", sys.executable, "-m", "edge.cli")
        there = _replay(
            clip, folder / "table.toml", *python.emulator(), programs / "python", "-I", programs / "catwalk"
        )
    kinds = sorted({"round", "alert", *(event["type"] for event in here + there)})
    pairs = {kind: [[event for event in events if event["type"] == kind] for events in (here, there)] for kind in kinds}
    rows = [
        [kind, len(ours), len(theirs), sum(event in theirs for event in ours)] for kind, (ours, theirs) in pairs.items()
    ]
    show(f"{folder.name}, first {seconds:.0f} s", ["events", "here", "arm64", "identical"], rows)
    return {
        "rounds": len(pairs["round"][0]),
        "alerts": len(pairs["alert"][0]),
        "same_rounds_and_alerts": all(pairs[kind][0] == pairs[kind][1] for kind in ("round", "alert")),
        "same_events": here == there,
    }
