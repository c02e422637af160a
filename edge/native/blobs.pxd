from libc.stdint cimport int64_t

# To Python, a row of an (N, 10) int64 array. `right` and `bottom` are exclusive; sums are over the cells.
cdef struct Blob:
    int64_t area, left, top, right, bottom, x, y, xx, xy, yy
