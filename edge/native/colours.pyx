"""Colour tables over YUV cells: looking skin up, counting colours, and measuring the light."""

from libc.stdint cimport uint8_t
from libc.stdlib cimport abs
from libc.string cimport memset

from edge.native.marks cimport CHANGED, SHADED, Run

include "hues.pxi"

cdef enum:
    UNITY = 128  # a gain of one

globals().update(LEVELS=LEVELS, HUES=HUES, UNITY=UNITY)


cdef inline int bin_of(const uint8_t *cell, Py_ssize_t plane, int black) noexcept nogil:
    return colour_bin(max(cell[0] - black, 0), cell[plane], cell[2 * plane])


def mark_skin(
    const uint8_t[:, :, ::1] cells,
    const int32_t[:, ::1] runs,
    const uint8_t[::1] table,
    int black,
    uint8_t[:, ::1] marks,
):
    """Looks up the cells of `runs` in `table`, which holds SKIN or zero for each colour, and marks them so."""
    cdef Py_ssize_t plane = cells.shape[1] * cells.shape[2], x
    cdef Run run
    cdef const uint8_t *row
    cdef const uint8_t *bins = &table[0]
    cdef uint8_t *mark
    with nogil:
        for run in (<Run *>&runs[0, 0])[:runs.shape[0]]:
            row, mark = &cells[0, run.row, 0], &marks[run.row, 0]
            for x in range(run.start, run.stop):
                mark[x] |= bins[bin_of(row + x, plane, black)]


def count_colours(const uint8_t[:, :, :] cells, int black, int32_t[::1] counts):
    """Adds the colours of `cells`, which may be any slice of a (3, H, W) picture, to `counts`."""
    cdef Py_ssize_t row, column
    if cells.shape[0] != 3 or counts.shape[0] != LEVELS * HUES * HUES:
        raise ValueError("cells need three planes, and counts one element for each bin")
    with nogil:
        for row in range(cells.shape[1]):
            for column in range(cells.shape[2]):
                counts[bin_of(&cells[0, row, column], cells.strides[0], black)] += 1


cdef inline int primary(const uint8_t *cell, Py_ssize_t plane, int black, int channel) noexcept nogil:
    """Blue, green or red, near enough for a ratio."""
    cdef int u = cell[plane] - 128, v = cell[2 * plane] - 128
    return cell[0] - black + ((113 * u if channel == 0 else 90 * v if channel == 2 else -22 * u - 46 * v) >> 6)


cdef int median(const int32_t *counts, int otherwise) noexcept nogil:
    cdef int value, total = 0, below = 0
    for value in range(512):
        total += counts[value]
    if total < 16:
        return otherwise
    for value in range(512):
        below += counts[value]
        if 2 * below >= total:
            return value


def survey(
    const uint8_t[:, :, ::1] now,
    const uint8_t[:, :, ::1] before,
    const uint8_t[:, :, ::1] background,
    const uint8_t[:, ::1] marks,
    int width,
    int step,
    int black,
):
    """The median gains of blue, green and red over the background, and the median flicker between frames.

    It samples every `step`-th cell, leaving out what `marks` showed to differ in the frame before.
    """
    cdef Py_ssize_t plane = now.shape[1] * now.shape[2], row, column
    cdef int32_t counts[4][512]
    cdef int channel, was, level, flicker
    with nogil:
        memset(counts, 0, sizeof(counts))
        row = step // 2
        while row < marks.shape[0]:
            column = step // 2
            while column < width:
                if not marks[row, column] & (CHANGED | SHADED):
                    flicker = 0
                    for channel in range(3):
                        flicker += abs(now[channel, row, column] - before[channel, row, column])
                        was = primary(&background[0, row, column], plane, black, channel)
                        level = max(primary(&now[0, row, column], plane, black, channel), 0)
                        if 16 <= was < 235:
                            counts[channel][min((UNITY * level + was // 2) // was, 511)] += 1
                    counts[3][min(flicker, 511)] += 1
                column += step
            row += step
    return median(counts[0], UNITY), median(counts[1], UNITY), median(counts[2], UNITY), median(counts[3], 0)
