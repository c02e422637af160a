"""The bits with which the pixel kernels mark a cell, and ways to read and paint them. marks.pxd declares the bits."""

cimport cython
from libc.math cimport lround, rint, sqrt
from libc.stdint cimport uint8_t, uint64_t

from native.blobs cimport each_byte, nonzero_bytes

globals().update(CHANGED=CHANGED, SHADED=SHADED, MOVING=MOVING, SKIN=SKIN, ARM=ARM, CLAIMED=CLAIMED)

cdef enum:
    MAX_STEPS = 64
    BENDS = 2  # to either side, of 10 degrees each

cdef double complex BEND = 0.984807753 + 0.173648178j


@cython.final
cdef class Marks:
    """A grid's marks, read and painted by place. Places are complex, x + iy, with the first cell's middle at 0."""

    cdef readonly object array
    cdef readonly int rows, columns
    cdef uint8_t *cells
    cdef int pitch

    def __init__(self, array, int columns):
        cdef uint8_t[:, ::1] view = array
        if view.shape[1] % 8:
            raise ValueError("the rows must be a multiple of 8 long")
        self.array, self.cells = array, &view[0, 0]
        self.rows, self.columns, self.pitch = array.shape[0], min(columns, array.shape[1]), array.shape[1]

    cpdef bint contains(self, double complex at) noexcept:
        return 0 < at.real + 0.5 < self.columns and 0 < at.imag + 0.5 < self.rows

    def nearest(self, double complex at):
        """The row and column of the nearest cell."""
        return <int>min(max(rint(at.imag), 0), self.rows - 1), <int>min(max(rint(at.real), 0), self.columns - 1)

    def pixel(self, double complex at, double cell):
        """The pixel at a place, or the nearest one in the picture, where a cell is so many pixels wide."""
        return min(max(at.real + 0.5, 0), self.columns) * cell, min(max(at.imag + 0.5, 0), self.rows) * cell

    cpdef double share(self, double complex centre, double radius, uint8_t wanted) noexcept:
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

    cpdef void paint(self, double complex centre, double radius, uint8_t wanted, uint8_t bits) noexcept:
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

    def trace(self, double complex at, double complex step):
        """Follows a band of differing cells, two steps wide, to the picture's edge, and returns where it leaves.

        Marks the band as ARM and, more narrowly, as CLAIMED.
        """
        cdef double radius = abs(step)
        cdef int count
        for count in range(MAX_STEPS):
            if count % 2 == 0 or not self.contains(at):
                self.paint(at, min(1.3 + 0.25 * count, 2.3) * radius, CHANGED | SHADED, ARM)
                self.paint(at, 1.35 * radius, CHANGED | SHADED, CLAIMED)
            if not self.contains(at):
                break
            step = self.steer(at, step)
            at += step
        return at

    cdef double complex steer(self, double complex at, double complex step) noexcept:
        """The next step. Where nothing shows, as with a dark sleeve on a dark floor, it goes straight on."""
        cdef double complex best = step, turned
        cdef int most = self.support(at, step) + 2, side, bend, found
        for side in range(2):
            turned = step
            for bend in range(BENDS):
                turned *= BEND.conjugate() if side else BEND
                found = self.support(at, turned) - 2 * bend
                if found > most:
                    best, most = turned, found
        return best

    cdef int support(self, double complex start, double complex step) noexcept:
        """How much differs on a strip five steps long and about two wide. Outside the picture counts as shade."""
        cdef int ahead, aside, total = 0
        cdef double complex at
        cdef uint8_t mark
        for ahead in range(1, 6):
            for aside in range(-2, 3):
                at, mark = start + step * (ahead + 0.4j * aside), SHADED
                if self.contains(at):
                    mark = self.cells[<int>(at.imag + 0.5) * self.pitch + <int>(at.real + 0.5)]
                total += max(3 * (mark & (CHANGED | SKIN) != 0), 2 * (mark & SHADED != 0))
        return total
