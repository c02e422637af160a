"""Measures signals at each time step, cuts the steps into segments, and sums the signals up over each."""

from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.stdlib cimport free, malloc

include "signals.pxi"

cpdef enum:
    MEAN
    CHANGE  # from the first step to the last
    BEFORE  # the mean of the steps that lead up to it
    AFTER
    FIRST
    SINCE  # the mean, less that of the segment before


cdef struct Part:
    Py_ssize_t other  # At either end of a segment, its other end.
    float widest  # At its first step, the greatest weight inside it.


def merge(const float[::1] weights, const int64_t[::1] order, float scale, int least, int most, int32_t[::1] bounds):
    """Felzenszwalb and Huttenlocher's merging, on a chain. Returns how many of `bounds` it has filled.

    Weight i joins step i to the next, and `order` sorts the weights. Merging stops at `most` steps, and what is then
    shorter than `least` joins a neighbour: a short one if there is one, or a quick move would vanish into a long rest.
    """
    cdef Py_ssize_t steps = weights.shape[0] + 1, step, edge, first, last, left, right, count = 0
    cdef int sweep
    cdef bint joined
    cdef float slack
    if order.shape[0] != weights.shape[0] or bounds.shape[0] <= steps:
        raise ValueError("the arrays do not fit each other")
    cdef Part *parts = <Part *>malloc(steps * sizeof(Part))
    if not parts:
        raise MemoryError
    for step in range(steps):
        parts[step] = Part(step, 0)
        bounds[step] = 1  # for now, whether a segment starts here
    for sweep in range(3):
        for step in range(steps - 1):
            edge = order[step]
            if not bounds[edge + 1]:
                continue
            first, last = parts[edge].other, parts[edge + 1].other
            left, right = edge + 1 - first, last - edge
            if sweep == 0:
                slack = min(parts[first].widest + scale / left, parts[edge + 1].widest + scale / right)
                joined = weights[edge] <= slack and left + right <= most
            else:
                joined = min(left, right) < least and (sweep == 2 or left + right <= 2 * least)
            if joined:
                parts[first].other, parts[last].other, parts[first].widest = last, first, weights[edge]
                bounds[edge + 1] = 0
    free(parts)
    for step in range(steps):
        if bounds[step]:
            bounds[count] = step
            count += 1
    bounds[count] = steps
    return count + 1


cdef inline void add_mean(
    const float[:, :, ::1] signals, Py_ssize_t group, Py_ssize_t start, Py_ssize_t end, float sign, float *out,
    int width,
) noexcept nogil:
    cdef Py_ssize_t step, column
    cdef const float *row
    start, end = max(start, 0), min(end, signals.shape[0])
    for step in range(start, end):
        row = &signals[step, group, 0]
        for column in range(width):
            out[column] += row[column] * (sign / (end - start))


def summarise(
    const float[:, :, ::1] signals, const int32_t[::1] bounds, const uint8_t[::1] kinds, int context,
    float[:, :, ::1] out,
):
    """`signals` is (steps, groups, signals). `out` is (segments, groups, kinds times n), for the first n signals."""
    cdef Py_ssize_t segment, group, kind, start, end
    cdef int width = out.shape[2] // kinds.shape[0]
    cdef float *row
    if out.shape[0] != bounds.shape[0] - 1 or out.shape[1] != signals.shape[1] or width > signals.shape[2]:
        raise ValueError("the arrays do not fit each other")
    out[:, :, :] = 0
    for segment in range(out.shape[0]):
        start, end = bounds[segment], bounds[segment + 1]
        for group in range(out.shape[1]):
            for kind in range(kinds.shape[0]):
                row = &out[segment, group, kind * width]
                if kinds[kind] == MEAN or kinds[kind] == SINCE:
                    add_mean(signals, group, start, end, 1, row, width)
                if kinds[kind] == SINCE and segment:
                    add_mean(signals, group, bounds[segment - 1], start, -1, row, width)
                elif kinds[kind] == CHANGE:
                    add_mean(signals, group, end - 1, end, 1, row, width)
                    add_mean(signals, group, start, start + 1, -1, row, width)
                elif kinds[kind] == BEFORE:
                    add_mean(signals, group, start - context, start + 1, 1, row, width)
                elif kinds[kind] == AFTER:
                    add_mean(signals, group, end - 1, end + context, 1, row, width)
                elif kinds[kind] == FIRST:
                    add_mean(signals, group, start, start + 1, 1, row, width)
