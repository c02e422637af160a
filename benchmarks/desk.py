"""The desk domain: `python -m benchmarks desk [naming] [tracks] [chess] [plans] [cost] [--plot FILE.svg]`."""

import argparse
import time
from pathlib import Path
from typing import Any

from benchmarks._desk import experiments, plans, real
from benchmarks._desk.plot import belief_plot
from benchmarks._support import show
from edge.analysis import Analysis
from edge.domains.desk import plan
from edge.domains.desk.guesses import GUESSES
from edge.domains.settings import SceneSettings
from edge.errors import InputError
from edge.knowledge import Knowledge
from edge.simulator.desk_scripts import Bench, workshop

PARTS = ("naming", "tracks", "chess", "plans", "cost")


def run(arguments: list[str]) -> dict[str, Any]:
    parser = argparse.ArgumentParser("python -m benchmarks desk")
    parser.add_argument("parts", nargs="*", default=PARTS, help=", ".join(PARTS))
    parser.add_argument("--seeds", type=int, default=50, help="of each naming experiment")
    parser.add_argument("--runs", type=int, default=200, help="of the plan, half of them correct")
    parser.add_argument("--plot", type=Path, help="draw belief against events into this SVG file")
    options, figures = parser.parse_args(arguments), dict[str, Any]()
    if set(options.parts) - set(PARTS) or options.seeds < 1 or options.runs < 2:
        raise InputError(f"The parts are {', '.join(PARTS)}. At least 1 seed and 2 runs are needed.")
    if "naming" in options.parts:
        figures, curves = experiments.run(options.seeds)
        if options.plot:
            options.plot.write_text(belief_plot(curves))
    others = {"tracks": real.run, "chess": plans.chess, "plans": lambda: plans.simulated(options.runs), "cost": _cost}
    for name, part in others.items():
        figures |= part() if name in options.parts else {}
    return figures


def _cost() -> dict[str, float]:
    """The domain's CPU time a frame in the demo, with a plan. It includes reading the clock."""
    analysis = Analysis(
        SceneSettings(zones=list(Bench.ZONES), guesses=list(GUESSES)), Knowledge({plan.FILE: Bench.plan()})
    )
    idle, busy = list[float](), list[float]()
    for frame in workshop(1, 4)[0].frames():
        events = analysis.scene.step(analysis.extractor.step(frame), ())
        start = time.thread_time()
        analysis.domain.step(analysis.scene, events)
        (busy if analysis.scene.sight.hands else idle).append(1e6 * (time.thread_time() - start))
    every = sorted(idle + busy)
    figures = {
        "idle_frame_us": sorted(idle)[len(idle) // 2],
        "hand_frame_us": sorted(busy)[len(busy) // 2],
        "mean_frame_us": sum(every) / len(every),
        "worst_frame_us": every[-1],
    }
    show("The domain's cost", ["frame", "microseconds"], figures.items())
    return figures
