"""Finds the tiles of a reduced picture that have changed, and cuts them without reducing the rest of it."""

from libc.stdint cimport uint8_t
from libc.string cimport memset

cdef enum:
    WIDEST = 16


cdef struct Tap:
    Py_ssize_t first, second
    int weight  # of the second, in 256ths


cdef inline Tap tap(Py_ssize_t at, double step, Py_ssize_t length) noexcept nogil:
    cdef Py_ssize_t place = <Py_ssize_t>(256 * min(max((at + 0.5) * step - 0.5, 0), length - 1))
    return Tap(place >> 8, min((place >> 8) + 1, length - 1), place & 255)


cdef inline int between(const uint8_t *row, const Tap *x) noexcept nogil:
    return row[x.first] * (256 - x.weight) + row[x.second] * x.weight


def cut(const uint8_t[:, :] plane, int width, int height, const Py_ssize_t[::1] places, uint8_t[:, :, :] tiles):
    """Fills the square `tiles` as if `plane` were scaled bilinearly to `width` by `height`. `places` count by rows."""
    cdef Py_ssize_t side = tiles.shape[1], tile, x, y
    if not (0 < side == tiles.shape[2] <= WIDEST and tiles.shape[0] == places.shape[0]):
        raise ValueError("there must be one square tile for each place, at most 16 across")
    if min(width, height, plane.shape[0], plane.shape[1]) < 1 or plane.strides[1] != 1 or tiles.strides[2] != 1:
        raise ValueError("the samples of a row must be adjacent, and there must be some")
    cdef Py_ssize_t columns = (width + side - 1) // side
    cdef double across = <double>plane.shape[1] / width, down = <double>plane.shape[0] / height
    cdef Tap taps[WIDEST]
    cdef Tap row
    cdef const uint8_t *upper
    cdef const uint8_t *lower
    cdef uint8_t *out
    with nogil:
        for tile in range(places.shape[0]):
            for x in range(side):
                taps[x] = tap(places[tile] % columns * side + x, across, plane.shape[1])
            for y in range(side):
                row = tap(places[tile] // columns * side + y, down, plane.shape[0])
                upper, lower, out = &plane[row.first, 0], &plane[row.second, 0], &tiles[tile, y, 0]
                for x in range(side):
                    out[x] = (
                        between(upper, &taps[x]) * (256 - row.weight) + between(lower, &taps[x]) * row.weight + 32768
                    ) >> 16


cdef inline void flag(const uint8_t *now, const uint8_t *shown, Py_ssize_t width, short limit, uint8_t *flags) noexcept:
    cdef Py_ssize_t x
    cdef short change
    for x in range(width - 1):
        change = now[x] + now[x + 1] + now[x + width] + now[x + width + 1]
        change -= shown[x] + shown[x + 1] + shown[x + width] + shown[x + width + 1]
        flags[x] |= (change > limit) | (change < -limit)


def mark_changes(
    const uint8_t[:, :, ::1] now,
    const uint8_t[:, :, ::1] shown,
    short limit,
    const uint8_t[::1] row_of,
    const uint8_t[::1] column_of,
    uint8_t[:, ::1] tiles,
):
    """Marks the tiles of every 2 by 2 cells whose sum, in any plane, has changed by over `limit`."""
    cdef Py_ssize_t rows = row_of.shape[0], width = column_of.shape[0], plane, y, x
    if not (now.shape[1] == shown.shape[1] == rows > 0 and now.shape[2] == shown.shape[2] == width > 0):
        raise ValueError("the planes must have a cell for each of `row_of` and `column_of`")
    if largest(row_of) >= tiles.shape[0] or largest(column_of) >= tiles.shape[1]:
        raise ValueError("each cell must have a tile")
    cdef uint8_t[::1] flags = bytearray(width)
    for y in range(rows - 1):
        memset(&flags[0], 0, width)
        for plane in range(min(now.shape[0], shown.shape[0])):
            flag(&now[plane, y, 0], &shown[plane, y, 0], width, limit, &flags[0])
        for x in range(width - 1):
            if flags[x]:
                tiles[row_of[y], column_of[x]] = tiles[row_of[y], column_of[x + 1]] = 1
                tiles[row_of[y + 1], column_of[x]] = tiles[row_of[y + 1], column_of[x + 1]] = 1


cdef int largest(const uint8_t[::1] values) noexcept:
    cdef int most = 0
    for i in range(values.shape[0]):
        most = max(most, values[i])
    return most
