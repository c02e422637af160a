"""What a run has cost."""

import re
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import ClassVar

from edge.camera.frame import Frame
from edge.events import Event, Seconds


class StatsEvent(Event):
    """The cost of a replay."""

    local: ClassVar[bool] = True
    type: str = "stats"
    frames: int
    decode_cpu_s: Seconds
    analysis_cpu_s: Seconds
    """All CPU time in the loop but decoding."""
    peak_rss_mb: float


def peak_rss_mb() -> float:
    # getrusage would count the memory of the process that started this one.
    peak = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return round(int(peak[0]) / 1024, 1)


class Meter:
    """Passes frames on, and splits the CPU time from its creation into decoding them and everything else."""

    def __init__(self, frames: Iterable[Frame]) -> None:
        self._frames = frames
        self._count = 0
        self._t = self._decoding = 0.0
        self._start = time.process_time()

    def __iter__(self) -> Iterator[Frame]:
        asked = time.process_time()
        for frame in self._frames:
            self._decoding += time.process_time() - asked
            self._count, self._t = self._count + 1, frame.t
            yield frame
            asked = time.process_time()

    def stats(self) -> StatsEvent:
        rest = time.process_time() - self._start - self._decoding
        return StatsEvent(
            t=self._t, frames=self._count, decode_cpu_s=self._decoding, analysis_cpu_s=rest, peak_rss_mb=peak_rss_mb()
        )
