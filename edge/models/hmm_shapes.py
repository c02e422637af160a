"""The shape of a path as a hidden Markov model sees it, and how such a model is learned from a few examples.

A path is an array of complex numbers, x + iy.
"""

from collections.abc import Sequence
from itertools import cycle, islice

import numpy as np

from edge.geometry import Array
from edge.models.hmm import Hmm, aligned, baum_welch, log_likelihood, viterbi
from native.forward import FEATURES, STATES
from native.trails import resample

STEPS = 32
VARIANCE_FLOOR = 0.05
"""One person's examples agree far better with each other than with anyone else's."""
COPIES = 80
DISTORTION = (0.15, 0.15, 0.075)
"""Standard deviations of turn, stretch and slant."""
LOOP_PENALTY = 0.4
"""Nats a step by which a model with loops must beat one without, since it accepts so much more."""


class Shape:
    """A path cut into steps of equal length, so that neither speed nor frame rate changes it."""

    def __init__(self, path: Array) -> None:
        self._steps = np.empty((STEPS, 2), complex)
        self.centre, self.spread, self.length = resample(np.ascontiguousarray(path, complex), self._steps)
        """The spread is the root mean square distance from the centre."""
        self.winding = self.length / self.spread
        """3.5 for a straight line and 6.3 for a circle. It grows with every repeat."""

    def features(self, angle: float | Array = 0.0) -> Array:
        """Position and heading in axes turned by `angle`, as (STEPS, FEATURES), or one such for each of many angles."""
        return np.asarray(np.multiply.outer(np.exp(-1j * angle), self._steps)).view(float)


def learn_shape(paths: Sequence[Array]) -> Hmm:
    """Six states from left to right with skips or, for motion that repeats, six that may follow in any order."""
    rng = np.random.default_rng(0)
    copies = islice(cycle(paths), max(COPIES, len(paths)))
    sequences = np.stack([Shape(_distorted(path, rng)).features() for path in copies])
    once, looping = _trained(_left_to_right(sequences), sequences), _trained(_ergodic(sequences), sequences)
    gain = (log_likelihood(looping, sequences) - log_likelihood(once, sequences)).mean() / STEPS
    return looping if gain > LOOP_PENALTY else once


def _distorted(path: Array, rng: "np.random.Generator") -> Array:
    """As someone else might have made it. The type is quoted because loading `np.random` takes 2 MB."""
    turn, stretch, slant = rng.normal(0, DISTORTION)
    return np.asarray((path + complex(stretch, slant) * path.conj()) * np.exp(1j * turn))


def _left_to_right(sequences: Array) -> Hmm:
    transitions = 0.75 * np.eye(STATES) + 0.2 * np.eye(STATES, k=1) + 0.05 * np.eye(STATES, k=2)
    start = 0.1 ** np.arange(STATES)
    model = _blank(start / start.sum(), transitions, np.zeros((STATES, FEATURES)))
    evenly = np.tile(np.arange(STEPS) * STATES // STEPS, (len(sequences), 1))
    return aligned(model, sequences, evenly, VARIANCE_FLOOR)


def _ergodic(sequences: Array) -> Hmm:
    """Each state starts at the observation that is farthest from the others so far."""
    points = sequences.reshape(-1, FEATURES)
    means = points[:1]
    while len(means) < STATES:
        distances = np.linalg.norm(points[:, None] - means, axis=2).min(axis=1)
        means = np.vstack([means, points[distances.argmax()]])
    return _blank(np.full(STATES, 1 / STATES), np.eye(STATES) + 0.2, means)


def _blank(start: Array, transitions: Array, means: Array) -> Hmm:
    transitions = transitions / transitions.sum(axis=1, keepdims=True)
    return Hmm(start, transitions, start[::-1], means, np.full(means.shape, 0.2))


def _trained(model: Hmm, sequences: Array) -> Hmm:
    for _ in range(2):
        model = aligned(model, sequences, viterbi(model, sequences), VARIANCE_FLOOR)
    for _ in range(6):
        model = baum_welch(model, sequences, VARIANCE_FLOOR)
    return model
