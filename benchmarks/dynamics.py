"""Switching dynamics on motion capture, real hand tracks and video. Given a folder, it draws pictures there."""

from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks._dynamics import gaps, mocap, restless, walker
from benchmarks._dynamics.enumeration import disagreement
from benchmarks._support import show

POOLINGS = 0, 0.1, 0.3, 1, 3
DESKS = range(10, 14)


def run(arguments: list[str]) -> dict[str, Any]:
    walk_run = mocap.walk_run()
    figures = {"walk_run": walk_run["viterbi"], "walk_run_variational": walk_run["variational"]}
    figures["mocap6"] = mocap.mocap6(mocap.by_slds)
    hmms = (partial(mocap.by_hmm, *each) for each in product(("diag", "full"), POOLINGS))
    figures["mocap6_hmm"] = max(map(mocap.mocap6, hmms))
    figures |= disagreement(20, blur=0.01) | {f"noisy_{key}": value for key, value in disagreement(20, 0.25).items()}
    figures |= _pictures(Path(arguments[0]) if arguments else None) | _hidden_hands() | _without_rests()
    show("Switching dynamics", ["measure", "figure"], figures.items())
    return figures


def _pictures(folder: Path | None) -> dict[str, float]:
    gaits, bounds = zip(*(mocap.synthesised(word, 48) for word in ("train/walking/", "running/")), strict=True)
    frames, bones = walker.followed()
    if folder:
        walker.draw_gaits(folder / "gaits.png", list(gaits))
        walker.draw_walker(folder / "walker-video.png", [frame.bgr() for frame in frames], bones)
        walker.draw_walker(folder / "walker.png", [np.full_like(frame.bgr(), 40) for frame in frames], bones)
    on, rigid = walker.legs_on_silhouette(bones)
    return {"em_bound_fall": max(-float(np.diff(bounds).min()), 0), "walker_legs": on, "walker_legs_rigid": rigid}


def _hidden_hands() -> dict[str, float]:
    windows = gaps.windows()
    ours, kalman = gaps.switching(windows), gaps.tuned_kalman(windows)
    return {
        "gaps": len(windows),
        "gap_error": float(ours.mean()),
        "gap_error_kalman": float(kalman.mean()),
        "gap_standard_error": float(np.std(ours - kalman) / np.sqrt(len(windows))),
    }


def _without_rests() -> dict[str, float]:
    scores = restless.cross_test(*([restless.filmed(seed, rest) for seed in DESKS] for rest in (restless.REST, 0)))
    recalls = {kind: recall for kind, (recall, _) in scores.items()}
    return recalls | {f"{kind}_precision": precision for kind, (_, precision) in scores.items()}
