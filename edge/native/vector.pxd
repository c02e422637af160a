from libc.stdint cimport int16_t, int32_t, uint8_t


cdef extern from "vector.h" nogil:
    # Declared as an integer so that Cython passes C's operators through to the lanes.
    ctypedef long long vec
    # LANES / 2 lanes of 32 bits.
    ctypedef long long sums_vec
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
    sums_vec load_sums(const int32_t *source)
    void store_words(int16_t *target, vec a)
    # The lanes of a and then b, clamped to 16 bits.
    vec narrow(sums_vec a, sums_vec b)
    # Two values, over and over.
    vec repeat_pair(const int16_t *source)
    # Multiplies lane by lane, and adds each pair of products to a lane of the total.
    sums_vec add_products(sums_vec total, vec a, const int16_t *b)
    bint has_avx2()
