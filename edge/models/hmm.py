"""Hidden Markov models with diagonal Gaussian states, in floating point.

Sequences come in batches of one length, with shape (sequences, steps, features).
"""

from typing import NamedTuple

import numpy as np

from edge.geometry import Array
from edge.models.markov import Chain, forward_backward, log, log_evidence, traced_back

_STEADYING = 1e-3  # Of an observation. Keeps a state that nothing visits as it was.


class Hmm(NamedTuple):
    start: Array
    """(states,)"""
    transitions: Array
    """(from, to). A zero stays zero in training, so the zeros are the topology."""
    end: Array
    """(states,): the weight of a sequence that stops in each."""
    means: Array
    """(states, features)"""
    variances: Array

    @property
    def chain(self) -> Chain:
        return Chain(self.start, self.transitions, self.end)


def log_likelihood(model: Hmm, sequences: Array) -> Array:
    """(sequences,)"""
    return log_evidence(model.chain, _log_densities(model, sequences))


def viterbi(model: Hmm, sequences: Array) -> Array:
    """The likeliest states, with shape (sequences, steps)."""
    densities, transitions = _log_densities(model, sequences), log(model.transitions)
    best, origins = log(model.start) + densities[:, 0], []
    for step in range(1, sequences.shape[1]):
        arrivals = best[:, :, None] + transitions
        origins.append(arrivals.argmax(axis=1))
        best = arrivals.max(axis=1) + densities[:, step]
    return traced_back(best + log(model.end), origins)


def baum_welch(model: Hmm, sequences: Array, least_variance: Array | float) -> Hmm:
    """One step, which never lowers the likelihood."""
    shares, moves, _ = forward_backward(model.chain, _log_densities(model, sequences))
    start = _normalised(shares[:, 0].sum(axis=0), model.start)
    end = _normalised(shares[:, -1].sum(axis=0), model.end)
    return Hmm(start, _normalised(moves, model.transitions), end, *_gaussians(model, sequences, shares, least_variance))


def aligned(model: Hmm, sequences: Array, paths: Array, least_variance: Array | float) -> Hmm:
    """The model with its Gaussians fitted to the given states, which have shape (sequences, steps)."""
    means, variances = _gaussians(model, sequences, np.eye(len(model.start))[paths], least_variance)
    return model._replace(means=means, variances=variances)


def _normalised(counts: Array, old: Array) -> Array:
    counts = counts + _STEADYING * old
    return np.asarray(counts / counts.sum(axis=-1, keepdims=True))


def _gaussians(model: Hmm, sequences: Array, shares: Array, least_variance: Array | float) -> tuple[Array, Array]:
    points, shares = sequences.reshape(-1, sequences.shape[2]), shares.reshape(-1, shares.shape[2]).T
    mass = shares.sum(axis=1, keepdims=True) + _STEADYING
    means = (shares @ points + _STEADYING * model.means) / mass
    squares = (shares @ points**2 + _STEADYING * (model.variances + model.means**2)) / mass
    return means, np.maximum(squares - means**2, least_variance)


def _log_densities(model: Hmm, sequences: Array) -> Array:
    """(sequences, steps, states)"""
    precision = 1 / model.variances
    constant = (np.log(2 * np.pi * model.variances) + model.means**2 * precision).sum(axis=1)
    return np.asarray(sequences @ (model.means * precision).T - (sequences**2 @ precision.T + constant) / 2)
