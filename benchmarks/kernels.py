"""The pixel pass and the HMM bank beside their peers, on one thread. Each ratio is that of the worst case."""

from collections.abc import Callable
from itertools import count
from typing import NamedTuple

from benchmarks._hmm import compare_hmms
from benchmarks._recipes import Tuned, packed, real_frames, usual
from benchmarks._support import cpu_seconds, data, keep_freed_memory, show
from edge.camera.frame import Frame
from edge.extraction.blobs import Blobs
from edge.extraction.pipeline import Pipeline
from edge.extraction.skin import Skin
from native.marks import CHANGED
from native.simd import instructions

SIZES = ((640, 480), (1280, 720), (1920, 1080))
CLIPS = ("clips/chess.avi", "clips/blocks.mp4", "clips/baccarat-1.mp4")
FRAMES = 60


class Timing(NamedTuple):
    """Microseconds a frame."""

    ours: float
    usual: float
    tuned: float


def time_pixels(frames: list[Frame]) -> Timing:
    def each_frame(start: Callable[[Frame], Callable[[Frame], int]]) -> float:
        steps = [start(frames[0]) for _ in range(5)]
        return cpu_seconds(lambda: list(map(steps.pop(), frames)), len(steps))

    pictures = [packed(frame) for frame in frames]
    seconds = each_frame(started_pipeline), cpu_seconds(lambda: list(map(usual, pictures)), 3), each_frame(Tuned)
    return Timing(*(1e6 * total / len(frames) for total in seconds))


def started_pipeline(first: Frame) -> Callable[[Frame], int]:
    pipeline = Pipeline(first, Skin(), count(1))
    pipeline.first(first)
    blobs = Blobs(pipeline.grid.shape)

    def to_blobs(frame: Frame) -> int:
        pipeline.mark(frame)
        return blobs.label(pipeline.background.marks, CHANGED)

    return to_blobs


def run(arguments: list[str]) -> dict[str, object]:
    keep_freed_memory()
    timings = {(clip, size): time_pixels(real_frames(data(clip), size, FRAMES)) for clip in CLIPS for size in SIZES}
    rows = [(clip, f"{size[1]}p", *t, t.usual / t.ours, t.tuned / t.ours) for (clip, size), t in timings.items()]
    header = ("clip", "size", "ours, us", "usual, us", "tuned, us", "usual / ours", "tuned / ours")
    show(f"Frame to blobs ({instructions})", header, rows)
    return {
        "pixels_vs_usual": min(t.usual / t.ours for t in timings.values()),
        "pixels_vs_tuned": min(t.tuned / t.ours for t in timings.values()),
        **compare_hmms(),
    }
