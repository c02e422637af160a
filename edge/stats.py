"""What a run has cost."""

import re
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from heapq import nlargest
from pathlib import Path
from typing import ClassVar

from edge.camera.frame import Frame
from edge.events import Event, Seconds

STEPS_A_MS = 100


class StatsEvent(Event):
    """The cost of a replay."""

    local: ClassVar[bool] = True
    type: str = "stats"
    frames: int
    decode_cpu_s: Seconds
    analysis_cpu_s: Seconds
    """All CPU time in the loop but decoding."""
    analysis_p999_ms: float
    """Only one frame in a thousand took more of that."""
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
        self._costs: Counter[int] = Counter()
        self._t = self._decoding = 0.0
        self._start = time.process_time()

    def __iter__(self) -> Iterator[Frame]:
        asked = time.process_time()
        for frame in self._frames:
            given = time.process_time()
            self._decoding, self._t = self._decoding + given - asked, frame.t
            self._count += 1
            yield frame
            asked = time.process_time()
            self._costs[round(1000 * STEPS_A_MS * (asked - given))] += 1

    def stats(self) -> StatsEvent:
        rest = time.process_time() - self._start - self._decoding
        slowest = nlargest(self._count // 1000 + 1, self._costs.elements()) or [0]
        return StatsEvent(
            t=self._t,
            frames=self._count,
            decode_cpu_s=self._decoding,
            analysis_cpu_s=rest,
            analysis_p999_ms=slowest[-1] / STEPS_A_MS,
            peak_rss_mb=peak_rss_mb(),
        )
