"""Accuracy of the action models on pen strokes: trained on one person, tested on all the others."""

from typing import Any, NamedTuple

import numpy as np

from benchmarks._strokes import Strokes
from benchmarks._support import show
from edge.geometry import Array
from edge.models.hmm_bank import Bank
from edge.models.hmm_shapes import STEPS, Shape, learn_shape
from edge.objects.actions.training import TOLERANCE

EXAMPLES = 20
FEW = 3


class Result(NamedTuple):
    accuracy: float
    known_accepted: float
    unknown_rejected: float
    """Each stroke is shown to the bank without its own class."""


def run(arguments: list[str]) -> dict[str, Any]:
    strokes = Strokes()
    features = [Shape(path).features() for path in strokes.paths]
    results = {person: _trial(strokes, features, person, EXAMPLES) for person in strokes.people}
    mean = Result(*np.mean(list(results.values()), axis=0).tolist())
    few = Result(*np.mean([_trial(strokes, features, person, FEW) for person in strokes.people], axis=0).tolist())
    rows = [*results.items(), ("mean", mean), (f"mean, {FEW} examples", few)]
    show(f"Trained on {EXAMPLES} examples a class", ["trainer", *Result._fields], [(name, *row) for name, row in rows])
    return {**mean._asdict(), "accuracy_from_3": few.accuracy, "trainers": len(results)}


def _trial(strokes: Strokes, features: list[Array], person: int, count: int) -> Result:
    chosen = strokes.examples(person, count)
    bank = Bank([learn_shape([strokes.paths[index] for index in each]) for each in chosen])
    scores = np.array([bank.score(each) for each in features]) / STEPS
    margins = scores - [scores[each, label].mean() - TOLERANCE for label, each in enumerate(chosen)]
    others = strokes.person != person
    truth = np.eye(len(chosen), dtype=bool)[strokes.label[others]]
    return Result(
        (scores.argmax(axis=1) == strokes.label)[others].mean(),
        (margins[others][truth] >= 0).mean(),
        (np.where(truth, -np.inf, margins[others]).max(axis=1) < 0).mean(),
    )
