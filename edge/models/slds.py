"""Switching linear dynamic systems, after Pavlović, Rehg, Cham and Murphy: the model, sampling and filtering.

A Markov chain picks a regime at each step. The state moves by that regime's linear dynamics, and its first few
elements are observed with noise. The first step moves from a Gaussian prior like any other.
"""

from copy import copy
from typing import NamedTuple

import numpy as np

from edge.geometry import Array


class Slds(NamedTuple):
    start: Array
    """(regimes,)"""
    switches: Array
    """(from, to)"""
    dynamics: Array
    """(regimes, state, state)"""
    drifts: Array
    """(regimes, state)"""
    noises: Array
    """(regimes, state, state)"""
    blur: Array
    """(observed, observed): the covariance of an observation about the state."""
    mean: Array
    """(state,): of the state before the first step."""
    spread: Array
    """(state, state)"""


class Gaussians(NamedTuple):
    means: Array
    covariances: Array


def moved(model: Slds, state: Gaussians) -> Gaussians:
    """One step on, by each regime. The state's last leading axis must broadcast against the regimes."""
    means = (model.dynamics @ state.means[..., None])[..., 0] + model.drifts
    return Gaussians(means, model.dynamics @ state.covariances @ model.dynamics.mT + model.noises)


def corrected(model: Slds, state: Gaussians, observation: Array) -> tuple[Gaussians, Array]:
    """Kalman's update of each Gaussian, and the observation's log density under it."""
    seen = len(observation)
    shared = state.covariances[..., :seen]
    expected = shared[..., :seen, :] + model.blur
    precision, error = np.linalg.inv(expected), (observation - state.means[..., :seen])[..., None]
    gain = shared @ precision
    surprise = (error.mT @ precision @ error)[..., 0, 0] + np.linalg.slogdet(2 * np.pi * expected)[1]
    covariances = state.covariances - gain @ shared.mT
    return Gaussians(state.means + (gain @ error)[..., 0], (covariances + covariances.mT) / 2), -surprise / 2


def sample(model: Slds, steps: int, rng: np.random.Generator, vigour: float = 1.0) -> tuple[Array, Array]:
    """Regimes and the observed part of their states, without blur. `vigour` scales the noise."""
    shakes, regimes = vigour * np.linalg.cholesky(model.noises), np.empty(steps, int)
    states, state, chances = np.empty((steps, len(model.mean))), model.mean, model.start
    for step in range(steps):
        regime = regimes[step] = rng.choice(len(chances), p=chances)
        shake = shakes[regime] @ rng.standard_normal(len(state))
        state = states[step] = model.dynamics[regime] @ state + model.drifts[regime] + shake
        chances = model.switches[regime]
    return regimes, states[:, : len(model.blur)]


class Filter:
    """Follows a stream at a fixed cost a step, with one Gaussian a regime: interacting multiple models."""

    def __init__(self, model: Slds) -> None:
        self._model, count = model, len(model.start)
        self.chances = model.start
        """Of each regime."""
        self._states = Gaussians(np.tile(model.mean, (count, 1)), np.tile(model.spread, (count, 1, 1)))
        self._switches = np.eye(count)

    @property
    def estimate(self) -> Array:
        """The observed part of the state."""
        return np.asarray(self.chances @ self._states.means[:, : len(self._model.blur)])

    def step(self, observation: Array | None) -> None:
        """Without an observation it only predicts."""
        self._states = moved(self._model, self._mixed())
        if observation is not None:
            self._states, densities = corrected(self._model, self._states, observation)
            chances = self.chances * np.exp(densities - densities.max())
            self.chances = chances / chances.sum()

    def forecast(self) -> Array:
        """What `estimate` would be after a step without an observation."""
        ahead = copy(self)
        ahead.step(None)
        return ahead.estimate

    def _mixed(self) -> Gaussians:
        """Switches, and gives each regime the moments of the states that lead into it."""
        flows = self._switches.T * self.chances + 1e-100
        self.chances, self._switches = flows.sum(axis=1), self._model.switches
        shares, (means, covariances) = flows / self.chances[:, None], self._states
        mixed = shares @ means
        offsets = means - mixed[:, None]
        within = (shares @ covariances.reshape(len(means), -1)).reshape(covariances.shape)
        return Gaussians(mixed, within + offsets.mT @ (offsets * shares[..., None]))
