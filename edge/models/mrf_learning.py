"""Structured SVM training of the field, by block-coordinate Frank-Wolfe (Lacoste-Julien and others, 2013)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from edge.geometry import Array
from edge.models.mrf import Mrf, label_shapes
from edge.models.mrf_graph import Graph, Labels, Segment, Terms, by_node

SWEEPS = 5


class Example(NamedTuple):
    segments: Sequence[Segment]
    labels: Sequence[Labels]


class Training(NamedTuple):
    cost: float = 0.01
    """Of each wrong node, against half the squared norm of the weights."""
    passes: int = 30
    scales: tuple[float, ...] = (1, 1, 0.1, 0.1, 0.1, 0.1)
    """The prior variance of each term's weights. 0 leaves the term out."""
    shared: float = 1.0
    bias: float = 3.0


class _Block:
    def __init__(self, graph: Graph, truth: Array, means: list[Array], shapes: list[tuple[int, ...]], bias: float):
        self.graph, self.truth, self.shapes = graph, truth, shapes
        self.rows = [
            np.column_stack([rows - mean, np.full(len(rows), bias)]).astype(np.float32)
            for rows, mean in zip(graph.rows, means, strict=True)
        ]
        self.marginals = self.corner(truth)
        self.losses = [1 - marginal for marginal in self.marginals[:2]]

    def corner(self, labels: Array) -> list[Array]:
        corner = []
        for nodes, shape in zip(self.graph.nodes, self.shapes, strict=True):
            marks = np.zeros((len(nodes), *shape), np.float32)
            marks[np.arange(len(nodes)), *labels[nodes.T]] = 1
            corner.append(marks)
        return corner

    def scores(self, weights: list[Array]) -> list[Array]:
        return [(x @ w).reshape(-1, *shape) for x, w, shape in zip(self.rows, weights, self.shapes, strict=True)]

    def step(self, weights: list[Array], priors: list[Array]) -> None:
        scores = self.scores(weights)
        for score, loss in zip(scores, self.losses, strict=False):
            score += loss
        worst = self.graph.field(Terms(*scores)).solve(SWEEPS)
        moves = [new - old for new, old in zip(self.corner(worst), self.marginals, strict=True)]
        gap = sum(map(np.vdot, moves, scores))
        if gap <= 1e-4:
            return
        changes = [x.T @ (m.reshape(-1, len(p)) @ p) for x, m, p in zip(self.rows, moves, priors, strict=True)]
        curvature = sum(map(np.vdot, moves, self.scores(changes)))
        size = 1.0 if gap >= curvature else float(gap / curvature)
        for weight, change, marginal, move in zip(weights, changes, self.marginals, moves, strict=True):
            change *= size
            weight -= change
            marginal += size * move


def _prior(shape: tuple[int, ...], shared: float) -> Array:
    if len(shape) == 1:
        return np.eye(shape[0])
    first, second = (np.eye(count) for count in shape)
    return np.kron(first, second) + shared * (np.kron(first, second * 0 + 1) + np.kron(first * 0 + 1, second))


def train(examples: Sequence[Example], sub_activities: int, affordances: int, training: Training = Training()) -> Mrf:
    examples = [example for example in examples if example.segments]
    graphs, shapes = [Graph.of(example.segments) for example in examples], label_shapes(sub_activities, affordances)
    terms = [np.concatenate(rows) for rows in zip(*(graph.rows for graph in graphs), strict=True)]
    means = [rows.sum(axis=0) / max(len(rows), 1) for rows in terms]
    blocks = [_Block(g, by_node(e.labels), means, shapes, training.bias) for g, e in zip(graphs, examples, strict=True)]
    priors = [
        (training.cost * scale * _prior(shape, training.shared)).astype(np.float32)
        for shape, scale in zip(shapes, training.scales, strict=True)
    ]
    weights = [np.zeros((len(mean) + 1, len(prior)), np.float32) for mean, prior in zip(means, priors, strict=True)]
    average, random = [weight.copy() for weight in weights], np.random.default_rng(0)
    for done in range(training.passes):
        for index in random.permutation(len(blocks)):
            blocks[index].step(weights, priors)
        for mean, weight in zip(average, weights, strict=True):
            mean += 2 / (done + 2) * (weight - mean)
    for weight, mean in zip(average, means, strict=True):
        weight[-1] = training.bias * weight[-1] - mean @ weight[:-1]
    return Mrf(Terms(*(weight.reshape(-1, *shape) for weight, shape in zip(average, shapes, strict=True))))
