"""The films and the real clips of 720p and up through `catwalk replay`, beside the peers."""

import json
from pathlib import Path
from typing import NamedTuple

from benchmarks._speed.peers import mediapipe_ms, recipe_ms
from benchmarks._support import data, replay, show

CLIPS = ("baccarat-1", "baccarat-2", "blocks")
CLIP_REPLAYS = 3
HANDS_AT_A_TABLE = 8


class Timing(NamedTuple):
    """Milliseconds a frame."""

    ours: float
    slow_frame: float
    recipe: float
    mediapipe: float
    mediapipe_for_a_table: float
    megabytes: float


def time_video(video: Path, replays: int, *options: str) -> Timing:
    runs = [json.loads(replay(video, "--stats", *options).splitlines()[-1]) for _ in range(replays)]
    best = min(runs, key=lambda run: run["analysis_cpu_s"])
    peers = recipe_ms(video), mediapipe_ms(video, 2), mediapipe_ms(video, HANDS_AT_A_TABLE)
    return Timing(1000 * best["analysis_cpu_s"] / best["frames"], best["analysis_p999_ms"], *peers, best["peak_rss_mb"])


def measure() -> dict[str, float]:
    films = {
        film.parent.name: time_video(film, 1, "--config", str(film.with_name("table.toml")))
        for film in sorted(data("films").glob("*/film.mp4"))
    }
    clips = {name: time_video(data(f"clips/{name}.mp4"), CLIP_REPLAYS) for name in CLIPS}
    header = ("", "ours", "99.9%", "recipe", "MediaPipe", "for 8 hands", "peak MB", "recipe / ours", "MediaPipe / ours")
    rows = [(name, *t, t.recipe / t.ours, t.mediapipe / t.ours) for name, t in (films | clips).items()]
    show("Analysis, in ms a frame", header, rows)
    figures = {"peak_rss_mb": max(t.megabytes for t in films.values())}
    for kind, timings in (("films", films.values()), ("clips", clips.values())):
        figures[f"{kind}_vs_usual"] = min(t.recipe / t.ours for t in timings)
        figures[f"{kind}_vs_mediapipe"] = min(t.mediapipe / t.ours for t in timings)
        figures[f"{kind}_p999_share_of_usual"] = max(t.slow_frame / t.recipe for t in timings)
    return figures
