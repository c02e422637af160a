# Cuts the square that the palm net looks at out of the grid, at any scale and angle.

from libc.math cimport log2, lround
from libc.stdint cimport int16_t, int32_t, uint8_t, uint32_t, uint64_t

from edge.native.marks cimport CHANGED, SHADED

cdef enum:
    SIDE = 32
    CHANNELS = 8
    ONE = 256
    BATCH = 4 * SIDE  # samples that are worked on together
    SUM = 0x3FF  # the bits that a sum of four bytes takes

cdef int32_t OCTAVES[256]
for _light in range(256):
    OCTAVES[_light] = lround(ONE * log2(_light + DIM))

cdef struct Sample:
    int16_t light, u, v, against_background, changed, shaded, skin, outside

cdef struct Packed:
    const uint64_t *words
    int rows, columns, pitch

# Where samples lie, in 65536ths of a cell. Each is the mean of the four cells that are `spread` from it.
cdef struct Lattice:
    int x, y, step_x, step_y, spread


def pack(
    const uint8_t[:, :, ::1] now, const uint8_t[:, :, ::1] background, const uint8_t[:, ::1] marks, uint64_t[:, ::1] out
):
    """Puts all that `crop` needs of a cell into one word, with room for the sum of four."""
    cdef Py_ssize_t size = marks.shape[0] * marks.shape[1], i
    if not count_cells(now) == count_cells(background) == 3 * size == 3 * out.shape[0] * out.shape[1]:
        raise ValueError("the planes must have one size")
    cdef const uint8_t *new = &now[0, 0, 0]
    cdef const uint8_t *back = &background[0, 0, 0]
    cdef const uint8_t *mark = &marks[0, 0]
    cdef uint32_t *halves = <uint32_t *>&out[0, 0]
    with nogil:
        for i in range(size):
            halves[2 * i] = new[i] | new[size + i] << 10 | new[2 * size + i] << 20
            halves[2 * i + 1] = back[i] | (mark[i] & CHANGED) << 10 | (mark[i] & SHADED) << 19


cdef inline int mean(uint32_t totals, int field) noexcept nogil:
    return ((totals >> 10 * field & SUM) + 2) >> 2


cdef inline int16_t relative(int chroma, int inverse) noexcept nogil:
    return clamp(((chroma - 128) * inverse) >> 7, -3 * ONE, 3 * ONE)


cdef void sample_batch(Packed grid, Lattice at, const uint8_t *skin, int black, Sample *samples) noexcept nogil:
    """Arithmetic and look-ups take turns, so that the former is vectorised."""
    cdef int32_t taps[4][BATCH]
    cdef int32_t inverse[BATCH]
    cdef int32_t light[BATCH]
    cdef int32_t back[BATCH]
    cdef int32_t bins[BATCH]
    cdef int32_t inside[BATCH]
    cdef uint32_t colours[BATCH]
    cdef uint32_t others[BATCH]
    cdef int i, left, right, top, bottom, x, y
    cdef uint64_t total
    for i in range(BATCH):
        x, y = at.x + i % SIDE * at.step_x - i // SIDE * at.step_y, at.y + i % SIDE * at.step_y + i // SIDE * at.step_x
        inside[i] = -(<uint32_t>(x >> 16) < <uint32_t>grid.columns) & -(<uint32_t>(y >> 16) < <uint32_t>grid.rows)
        left = clamp((x - at.spread) >> 16, 0, grid.columns - 1)
        right = clamp((x + at.spread) >> 16, 0, grid.columns - 1)
        top = clamp((y - at.spread) >> 16, 0, grid.rows - 1) * grid.pitch
        bottom = clamp((y + at.spread) >> 16, 0, grid.rows - 1) * grid.pitch
        taps[0][i], taps[1][i], taps[2][i], taps[3][i] = top + left, top + right, bottom + left, bottom + right
    for i in range(BATCH):
        total = grid.words[taps[0][i]] + grid.words[taps[1][i]] + grid.words[taps[2][i]] + grid.words[taps[3][i]]
        colours[i], others[i] = <uint32_t>total, total >> 32
    for i in range(BATCH):
        light[i], back[i] = max(mean(colours[i], 0) - black, 0), max(mean(others[i], 0) - black, 0)
        inverse[i] = inverse_of(light[i])
        bins[i] = colour_bin(light[i], mean(colours[i], 1), mean(colours[i], 2))
    for i in range(BATCH):
        light[i], back[i], bins[i] = OCTAVES[light[i]], OCTAVES[back[i]], skin[bins[i]]
    for i in range(BATCH):
        samples[i].light = inside[i] & light[i]
        samples[i].u = inside[i] & relative(mean(colours[i], 1), inverse[i])
        samples[i].v = inside[i] & relative(mean(colours[i], 2), inverse[i])
        samples[i].against_background = inside[i] & (light[i] - back[i])
        samples[i].changed = inside[i] & (others[i] >> 10 & SUM) * (ONE // 4)
        samples[i].shaded = inside[i] & (others[i] >> 20) * (ONE // 4)
        samples[i].skin = inside[i] & ONE * (bins[i] != 0)
        samples[i].outside = ~inside[i] & ONE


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
    const uint64_t[:, ::1] packed,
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
    if not out.shape[0] == out.shape[1] == SIDE or out.shape[2] != CHANNELS or skin.shape[0] != BINS:
        raise ValueError("the crop or the skin table is of the wrong size")
    if not (abs(centre) + SIDE * abs(step) < 1 << 14 and 0 < columns <= packed.shape[1] and packed.shape[0]):
        raise ValueError("the crop is too far from the grid")
    cdef double complex corner = (centre + (0.5 + 0.5j) - step * (1 + 1j) * ((SIDE - 1) / 2.0)) * 65536
    cdef Packed grid = Packed(&packed[0, 0], packed.shape[0], columns, packed.shape[1])
    cdef Lattice at = Lattice(
        lround(corner.real), lround(corner.imag), lround(step.real * 65536), lround(step.imag * 65536),
        lround(max(abs(step), 1) * 16384),
    )
    cdef Sample *samples = <Sample *>&out[0, 0, 0]
    cdef int batch
    with nogil:
        for batch in range(SIDE * SIDE // BATCH):
            sample_batch(grid, at, &skin[0], black, samples + batch * BATCH)
            at.x, at.y = at.x - BATCH // SIDE * at.step_y, at.y + BATCH // SIDE * at.step_x
        take_out_exposure(samples)
