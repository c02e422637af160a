"""Cuts the square that the palm net looks at out of the grid, at any scale and angle."""

from libc.math cimport log2, lround
from libc.stdint cimport int16_t, uint8_t

from edge.native.marks cimport CHANGED, SHADED

include "hues.pxi"

cdef enum:
    SIDE = 32
    CHANNELS = 8
    ONE = 256

globals().update(SIDE=SIDE, CHANNELS=CHANNELS)

cdef int32_t OCTAVES[256]
for _light in range(256):
    OCTAVES[_light] = lround(ONE * log2(_light + DIM))

# To Python, a row of an (N, 8) int16 array.
cdef struct Sample:
    int16_t light, u, v, against_background, changed, shaded, skin, outside


cdef inline int mean(const uint8_t *plane, const int *taps) noexcept nogil:
    return (plane[taps[0]] + plane[taps[1]] + plane[taps[2]] + plane[taps[3]] + 2) >> 2


cdef inline int relative(int chroma, int light) noexcept nogil:
    return min(max(((chroma - 128) * INVERSE[light]) >> 7, -3 * ONE), 3 * ONE)


def crop(
    const uint8_t[:, :, ::1] now,
    const uint8_t[:, :, ::1] background,
    const uint8_t[:, ::1] marks,
    const uint8_t[::1] skin,
    int columns,
    int black,
    double complex centre,
    double complex step,
    int16_t[::1] out,
):
    """Fills `out` with SIDE by SIDE samples around `centre`, a row of them running along `step`. Both are in cells.

    Brightness is in octaves from that of the middle, so that neither exposure nor skin tone changes the picture.
    """
    if out.shape[0] < SIDE * SIDE * CHANNELS or not abs(centre) + SIDE * abs(step) < 1 << 14:
        raise ValueError("the crop does not fit")
    cdef double complex corner = centre + (0.5 + 0.5j) - step * (1 + 1j) * ((SIDE - 1) / 2.0)
    cdef int step_x = lround(step.real * 65536), step_y = lround(step.imag * 65536)
    cdef int first_x = lround(corner.real * 65536), first_y = lround(corner.imag * 65536)
    cdef int spread = lround(max(abs(step), 1) * 16384), rows = marks.shape[0], width = marks.shape[1]
    cdef int plane = rows * width, row, column, x, y, left, right, top, bottom, light, u, v, middle = 0, count = 0
    cdef int taps[4]
    cdef const uint8_t *cells = &now[0, 0, 0]
    cdef const uint8_t *mark = &marks[0, 0]
    cdef Sample *samples = <Sample *>&out[0]
    cdef Sample *sample = samples
    with nogil:
        for row in range(SIDE):
            x, y = first_x - row * step_y, first_y + row * step_x
            for column in range(SIDE):
                if x < 0 or y < 0 or x >> 16 >= columns or y >> 16 >= rows:
                    sample[0] = Sample(0, 0, 0, 0, 0, 0, 0, ONE)
                else:
                    left, right = max(x - spread, 0) >> 16, min((x + spread) >> 16, columns - 1)
                    top, bottom = (max(y - spread, 0) >> 16) * width, min((y + spread) >> 16, rows - 1) * width
                    taps[0], taps[1], taps[2], taps[3] = top + left, top + right, bottom + left, bottom + right
                    light = max(mean(cells, taps) - black, 0)
                    u, v = mean(cells + plane, taps), mean(cells + 2 * plane, taps)
                    sample[0] = Sample(
                        OCTAVES[light],
                        relative(u, light),
                        relative(v, light),
                        OCTAVES[light] - OCTAVES[max(mean(&background[0, 0, 0], taps) - black, 0)],
                        share(mark, taps, CHANGED),
                        share(mark, taps, SHADED),
                        ONE * (skin[colour_bin(light, u, v)] != 0),
                        0,
                    )
                    if SIDE // 4 <= row < 3 * SIDE // 4 and SIDE // 4 <= column < 3 * SIDE // 4:
                        middle += sample.light
                        count += 1
                sample += 1
                x += step_x
                y += step_y
        middle = middle // count if count else OCTAVES[100]
        for row in range(SIDE * SIDE):
            samples[row].light -= 0 if samples[row].outside else middle


cdef inline int share(const uint8_t *marks, const int *taps, int bit) noexcept nogil:
    cdef int total = (marks[taps[0]] & bit) + (marks[taps[1]] & bit) + (marks[taps[2]] & bit) + (marks[taps[3]] & bit)
    return total * (ONE // 4 // bit)
