"""Labels every step of a window: once for each way of segmenting it, and then by their vote."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from edge.domains.desk.activities.features import measure
from edge.domains.desk.activities.segmentation import WAYS
from edge.domains.desk.activities.tracks import LAG, STRIDE, Signals, Tracks
from edge.geometry import Array
from edge.models.mrf import Mrf
from edge.models.mrf_fusion import fuse

SWEEPS = 5
"""Strange work is the slowest to settle, and more sweeps than this put no more steps right."""
NOTHING = 0
"""The label of a person who does nothing that the model knows, and of a thing that is not in use."""


class Reading(NamedTuple):
    tracks: Tracks
    signals: Signals
    labels: Array
    """(steps, 1 + things): the sub-activity, then each thing's affordance."""


def vote(mrf: Mrf, signals: Signals, bounds: Array) -> Array:
    """The labels of each step, by one segmentation."""
    return mrf.label(measure(signals, bounds), SWEEPS).repeat(bounds[1:] - bounds[:-1], axis=0)


def fused(votes: Array, trust: Array) -> Array:
    """A step's affordances are those of a segmentation that won, so that they go with its sub-activity."""
    winners = (votes[:, :, 0] == fuse(votes[:, :, 0], trust)).argmax(axis=0)
    return np.asarray(votes[winners, np.arange(len(winners))])


def read(mrf: Mrf, trust: Array, tracks: Tracks) -> Reading:
    *_, reading = read_in_parts(mrf, trust, tracks)
    assert reading
    return reading


def read_in_parts(mrf: Mrf, trust: Array, tracks: Tracks) -> Iterator[Reading | None]:
    """Yields None wherever the work can wait for the next frame, and the result in the end.

    Most of the time there is nothing to tell, and then the first segmentation's word is taken for it.
    """
    signals, votes = Signals.of(tracks), []
    for way in WAYS:
        votes.append(vote(mrf, signals, way(signals.travel)))
        if way is WAYS[0] and not any(votes[0][-LAG - STRIDE :, 0].tolist()):
            yield Reading(tracks, signals, votes[0])
            return
        yield None
    yield Reading(tracks, signals, fused(np.array(votes), trust))
