"""Exact inference in a tiny switching system, by trying every path of regimes. It uses no Kalman filter."""

from itertools import product

import numpy as np

from edge.geometry import Array
from edge.models.slds import Slds, sample
from edge.models.slds_inference import variational, viterbi

STEPS = 6


def tiny_case(seed: int, blur: float) -> tuple[Slds, Array]:
    """Two random regimes in two dimensions, with unit noise, and a sample of them."""
    rng = np.random.default_rng(seed)
    switches, noises = np.array([[0.8, 0.2], [0.3, 0.7]]), np.eye(2) * rng.uniform(0.5, 1.5, (2, 1, 2))
    dynamics, drifts = rng.normal(0, 0.5, (2, 2, 2)), rng.normal(0, 1, (2, 2))
    model = Slds(
        np.array([0.6, 0.4]), switches, dynamics, drifts, noises, blur * np.eye(2), np.ones(2), blur * np.eye(2)
    )
    return model, sample(model, STEPS, rng)[1] + rng.normal(0, blur**0.5, (STEPS, 2))


def joint(model: Slds, observations: Array, path: Array) -> float:
    """The log probability of a path and the observations, which given the path are one Gaussian."""
    size, seen = len(model.mean), len(model.blur)
    mean, loading = model.mean, np.linalg.cholesky(model.spread) @ np.eye(size, size * (len(path) + 1))
    means, loadings = [], []
    for step, regime in enumerate(path, 1):
        mean, loading = model.dynamics[regime] @ mean + model.drifts[regime], model.dynamics[regime] @ loading
        loading[:, step * size : (step + 1) * size] = np.linalg.cholesky(model.noises[regime])
        means.append(mean[:seen])
        loadings.append(loading[:seen])
    covariance = np.vstack(loadings) @ np.vstack(loadings).T + np.kron(np.eye(len(path)), model.blur)
    error = (observations - means).ravel()
    density = -(error @ np.linalg.solve(covariance, error) + np.linalg.slogdet(2 * np.pi * covariance)[1]) / 2
    return float(density + np.log(model.start[path[0]]) + np.log(model.switches[path[:-1], path[1:]]).sum())


def exact(model: Slds, observations: Array) -> tuple[Array, float, float]:
    """Each step's shares of the regimes, the log likelihood, and the log probability of the best path."""
    paths = np.array(list(product(range(len(model.start)), repeat=len(observations))))
    joints = np.array([joint(model, observations, path) for path in paths])
    evidence = float(np.logaddexp.reduce(joints))
    return np.tensordot(np.exp(joints - evidence), np.eye(len(model.start))[paths], 1), evidence, float(joints.max())


def disagreement(cases: int, blur: float) -> dict[str, float]:
    """The worst of each over random cases. Gaps and falls are in nats."""
    rows = []
    for seed in range(cases):
        case = tiny_case(seed, blur)
        (shares, evidence, best), posterior = exact(*case), variational(*case)
        gap, falls = evidence - posterior.bounds[-1], -np.diff(posterior.bounds)
        rows.append((best - joint(*case, viterbi(*case)[0]), np.abs(posterior.shares - shares).max(), gap, falls.max()))
    names = "viterbi_gap", "variational_error", "variational_gap", "bound_fall"
    return dict(zip(names, np.maximum(np.max(rows, axis=0), 0).tolist(), strict=True))
