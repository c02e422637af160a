# Cuts what the hand nets look at out of the grid, at any scale and angle.

from libc.math cimport log2, lround
from libc.stdint cimport int16_t, int32_t, uint8_t, uint32_t, uint64_t

from native.marks cimport CHANGED

cdef enum:
    LOOKS = 4  # channels that say how a sample looks: light, U, V, and whether it is outside the picture
    LOOKS_AND_CHANGE = 6  # and how it differs from the background: in light, and whether at all
    ONE = 256
    BATCH = 64  # samples of a row that are worked on together
    SUM = 0x3FF  # the bits that a sum of four bytes takes

cdef uint64_t FIELD_ONES = (<uint64_t>1 << 32 | 1) * (1 << 20 | 1 << 10 | 1)
cdef int32_t OCTAVES[256]
for _light in range(256):
    OCTAVES[_light] = lround(ONE * log2(_light + DIM))

cdef struct Packed:
    const uint64_t *words
    int rows, columns, pitch

# Where a row's samples lie, in 65536ths of a cell. Each is the mean of the four cells that are `spread` from it.
cdef struct Lattice:
    int x, y, step_x, step_y, spread


def pack(
    const uint8_t[:, :, ::1] now, const uint8_t[:, :, ::1] background, const uint8_t[:, ::1] marks, uint64_t[:, ::1] out
):
    """Puts all that `crop` needs of a cell into one word, with room for the sum of four. Of `background`, only luma."""
    cdef Py_ssize_t size = marks.shape[0] * marks.shape[1], i
    if not count_cells(now) == 3 * size == 3 * out.shape[0] * out.shape[1] or count_cells(background) < size:
        raise ValueError("the planes must have one size")
    cdef const uint8_t *new = &now[0, 0, 0]
    cdef const uint8_t *back = &background[0, 0, 0]
    cdef const uint8_t *mark = &marks[0, 0]
    cdef uint32_t *halves = <uint32_t *>&out[0, 0]
    with nogil:
        for i in range(size):
            halves[2 * i] = new[i] | new[size + i] << 10 | new[2 * size + i] << 20
            halves[2 * i + 1] = back[i] | (mark[i] & CHANGED != 0) * (ONE // 2) << 10


def halve(const uint64_t[:, ::1] packed, uint64_t[:, ::1] out):
    """Each word of `out` becomes the mean of two by two."""
    if 2 * out.shape[0] > packed.shape[0] or 2 * out.shape[1] > packed.shape[1]:
        raise ValueError("the halved grid is too large")
    cdef Py_ssize_t x, y
    cdef uint64_t total
    with nogil:
        for y in range(out.shape[0]):
            for x in range(out.shape[1]):
                total = packed[2 * y, 2 * x] + packed[2 * y, 2 * x + 1]
                total += packed[2 * y + 1, 2 * x] + packed[2 * y + 1, 2 * x + 1]
                out[y, x] = (total + 2 * FIELD_ONES) >> 2 & 255 * FIELD_ONES


cdef inline int mean(uint32_t totals, int field) noexcept nogil:
    return ((totals >> 10 * field & SUM) + 2) >> 2


cdef inline int16_t relative(int chroma, int inverse) noexcept nogil:
    return clamp(((chroma - 128) * inverse) >> 7, -3 * ONE, 3 * ONE)


cdef inline void sample_batch(Packed grid, Lattice at, int black, int count, int channels, int16_t *out) noexcept nogil:
    """Arithmetic and look-ups take turns, so that the former is vectorised."""
    cdef int32_t taps[4][BATCH]
    cdef int32_t inverse[BATCH]
    cdef int32_t light[BATCH]
    cdef int32_t back[BATCH]
    cdef int32_t inside[BATCH]
    cdef uint32_t colours[BATCH]
    cdef uint32_t others[BATCH]
    cdef uint32_t *pairs = <uint32_t *>out
    cdef int i, left, right, top, bottom, x, y
    cdef uint64_t total
    for i in range(count):
        x, y = at.x + i * at.step_x, at.y + i * at.step_y
        inside[i] = -(<uint32_t>(x >> 16) < <uint32_t>grid.columns) & -(<uint32_t>(y >> 16) < <uint32_t>grid.rows)
        left = clamp((x - at.spread) >> 16, 0, grid.columns - 1)
        right = clamp((x + at.spread) >> 16, 0, grid.columns - 1)
        top = clamp((y - at.spread) >> 16, 0, grid.rows - 1) * grid.pitch
        bottom = clamp((y + at.spread) >> 16, 0, grid.rows - 1) * grid.pitch
        taps[0][i], taps[1][i], taps[2][i], taps[3][i] = top + left, top + right, bottom + left, bottom + right
    for i in range(count):
        total = grid.words[taps[0][i]] + grid.words[taps[1][i]] + grid.words[taps[2][i]] + grid.words[taps[3][i]]
        colours[i], others[i] = <uint32_t>total, total >> 32
    for i in range(count):
        light[i], back[i] = max(mean(colours[i], 0) - black, 0), max(mean(others[i], 0) - black, 0)
        inverse[i] = inverse_of(light[i])
    for i in range(count):
        light[i], back[i] = OCTAVES[light[i]], OCTAVES[back[i]]
    for i in range(count):
        pairs[channels // 2 * i] = inside[i] & paired(light[i], relative(mean(colours[i], 1), inverse[i]))
        pairs[channels // 2 * i + 1] = paired(inside[i] & relative(mean(colours[i], 2), inverse[i]), ~inside[i] & ONE)
        if channels == LOOKS_AND_CHANGE:
            pairs[channels // 2 * i + 2] = inside[i] & paired(light[i] - back[i], 2 * mean(others[i], 1))


cdef inline uint32_t paired(int first, int second) noexcept nogil:
    return first & 0xFFFF | <uint32_t>second << 16


cdef inline void sample_all(
    Packed grid, Lattice start, int black, int rows, int columns, int channels, int16_t *out
) noexcept nogil:
    """Brightness is then made relative to that of the middle."""
    cdef int row, column, batch, middle = 0, count = 0
    cdef Lattice at = start
    cdef int16_t *samples
    for row in range(rows):
        for batch in range((columns + BATCH - 1) // BATCH):
            column = batch * BATCH
            at.x, at.y = start.x + column * at.step_x - row * at.step_y, start.y + column * at.step_y + row * at.step_x
            samples = out + (row * columns + column) * channels
            sample_batch(grid, at, black, min(BATCH, columns - column), channels, samples)
    for row in range(rows // 4, 3 * rows // 4):
        for column in range(row * columns + columns // 4, row * columns + 3 * columns // 4):
            middle += out[column * channels]
            count += not out[column * channels + 3]
    middle = middle // count if count else OCTAVES[100]
    for column in range(rows * columns):
        out[column * channels] -= middle * (not out[column * channels + 3])


def crop(
    const uint64_t[:, ::1] packed, int columns, int black, double complex centre, double complex step,
    int16_t[:, :, ::1] out,
):
    """Fills `out` with samples around `centre`, a row of them running along `step`. Both are in cells.

    Brightness is in octaves from that of the middle, so that neither exposure nor skin tone changes the picture.
    """
    cdef int down = out.shape[0], across = out.shape[1], channels = out.shape[2]
    if channels != LOOKS and channels != LOOKS_AND_CHANGE or not 0 < out.shape[0] * out.shape[1] < 1 << 21:
        raise ValueError("the crop is of the wrong shape")
    cdef double farthest = abs(centre) + max(down, across) * abs(step)
    if not (farthest < 1 << 14 and 0 < columns <= packed.shape[1] and packed.shape[0]):
        raise ValueError("the crop is too far from the grid")
    cdef double complex corner = (centre + (0.5 + 0.5j) - step * ((across - 1) / 2.0 + (down - 1) * 0.5j)) * 65536
    cdef Packed grid = Packed(&packed[0, 0], packed.shape[0], columns, packed.shape[1])
    cdef Lattice at = Lattice(
        lround(corner.real), lround(corner.imag), lround(step.real * 65536), lround(step.imag * 65536),
        lround(max(abs(step), 1) * 16384),
    )
    with nogil:
        if channels == LOOKS:  # as a constant, so that the stores are vectorised
            sample_all(grid, at, black, down, across, LOOKS, &out[0, 0, 0])
        else:
            sample_all(grid, at, black, down, across, LOOKS_AND_CHANGE, &out[0, 0, 0])
