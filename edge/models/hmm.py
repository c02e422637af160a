"""Hidden Markov models with diagonal Gaussian states, in floating point.

Sequences come in batches of one length, with shape (sequences, steps, features).
"""

from typing import NamedTuple

import numpy as np

from edge.geometry import Array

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


def log_likelihood(model: Hmm, sequences: Array) -> Array:
    """(sequences,)"""
    forward = _forward(model, _log_densities(model, sequences))
    return _log_dot(forward[:, -1], model.end[:, None])[:, 0]


def viterbi(model: Hmm, sequences: Array) -> Array:
    """The likeliest states, with shape (sequences, steps)."""
    densities, transitions = _log_densities(model, sequences), _log(model.transitions)
    best, origins = _log(model.start) + densities[:, 0], []
    for step in range(1, sequences.shape[1]):
        arrivals = best[:, :, None] + transitions
        origins.append(arrivals.argmax(axis=1))
        best = arrivals.max(axis=1) + densities[:, step]
    path = [(best + _log(model.end)).argmax(axis=1)]
    for origin in reversed(origins):
        path.append(origin[np.arange(len(origin)), path[-1]])
    return np.stack(path[::-1], axis=1)


def baum_welch(model: Hmm, sequences: Array, least_variance: Array | float) -> Hmm:
    """One step, which never lowers the likelihood."""
    densities = _log_densities(model, sequences)
    forward, backward = _forward(model, densities), _backward(model, densities)
    total = _log_dot(forward[:, -1], model.end[:, None])[:, :, None]
    ahead = (densities + backward - total)[:, 1:, None, :]
    moves = np.exp(forward[:, :-1, :, None] + _log(model.transitions) + ahead).sum(axis=(0, 1))
    return _maximised(model, sequences, np.exp(forward + backward - total), moves, least_variance)


def aligned(model: Hmm, sequences: Array, paths: Array, least_variance: Array | float) -> Hmm:
    """The model with its Gaussians fitted to the given states, which have shape (sequences, steps)."""
    means, variances = _gaussians(model, sequences, np.eye(len(model.start))[paths], least_variance)
    return model._replace(means=means, variances=variances)


def _maximised(model: Hmm, sequences: Array, shares: Array, moves: Array, least_variance: Array | float) -> Hmm:
    start = _normalised(shares[:, 0].sum(axis=0), model.start)
    end = _normalised(shares[:, -1].sum(axis=0), model.end)
    return Hmm(start, _normalised(moves, model.transitions), end, *_gaussians(model, sequences, shares, least_variance))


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


def _forward(model: Hmm, densities: Array) -> Array:
    forward = densities.copy()
    forward[:, 0] += _log(model.start)
    for step in range(1, densities.shape[1]):
        forward[:, step] += _log_dot(forward[:, step - 1], model.transitions)
    return forward


def _backward(model: Hmm, densities: Array) -> Array:
    backward = np.empty_like(densities)
    backward[:, -1] = _log(model.end)
    for step in reversed(range(densities.shape[1] - 1)):
        backward[:, step] = _log_dot(backward[:, step + 1] + densities[:, step + 1], model.transitions.T)
    return backward


def _log_dot(logs: Array, matrix: Array) -> Array:
    peak = logs.max(axis=1, keepdims=True)
    return np.asarray(_log(np.exp(logs - peak) @ matrix) + peak)


def _log(values: Array) -> Array:
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(values))
