"""The figures in a heartbeat."""

import os
import shutil
import time
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from edge.boards.profile import this_board
from edge.boards.sensors import celsius
from edge.device.parts import MEGABYTE, Parts
from edge.link.events import Vitals

SAMPLES = 10


class Sample(NamedTuple):
    at: float
    cpu: float
    frames: int


def rss_mb() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") >> 20


def free_mb(folder: Path) -> int | None:
    with suppress(OSError):
        return shutil.disk_usage(folder).free // MEGABYTE
    return None


class Gauges:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._samples = deque([self._now()], maxlen=SAMPLES)

    def _now(self) -> Sample:
        return Sample(time.monotonic(), time.process_time(), self._parts.watch.frames)

    def sample(self) -> None:
        """Rates cover the last few samples."""
        self._samples.append(self._now())

    def fps(self) -> float | None:
        """Counted from the first frames in the window, so that a camera that has just started does not look slow."""
        samples, now = list(self._samples), self._now()
        if now.frames == samples[0].frames:
            return 0.0
        first = next((sample for sample in samples if sample.frames > samples[0].frames), now)
        return (now.frames - first.frames) / (now.at - first.at) if now.at - first.at >= 1 else None

    def read(self) -> Vitals:
        then, now = self._samples[0], self._now()
        span = max(now.at - then.at, 1)
        camera, depth = self._parts.watch.camera, self._parts.outbox.depth
        return Vitals(
            health=self._parts.watch.health,
            fps=round((now.frames - then.frames) / span, 1),
            skipped=camera.skipped if camera else 0,
            cpu=round((now.cpu - then.cpu) / span, 2),
            rss_mb=rss_mb(),
            celsius=celsius(this_board()),
            free_mb=free_mb(self._parts.folder),
            outbox=depth.waiting,
            dropped=depth.dropped,
        )
