"""One label for each frame, from the labellings of several segmentations."""

import numpy as np

from edge.geometry import Array


def learn_trust(votes: Array, truth: Array, labels: int) -> Array:
    """(segmentations, labels): how often each segmentation is right when it gives each label."""
    given = votes[..., None] == np.arange(labels)
    right = given & (votes == truth)[..., None]
    trust: Array = (right.sum(axis=1) + 1) / (given.sum(axis=1) + 2)
    return trust


def fuse(votes: Array, trust: Array) -> Array:
    """`votes` is (segmentations, frames), with -1 for no vote. A frame with no vote at all gets -1."""
    support = ((votes[..., None] == np.arange(trust.shape[1])) * trust[:, None]).sum(axis=0)
    return np.where((votes >= 0).any(axis=0), support.argmax(axis=1), -1)
