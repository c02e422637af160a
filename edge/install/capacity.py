"""What a frame costs on this machine, measured with the appliance's own code on a simulated table."""

import tempfile
import time
from collections.abc import Callable, Iterable
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from edge.appliance import Appliance
from edge.camera.frame import Frame
from edge.camera.layouts import Layout
from edge.camera.usb import Mode, Unpacker
from edge.config.load import parse_config
from edge.link.evidence.recorder import Recorder, jpeg
from edge.link.evidence.store import EvidenceStore
from edge.simulator.table.film import Film, Wish

FPS = 15
BUDGET_MS = 700
"""Of each second of one core. The rest is for bursts, the broker and a hot day."""
SEATS = {"720p": 3, "1080p": 5}
READINGS = 10


class Cost(NamedTuple):
    """Milliseconds of processor time a frame."""

    analysis: float
    slowest: float
    evidence: float
    reading: dict[str, float]

    def sustained_fps(self, fourcc: str) -> float:
        return BUDGET_MS / (self.reading[fourcc] + self.analysis + self.evidence)


def measure(size: str, seconds: float, advance: Callable[[float], None]) -> Cost:
    film = Film(1, [Wish()] * (1 + int(seconds // 20)), seats=SEATS[size], quarter_turns=0, fps=FPS)
    config = parse_config(film.config, Path())
    appliance, steps, adds = Appliance(config.scene), [], []
    with tempfile.TemporaryDirectory() as folder:
        recorder, others = Recorder(EvidenceStore(Path(folder), config.evidence), lambda event: None), _other_threads()
        for frame in islice(film.frames(), round(seconds * FPS)):
            steps.append(_milliseconds(appliance.step, frame))
            adds.append(_milliseconds(recorder.add, frame))
            advance(frame.t)
        recorder.close()
    evidence = (sum(adds) + _other_threads() - others) / len(steps)
    return Cost(sum(steps) / len(steps), float(np.quantile(steps, 0.99)), evidence, dict(_reading(frame)))


def _reading(frame: Frame) -> Iterable[tuple[str, float]]:
    raw = bytes(2 * frame.y.size)
    for fourcc, stride, data in (("YU12", 1, raw), ("YUYV", 2, raw), ("MJPG", 0, jpeg(frame))):
        unpacker = Unpacker(Mode(Layout(fourcc, frame.width, frame.height, stride * frame.width, True, "bt601"), FPS))
        start = time.thread_time()
        for index in range(READINGS):
            unpacker.frame(np.frombuffer(data, np.uint8).copy(), 0, index)
        yield fourcc, (time.thread_time() - start) * 1000 / READINGS


def _milliseconds(work: Callable[[Frame], object], frame: Frame) -> float:
    start = time.thread_time()
    work(frame)
    return (time.thread_time() - start) * 1000


def _other_threads() -> float:
    return (time.process_time() - time.thread_time()) * 1000
