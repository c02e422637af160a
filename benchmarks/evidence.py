"""What evidence costs over a whole 1080p film, with an alert every 30 seconds about an act 15 seconds old."""

import queue
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks._support import data, show
from edge.camera.source import open_source
from edge.envelope import Stamper
from edge.events import Alert, Event
from edge.link.evidence.recorder import Recorder
from edge.link.evidence.settings import EvidenceSettings
from edge.link.evidence.store import EvidenceStore
from edge.stats import peak_rss_mb

EVERY_S, AGE_S = 30, 15


def _play(store: EvidenceStore) -> tuple[list[float], float]:
    """The CPU seconds that each frame added to the loop, and the peak memory of decoding alone."""
    done, stamper, costs = queue.SimpleQueue[Event](), Stamper("bench"), list[float]()
    recorder, due = Recorder(store, done.put), EVERY_S
    with open_source(data("films/green-cheats/film.mp4")) as footage:
        for frame in footage:
            if frame.t < 1:
                base_mb = peak_rss_mb()
                continue
            start = time.thread_time()
            recorder.add(frame)
            costs.append(time.thread_time() - start)
            if frame.t >= due:
                recorder.capture(stamper.stamp(Alert(t=frame.t, at=frame.t - AGE_S, rule="late_bet", why="Timed.")))
                done.get()
                due += EVERY_S
    recorder.close()
    return costs, base_mb


def run(arguments: list[str]) -> dict[str, object]:
    with tempfile.TemporaryDirectory() as folder:
        store = EvidenceStore(Path(folder), EvidenceSettings())
        elsewhere = time.process_time() - time.thread_time()
        costs, base_mb = _play(store)
        items = store.list()
    figures: dict[str, object] = {
        "loop_ms_per_frame": 1e3 * float(np.mean(costs)),
        "loop_ms_p999": 1e3 * float(np.percentile(costs, 99.9)),
        "encode_s_per_alert": (time.process_time() - time.thread_time() - elsewhere) / len(items),
        "mb_per_alert": sum(item.size for item in items) / len(items) / 1e6,
        "added_peak_mb": peak_rss_mb() - base_mb,
    }
    show("Evidence", ["measure", "figure"], figures.items())
    return figures
