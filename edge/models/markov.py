"""Inference on a Markov chain of hidden states, whatever they emit.

`densities` are the log densities of the observations, with shape (sequences, steps, states).
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from edge.geometry import Array


class Chain(NamedTuple):
    start: Array
    """(states,)"""
    transitions: Array
    """(from, to)"""
    end: Array
    """(states,): the weight of a sequence that stops in each."""


def log_evidence(chain: Chain, densities: Array) -> Array:
    """(sequences,)"""
    return _ending(chain, _forward(chain, densities))


def forward_backward(chain: Chain, densities: Array) -> tuple[Array, Array, Array]:
    """Each step's shares of the states, how many moves (from, to) are expected in all, and the log evidence."""
    forward, backward = _forward(chain, densities), _backward(chain, densities)
    evidence = _ending(chain, forward)
    total = evidence[:, None, None]
    ahead = (densities + backward - total)[:, 1:, None, :]
    moves = np.exp(forward[:, :-1, :, None] + log(chain.transitions) + ahead).sum(axis=(0, 1))
    return np.exp(forward + backward - total), moves, evidence


def traced_back(scores: Array, origins: Sequence[Array]) -> Array:
    """Viterbi's paths, as (sequences, steps). The last scores and each step's origins are (sequences, states)."""
    path = [scores.argmax(axis=1)]
    for origin in reversed(origins):
        path.append(origin[np.arange(len(origin)), path[-1]])
    return np.stack(path[::-1], axis=1)


def log(chances: Array) -> Array:
    """Minus infinity for zero, without a warning."""
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(chances))


def _forward(chain: Chain, densities: Array) -> Array:
    forward = densities.copy()
    forward[:, 0] += log(chain.start)
    for step in range(1, densities.shape[1]):
        forward[:, step] += _log_dot(forward[:, step - 1], chain.transitions)
    return forward


def _backward(chain: Chain, densities: Array) -> Array:
    backward = np.empty_like(densities)
    backward[:, -1] = log(chain.end)
    for step in reversed(range(densities.shape[1] - 1)):
        backward[:, step] = _log_dot(backward[:, step + 1] + densities[:, step + 1], chain.transitions.T)
    return backward


def _ending(chain: Chain, forward: Array) -> Array:
    return _log_dot(forward[:, -1], chain.end[:, None])[:, 0]


def _log_dot(logs: Array, matrix: Array) -> Array:
    peak = logs.max(axis=1, keepdims=True)
    return np.asarray(log(np.exp(logs - peak) @ matrix) + peak)
