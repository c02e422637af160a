"""A run of segments as a graph: a sub-activity node for each, an affordance node for each object in it, and edges."""

from collections.abc import Hashable, Iterable, Sequence
from functools import cache
from typing import NamedTuple, Self

import numpy as np

from edge.geometry import Array
from edge.native.messages import Solver

SWEEPS = 60


class Terms(NamedTuple):
    """An array for each of the six kinds of term. The shapes are those of one segment's features, with n objects."""

    person: Array
    """(features,)"""
    objects: Array
    """(n, features)"""
    pairs: Array
    """(n, n, features): from one object to another. The diagonal is not read."""
    reach: Array
    """(n, features): between the person and each object."""
    person_change: Array
    """(features,): since the segment before. Not read in the first."""
    object_changes: Array
    """(n, features): the same. Not read for an object that the segment before did not have."""


class Segment(NamedTuple):
    ids: Sequence[Hashable]
    """What tells the n objects apart, so that each is linked to itself in the segment before."""
    features: Terms


class Labels(NamedTuple):
    sub_activity: int
    affordances: Sequence[int]
    """In the order of the segment's ids."""


class Field(NamedTuple):
    """Scores to maximise. Node i has `sizes[i]` labels, and what lies past them in the arrays is padding."""

    unary: Array
    """(nodes, labels), float32"""
    sizes: Array
    """(nodes,), int32"""
    edges: Array
    """(edges, 2), int32"""
    tables: Array
    """(edges, labels, labels), float32"""

    def score(self, labels: Array) -> float:
        nodes = self.unary[np.arange(len(labels)), labels]
        edges = self.tables[np.arange(len(self.edges)), *labels[self.edges.T]]
        return float(nodes.sum(dtype=float) + edges.sum(dtype=float))

    def solve(self, sweeps: int = SWEEPS) -> Array:
        """A label for each node: nearly always the best labelling, in time that is linear in the edges."""
        return Solver(*self).solve(sweeps)


class Graph(NamedTuple):
    rows: Terms
    """Each term's features, a row for each node or edge."""
    nodes: Terms
    """For each of those rows, its node or its two nodes. A pair of objects has two rows running, one each way."""

    @classmethod
    def of(cls, segments: Sequence[Segment]) -> Self:
        parts, start = [], 0
        before: dict[Hashable, int] = {}
        for segment in segments:
            parts.append(cls._part(segment, start, before))
            before = {name: start + 1 + index for index, name in enumerate(segment.ids)}
            start += 1 + len(segment.ids)
        return cls(_joined(part.rows for part in parts), _joined(part.nodes for part in parts))

    @classmethod
    def _part(cls, segment: Segment, person: int, before: dict[Hashable, int]) -> Self:
        features, count = segment.features, len(segment.ids)
        if len(set(segment.ids)) < count:
            raise ValueError("two objects in a segment have the same id")
        objects, pairs = np.arange(person + 1, person + 1 + count), _pairs(count)
        kept = [index for index, name in enumerate(segment.ids) if name in before]
        follows = int(person > 0)
        rows = Terms(
            features.person[None],
            features.objects,
            features.pairs[*pairs.T],
            features.reach,
            features.person_change[None][:follows],
            features.object_changes[kept],
        )
        nodes = Terms(
            np.array([[person]]),
            objects[:, None],
            objects[pairs],
            _edges([(person, node) for node in objects]),
            _edges([(person - 1 - len(before), person)] * follows),
            _edges([(before[segment.ids[index]], objects[index]) for index in kept]),
        )
        return cls(rows, nodes)

    def field(self, scores: Terms) -> Field:
        """`scores` has, for each row, a score for each label or each pair of labels."""
        width = max(scores.reach.shape[1:])
        unary = np.zeros((len(scores.person) + len(scores.objects), width), np.float32)
        sizes = np.empty(len(unary), np.int32)
        for nodes, values in zip(self.nodes[:2], scores[:2], strict=True):
            unary[nodes[:, 0], : values.shape[1]] = values
            sizes[nodes[:, 0]] = values.shape[1]
        edges = np.concatenate([self.nodes.pairs[::2], *self.nodes[3:]], dtype=np.int32)
        tables, start = np.zeros((len(edges), width, width), np.float32), 0
        for values in (scores.pairs[::2] + scores.pairs[1::2].transpose(0, 2, 1), *scores[3:]):
            tables[start : start + len(values), : values.shape[1], : values.shape[2]] = values
            start += len(values)
        return Field(unary, sizes, edges, tables)

    def labels(self, chosen: Array) -> list[Labels]:
        """From a label for each node to the labels of each segment."""
        return [Labels(int(part[0]), part[1:].tolist()) for part in np.split(chosen, self.nodes.person[1:, 0])]


def by_node(labels: Iterable[Labels]) -> Array:
    return np.array([label for each in labels for label in (each.sub_activity, *each.affordances)], int)


def _joined(parts: Iterable[Terms]) -> Terms:
    return Terms(*map(np.concatenate, zip(*parts, strict=True)))


def _edges(ends: Sequence[tuple[int, int]]) -> Array:
    return np.array(ends, int).reshape(-1, 2)


@cache
def _pairs(count: int) -> Array:
    return _edges([pair for high in range(count) for low in range(high) for pair in ((low, high), (high, low))])
