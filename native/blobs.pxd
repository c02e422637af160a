from libc.stdint cimport int64_t, uint8_t, uint64_t

cdef extern from *:
    int __builtin_ctzll(unsigned long long) nogil

# To Python, a row of an (N, 10) int64 array. `right` and `bottom` are exclusive; sums are over the cells.
cdef struct Blob:
    int64_t area, left, top, right, bottom, x, y, xx, xy, yy


cdef inline uint64_t each_byte(uint8_t value) noexcept nogil:
    return value * 0x0101010101010101ULL


cdef inline int first_byte(uint64_t word) noexcept nogil:
    """Of those that are not zero."""
    return __builtin_ctzll(word) >> 3


cdef inline uint64_t nonzero_bytes(uint64_t word) noexcept nogil:
    """Has the top bit set in each byte that was not zero."""
    return (word | ((word & each_byte(0x7F)) + each_byte(0x7F))) & each_byte(0x80)
