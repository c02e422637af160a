"""The box that every layer measures with. It is compiled because a frame makes and compares hundreds."""

cimport cython
from libc.math cimport ceil, floor, isnan
from libc.stdint cimport uint8_t


cdef inline Box box(double left, double top, double right, double bottom):
    cdef Box made = Box.__new__(Box)
    made.left, made.top, made.right, made.bottom = left, top, right, bottom
    return made


cdef (Py_ssize_t, Py_ssize_t) touched(double start, double stop, double cell) noexcept:
    if isnan(start) or isnan(stop) or not cell > 0:
        return 0, 0
    start = min(max(floor(start / cell), 0), 1e15)
    return <Py_ssize_t>start, <Py_ssize_t>min(max(ceil(stop / cell), start), 1e15)


@cython.final
@cython.freelist(32)
cdef class Box:
    """An upright rectangle, and a sequence of its four edges. The right and bottom ones are exclusive."""

    def __init__(self, double left, double top, double right, double bottom):
        self.left, self.top, self.right, self.bottom = left, top, right, bottom

    @staticmethod
    def around(centre, double radius):
        cdef double x = centre[0], y = centre[1]
        return box(x - radius, y - radius, x + radius, y + radius)

    @staticmethod
    def of(points):
        """The bounds of points of shape (N, 2)."""
        return Box(*points.min(axis=0).tolist(), *points.max(axis=0).tolist())

    @property
    def width(self):
        return self.right - self.left

    @property
    def height(self):
        return self.bottom - self.top

    @property
    def area(self):
        return max(self.right - self.left, 0) * max(self.bottom - self.top, 0)

    @property
    def centre(self):
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def contains(self, point):
        return self.left <= <double>point[0] < self.right and self.top <= <double>point[1] < self.bottom

    cpdef bint overlaps(self, Box other):
        if other is None:
            raise TypeError("None is not a box")
        return (
            self.left < other.right and other.left < self.right and self.top < other.bottom and other.top < self.bottom
        )

    def overlaps_any(self, others):
        for other in others:
            if self.overlaps(other):
                return True
        return False

    def among(self, list others):
        """The places in the list of the boxes that overlap this one."""
        cdef Py_ssize_t index
        return [index for index in range(len(others)) if self.overlaps(others[index])]

    def grown(self, double margin):
        return box(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def scaled(self, double factor):
        """The same box in units that are so many times smaller."""
        return box(self.left * factor, self.top * factor, self.right * factor, self.bottom * factor)

    def intersection(self, Box other not None):
        """Has no area when the boxes do not overlap."""
        return box(
            max(self.left, other.left), max(self.top, other.top),
            min(self.right, other.right), min(self.bottom, other.bottom),
        )

    def union(self, Box other not None):
        return box(
            min(self.left, other.left), min(self.top, other.top),
            max(self.right, other.right), max(self.bottom, other.bottom),
        )

    def slices(self, double cell=1):
        """The rows and columns that the box touches in an array with one element for `cell` pixels."""
        top, bottom = touched(self.top, self.bottom, cell)
        left, right = touched(self.left, self.right, cell)
        return slice(top, bottom), slice(left, right)

    def survey(self, const uint8_t[:, :] mask, double cell=1, uint8_t wanted=0xFF):
        """Of the elements that `slices` gives: how many have any `wanted` bit, and how many there are."""
        cdef Part part = self.part_of(mask.shape[0], mask.shape[1], cell)
        cdef Py_ssize_t row, column, count = 0
        cdef const uint8_t *line
        if mask.strides[1] != 1 and mask.shape[1] > 1:
            raise ValueError("the elements of a row must be adjacent")
        for row in range(part.top, part.bottom):
            line = &mask[row, 0]
            for column in range(part.left, part.right):
                count += line[column] & wanted != 0
        return count, (part.bottom - part.top) * (part.right - part.left)

    def around_set(self, const uint8_t[:, :] mask, double cell=1):
        """The bounds of the non-zero elements among those that `slices` gives. With none, it has no area."""
        cdef Part part = self.part_of(mask.shape[0], mask.shape[1], cell), bounds = Part(part.right, part.bottom, 0, 0)
        cdef Py_ssize_t row, column
        for row in range(part.top, part.bottom):
            for column in range(part.left, part.right):
                if mask[row, column]:
                    bounds.left, bounds.right = min(bounds.left, column), max(bounds.right, column + 1)
                    bounds.top, bounds.bottom = min(bounds.top, row), row + 1
        return box(bounds.left * cell, bounds.top * cell, bounds.right * cell, bounds.bottom * cell)

    def levels(self, const uint8_t[:, :] plane, int step=1):
        """The least and the greatest of the pixels in the box, in every `step`th row. (255, 0) if there are none."""
        cdef Part part = self.part_of(plane.shape[0], plane.shape[1], 1)
        cdef Py_ssize_t row = part.top, column
        cdef uint8_t least = 255, most = 0
        cdef const uint8_t *line
        if step < 1 or (plane.strides[1] != 1 and plane.shape[1] > 1):
            raise ValueError("the pixels of a row must be adjacent, and the step at least 1")
        while row < part.bottom:
            line = &plane[row, 0]
            for column in range(part.left, part.right):
                least, most = min(least, line[column]), max(most, line[column])
            row += step
        return least, most

    cdef Part part_of(self, Py_ssize_t rows, Py_ssize_t columns, double cell) noexcept:
        top, bottom = touched(self.top, self.bottom, cell)
        left, right = touched(self.left, self.right, cell)
        return Part(left, top, max(min(right, columns), left), max(min(bottom, rows), top))

    cdef tuple edges(self):
        return self.left, self.top, self.right, self.bottom

    def __len__(self):
        return 4

    def __iter__(self):
        return iter(self.edges())

    @cython.boundscheck(True)
    @cython.wraparound(True)
    def __getitem__(self, index):
        return self.edges()[index]

    def __eq__(self, other):
        if not isinstance(other, Box):
            return NotImplemented
        cdef Box that = other
        return (
            self.left == that.left and self.top == that.top and self.right == that.right and self.bottom == that.bottom
        )

    def __hash__(self):
        return hash(self.edges())

    def __reduce__(self):
        return Box, self.edges()

    def __repr__(self):
        return f"Box{self.edges()}"


include "plane.pxi"
