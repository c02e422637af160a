"""The health monitor on all the footage: false events and cost, then faults put into the same pictures."""

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from benchmarks._support import data, show
from edge.camera.frame import Frame
from edge.camera.health import CHECK_S, Health
from edge.camera.source import open_source
from edge.geometry import Array

ZONES = [[(0.4, 0.4), (0.6, 0.4), (0.5, 0.6)]]
LEAD_IN, LASTING = 4, 5
"""Seconds of clean picture, and then of the fault."""
Change = Callable[[Array], Array]


def _moved(across: float = 0, down: float = 0, degrees: float = 0) -> Change:
    def change(luma: Array) -> Array:
        height, width = luma.shape
        motion = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
        motion[:, 2] += (across * width, down * width)
        return cv2.warpAffine(luma, motion, (width, height), borderMode=cv2.BORDER_REFLECT)

    return change


def _lit(left: float, right: float) -> Change:
    return lambda luma: (luma - np.float32(16)) * np.linspace(left, right, luma.shape[1], dtype=np.float32) + 16


def _blurred(share: float) -> Change:
    def change(luma: Array) -> Array:
        side = (round(share * luma.shape[1]) | 1,) * 2
        return cv2.blur(cv2.blur(luma, side), side)

    return change


def _hidden(share: float) -> Change:
    return lambda luma: np.where(np.arange(luma.shape[1]) < share * luma.shape[1], np.uint8(150), luma)


CASES: dict[str, tuple[Change | None, str]] = {
    "light down to 30%": (_lit(0.3, 0.3), "ok"),
    "light up to 170%": (_lit(1.7, 1.7), "ok"),
    "light from one side": (_lit(0.3, 1.3), "ok"),
    "half hidden": (_hidden(0.5), "ok"),
    "drift of 1%": (_moved(0.01), "ok"),
    "light down to 7%": (_lit(0.07, 0.07), "dark"),
    "95% hidden": (_hidden(0.95), "covered"),
    "moved 2.5%": (_moved(0.025), "moved"),
    "moved 5%": (_moved(0.03, 0.04), "moved"),
    "moved 25%": (_moved(0.25), "moved"),
    "turned 5 degrees": (_moved(degrees=5), "moved"),
    "blur of 1%": (_blurred(0.01), "blurred"),
    "blur of 2%": (_blurred(0.02), "blurred"),
    "one picture repeated": (None, "frozen"),
}


def _watch(path: Path) -> tuple[int, int, float, list[Frame]]:
    """Frames, health events, CPU seconds, and one frame from each of the first seconds."""
    health, events, cpu, kept = Health(ZONES), 0, 0.0, list[Frame]()
    with open_source(path) as footage:
        for frame in footage:
            start = time.process_time()
            events += len(health.step(frame))
            cpu += time.process_time() - start
            if len(kept) < LEAD_IN + LASTING and frame.t >= len(kept) * CHECK_S:
                kept.append(replace(frame, t=len(kept) * CHECK_S))
    return frame.index + 1, events, cpu, kept


def _state_after(frames: list[Frame], change: Change | None) -> str:
    health = Health(ZONES)
    for index, frame in enumerate(frames):
        luma = frame.y
        if index >= LEAD_IN:
            luma = change(luma).clip(0, 255).astype(np.uint8) if change else frames[LEAD_IN].y
        health.step(replace(frame, y=luma))
    return health.state


def run(arguments: list[str]) -> dict[str, object]:
    clips = [path for name in ("clips", "clips-extra") for path in data(name).iterdir() if path.suffix != ".json"]
    watched, states = [], {name: Counter[str]() for name in CASES}
    for path in [*sorted(clips), *sorted(data("films").glob("*/film.mp4"))]:
        frames, events, cpu, kept = _watch(path)
        watched.append((f"{path.parent.name}/{path.name}", frames, events, 1e6 * cpu / frames))
        for name, (change, _) in CASES.items():
            states[name].update([_state_after(kept, change)] if len(kept) == LEAD_IN + LASTING else [])
    show("Untouched footage", ["file", "frames", "health events", "microseconds a frame"], watched)
    show("Within 5 s of a change", ["change", "right", "reported"], [(n, CASES[n][1], dict(states[n])) for n in CASES])
    faults = [(states[name], right) for name, (_, right) in CASES.items() if right != "ok"]
    return {
        "false_events": sum(row[2] for row in watched),
        "us_per_frame": sum(row[1] * row[3] for row in watched) / sum(row[1] for row in watched),
        "false_faults": sum(states[n].total() - states[n]["ok"] for n, (_, right) in CASES.items() if right == "ok"),
        "faults": sum(seen.total() for seen, _ in faults),
        "faults_missed": sum(seen["ok"] for seen, _ in faults),
        "faults_named": sum(seen[right] for seen, right in faults),
    }
