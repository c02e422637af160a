"""Colour tables over YUV cells: counting colours, and measuring the light."""

from libc.stdint cimport int32_t, uint8_t
from libc.stdlib cimport abs
from libc.string cimport memset

from native.boxes cimport Box, Part
from native.marks cimport CHANGED, SHADED

include "hues.pxi"

cdef enum:
    UNITY = 128  # a gain of one

globals().update(LEVELS=LEVELS, HUES=HUES, UNITY=UNITY)


cdef inline int bin_of(const uint8_t *cell, Py_ssize_t plane, int black) noexcept nogil:
    return colour_bin(max(cell[0] - black, 0), cell[plane], cell[2 * plane])


def count_colours(const uint8_t[:, :, ::1] cells, Box box not None, int step, int black, int32_t[::1] counts):
    """Adds to `counts` the colours of every `step`th cell in `box`, across and down a (3, H, W) picture."""
    cdef Part part = box.part_of(cells.shape[1], cells.shape[2], 1)
    cdef Py_ssize_t row, column
    if cells.shape[0] != 3 or counts.shape[0] != BINS or step < 1:
        raise ValueError("cells need three planes, and counts one element for each bin")
    for row in range((part.bottom - part.top + step - 1) // step):
        for column in range((part.right - part.left + step - 1) // step):
            counts[bin_of(&cells[0, part.top + row * step, part.left + column * step], cells.strides[0], black)] += 1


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
