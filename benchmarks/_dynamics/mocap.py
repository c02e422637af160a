"""Switching dynamics on CMU motion capture: telling actions apart, and making them up."""

import json
from collections.abc import Callable, Sequence
from functools import cache

import cv2
import numpy as np
from hmmlearn.hmm import GaussianHMM
from scipy.io import loadmat

from benchmarks._support import data
from edge.geometry import Array
from edge.models.slds import Slds, sample
from edge.models.slds_inference import variational, viterbi
from edge.models.slds_learning import from_labels, improved

JOINTS = slice(6, None)
"""Without the root's position and heading."""
COMPONENTS, EM_STEPS = 10, 4
Labeller = Callable[[Sequence[Array], Sequence[Array], Array], Array]


@cache
def takes(word: str) -> list[Array]:
    """At 120 frames a second: those with that word in their names."""
    with np.load(data("mocap/walk-run.npz")) as file:
        return [file[key].astype(float) for key in sorted(file) if word in key]


def walk_run() -> dict[str, float]:
    """The share of frames that each kind of inference gets right, with each run and one walk left out in turn."""
    runs, walks, right = takes("running/"), takes("train/walking")[::3], []
    for index, run in enumerate(runs):
        taught = [take[:400:2, JOINTS] for take in [*walks, *runs[:index], *runs[index + 1 :]]]
        mean, axes = _principal(taught)
        labels = [np.full(len(take), int(number >= len(walks))) for number, take in enumerate(taught)]
        model = from_labels([(take - mean) @ axes for take in taught], labels, blur=1e-3)
        spliced = np.vstack([takes("test/walking")[3 * index][: len(run)], run])
        seen, truth = (spliced[::2, JOINTS] - mean) @ axes, np.repeat([0, 1], len(run))
        paths = viterbi(model, seen)[0], variational(model, seen).shares.argmax(axis=1)
        right.append([np.repeat(path, 2) == truth for path in paths])
    return dict(zip(("viterbi", "variational"), np.hstack(right).mean(axis=1).tolist(), strict=True))


def mocap6(labeller: Labeller) -> float:
    """The share of steps labelled rightly, with each take left out in turn."""
    found = loadmat(data("mocap/mocap6.mat"), squeeze_me=True)["DataBySeq"]
    sequences, truths, right = [take["X"] / 10 for take in found], [take["TrueZ"] for take in found], []
    for index in range(len(found)):
        others = [other for other in range(len(found)) if other != index]
        known = np.unique(np.concatenate([truths[other] for other in others]))
        labels = [np.searchsorted(known, truths[other]) for other in others]
        right.append(known[labeller([sequences[other] for other in others], labels, sequences[index])] == truths[index])
    return float(np.concatenate(right).mean())


def by_slds(sequences: Sequence[Array], labels: Sequence[Array], test: Array) -> Array:
    return viterbi(from_labels(sequences, labels, blur=0.1, pooling=100), test)[0]


def by_hmm(kind: str, pooling: float, sequences: Sequence[Array], labels: Sequence[Array], test: Array) -> Array:
    """With the same chain of actions, and `pooling` times the covariance of all the data added to each state's."""
    chain, points, states = from_labels(sequences, labels), np.vstack(sequences), np.concatenate(labels)
    groups = [points[states == state] for state in range(len(chain.start))]
    covariances = np.array([np.cov(group.T) + pooling * np.cov(points.T) for group in groups])
    hmm = GaussianHMM(len(groups), kind)
    hmm.startprob_, hmm.transmat_, hmm.means_ = chain.start, chain.switches, np.array([g.mean(axis=0) for g in groups])
    hmm.covars_ = covariances if kind == "full" else covariances.diagonal(axis1=1, axis2=2)
    return np.asarray(hmm.predict(test))


def gait_model(sequences: Sequence[Array]) -> tuple[Slds, list[float]]:
    """Two regimes found by EM, starting from the sign of the first channel, and the bound at each step."""
    labels = [(each[:, 0] > np.vstack(sequences)[:, 0].mean()).astype(int) for each in sequences]
    model, bounds = from_labels(sequences, labels, order=2, blur=1e-4), []
    shares = [np.eye(2)[each] for each in labels]
    for _ in range(EM_STEPS):
        model, shares, bound = improved(model, sequences, shares)
        bounds.append(bound)
    return model, bounds


def synthesised(word: str, steps: int) -> tuple[Array, list[float]]:
    """Side views of a made-up gait at 30 frames a second, from a real first pose, and the bounds of its EM."""
    taught = [take[:340:4, JOINTS] for take in takes(word)[:6]]
    mean, axes = _principal(taught)
    sequences = [(take - mean) @ axes for take in taught]
    model, bounds = gait_model(sequences)
    _, made = sample(model._replace(mean=sequences[0][[1, 0]].ravel()), steps, np.random.default_rng(0), vigour=0.5)
    return np.array([side_view(angles) for angles in made @ axes.T + mean]), bounds


@cache
def skeleton() -> dict[str, Array]:
    return {key: np.array(value) for key, value in json.loads(data("mocap/skeleton.json").read_bytes()).items()}


def side_view(angles: Array) -> Array:
    """Each joint as x + iy, facing right, with y down and the pelvis at zero."""
    places, turns = [np.zeros(3)], [np.eye(3)]
    for parent, offset, angle in zip(
        skeleton()["parent"][1:], skeleton()["offset"][1:], angles.reshape(-1, 3), strict=True
    ):
        places.append(places[parent] + offset @ turns[parent])
        turns.append(cv2.Rodrigues(angle)[0] @ turns[parent])
    return np.asarray(np.array(places) @ (0, -1j, 1))


def _principal(sequences: Sequence[Array]) -> tuple[Array, Array]:
    points = np.vstack(sequences)
    return points.mean(axis=0), np.linalg.eigh(np.cov(points.T))[1][:, : -COMPONENTS - 1 : -1]
