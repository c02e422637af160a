from libc.stdint cimport int16_t, uint8_t


cdef extern from "vector.h" nogil:
    # Declared as an integer so that Cython passes C's operators through to the lanes.
    ctypedef long long vec
    enum: LANES
    const char *INSTRUCTIONS

    vec splat(int16_t value)
    vec above(vec a, vec b)
    vec magnitude(vec a)
    vec larger(vec a, vec b)
    # LANES bytes, widened.
    vec load(const uint8_t *source)
    # 2 * LANES bytes, each summed with its neighbour.
    vec load_pairs(const uint8_t *source)
    # The lanes of a and then b, each summed with its neighbour.
    vec fold(vec a, vec b)
    # Clamps to 0..255.
    void store(uint8_t *target, vec a)
    bint HAS_AVX2
