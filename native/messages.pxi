# The best labels of a pairwise field, by sequential tree-reweighted message passing (Kolmogorov, 2006).
# Each sweep gives a labelling and an upper bound on every labelling's score. Where the two meet, none is better.

cimport cython
from libc.math cimport INFINITY, fabs
from libc.stdint cimport int32_t
from libc.string cimport memmove, memset

import numpy as np

cdef double TOLERANCE = 1e-5
cdef int POLISHES = 4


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

    cdef int nodes, edges, width
    cdef float[:, ::1] unary
    cdef float[:, :, ::1] tables
    cdef float[:, ::1] arriving  # The message that comes in at each end.
    cdef float[::1] belief, shares
    cdef int32_t[::1] sizes, node_at, labels, best
    cdef int32_t[::1] ends, first  # A node's ends are ends[first[node]:first[node + 1]].

    def __init__(self, int most_nodes, int most_edges, int width):
        self.width = width
        self.unary = np.empty((most_nodes, width), np.float32)
        self.tables = np.empty((2 * most_edges, width, width), np.float32)
        self.arriving = np.empty((2 * most_edges, width), np.float32)
        self.belief, self.shares = np.empty(width, np.float32), np.empty(most_nodes, np.float32)
        self.sizes, self.labels, self.best, self.first = np.zeros((4, most_nodes + 2), np.int32)
        self.node_at, self.ends = np.empty((2, 2 * most_edges), np.int32)

    cdef bint has_room(self, int nodes, int edges) noexcept nogil:
        return nodes <= self.unary.shape[0] and 2 * edges <= self.tables.shape[0]

    cdef void add_node(self, const float *scores, int size) noexcept nogil:
        memmove(&self.unary[self.nodes, 0], scores, size * sizeof(float))
        self.sizes[self.nodes] = size
        self.nodes += 1

    cdef void add_edge(self, int one, int other, const float *table, int stride) noexcept nogil:
        cdef int row, column, end = 2 * self.edges
        for row in range(self.sizes[one]):
            for column in range(self.sizes[other]):
                self.tables[end, row, column] = self.tables[end + 1, column, row] = table[row * stride + column]
        self.node_at[end], self.node_at[end + 1] = one, other
        memset(&self.arriving[end, 0], 0, 2 * self.width * sizeof(float))
        self.edges += 1

    cdef void search(self, int sweeps) noexcept nogil:
        """Leaves in `best` the best labelling found.

        Until one is proved the best, a third of the sweeps at the end send whole beliefs, as plain max-product does.
        That gives no bound, but carries news much further along a tightly coupled clip.
        """
        cdef double bound, score, record = 0
        cdef int done, bounded = sweeps - sweeps // 3
        self.index_ends()
        self.share_out()
        for done in range(sweeps):
            if done == bounded:
                self.shares[:self.nodes] = 1
            self.sweep(True)
            bound = self.sweep(False)
            score = self.decode()
            if done == 0 or score > record:
                record = score
                memmove(&self.best[0], &self.labels[0], self.nodes * sizeof(int32_t))
            if done < bounded and bound - record <= TOLERANCE * (1 + fabs(record)):
                break

    cdef void index_ends(self) noexcept nogil:
        cdef int end, node
        memset(&self.first[0], 0, (self.nodes + 2) * sizeof(int32_t))
        for end in range(2 * self.edges):
            self.first[self.node_at[end] + 2] += 1
        for node in range(2, self.nodes + 2):
            self.first[node] += self.first[node - 1]
        for end in range(2 * self.edges):
            node = self.node_at[end]
            self.ends[self.first[node + 1]] = end
            self.first[node + 1] += 1

    cdef void share_out(self) noexcept nogil:
        """A node's belief is split among the chains that pass through it."""
        cdef int node, index, later
        for node in range(self.nodes):
            later = 0
            for index in range(self.first[node], self.first[node + 1]):
                later += self.node_at[self.ends[index] ^ 1] > node
            self.shares[node] = 1.0 / max(later, self.first[node + 1] - self.first[node] - later, 1)

    cdef double sweep(self, bint forwards) noexcept nogil:
        """Sends messages from each node to its later neighbours, or its earlier ones, and returns the bound."""
        cdef int step, node, index, end
        cdef float *belief = &self.belief[0]
        cdef double bound = 0
        for step in range(self.nodes):
            node = step if forwards else self.nodes - 1 - step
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

    cdef double decode(self) noexcept nogil:
        """Reads a labelling from the messages, improves it a node at a time, and returns its score."""
        cdef int _round
        self.choose(False)
        for _round in range(POLISHES):
            if not self.choose(True):
                break
        return self.score()

    cdef bint choose(self, bint polish) noexcept nogil:
        """Labels each node given its earlier neighbours' labels, and its later ones' messages or, to polish, labels.

        Returns whether any label changed.
        """
        cdef int node, index, end, other, best
        cdef float *belief = &self.belief[0]
        cdef bint changed = False
        for node in range(self.nodes):
            self.begin_belief(node)
            for index in range(self.first[node], self.first[node + 1]):
                end = self.ends[index]
                other = self.node_at[end ^ 1]
                if polish or other < node:
                    add(belief, &self.tables[end ^ 1, self.labels[other], 0], self.sizes[node])
                else:
                    add(belief, &self.arriving[end, 0], self.sizes[node])
            best = best_of(belief, self.sizes[node])
            changed |= best != self.labels[node]
            self.labels[node] = best
        return changed

    cdef double score(self) noexcept nogil:
        cdef int node, end
        cdef double total = 0
        for node in range(self.nodes):
            total += self.unary[node, self.labels[node]]
        for end in range(0, 2 * self.edges, 2):
            total += self.tables[end, self.labels[self.node_at[end]], self.labels[self.node_at[end + 1]]]
        return total
