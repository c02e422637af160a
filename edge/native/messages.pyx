"""The best labels of a pairwise Markov random field, by sequential tree-reweighted message passing (Kolmogorov, 2006).

Each sweep gives a labelling and an upper bound on every labelling's score. Where the two meet, the labelling is the
best there is. edge/models/mrf_graph.py lays out the arrays.
"""

cimport cython
from libc.math cimport INFINITY, fabs
from libc.stdint cimport int32_t

import numpy as np

cdef double TOLERANCE = 1e-5


cdef inline int best_of(const float *values, int count) noexcept nogil:
    cdef int label, best = 0
    for label in range(1, count):
        if values[label] > values[best]:
            best = label
    return best


cdef inline void add(float *total, const float *values, int count) noexcept nogil:
    cdef int label
    for label in range(count):
        total[label] += values[label]


cdef inline float level(float *values, int count) noexcept nogil:
    """Moves the greatest value to zero, and returns what it was."""
    cdef float top = values[best_of(values, count)]
    cdef int label
    for label in range(count):
        values[label] -= top
    return top


@cython.final
cdef class Solver:
    """Edge e has two ends, 2e and 2e + 1. `tables[end]` is indexed by the label at that end, then at the other."""

    cdef const float[:, ::1] unary
    cdef const int32_t[::1] sizes
    cdef float[:, :, ::1] tables
    cdef float[:, ::1] arriving  # The message that comes in at each end.
    cdef float[::1] belief, shares
    cdef int32_t[::1] node_at, ends, first, labels  # A node's ends are ends[first[node]:first[node + 1]].

    def __init__(self, unary, sizes, edges, tables):
        nodes, width = unary.shape
        self.unary, self.sizes = unary, sizes
        self.tables = np.stack([tables, tables.transpose(0, 2, 1)], axis=1).reshape(-1, width, width)
        self.arriving = np.zeros((edges.size, width), np.float32)
        self.node_at = edges.ravel()
        self.ends = np.empty(edges.size, np.int32)
        self.first = np.zeros(nodes + 2, np.int32)
        self.labels = np.zeros(nodes, np.int32)
        self.belief, self.shares = np.empty(width, np.float32), np.empty(nodes, np.float32)
        self.index_ends()
        self.share_out()

    cdef void index_ends(self) noexcept:
        cdef int end, node
        for end in range(self.node_at.shape[0]):
            self.first[self.node_at[end] + 2] += 1
        for node in range(2, self.first.shape[0]):
            self.first[node] += self.first[node - 1]
        for end in range(self.node_at.shape[0]):
            node = self.node_at[end]
            self.ends[self.first[node + 1]] = end
            self.first[node + 1] += 1

    cdef void share_out(self) noexcept:
        """A node's belief is split among the chains that pass through it."""
        cdef int node, index, later
        for node in range(self.sizes.shape[0]):
            later = 0
            for index in range(self.first[node], self.first[node + 1]):
                later += self.node_at[self.ends[index] ^ 1] > node
            self.shares[node] = 1.0 / max(later, self.first[node + 1] - self.first[node] - later, 1)

    def solve(self, int sweeps):
        """The best labelling that at most `sweeps` sweeps found."""
        cdef int32_t[::1] best = np.zeros(self.sizes.shape[0], np.int32)
        cdef double bound, score, record = -INFINITY
        cdef int _sweep
        with nogil:
            for _sweep in range(sweeps):
                self.sweep(True)
                bound = self.sweep(False)
                self.choose(False)
                while self.choose(True):
                    pass
                score = self.score()
                if score > record:
                    record = score
                    best[:] = self.labels
                if bound - record <= TOLERANCE * (1 + fabs(record)):
                    break
        return np.asarray(best)

    cdef double sweep(self, bint forwards) noexcept nogil:
        """Sends messages from each node to its later neighbours, or its earlier ones, and returns the bound."""
        cdef int step, node, index, end, nodes = self.sizes.shape[0]
        cdef float *belief = &self.belief[0]
        cdef double bound = 0
        for step in range(nodes):
            node = step if forwards else nodes - 1 - step
            self.begin_belief(node)
            for index in range(self.first[node], self.first[node + 1]):
                add(belief, &self.arriving[self.ends[index], 0], self.sizes[node])
            bound += level(belief, self.sizes[node])
            for index in range(self.first[node], self.first[node + 1]):
                end = self.ends[index]
                if (self.node_at[end ^ 1] > node) == forwards:
                    bound += self.send(node, end)
        return bound

    cdef inline void begin_belief(self, int node) noexcept nogil:
        cdef int label
        for label in range(self.sizes[node]):
            self.belief[label] = self.unary[node, label]

    cdef inline float send(self, int node, int end) noexcept nogil:
        cdef int own, other, count = self.sizes[self.node_at[end ^ 1]]
        cdef float *message = &self.arriving[end ^ 1, 0]
        cdef const float *row
        cdef float offer
        for other in range(count):
            message[other] = -INFINITY
        for own in range(self.sizes[node]):
            offer = self.shares[node] * self.belief[own] - self.arriving[end, own]
            row = &self.tables[end, own, 0]
            for other in range(count):
                message[other] = max(message[other], offer + row[other])
        return level(message, count)

    cdef bint choose(self, bint polish) noexcept nogil:
        """Labels each node given its earlier neighbours' labels, and its later ones' messages or, to polish, labels.

        Returns whether any label clearly improved.
        """
        cdef int node, index, end, other, best
        cdef float *belief = &self.belief[0]
        cdef bint improved = False
        for node in range(self.sizes.shape[0]):
            self.begin_belief(node)
            for index in range(self.first[node], self.first[node + 1]):
                end = self.ends[index]
                other = self.node_at[end ^ 1]
                if polish or other < node:
                    add(belief, &self.tables[end ^ 1, self.labels[other], 0], self.sizes[node])
                else:
                    add(belief, &self.arriving[end, 0], self.sizes[node])
            best = best_of(belief, self.sizes[node])
            improved |= belief[best] - belief[self.labels[node]] > 100 * TOLERANCE * (1 + fabs(belief[best]))
            self.labels[node] = best
        return improved

    cdef double score(self) noexcept nogil:
        cdef int node, end
        cdef double total = 0
        for node in range(self.sizes.shape[0]):
            total += self.unary[node, self.labels[node]]
        for end in range(0, self.node_at.shape[0], 2):
            total += self.tables[end, self.labels[self.node_at[end]], self.labels[self.node_at[end + 1]]]
        return total
