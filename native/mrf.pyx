"""Inference in the field of edge/models/mrf.py: from its scores, or straight from raw measurements."""

from libc.stdint cimport uint8_t

include "messages.pxi"


def solve(
    const float[:, ::1] unary, const int32_t[::1] sizes, const int32_t[:, ::1] edges, const float[:, :, ::1] tables,
    int sweeps,
):
    """The arrays are those of a Field."""
    cdef Solver solver = Solver(unary.shape[0], edges.shape[0], unary.shape[1])
    cdef int node, edge
    with nogil:
        for node in range(unary.shape[0]):
            solver.add_node(&unary[node, 0], sizes[node])
        for edge in range(edges.shape[0]):
            solver.add_edge(edges[edge, 0], edges[edge, 1], &tables[edge, 0, 0], solver.width)
        solver.search(sweeps)
    return np.asarray(solver.best[:solver.nodes])


@cython.final
cdef class Term:
    """Binning and weighing in one step. The bits are cumulative, so a measurement picks one row of running sums."""

    cdef const float[:, ::1] thresholds
    cdef const float[:, :, ::1] sums  # By measurement, thresholds exceeded, and labels.
    cdef const float[::1] bias
    cdef int measurements, size

    def __init__(self, thresholds, sums, bias):
        self.thresholds, self.sums, self.bias = thresholds, sums, bias
        self.measurements, self.size = len(thresholds), len(bias)

    cdef check(self, const Py_ssize_t *shape, int objects, int steps, int count):
        """`objects` is how many axes run over the objects."""
        cdef int axis
        cdef bint fits = shape[0] == steps and shape[1 + objects] == self.measurements
        for axis in range(objects):
            fits &= shape[1 + axis] == count
        if not fits:
            raise ValueError(f"a term should have {steps} segments, {count} objects and {self.measurements} values")

    cdef void score(self, const float *values, float *scores) noexcept nogil:
        cdef int measurement, index, exceeded
        memmove(scores, &self.bias[0], self.size * sizeof(float))
        for measurement in range(self.measurements):
            exceeded = 0
            for index in range(self.thresholds.shape[1]):
                exceeded += values[measurement] > self.thresholds[measurement, index]
            add(scores, &self.sums[measurement, exceeded, 0], self.size)


@cython.final
cdef class Labeller:
    """Scores a clip, lays out its graph and searches it. It keeps the GIL, since its memory serves every call."""

    cdef Term person, objects, pairs, reach, person_change, object_changes
    cdef Solver solver
    cdef float[:, ::1] scratch
    cdef int32_t[:, ::1] nodes  # By segment, then the person and each object. -1 where there is none.

    def __init__(self, terms):
        self.person, self.objects, self.pairs, self.reach, self.person_change, self.object_changes = terms
        self.solver = Solver(0, 0, max(self.person.size, self.objects.size))
        self.scratch = np.empty((2, self.solver.width * self.solver.width), np.float32)

    def label(
        self, const uint8_t[:, ::1] present, int sweeps,
        const float[:, ::1] person, const float[:, :, ::1] objects, const float[:, :, :, ::1] pairs,
        const float[:, :, ::1] reach, const float[:, ::1] person_change, const float[:, :, ::1] object_changes,
    ):
        cdef int step, steps = present.shape[0], count = present.shape[1]
        self.person.check(person.shape, 0, steps, count)
        self.objects.check(objects.shape, 1, steps, count)
        self.pairs.check(pairs.shape, 2, steps, count)
        self.reach.check(reach.shape, 1, steps, count)
        self.person_change.check(person_change.shape, 0, steps, count)
        self.object_changes.check(object_changes.shape, 1, steps, count)
        labels = np.empty((steps, 1 + count), np.int32)
        self.nodes = labels
        self.begin(steps * (1 + count), steps * (1 + count) * (2 + count) // 2)
        for step in range(steps):
            self.add_nodes(step, &person[step, 0], &objects[step, 0, 0], &reach[step, 0, 0], &present[step, 0])
            self.add_pairs(step, &pairs[step, 0, 0, 0])
            if step:
                self.add_changes(step, &person_change[step, 0], &object_changes[step, 0, 0])
        self.solver.search(sweeps)
        self.nodes_to_labels()
        return labels

    cdef begin(self, int nodes, int edges):
        if not self.solver.has_room(nodes, edges):
            self.solver = Solver(nodes, edges, self.solver.width)
        self.solver.nodes = self.solver.edges = 0

    cdef void add_nodes(
        self, int step, const float *person, const float *objects, const float *reach, const uint8_t *present
    ) noexcept:
        cdef int index
        cdef int32_t *things = &self.nodes[step, 1]
        self.nodes[step, 0] = self.add_node(self.person, person)
        for index in range(self.nodes.shape[1] - 1):
            things[index] = -1
            if present[index]:
                things[index] = self.add_node(self.objects, objects + index * self.objects.measurements)
                self.link(self.nodes[step, 0], things[index], self.reach, reach + index * self.reach.measurements)

    cdef void add_pairs(self, int step, const float *pairs) noexcept:
        """The two directions between a pair of objects make one edge."""
        cdef int low, high, row, column, count = self.nodes.shape[1] - 1, labels = self.objects.size
        cdef const int32_t *things = &self.nodes[step, 1]
        for high in range(count):
            for low in range(high):
                if things[low] < 0 or things[high] < 0:
                    continue
                self.pairs.score(pairs + (low * count + high) * self.pairs.measurements, &self.scratch[0, 0])
                self.pairs.score(pairs + (high * count + low) * self.pairs.measurements, &self.scratch[1, 0])
                for row in range(labels):
                    for column in range(labels):
                        self.scratch[0, row * labels + column] += self.scratch[1, column * labels + row]
                self.solver.add_edge(things[low], things[high], &self.scratch[0, 0], labels)

    cdef void add_changes(self, int step, const float *person, const float *objects) noexcept:
        cdef int index, before, now
        self.link(self.nodes[step - 1, 0], self.nodes[step, 0], self.person_change, person)
        for index in range(self.nodes.shape[1] - 1):
            before, now = self.nodes[step - 1, 1 + index], self.nodes[step, 1 + index]
            if before >= 0 and now >= 0:
                self.link(before, now, self.object_changes, objects + index * self.object_changes.measurements)

    cdef int add_node(self, Term term, const float *values) noexcept:
        term.score(values, &self.scratch[0, 0])
        self.solver.add_node(&self.scratch[0, 0], term.size)
        return self.solver.nodes - 1

    cdef void link(self, int one, int other, Term term, const float *values) noexcept:
        term.score(values, &self.scratch[0, 0])
        self.solver.add_edge(one, other, &self.scratch[0, 0], self.solver.sizes[other])

    cdef void nodes_to_labels(self) noexcept:
        cdef int step, index
        for step in range(self.nodes.shape[0]):
            for index in range(self.nodes.shape[1]):
                if self.nodes[step, index] >= 0:
                    self.nodes[step, index] = self.solver.best[self.nodes[step, index]]
