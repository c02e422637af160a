"""Learns a switching linear dynamic system from sequences of observations, each (steps, observed)."""

from collections.abc import Sequence

import numpy as np

from edge.geometry import Array
from edge.models.slds import Slds
from edge.models.slds_inference import observation_errors, variational

UNSEEN = 0.01
"""How often a switch that never happened is taken to have."""
JITTER = 1e-6


def from_labels(
    sequences: Sequence[Array], labels: Sequence[Array], order: int = 1, blur: float = 0.01, pooling: float = 1.0
) -> Slds:
    """Least squares, with a regime for each label from 0 up. The state is the last `order` observations.

    `blur` is the variance of an observation. Each regime also learns from `pooling` steps of everyone's motion.
    """
    stacked = np.vstack([_lagged(sequence, order) for sequence in sequences])
    regimes = np.concatenate([each[order:] for each in labels])
    count, size = regimes.max() + 1, stacked.shape[1] // 2
    products = np.stack([stacked[regimes == regime].T @ stacked[regimes == regime] for regime in range(count)])
    switches = np.zeros((count, count))
    for each in labels:
        np.add.at(switches, (each[:-1], each[1:]), 1)
    states, errors = stacked[:, :size], blur * np.eye(size // order)
    dynamics, drifts, noises = _regressed(products + pooling * products.sum(axis=0) / len(stacked))
    prior = states.mean(axis=0), np.atleast_2d(np.cov(states.T)) + blur * np.eye(size)
    return Slds(_chances(np.bincount(regimes)), _chances(switches), dynamics, drifts, noises, errors, *prior)


def improved(model: Slds, sequences: Sequence[Array], shares: Sequence[Array]) -> tuple[Slds, list[Array], float]:
    """One step of variational EM, from each step's shares of the regimes.

    Returns the new model, the shares to go on from, and the old model's bound on the log likelihood.
    """
    posteriors = [variational(model, *pair, iterations=1) for pair in zip(sequences, shares, strict=True)]
    products = np.sum([np.tensordot(each.shares.T, each.states.products, 1) for each in posteriors], axis=0)
    errors = [observation_errors(sequence, each.states) for sequence, each in zip(sequences, posteriors, strict=True)]
    dynamics, drifts, noises = _regressed(products)
    better = model._replace(
        switches=_chances(np.sum([each.switches for each in posteriors], axis=0)),
        dynamics=dynamics,
        drifts=drifts,
        noises=noises,
        blur=np.sum(errors, axis=0) / sum(map(len, sequences)),
    )
    return better, [each.shares for each in posteriors], sum(each.bounds[-1] for each in posteriors)


def _lagged(sequence: Array, order: int) -> Array:
    """Rows of (state, state before, 1)."""
    lags = [sequence[order - lag : len(sequence) - lag] for lag in range(order + 1)]
    return np.column_stack([*lags[:-1], *lags[1:], np.ones(len(lags[0]))])


def _regressed(products: Array) -> tuple[Array, Array, Array]:
    """Dynamics, drifts and noises from each regime's sum of z z', for z = (state, state before, 1)."""
    size = products.shape[1] // 2
    products = products / (products[:, -1:, -1:] + JITTER) + JITTER * np.eye(2 * size + 1)
    weights = np.linalg.solve(products[:, size:, size:], products[:, size:, :size]).mT
    noises = products[:, :size, :size] - weights @ products[:, size:, :size]
    return weights[..., :-1], weights[..., -1], (noises + noises.mT) / 2


def _chances(counts: Array) -> Array:
    return np.asarray((counts + UNSEEN) / (counts + UNSEEN).sum(axis=-1, keepdims=True))
