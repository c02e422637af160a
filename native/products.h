/* Sixteen running sums of products, as a convolution keeps them for one place in a picture.
 * PLACES of them fit in the processor's registers at once. */
#include "vector.h"

#if defined(__AVX2__)

#define PLACES 5
typedef int32_t half __attribute__((vector_size(32)));
typedef struct { half low, high; } sums;
#define LOAD(p) _mm256_loadu_si256((const __m256i *)(p))
INLINE sums load_sums(const int32_t *p) { return (sums){(half)LOAD(p), (half)LOAD(p + 8)}; }
INLINE sums add_products(sums total, const int16_t *pair, const int16_t *weights) {
    __m256i pairs = _mm256_broadcastd_epi32(_mm_loadu_si32(pair));
    total.low += (half)_mm256_madd_epi16(pairs, LOAD(weights));
    total.high += (half)_mm256_madd_epi16(pairs, LOAD(weights + 16));
    return total;
}
INLINE void store_sums(int16_t *p, sums total, int shift, int16_t least) {
    __m256i mixed = _mm256_packs_epi32(WIDE(total.low >> shift), WIDE(total.high >> shift));
    store_words(p, larger((vec)_mm256_permute4x64_epi64(mixed, 0xD8), splat(least)));
}

#elif defined(__aarch64__)

#define PLACES 5
typedef int32x4x4_t sums;
INLINE sums load_sums(const int32_t *p) { return (sums){{vld1q_s32(p), vld1q_s32(p + 4), vld1q_s32(p + 8), vld1q_s32(p + 12)}}; }
INLINE int32x4_t add_pair(int32x4_t total, int16x4_t first, int16x4_t second, int16x4_t pair) {
    return vmlal_lane_s16(vmlal_lane_s16(total, first, pair, 0), second, pair, 1);
}
INLINE sums add_products(sums total, const int16_t *pair, const int16_t *weights) {
    int32_t word;
    memcpy(&word, pair, sizeof word);
    int16x4_t both = vreinterpret_s16_s32(vdup_n_s32(word));
    int16x8x2_t low = vld2q_s16(weights), high = vld2q_s16(weights + 16);
    return (sums){{
        add_pair(total.val[0], vget_low_s16(low.val[0]), vget_low_s16(low.val[1]), both),
        add_pair(total.val[1], vget_high_s16(low.val[0]), vget_high_s16(low.val[1]), both),
        add_pair(total.val[2], vget_low_s16(high.val[0]), vget_low_s16(high.val[1]), both),
        add_pair(total.val[3], vget_high_s16(high.val[0]), vget_high_s16(high.val[1]), both),
    }};
}
INLINE vec narrow(int32x4_t a, int32x4_t b, int shift) { return (vec)vcombine_s16(vqmovn_s32(a >> shift), vqmovn_s32(b >> shift)); }
INLINE void store_sums(int16_t *p, sums total, int shift, int16_t least) {
    store_words(p, larger(narrow(total.val[0], total.val[1], shift), splat(least)));
    store_words(p + 8, larger(narrow(total.val[2], total.val[3], shift), splat(least)));
}

#else

#define PLACES 2
typedef struct { int32_t each[16]; } sums;
INLINE sums load_sums(const int32_t *p) { sums out; memcpy(&out, p, sizeof out); return out; }
INLINE sums add_products(sums total, const int16_t *pair, const int16_t *weights) {
    for (int i = 0; i < 16; i++) total.each[i] += pair[0] * weights[2 * i] + pair[1] * weights[2 * i + 1];
    return total;
}
INLINE void store_sums(int16_t *p, sums total, int shift, int16_t least) {
    for (int i = 0; i < 16; i++) {
        int32_t value = total.each[i] >> shift;
        p[i] = value < least ? least : value > INT16_MAX ? INT16_MAX : value;
    }
}

#endif
