# The grid's marks, read and painted by place.


@cython.final
cdef class Marks:
    cdef uint8_t[:, ::1] array
    cdef uint8_t *cells
    cdef int rows, columns, pitch

    def __init__(self, uint8_t[:, ::1] array, int columns):
        self.array, self.cells = array, &array[0, 0]
        self.rows, self.columns, self.pitch = array.shape[0], min(columns, array.shape[1]), array.shape[1]

    cdef inline bint holds(self, double complex at) noexcept:
        return 0 < at.real + 0.5 < self.columns and 0 < at.imag + 0.5 < self.rows

    cdef inline uint8_t mark_at(self, double complex at) noexcept:
        return self.cells[<int>(at.imag + 0.5) * self.pitch + <int>(at.real + 0.5)]

    cdef double share(self, double complex centre, double radius, uint8_t wanted) noexcept:
        """The share of the cells with any `wanted` bit, in the part of a square that is on the grid."""
        cdef int span = lround(radius), middle_x = lround(centre.real), middle_y = lround(centre.imag), count = 0
        cdef Py_ssize_t left = max(middle_x - span, 0), right = min(middle_x + span + 1, self.pitch), x
        cdef Py_ssize_t top = max(middle_y - span, 0), bottom = min(middle_y + span + 1, self.rows), y
        cdef const uint8_t *row
        if left >= right or top >= bottom:
            return 0
        for y in range(top, bottom):
            row = self.cells + y * self.pitch
            for x in range(left, right):
                count += row[x] & wanted != 0
        return <double>count / ((right - left) * (bottom - top))

    cdef void paint(self, double complex centre, double radius, uint8_t wanted, uint8_t bits) noexcept:
        """Sets `bits` on the cells of a disc that have any `wanted` bit, eight cells a step."""
        cdef int middle_x = lround(centre.real), middle_y = lround(centre.imag), span = lround(radius), y, half, x, stop
        cdef uint64_t *words
        cdef uint64_t part
        for y in range(max(middle_y - span, 0), min(middle_y + span + 1, self.rows)):
            half = <int>sqrt(span * span + span - (y - middle_y) * (y - middle_y))
            x, stop = max(middle_x - half, 0), min(middle_x + half + 1, self.columns)
            words, part = <uint64_t *>(self.cells + y * self.pitch), each_byte(1) << 8 * (x & 7)
            while x < stop:
                if x >> 3 == (stop - 1) >> 3:
                    part &= each_byte(1) >> 8 * (-stop & 7)
                words[x >> 3] |= (nonzero_bytes(words[x >> 3] & each_byte(wanted)) >> 7 & part) * bits
                x, part = (x | 7) + 1, each_byte(1)
