"""Switching dynamics on motion capture, real hand tracks and video. Given a folder, it draws pictures there."""

from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import _gaps, _mocap, _restless, _walker
from benchmarks._enumeration import disagreement
from benchmarks._support import show

POOLINGS = 0, 0.1, 0.3, 1, 3
DESKS = range(10, 14)


def run(arguments: list[str]) -> dict[str, Any]:
    walk_run = _mocap.walk_run()
    figures = {"walk_run": walk_run["viterbi"], "walk_run_variational": walk_run["variational"]}
    figures["mocap6"] = _mocap.mocap6(_mocap.by_slds)
    hmms = (partial(_mocap.by_hmm, *each) for each in product(("diag", "full"), POOLINGS))
    figures["mocap6_hmm"] = max(map(_mocap.mocap6, hmms))
    figures |= disagreement(20, blur=0.01) | {f"noisy_{key}": value for key, value in disagreement(20, 0.25).items()}
    figures |= _pictures(Path(arguments[0]) if arguments else None) | _hidden_hands() | _without_rests()
    show("Switching dynamics", ["measure", "figure"], figures.items())
    return figures


def _pictures(folder: Path | None) -> dict[str, float]:
    gaits, bounds = zip(*(_mocap.synthesised(word, 48) for word in ("train/walking/", "running/")), strict=True)
    frames, bones = _walker.followed()
    if folder:
        _walker.draw_gaits(folder / "gaits.png", list(gaits))
        _walker.draw_walker(folder / "walker-video.png", [frame.bgr() for frame in frames], bones)
        _walker.draw_walker(folder / "walker.png", [np.full_like(frame.bgr(), 40) for frame in frames], bones)
    on, rigid = _walker.legs_on_silhouette(bones)
    return {"em_bound_fall": max(-float(np.diff(bounds).min()), 0), "walker_legs": on, "walker_legs_rigid": rigid}


def _hidden_hands() -> dict[str, float]:
    gaps = _gaps.windows()
    ours, kalman = _gaps.switching(gaps), _gaps.tuned_kalman(gaps)
    return {
        "gaps": len(gaps),
        "gap_error": float(ours.mean()),
        "gap_error_kalman": float(kalman.mean()),
        "gap_standard_error": float(np.std(ours - kalman) / np.sqrt(len(gaps))),
    }


def _without_rests() -> dict[str, float]:
    scores = _restless.cross_test(*([_restless.filmed(seed, rest) for seed in DESKS] for rest in (_restless.REST, 0)))
    recalls = {kind: recall for kind, (recall, _) in scores.items()}
    return recalls | {f"{kind}_precision": precision for kind, (_, precision) in scores.items()}
