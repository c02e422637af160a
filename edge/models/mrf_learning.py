"""Structured SVM training of the field, by block-coordinate Frank-Wolfe (Lacoste-Julien and others, 2013)."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from edge.geometry import Array
from edge.models.mrf import Mrf, label_shapes
from edge.models.mrf_bins import Bins
from edge.models.mrf_graph import Clip, Terms

SWEEPS = 5
LONGEST_PIECE = 16
"""Segments. A step learns from one piece, so a long clip left whole would be learned slowly."""
FEWEST_STEPS = 1000


class Example(NamedTuple):
    clip: Clip
    labels: Array
    importance: Array | None = None
    """The loss for each wrong node of each segment, about 1 on average. If left out, 1."""


class Training(NamedTuple):
    cost: float = 0.01
    """Of a unit of loss, against half the squared norm of the weights."""
    passes: int = 30
    bias: float = 10
    """The size of the constant feature. A large one leaves the model free to learn which labels go together."""
    shared: float = 0.3
    """How far the weights of an edge are tied to those that have the same label at one end."""
    without: tuple[str, ...] = ()
    """Fields of Terms whose weights stay at zero."""


class _Term(NamedTuple):
    shape: tuple[int, ...]
    centre: Array
    """Taken from each row. Cumulative bits are half set, and left so they would drown the steps in their mean."""
    prior: Array
    """The covariance of one feature's weights over the labels, times the cost."""
    weights: Array


class _Block:
    """A piece of a clip. Its dual variables are kept as marginals, which are far smaller than a copy of the weights."""

    def __init__(self, clip: Clip, labels: Array, importance: Array, bins: Bins, shapes: list[tuple[int, ...]]) -> None:
        graph, has_node = bins.graph(clip), clip.has_node()
        self.graph = graph._replace(rows=Terms(*(np.pad(rows, ((0, 0), (0, 1))) for rows in graph.rows)))
        self.shapes = shapes
        self.marginals = self._corner(labels[has_node])
        importance = np.repeat(importance, has_node.sum(axis=1))
        self.losses = [importance[graph.nodes[term]] * (1 - self.marginals[term]) for term in range(2)]

    def step(self, terms: list[_Term]) -> None:
        """Moves towards the labelling that most violates the margin, as far as is best."""
        rows = [np.subtract(x, term.centre, dtype=np.float32) for x, term in zip(self.graph.rows, terms, strict=True)]
        scores = [(x @ term.weights).reshape(-1, *term.shape) for x, term in zip(rows, terms, strict=True)]
        for score, loss in zip(scores, self.losses, strict=False):
            score += loss
        worst = self._corner(self.graph.field(Terms(*scores)).solve(SWEEPS))
        moves = [new - old for new, old in zip(worst, self.marginals, strict=True)]
        if (gap := float(sum(map(np.vdot, moves, scores)))) > 1e-4:
            self._move(terms, rows, moves, gap)

    def _move(self, terms: list[_Term], rows: list[Array], moves: list[Array], gap: float) -> None:
        changes = [
            x.T @ (move.reshape(-1, len(term.prior)) @ term.prior)
            for term, x, move in zip(terms, rows, moves, strict=True)
        ]
        curvature = float(sum(map(np.vdot, moves, map(np.matmul, rows, changes))))
        size = gap / max(gap, curvature)
        for term, change, marginal, move in zip(terms, changes, self.marginals, moves, strict=True):
            change *= size
            np.subtract(term.weights, change, out=term.weights)
            marginal += size * move

    def _corner(self, labels: Array) -> list[Array]:
        corner = [
            np.zeros((len(nodes), *shape), np.float32)
            for nodes, shape in zip(self.graph.nodes, self.shapes, strict=True)
        ]
        for marks, nodes in zip(corner, self.graph.nodes, strict=True):
            marks[np.arange(len(nodes)), *labels[nodes.T]] = 1
        return corner


USUAL = Training()


def train(
    examples: Sequence[Example], bins: Bins, sub_activities: int, affordances: int, training: Training = USUAL
) -> Mrf:
    for example in examples:
        _check(example, sub_activities, affordances)
    shapes = label_shapes(sub_activities, affordances)
    blocks = [_Block(*piece, bins, shapes) for example in examples for piece in _pieces(example)]
    if not blocks:
        raise ValueError("there is no segment to learn from")
    rows = zip(*(block.graph.rows for block in blocks), strict=True)
    terms = [_term(*each, training) for each in zip(Terms._fields, shapes, rows, strict=True)]
    weights = _descend(blocks, terms, max(training.passes, math.ceil(FEWEST_STEPS / len(blocks))))
    return Mrf(bins, Terms(*map(_uncentred, weights, terms)))


def _check(example: Example, sub_activities: int, affordances: int) -> None:
    has_node = example.clip.has_node()
    if example.labels.shape != has_node.shape:
        raise ValueError(f"the labels have the shape {example.labels.shape}, and the clip needs {has_node.shape}")
    counts = [sub_activities] + [affordances] * example.clip.present.shape[1]
    if (has_node & ((example.labels < 0) | (example.labels >= counts))).any():
        raise ValueError("a label is out of range")


def _pieces(example: Example) -> Iterator[tuple[Clip, Array, Array]]:
    count = len(example.labels)
    importance = np.ones(count) if example.importance is None else example.importance
    for start, end in pairwise(np.linspace(0, count, math.ceil(count / LONGEST_PIECE) + 1).astype(int)):
        yield example.clip.part(start, end), example.labels[start:end], importance[start:end]


def _term(name: str, shape: tuple[int, ...], rows: Sequence[Array], training: Training) -> _Term:
    centre = np.sum([each.sum(axis=0) for each in rows], axis=0) / max(sum(map(len, rows)), 1)
    centre[-1] = -training.bias
    labels = np.indices(shape).reshape(len(shape), -1)
    same = labels[:, :, None] == labels[:, None]
    prior = same.all(axis=0) + (training.shared * same.sum(axis=0) if len(shape) == 2 else 0)
    prior = prior * (0 if name in training.without else training.cost)
    weights = np.zeros((len(centre), len(prior)), np.float32)
    return _Term(shape, centre.astype(np.float32), prior.astype(np.float32), weights)


def _descend(blocks: list[_Block], terms: list[_Term], passes: int) -> list[Array]:
    """Returns the weights averaged over the passes, with more say for the later ones."""
    averages, random = [term.weights.copy() for term in terms], np.random.default_rng(0)
    for done in range(passes):
        for index in random.permutation(len(blocks)):
            blocks[index].step(terms)
        for average, term in zip(averages, terms, strict=True):
            average += 2 / (done + 2) * (term.weights - average)
    return averages


def _uncentred(weights: Array, term: _Term) -> Array:
    weights[-1] = -term.centre @ weights
    return weights.reshape(-1, *term.shape)
