"""The films as a USB camera would send them: the whole loop, decoding included, against `cv2.imdecode` alone.

usage: python -m benchmarks mjpeg [FOLDER...]

Each film is encoded anew, which takes about a minute and up to 1.3 GB of temporary files.
"""

import json
import tempfile
import time
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from benchmarks._support import cpu_seconds, data, keep_freed_memory, show
from benchmarks._webcam import encode, save_mjpeg
from edge.appliance import Appliance
from edge.camera.source import open_source
from edge.config.load import load_config
from edge.simulator.scoring import Tally, pooled, score_film
from edge.stats import Meter

SAMPLINGS = ("422", "420")
SHOWN = ("rounds", "honest rounds right", "violations", "ranks")
PEER_EVERY = 20


class Result(NamedTuple):
    kilobytes: float
    decode_ms: float
    loop_ms: float
    imdecode_ms: float
    score: dict[str, Tally]


def reencode(film: Path, sampling: str, target: Path) -> Path:
    with av.open(film) as container:
        stream = container.streams.video[0]
        stream.thread_count = 1
        scaler = VideoReformatter()
        pictures = (scaler.reformat(each, format="bgr24", threads=1) for each in container.decode(stream))
        jpegs = (encode(np.asarray(picture.to_ndarray(), np.uint8), sampling) for picture in pictures)
        return save_mjpeg(target, jpegs, (stream.width, stream.height), float(stream.guessed_rate or 1))


def _imdecode_ms(film: Path) -> float:
    keep_freed_memory()
    with av.open(film) as container:
        packets = islice(container.demux(), 0, container.streams.video[0].frames, PEER_EVERY)
        jpegs = [np.frombuffer(bytes(packet), np.uint8) for packet in packets]
    seconds = cpu_seconds(lambda: sum(cv2.imdecode(jpeg, cv2.IMREAD_COLOR) is None for jpeg in jpegs), 2)
    return 1000 * seconds / len(jpegs)


def measure(folder: Path, film: Path) -> Result:
    """Runs the loop of `catwalk replay`."""
    config = load_config(folder / "table.toml")
    appliance, start = Appliance(config.scene), time.process_time()
    with open_source(film, config.camera) as footage:
        meter = Meter(footage)
        events = [event for _, events in appliance.watch(meter) for event in events]
    seconds, stats = time.process_time() - start, meter.stats()
    score = score_film(json.loads((folder / "truth.json").read_text()), events)
    totals = film.stat().st_size / 1000, 1000 * stats.decode_cpu_s, 1000 * seconds
    kilobytes, decode_ms, loop_ms = (total / stats.frames for total in totals)
    return Result(kilobytes, decode_ms, loop_ms, _imdecode_ms(film), score)


def run(arguments: list[str]) -> dict[str, object]:
    folders = list(map(Path, arguments)) or sorted(path.parent for path in data("films").glob("*/film.mp4"))
    with tempfile.TemporaryDirectory() as temporary:
        results = {
            f"{folder.name} {sampling}": measure(
                folder, reencode(folder / "film.mp4", sampling, Path(temporary, "film.avi"))
            )
            for folder in folders
            for sampling in SAMPLINGS
        }
    rows = [[name, *each[:4], *(_found(each.score[shown]) for shown in SHOWN)] for name, each in results.items()]
    show("MJPEG: ms a frame, and found/there +false", ["film", "kB", "first pass", "loop", "imdecode", *SHOWN], rows)
    shares = [each.loop_ms / each.imdecode_ms for each in results.values()]
    rounds, honest, alerts, ranks = map(pooled([each.score for each in results.values()]).__getitem__, SHOWN)
    return {
        "share_of_imdecode": sum(shares) / len(shares),
        "worst_share": max(shares),
        "rounds_found": rounds.recall,
        "honest_rounds_right": honest.recall,
        "caught": alerts.recall,
        "false_alerts": len(alerts.false),
        "ranks_right": ranks.recall,
    }


def _found(tally: Tally) -> str:
    return f"{len(tally.found)}/{tally.there} +{len(tally.false)}"
