"""The measurements of each segment, for the six kinds of term in the field."""

import numpy as np

from edge.domains.desk.activities.tracks import RATE, Signals
from edge.geometry import Array
from edge.models.mrf_graph import Clip, Terms
from native import segments as kernel
from native.segments import AFTER, BEFORE, CHANGE, FIRST, MEAN, SINCE, summarise

CONTEXT = RATE
"""How many steps before and after a segment also describe it."""
RECIPES = tuple(
    (source, np.array(statistics, np.uint8), len(statistics) * columns)
    for source, columns, statistics in (
        ("person", kernel.PERSON_SIGNALS, (MEAN, CHANGE, BEFORE, AFTER)),
        ("things", kernel.THING_SIGNALS, (MEAN, BEFORE, AFTER)),
        ("pairs", 3, (MEAN,)),
        ("reach", kernel.REACH_SIGNALS, (MEAN, CHANGE)),
        ("person", 3, (FIRST, SINCE)),
        ("things", 2, (FIRST, SINCE)),
    )
)
"""For each term: which signals it reads, which statistics it takes of the first few, and how many that makes."""
SIZES = tuple(size for *_, size in RECIPES)


def measure(signals: Signals, bounds: Array) -> Clip:
    segments, count, terms = len(bounds) - 1, signals.things.shape[1], []
    for source, statistics, size in RECIPES:
        values = getattr(signals, source)
        terms.append(np.empty((segments, values.shape[1], size), np.float32))
        summarise(values, bounds, statistics, CONTEXT, terms[-1])
    person, things, pairs, reach, person_change, changes = terms
    pairs = pairs.reshape(segments, count, count, pairs.shape[2])
    features = Terms(person[:, 0], things, pairs, reach, person_change[:, 0], changes)
    return Clip(features, np.ones((segments, count), bool))
