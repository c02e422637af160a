"""What benchmarks share: the data folder, a CPU timer and a table printer."""

import ctypes
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from rich.console import Console
from rich.table import Table

from edge.errors import InputError

DATA = Path(os.environ.get("CATWALK_DATA", Path(__file__).resolve().parents[2] / "shared" / "data"))


def data(name: str) -> Path:
    if not (DATA / name).exists():
        raise InputError(f"This benchmark needs {DATA / name}. Set CATWALK_DATA to the folder that holds {name}.")
    return DATA / name


def replay(video: Path, *options: str) -> bytes:
    """What `catwalk replay` prints."""
    command = [sys.executable, "-m", "edge.cli", "replay", str(video), *options]
    return subprocess.run(command, capture_output=True, check=True).stdout


def keep_freed_memory() -> None:
    """For a peer that makes new pictures for every frame. Otherwise it may also be timed on page faults."""
    trim_threshold, mmap_threshold, libc = -1, -3, ctypes.CDLL(None)
    libc.mallopt(trim_threshold, 1 << 30)
    libc.mallopt(mmap_threshold, 32 << 20)


def cpu_seconds(work: Callable[[], object], repeats: int = 5) -> float:
    """The least CPU time that `work` took, since other load only ever adds to it."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def show(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(*header, title=title)
    for row in rows:
        table.add_row(*(f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in row))
    Console(width=120, markup=False).print(table)
