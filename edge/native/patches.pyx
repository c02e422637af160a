"""Measures blobs that are no part of an arm, and takes them into the background."""

from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.stdlib cimport abs
from libc.string cimport memset

from edge.native.marks cimport ARM, CHANGED, SHADED, SKIN, Run

# To Python, a row of an (N, 6) int64 array: counts of a blob's cells, and the ticks since it was first disturbed.
cdef struct Measures:
    int64_t rested, long_rested, tinted, skin_like, beside_arm, age


cdef inline int distance(const uint8_t *a, const uint8_t *b, Py_ssize_t plane) noexcept nogil:
    return abs(a[0] - b[0]) + abs(a[plane] - b[plane]) + abs(a[2 * plane] - b[2 * plane])


cdef inline int stands_out(const uint8_t *row, Py_ssize_t plane, int start, int stop, int left, int right) noexcept nogil:
    """How unlike a run is to the more alike of the two cells beside it."""
    cdef int x, total = 0
    for x in range(start, stop):
        total += min(distance(row + x, row + left, plane), distance(row + x, row + right, plane))
    return total


def measure(
    const uint8_t[:, :, ::1] clocks,
    const uint8_t[:, ::1] marks,
    const int32_t[:, ::1] runs,
    int rest,
    int long_rest,
    int64_t[:, ::1] measures,
):
    """Fills a row of `measures` for each blob."""
    cdef Run run
    cdef int x, y, still
    cdef Measures *blob
    with nogil:
        memset(&measures[0, 0], 0, measures.shape[0] * sizeof(Measures))
        for run in (<Run *>&runs[0, 0])[:runs.shape[0]]:
            blob, y = <Measures *>&measures[run.blob, 0], run.row
            for x in range(run.start, run.stop):
                still = clocks[0, y, x]
                blob.rested += still >= rest
                blob.long_rested += still >= long_rest
                blob.tinted += marks[y, x] & CHANGED != 0
                blob.skin_like += marks[y, x] & SKIN != 0
                blob.age = max(blob.age, clocks[1, y, x])
            x = run.start
            blob.beside_arm += (
                marks[y, max(x - 1, 0)] | marks[y, min(run.stop, marks.shape[1] - 1)]
                | marks[max(y - 1, 0), x] | marks[min(y + 1, marks.shape[0] - 1), x]
            ) & ARM != 0


def contrast(
    const uint8_t[:, :, ::1] now, const uint8_t[:, :, ::1] background, const int32_t[:, ::1] runs, int blob, int width
):
    """How much a blob stands out from the cells beside it, summed over its cells: now, and in the background."""
    cdef Py_ssize_t plane = now.shape[1] * now.shape[2]
    cdef Run run
    cdef int start, stop, left, right
    cdef int64_t is_now = 0, was = 0
    with nogil:
        for run in (<Run *>&runs[0, 0])[:runs.shape[0]]:
            if run.blob == blob:
                start, stop = run.start, run.stop
                # Two cells out, past the rim that is half one thing and half the other.
                left = start - 2 if start >= 2 else min(stop + 1, width - 1)
                right = stop + 1 if stop + 1 < width else left
                is_now += stands_out(&now[0, run.row, 0], plane, start, stop, left, right)
                was += stands_out(&background[0, run.row, 0], plane, start, stop, left, right)
    return is_now, was


def absorb(
    const uint8_t[:, :, ::1] now,
    const uint8_t[:, :, ::1] clocks,
    const int32_t[:, ::1] runs,
    const int32_t[::1] rests,
    uint8_t[:, :, ::1] background,
    uint8_t[:, ::1] marks,
):
    """Copies into the background each cell that has been still for as long as `rests` gives for its blob."""
    cdef Run run
    cdef int x, y, plane
    with nogil:
        for run in (<Run *>&runs[0, 0])[:runs.shape[0]]:
            y = run.row
            if rests[run.blob] > 255:
                continue
            for x in range(run.start, run.stop):
                if clocks[0, y, x] >= rests[run.blob]:
                    for plane in range(3):
                        background[plane, y, x] = now[plane, y, x]
                    marks[y, x] &= ~(CHANGED | SHADED | SKIN)
