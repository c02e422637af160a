"""Scores a stream of observations against many six-state models at once, in fixed point."""

from collections.abc import Sequence

import numpy as np

from edge.geometry import Array
from edge.models.hmm import Hmm
from edge.models.markov import log
from native.forward import FEATURES, FRACTION, NEVER, STATES, TABLE_SIZE, TABLE_STEP, Forward

NAT = 1 << FRACTION
GREATEST_FEATURE = 15.99
LEAST_VARIANCE = 1e-4


def quantised(features: Array) -> Array:
    """Observations as the kernel takes them. Values past GREATEST_FEATURE saturate."""
    bounded = np.minimum(np.maximum(features, -GREATEST_FEATURE), GREATEST_FEATURE)
    return np.asarray(np.rint(bounded * 2048), np.int16, order="C")


class Bank:
    def __init__(self, models: Sequence[Hmm]) -> None:
        start, transitions, end, means, variances = map(np.stack, zip(*models, strict=True))
        if means.shape[1:] != (STATES, FEATURES) or variances.min() < LEAST_VARIANCE:
            raise ValueError("these models do not fit the kernel")
        self._scores = np.zeros(len(models), np.int64)
        self._kernel = Forward(
            _fixed_log(start),
            _fixed_log(transitions.swapaxes(1, 2)),
            (transitions == np.triu(np.tril(transitions, 2))).all(axis=(1, 2)).astype(np.uint8),
            _fixed_log(end),
            quantised(means),
            np.rint(512 / np.sqrt(2 * variances)).astype(np.uint16),
            _fixed_log(np.prod(2 * np.pi * variances, axis=2) ** -0.5),
            _log_sum_table(),
            np.zeros(start.shape, np.int32),
            np.zeros(len(models), np.int64),
        )

    def reset(self) -> None:
        self._kernel.reset()

    def push(self, observations: Array) -> None:
        """Advances every model by `quantised` observations of shape (steps, features). Allocates no arrays."""
        self._kernel.push(observations)

    def scores(self) -> Array:
        """Each model's log likelihood of what was pushed since the last reset."""
        self._kernel.scores(self._scores)
        return self._scores / NAT

    def score(self, sequence: Array) -> Array:
        """Each model's log likelihood of one whole sequence of plain features."""
        return self._score(quantised(sequence))

    def best(self, sequences: Array) -> list[float]:
        """Each model's greatest `score` among sequences of one length."""
        return [max(each) for each in zip(*[self._score(one).tolist() for one in quantised(sequences)], strict=True)]

    def _score(self, observations: Array) -> Array:
        self.reset()
        self.push(observations)
        return self.scores()


def _fixed_log(values: Array) -> Array:
    return np.asarray(np.rint(np.maximum(log(values) * NAT, NEVER)), np.int32, order="C")


def _log_sum_table() -> Array:
    gaps = (np.arange(TABLE_SIZE) + 0.5) * (1 << TABLE_STEP) / NAT
    return np.asarray(np.rint(np.log1p(np.exp(-gaps)) * NAT), np.uint16)
