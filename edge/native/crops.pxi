# Cuts the square that the palm net looks at out of the grid, at any scale and angle.

from libc.math cimport log2, lround
from libc.stdint cimport int16_t, int32_t, uint8_t, uint32_t, uint64_t

from edge.native.marks cimport CHANGED, SHADED

include "hues.pxi"

cdef enum:
    SIDE = 32
    CHANNELS = 8
    ONE = 256
    GROUP = 16  # cells that are packed at once
    SUM = 0x3FF  # the bits that a sum of four bytes takes

cdef int32_t OCTAVES[256]
for _light in range(256):
    OCTAVES[_light] = lround(ONE * log2(_light + DIM))

cdef struct Sample:
    int16_t light, u, v, against_background, changed, shaded, skin, outside

# Part of the grid with each cell in one word, so that one addition sums all that is known of two cells.
cdef struct Packed:
    uint64_t *words
    int left, top, columns, rows, pitch


cdef void pack(
    Packed part, const uint8_t *now, const uint8_t *back, const uint8_t *marks, int pitch, int plane
) noexcept nogil:
    cdef Py_ssize_t row, group, x, i
    cdef uint32_t halves[2 * GROUP]
    for row in range(part.rows):
        for group in range(part.pitch // GROUP):
            i = (part.top + row) * pitch + part.left + group * GROUP
            for x in range(GROUP):
                halves[2 * x] = now[i + x] | now[plane + i + x] << 10 | now[2 * plane + i + x] << 20
                halves[2 * x + 1] = back[i + x] | (marks[i + x] & CHANGED) << 10 | (marks[i + x] & SHADED) << 19
            memcpy(part.words + row * part.pitch + group * GROUP, halves, sizeof(halves))


cdef inline int mean(uint32_t totals, int field) noexcept nogil:
    return ((totals >> 10 * field & SUM) + 2) >> 2


cdef inline int16_t relative(int chroma, int inverse) noexcept nogil:
    return clamp(((chroma - 128) * inverse) >> 7, -3 * ONE, 3 * ONE)


cdef void sample_row(
    Packed part, int x, int y, int step_x, int step_y, int spread, const uint8_t *skin, int black, Sample *samples
) noexcept nogil:
    """Each sample is the mean of four cells. Arithmetic and look-ups take turns, so that the former is vectorised."""
    cdef int32_t taps[4][SIDE]
    cdef int32_t inverse[SIDE]
    cdef int32_t light[SIDE]
    cdef int32_t octaves[SIDE]
    cdef int32_t back[SIDE]
    cdef int32_t bins[SIDE]
    cdef int32_t keep[SIDE]
    cdef uint32_t colours[SIDE]
    cdef uint32_t others[SIDE]
    cdef int i, left, right, top, bottom, across, down
    cdef uint64_t total
    for i in range(SIDE):
        across, down = x + i * step_x, y + i * step_y
        keep[i] = -(<uint32_t>(across >> 16) < <uint32_t>part.columns) & -(<uint32_t>(down >> 16) < <uint32_t>part.rows)
        left = clamp((across - spread) >> 16, 0, part.columns - 1)
        right = clamp((across + spread) >> 16, 0, part.columns - 1)
        top = clamp((down - spread) >> 16, 0, part.rows - 1) * part.pitch
        bottom = clamp((down + spread) >> 16, 0, part.rows - 1) * part.pitch
        taps[0][i], taps[1][i], taps[2][i], taps[3][i] = top + left, top + right, bottom + left, bottom + right
    for i in range(SIDE):
        total = part.words[taps[0][i]] + part.words[taps[1][i]] + part.words[taps[2][i]] + part.words[taps[3][i]]
        colours[i], others[i] = <uint32_t>total, total >> 32
    for i in range(SIDE):
        light[i], back[i] = max(mean(colours[i], 0) - black, 0), max(mean(others[i], 0) - black, 0)
    for i in range(SIDE):
        inverse[i], bins[i] = INVERSE[light[i]], LEVEL[light[i]]
        octaves[i], back[i] = OCTAVES[light[i]], OCTAVES[back[i]]
    for i in range(SIDE):
        bins[i] += hues(mean(colours[i], 1), mean(colours[i], 2), inverse[i])
    for i in range(SIDE):
        bins[i] = skin[bins[i]]
    for i in range(SIDE):
        samples[i].light = keep[i] & octaves[i]
        samples[i].u = keep[i] & relative(mean(colours[i], 1), inverse[i])
        samples[i].v = keep[i] & relative(mean(colours[i], 2), inverse[i])
        samples[i].against_background = keep[i] & (octaves[i] - back[i])
        samples[i].changed = keep[i] & (others[i] >> 10 & SUM) * (ONE // 4)
        samples[i].shaded = keep[i] & (others[i] >> 20) * (ONE // 4)
        samples[i].skin = keep[i] & ONE * (bins[i] != 0)
        samples[i].outside = ~keep[i] & ONE


cdef void take_out_exposure(Sample *samples) noexcept nogil:
    cdef int row, column, middle = 0, count = 0
    for row in range(SIDE // 4, 3 * SIDE // 4):
        for column in range(SIDE // 4, 3 * SIDE // 4):
            middle += samples[row * SIDE + column].light
            count += not samples[row * SIDE + column].outside
    middle = middle // count if count else OCTAVES[100]
    for row in range(SIDE * SIDE):
        samples[row].light -= middle * (not samples[row].outside)


def crop(
    const uint8_t[:, :, ::1] now,
    const uint8_t[:, :, ::1] background,
    const uint8_t[:, ::1] marks,
    const uint8_t[::1] skin,
    int columns,
    int black,
    double complex centre,
    double complex step,
    int16_t[:, :, ::1] out,
):
    """Fills `out` with SIDE by SIDE samples around `centre`, a row of them running along `step`. Both are in cells.

    Brightness is in octaves from that of the middle, so that neither exposure nor skin tone changes the picture.
    """
    if not out.shape[0] == out.shape[1] == SIDE or out.shape[2] != CHANNELS or marks.shape[1] % GROUP:
        raise ValueError("the crop does not fit, or the rows are not a multiple of 16 long")
    if not abs(centre) + SIDE * abs(step) < 1 << 14:
        raise ValueError("the crop is too far from the grid")
    cdef double complex corner = centre + (0.5 + 0.5j) - step * (1 + 1j) * ((SIDE - 1) / 2.0)
    cdef int step_x = lround(step.real * 65536), step_y = lround(step.imag * 65536), row
    cdef int spread = lround(max(abs(step), 1) * 16384), rows = marks.shape[0], pitch = marks.shape[1]
    cdef int reach = ((SIDE // 2 * (abs(step_x) + abs(step_y)) + spread) >> 16) + 2
    cdef int column = lround(centre.real), line = lround(centre.imag)
    cdef int left = clamp(column - reach, 0, columns - 1) & -GROUP, right = clamp(column + reach, 0, columns - 1)
    cdef int top = clamp(line - reach, 0, rows - 1), bottom = clamp(line + reach, 0, rows - 1)
    cdef int x = lround(corner.real * 65536) - (left << 16), y = lround(corner.imag * 65536) - (top << 16)
    cdef Packed part = Packed(NULL, left, top, right + 1 - left, bottom + 1 - top, (right + GROUP - left) & -GROUP)
    cdef Sample *samples = <Sample *>&out[0, 0, 0]
    part.words = <uint64_t *>allocate(part.rows * part.pitch * sizeof(uint64_t))
    with nogil:
        pack(part, &now[0, 0, 0], &background[0, 0, 0], &marks[0, 0], pitch, rows * pitch)
        for row in range(SIDE):
            sample_row(part, x, y, step_x, step_y, spread, &skin[0], black, samples + row * SIDE)
            x, y = x - step_y, y + step_x
        take_out_exposure(samples)
    free(part.words)
