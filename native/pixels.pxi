# The passes that touch every cell of every frame. Compiled once for each instruction set.

from libc.stdint cimport int32_t, uint8_t, uint64_t
from libc.string cimport memcpy

from native.blobs cimport each_byte
from native.marks cimport CHANGED, MOVING, SHADED
from native.vector cimport (
    LANES, above, fold, larger, load, load_pairs, magnitude, splat, store, vec
)

cdef extern from *:
    void prefetch "__builtin_prefetch"(const void *address) nogil

cdef enum:
    WIDEST_CELL = 16


cdef inline vec group_sums(const uint8_t *p, int across) noexcept nogil:
    """The sums of LANES groups of `across` bytes."""
    if across == 1:
        return load(p)
    if across == 2:
        return load_pairs(p)
    if across == 4:
        return sums_of_four(p)
    if across == 8:
        return sums_of_eight(p)
    return fold(sums_of_eight(p), sums_of_eight(p + 8 * LANES))


cdef inline vec sums_of_four(const uint8_t *p) noexcept nogil:
    return fold(load_pairs(p), load_pairs(p + 2 * LANES))


cdef inline vec sums_of_eight(const uint8_t *p) noexcept nogil:
    return fold(sums_of_four(p), sums_of_four(p + 4 * LANES))


def shrink(const uint8_t[:, :] plane, int across, int down, uint8_t[:, ::1] cells, Py_ssize_t columns):
    """Averages two rows of each `across` by `down` block of `plane` into the first `columns` of `cells`."""
    if across not in (1, 2, 4, 8, WIDEST_CELL) or down < 1 or plane.strides[1] != 1:
        raise ValueError("a block is 1, 2, 4, 8 or 16 adjacent samples across")
    cdef Py_ssize_t rows = cells.shape[0], row, x, ahead, line
    if rows * down > plane.shape[0] or not 0 <= columns <= min(cells.shape[1], plane.shape[1] // across):
        raise ValueError("the plane does not cover the cells")
    cdef int shift = 1 + (across > 1) + (across > 2) + (across > 4) + (across > 8)
    cdef Py_ssize_t tail = columns % LANES
    cdef uint8_t spare[2][WIDEST_CELL * LANES]
    cdef const uint8_t *upper
    cdef const uint8_t *lower
    cdef vec half = splat(across)
    with nogil:
        for row in range(rows):
            upper, lower = &plane[row * down + down // 4, 0], &plane[row * down + 3 * down // 4, 0]
            ahead = down * plane.strides[0]
            for x in range(columns // LANES):
                for line in range((across * LANES + 63) // 64):  # the processor cannot foresee the jump between rows
                    prefetch(upper + ahead + 64 * line)
                    prefetch(lower + ahead + 64 * line)
                store(&cells[row, x * LANES], (group_sums(upper, across) + group_sums(lower, across) + half) >> shift)
                upper += across * LANES
                lower += across * LANES
            if tail:  # through a copy, since a whole vector would read past the row
                memcpy(spare[0], upper, tail * across)
                memcpy(spare[1], lower, tail * across)
                store(spare[0], (group_sums(spare[0], across) + group_sums(spare[1], across) + half) >> shift)
                memcpy(&cells[row, columns - tail], spare[0], tail)


cdef inline vec toward(vec value, vec target, vec where) noexcept nogil:
    return value + ((above(value, target) - above(target, value)) & where)


cdef inline Py_ssize_t count_cells(const uint8_t[:, :, ::1] planes) noexcept:
    return planes.shape[0] * planes.shape[1] * planes.shape[2]


def compare(
    const uint8_t[:, :, ::1] now,
    const uint8_t[:, :, ::1] before,
    uint8_t[:, :, ::1] background,
    const uint8_t[:, ::1] texture,
    uint8_t[:, :, ::1] clocks,
    uint8_t[:, ::1] marks,
    int black,
    int noise,
    int ticks,
    bint drift,
):
    """Marks each cell as CHANGED, SHADED and MOVING, and advances its two clocks by `ticks`.

    `now`, `before` and `background` are (3, H, W) YUV, with W a multiple of 16. `texture` is the
    background's local contrast, which a trembling camera turns into change. `clocks` holds how long each
    cell has been still, and how long it has differed. With `drift`, the background steps one level toward
    the picture wherever the two agree.
    """
    cdef Py_ssize_t size = marks.shape[0] * marks.shape[1], vector, i
    if marks.shape[1] % 16 or not count_cells(now) == count_cells(before) == count_cells(background) == 3 * size:
        raise ValueError("the planes must have one size, with rows a multiple of 16 long")
    if texture.shape[0] * texture.shape[1] != size or count_cells(clocks) != 2 * size or not 0 <= noise <= 32:
        raise ValueError("the texture and clocks must fit the planes, and noise be at most 32")
    cdef const uint8_t *new = &now[0, 0, 0]
    cdef const uint8_t *old = &before[0, 0, 0]
    cdef const uint8_t *rough = &texture[0, 0]
    cdef uint8_t *back = &background[0, 0, 0]
    cdef uint8_t *clock = &clocks[0, 0, 0]
    cdef uint8_t *mark = &marks[0, 0]
    cdef vec y, u, v, back_y, back_u, back_v, light, back_light, slack, tint, differs, changed, moving, agrees
    cdef vec zero = splat(0), floor = splat(black), jitter = splat(noise), step = splat(min(ticks, 255))
    cdef vec speckle = splat(max(noise // 2, min(3 * noise // 2 - 4, 24)))  # in poor light, most noise is in the chroma
    with nogil:
        for vector in range(size // LANES):
            i = vector * LANES
            y, u, v = load(new + i), load(new + size + i), load(new + 2 * size + i)
            back_y, back_u, back_v = load(back + i), load(back + size + i), load(back + 2 * size + i)
            slack = load(rough + i)
            moving = above(
                magnitude(y - load(old + i)) + magnitude(u - load(old + size + i))
                + magnitude(v - load(old + 2 * size + i)),
                jitter * 2 + (slack >> 3) + 10,
            )
            # Shade scales chroma with luma. `tint` is the chroma that this leaves unexplained, times the light.
            light, back_light = (larger(y - floor, zero) >> 1) + 3, (larger(back_y - floor, zero) >> 1) + 3
            tint = (
                magnitude((((u - 128) * back_light) >> 1) - (((back_u - 128) * light) >> 1)) >> 1
            ) + (magnitude((((v - 128) * back_light) >> 1) - (((back_v - 128) * light) >> 1)) >> 1)
            changed = above(tint, (larger(light, back_light) * (speckle + (slack >> 4) + 6)) >> 2)
            differs = above(magnitude(y - back_y), jitter + (back_light >> 3) + (slack >> 2) + 5)
            changed |= differs & (above(light * 3, back_light * 4) | above(back_light, light * 3))
            agrees = ~(changed | differs)
            store(
                mark + i,
                (changed & splat(CHANGED)) | (differs & ~changed & splat(SHADED)) | (moving & splat(MOVING)),
            )
            store(clock + i, (load(clock + i) + step) & ~moving)
            store(clock + size + i, (load(clock + size + i) + step) & ~agrees)
            if drift:
                store(back + i, toward(back_y, y, agrees))
                store(back + size + i, toward(back_u, u, agrees))
                store(back + 2 * size + i, toward(back_v, v, agrees))


def mark_skin(const uint8_t[:, :, ::1] cells, const uint8_t[::1] table, int black, uint8_t[:, ::1] marks):
    """Looks up the CHANGED cells in `table`, which holds SKIN or zero for each colour, and marks them so."""
    cdef Py_ssize_t plane = marks.shape[0] * marks.shape[1], group, i
    if count_cells(cells) != 3 * plane or plane % 16 or table.shape[0] != BINS:
        raise ValueError("there are three planes of the marks' size, a multiple of 16, and an entry for each bin")
    cdef const uint8_t *cell
    cdef const uint8_t *skin = &table[0]
    cdef uint8_t *mark
    cdef int32_t bins[16]
    with nogil:
        for group in range(plane // 16):
            cell, mark = &cells[0, 0, 0] + 16 * group, &marks[0, 0] + 16 * group
            if ((<uint64_t *>mark)[0] | (<uint64_t *>mark)[1]) & each_byte(CHANGED):
                for i in range(16):
                    bins[i] = colour_bin(max(cell[i] - black, 0), cell[plane + i], cell[2 * plane + i])
                for i in range(16):
                    mark[i] |= skin[bins[i]] & -(mark[i] & CHANGED)
