"""A clip as a graph: a sub-activity node for each segment, an affordance node for each object in it, and edges."""

from typing import NamedTuple, Self

import numpy as np

from edge.geometry import Array
from native.mrf import solve

SWEEPS = 30


class Terms(NamedTuple):
    """An array for each of the six kinds of term. The shapes are those of a clip's measurements."""

    person: Array
    """(segments, values)"""
    objects: Array
    """(segments, objects, values)"""
    pairs: Array
    """(segments, objects, objects, values): from one object to another. The diagonal is not read."""
    reach: Array
    """(segments, objects, values): between the person and each object."""
    person_change: Array
    """(segments, values): since the segment before. Not read in the first."""
    object_changes: Array
    """(segments, objects, values): the same. Not read for an object that the segment before did not have."""


class Clip(NamedTuple):
    """Its labels are an array (segments, 1 + objects): the sub-activity, then each affordance, or -1 if absent."""

    features: Terms
    present: Array
    """(segments, objects), bool"""

    def part(self, start: int, end: int) -> "Clip":
        return Clip(Terms(*(values[start:end] for values in self.features)), self.present[start:end])

    def has_node(self) -> Array:
        """In the shape of the labels. Nodes are numbered in this array's order."""
        return np.column_stack([np.ones(len(self.present), bool), self.present])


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
        return solve(*self, sweeps)


class Graph(NamedTuple):
    rows: Terms
    """Each term's features, a row for each node or edge."""
    nodes: Terms
    """For each of those rows, its node or its two nodes. The second half of `pairs` is the first, turned round."""

    @classmethod
    def of(cls, clip: Clip) -> Self:
        features, present, has_node = *clip, clip.has_node()
        numbers = has_node.cumsum().reshape(has_node.shape) - 1
        person, objects, stays = numbers[:, 0], numbers[:, 1:], present[:-1] & present[1:]
        step, low, high = np.nonzero(np.triu(present[:, :, None] & present[:, None], 1))
        step, one, other = np.r_[step, step], np.r_[low, high], np.r_[high, low]
        rows = Terms(
            features.person,
            features.objects[present],
            features.pairs[step, one, other],
            features.reach[present],
            features.person_change[1:],
            features.object_changes[1:][stays],
        )
        nodes = Terms(
            np.c_[person],
            np.c_[objects[present]],
            np.c_[objects[step, one], objects[step, other]],
            np.c_[person[np.nonzero(present)[0]], objects[present]],
            np.c_[person[:-1], person[1:]],
            np.c_[objects[:-1][stays], objects[1:][stays]],
        )
        return cls(rows, nodes)

    def field(self, scores: Terms) -> Field:
        """`scores` has, for each row, a score for each label or each pair of labels."""
        width, half = max(scores.reach.shape[1:]), len(scores.pairs) // 2
        unary = np.zeros((len(scores.person) + len(scores.objects), width), np.float32)
        sizes = np.empty(len(unary), np.int32)
        for nodes, values in zip(self.nodes[:2], scores[:2], strict=True):
            unary[nodes[:, 0], : values.shape[1]] = values
            sizes[nodes[:, 0]] = values.shape[1]
        edges = np.concatenate([self.nodes.pairs[:half], *self.nodes[3:]], dtype=np.int32)
        tables, start = np.zeros((len(edges), width, width), np.float32), 0
        for values in (scores.pairs[:half] + scores.pairs[half:].transpose(0, 2, 1), *scores[3:]):
            tables[start : start + len(values), : values.shape[1], : values.shape[2]] = values
            start += len(values)
        return Field(unary, sizes, edges, tables)
