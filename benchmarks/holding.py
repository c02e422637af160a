"""Whether a hand holds something, and is down, against the labelled moves of the real clips."""

import json
from math import dist
from pathlib import Path

import numpy as np

from benchmarks._support import data, show
from benchmarks._variants import VARIANTS, changed, size_of
from benchmarks.hands import BLIND
from edge.camera.source import open_source
from edge.extraction.extractor import Extractor

MARGIN_S = 0.3  # the labels' times are no better than this
AROUND_S = 0.9  # before a pickup and after a putdown, the hand is taken to be empty for this long

Sample = tuple[float, bool]
"""A chance as it was stated, and the truth."""


def _samples(clip: Path, variant: str) -> tuple[list[Sample], list[Sample]]:
    """Of holding and of being down, for the hand that is nearest to each pickup."""
    moves, extractor = json.loads(clip.with_suffix(".moves.json").read_text())["moves"], Extractor()
    moves = [move for move in moves if {"pickup", "putdown"} <= move.keys()]
    back, size = VARIANTS[variant].back, size_of(clip)
    with open_source(changed(clip, variant)) as footage:
        seen = [
            (frame.t, [(hand, back(*frame.fraction(hand.tip), *size)) for hand in extractor.step(frame).hands])
            for frame in footage
        ]
    holding, down = list[Sample](), list[Sample]()
    for move in moves:
        start, end = move["pickup"], move["putdown"]
        there = min(seen, key=lambda each: abs(each[0] - start))[1]
        mover = min(there, key=lambda each: dist(each[1], move["from"]))[0].id if there else None
        for t, hand in ((t, hand) for t, hands in seen for hand, _ in hands if hand.id == mover):
            busy = any(each["pickup"] - MARGIN_S < t < each["putdown"] + MARGIN_S for each in moves)
            carrying = start + MARGIN_S < t < end - MARGIN_S
            if carrying or (not busy and start - AROUND_S < t < end + AROUND_S):
                holding.append((hand.holding, carrying))
            if min(abs(t - start), abs(t - end)) < MARGIN_S / 3 or (
                carrying and abs(t - (start + end) / 2) < MARGIN_S / 3
            ):
                down.append((hand.down, not carrying))
    return holding, down


def _figures(samples: list[Sample]) -> tuple[int, float, float]:
    """How many; the mean of the shares right among true and false; the chance that a true one outranks a false one."""
    true, false = (np.array([chance for chance, truth in samples if truth == wanted]) for wanted in (True, False))
    return len(samples), float((true > 0.5).mean() + (false <= 0.5).mean()) / 2, float((true[:, None] > false).mean())


def run(arguments: list[str]) -> dict[str, object]:
    clips = [clip for clip in sorted(data("bench").glob("*.mp4")) if clip.stem != "blackjack-close"]
    samples, rows = [(clip.stem, _samples(clip, variant)) for clip in clips for variant in VARIANTS], []
    for group in ("seen", "blind"):
        chosen = [each for name, each in samples if (name in BLIND) == (group == "blind")]
        for index, what in enumerate(("holding", "down")):
            rows.append((f"{what}_{group}", *_figures([sample for each in chosen for sample in each[index]])))
    show("Real benches", ("output", "frames", "right, balanced", "area under the ROC curve"), rows)
    return {name: {"right": right, "area": area} for name, _, right, area in rows}
