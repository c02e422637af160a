"""What a whole sequence says of its regimes and states. Observations have shape (steps, observed)."""

from typing import NamedTuple

import numpy as np

from edge.geometry import Array
from edge.models.markov import Chain, forward_backward, log, traced_back
from edge.models.slds import Gaussians, Slds, corrected, moved

SETTLED = 1e-4
"""Nats a step: a smaller rise in the bound ends the iteration."""
DOUBT = 0.1
"""The share of belief taken from Viterbi's path to start from, since a certain start never moves."""


class Smoothed(NamedTuple):
    means: Array
    """(steps + 1, state), from the state before the first step."""
    products: Array
    """(steps, n, n): the expectation of z z', for z = (state, state before, 1)."""
    entropy: float


class Posterior(NamedTuple):
    shares: Array
    """(steps, regimes)"""
    switches: Array
    """(from, to): how many are expected."""
    states: Smoothed
    bounds: list[float]
    """The lower bound on the log likelihood after each iteration."""


def viterbi(model: Slds, observations: Array) -> tuple[Array, float]:
    """The winning regimes and their joint log probability with the observations. One path survives in each regime."""
    states, densities = corrected(model, moved(model, Gaussians(model.mean, model.spread)), observations[0])
    scores, switches, each = log(model.start) + densities, log(model.switches), np.arange(len(model.start))
    origins = []
    for observation in observations[1:]:
        pairs = moved(model, Gaussians(states.means[:, None], states.covariances[:, None]))
        pairs, densities = corrected(model, pairs, observation)
        arrivals = scores[:, None] + switches + densities
        origin = arrivals.argmax(axis=0)
        origins.append(origin[None])
        scores, states = arrivals[origin, each], Gaussians(pairs.means[origin, each], pairs.covariances[origin, each])
    return traced_back(scores[None], origins)[0], float(scores.max())


def variational(model: Slds, observations: Array, shares: Array | None = None, iterations: int = 20) -> Posterior:
    """Structured mean field: a Markov chain of regimes and a Gaussian chain of states, each refitted to the other.

    It starts from `shares`, or else from Viterbi's path.
    """
    count, bounds = len(model.start), list[float]()
    chain = Chain(model.start, model.switches, np.ones(count))
    if shares is None:
        shares = (1 - DOUBT) * np.eye(count)[viterbi(model, observations)[0]] + DOUBT / count
    for _ in range(iterations):
        states = smoothed(model, observations, shares)
        batch, switches, evidence = forward_backward(chain, _expected_densities(model, states)[None])
        shares = np.asarray(batch[0])
        bounds.append(float(evidence[0]) + states.entropy + _expected_ends(model, observations, states))
        if len(bounds) > 1 and bounds[-1] - bounds[-2] < SETTLED * len(observations):
            break
    return Posterior(shares, switches, states, bounds)


def smoothed(model: Slds, observations: Array, shares: Array) -> Smoothed:
    """The states, given how much each regime drives each step. Their precision is block tridiagonal."""
    size, seen = len(model.mean), len(model.blur)
    now, before = slice(size), slice(size, -1)
    energy, sharpness = np.tensordot(shares, _energies(model), 1), np.linalg.inv(model.blur)
    diagonal, pull = np.zeros((len(shares) + 1, size, size)), np.zeros((len(shares) + 1, size))
    diagonal[0] = np.linalg.inv(model.spread)
    pull[0] = diagonal[0] @ model.mean
    diagonal[1:] += energy[:, now, now]
    diagonal[:-1] += energy[:, before, before]
    diagonal[1:, :seen, :seen] += sharpness
    pull[1:] -= energy[:, now, -1]
    pull[:-1] -= energy[:, before, -1]
    pull[1:, :seen] += observations @ sharpness
    return _solved(diagonal, energy[:, now, before], pull)


def observation_errors(observations: Array, states: Smoothed) -> Array:
    """The expected sum of e e', for each observation's error e."""
    seen = observations.shape[1]
    crossed = observations.T @ states.means[1:, :seen]
    return np.asarray(
        observations.T @ observations - crossed - crossed.T + states.products[:, :seen, :seen].sum(axis=0)
    )


def _solved(diagonal: Array, below: Array, pull: Array) -> Smoothed:
    """Eliminates forward and substitutes back. Overwrites `diagonal` with covariances and `pull` with means."""
    gains = np.empty_like(below)
    for step, block in enumerate(below):
        diagonal[step] = np.linalg.inv(diagonal[step])
        gains[step] = -diagonal[step] @ block.T
        diagonal[step + 1] += block @ gains[step]
        pull[step + 1] += pull[step] @ gains[step]
    diagonal[-1] = np.linalg.inv(diagonal[-1])
    entropy = float(np.linalg.slogdet(2 * np.pi * np.e * diagonal)[1].sum() / 2)
    means = (diagonal @ pull[..., None])[..., 0]
    for step in reversed(range(len(below))):
        means[step] += gains[step] @ means[step + 1]
        diagonal[step] += gains[step] @ diagonal[step + 1] @ gains[step].T
    lagged, stacked = gains @ diagonal[1:], np.column_stack([means[1:], means[:-1], np.ones(len(below))])
    products = stacked[:, :, None] * stacked[:, None]
    products[:, :-1, :-1] += np.block([[diagonal[1:], lagged.mT], [lagged, diagonal[:-1]]])
    return Smoothed(means, products, entropy)


def _energies(model: Slds) -> Array:
    """For each regime, the matrix E for which z' E z is the squared Mahalanobis length of a step's noise."""
    same = np.broadcast_to(np.eye(len(model.mean)), model.dynamics.shape)
    noise_of = np.concatenate([same, -model.dynamics, -model.drifts[..., None]], axis=2)
    return np.asarray(noise_of.mT @ np.linalg.solve(model.noises, noise_of))


def _expected_densities(model: Slds, states: Smoothed) -> Array:
    lengths = np.tensordot(states.products, _energies(model), ((1, 2), (1, 2)))
    return np.asarray(-(lengths + np.linalg.slogdet(2 * np.pi * model.noises)[1]) / 2)


def _expected_ends(model: Slds, observations: Array, states: Smoothed) -> float:
    """The expected log density of the observations and of the state before the first step."""
    size, first = len(model.mean), states.means[0]
    offset = states.products[0, size:-1, size:-1] - np.outer(first, first) + np.outer(*[first - model.mean] * 2)
    parts = (model.spread, offset, 1), (model.blur, observation_errors(observations, states), len(observations))
    return -sum(
        float(np.trace(np.linalg.solve(covariance, errors)) + count * np.linalg.slogdet(2 * np.pi * covariance)[1]) / 2
        for covariance, errors, count in parts
    )
