# The kernels that are compiled once for each instruction set.

from libc.stdlib cimport free, malloc

from native.vector cimport INSTRUCTIONS


cdef void *allocate(size_t size) except NULL nogil:
    cdef void *memory = malloc(size)
    if not memory:
        with gil:
            raise MemoryError
    return memory


cdef inline int clamp(int value, int least, int most) noexcept nogil:
    return min(max(value, least), most)


include "hues.pxi"
include "pixels.pxi"
include "crops.pxi"
include "closeups.pxi"
include "convolution.pxi"

instructions = INSTRUCTIONS.decode()
