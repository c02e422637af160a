cimport cython

# Rows and columns of an array, up to but not including `bottom` and `right`.
cdef struct Part:
    Py_ssize_t left, top, right, bottom


@cython.final
cdef class Box:
    cdef readonly double left, top, right, bottom

    cpdef bint overlaps(self, Box other)
    cdef Part part_of(self, Py_ssize_t rows, Py_ssize_t columns, double cell) noexcept
    cdef tuple edges(self)
