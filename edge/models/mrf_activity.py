"""The high-level activity, from histograms of sub-activity and affordance labels."""

from typing import NamedTuple, Self

import numpy as np

from edge.geometry import Array

PENALTY = 0.01
STEPS = 500


def histogram(labels: Array, sub_activities: int, affordances: int) -> Array:
    """The root of each label's share of the segments, so that a brief, telling label is not drowned by a common one."""
    done = np.bincount(labels[:, 0], minlength=sub_activities)
    used = np.bincount(labels[:, 1:][labels[:, 1:] >= 0], minlength=affordances)
    return np.sqrt(np.concatenate([done, used]) / max(len(labels), 1))


class Classifier(NamedTuple):
    """Multinomial logistic regression."""

    weights: Array
    """(features + 1, classes). The last row is a bias."""

    @classmethod
    def fit(cls, features: Array, classes: Array, count: int, penalty: float = PENALTY) -> Self:
        mean = features.mean(axis=0)
        rows, truth = np.column_stack([features - mean, np.ones(len(features))]), np.eye(count)[classes]
        # Böhning's bound on the curvature makes each step safe, and needs one inverse for them all.
        inverse = np.linalg.inv(rows.T @ rows / 2 + penalty * np.eye(rows.shape[1]))
        weights = last = np.zeros((rows.shape[1], count))
        for step in range(STEPS):
            ahead = weights + step / (step + 3) * (weights - last)
            last, weights = weights, ahead - inverse @ (rows.T @ (_softmax(rows @ ahead) - truth) + penalty * ahead)
        weights[-1] -= mean @ weights[:-1]
        return cls(weights.astype(np.float32))

    def chances(self, features: Array) -> Array:
        return _softmax(features @ self.weights[:-1] + self.weights[-1])


def _softmax(scores: Array) -> Array:
    odds: Array = np.exp(scores - scores.max(axis=-1, keepdims=True))
    odds /= odds.sum(axis=-1, keepdims=True)
    return odds
