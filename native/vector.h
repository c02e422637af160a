/* One vector of signed 16-bit lanes: AVX2, NEON, or plain C for any other processor.
 * Kernels use C's own + - * & | ~ >> on it, and these functions for the rest. */
#pragma once
#include <stdint.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))

#if defined(__AVX2__)
#include <immintrin.h>
#define INSTRUCTIONS "avx2"
#define LANES 16
#elif defined(__aarch64__)
#include <arm_neon.h>
#define INSTRUCTIONS "neon"
#define LANES 8
#else
#define INSTRUCTIONS "portable"
#define LANES 8
#endif

typedef int16_t vec __attribute__((vector_size(2 * LANES)));

INLINE vec splat(int16_t value) { return (vec){0} + value; }
/* All ones in each lane where a > b. */
INLINE vec above(vec a, vec b) { return a > b; }
INLINE void store_words(int16_t *p, vec a) { memcpy(p, &a, sizeof a); }

#if defined(__AVX2__)

#define WIDE(a) ((__m256i)(a))
INLINE vec load(const uint8_t *p) { return (vec)_mm256_cvtepu8_epi16(_mm_loadu_si128((const __m128i *)p)); }
INLINE void store(uint8_t *p, vec a) {
    _mm_storeu_si128((__m128i *)p, _mm_packus_epi16(_mm256_castsi256_si128(WIDE(a)), _mm256_extracti128_si256(WIDE(a), 1)));
}
INLINE vec load_pairs(const uint8_t *p) {
    return (vec)_mm256_maddubs_epi16(_mm256_loadu_si256((const __m256i *)p), _mm256_set1_epi8(1));
}
INLINE vec fold(vec a, vec b) { return (vec)_mm256_permute4x64_epi64(_mm256_hadd_epi16(WIDE(a), WIDE(b)), 0xD8); }
INLINE vec magnitude(vec a) { return (vec)_mm256_abs_epi16(WIDE(a)); }
INLINE vec larger(vec a, vec b) { return (vec)_mm256_max_epi16(WIDE(a), WIDE(b)); }

#elif defined(__aarch64__)

INLINE vec load(const uint8_t *p) { return (vec)vmovl_u8(vld1_u8(p)); }
INLINE void store(uint8_t *p, vec a) { vst1_u8(p, vqmovun_s16((int16x8_t)a)); }
INLINE vec load_pairs(const uint8_t *p) { return (vec)vpaddlq_u8(vld1q_u8(p)); }
INLINE vec fold(vec a, vec b) { return (vec)vpaddq_s16((int16x8_t)a, (int16x8_t)b); }
INLINE vec magnitude(vec a) { return (vec)vabsq_s16((int16x8_t)a); }
INLINE vec larger(vec a, vec b) { return (vec)vmaxq_s16((int16x8_t)a, (int16x8_t)b); }

#else

#define EACH_LANE(value) vec out; for (int i = 0; i < LANES; i++) out[i] = (value); return out
INLINE vec load(const uint8_t *p) { EACH_LANE(p[i]); }
INLINE void store(uint8_t *p, vec a) { for (int i = 0; i < LANES; i++) p[i] = a[i] < 0 ? 0 : a[i] > 255 ? 255 : a[i]; }
INLINE vec load_pairs(const uint8_t *p) { EACH_LANE(p[2 * i] + p[2 * i + 1]); }
INLINE vec fold(vec a, vec b) { EACH_LANE(i < LANES / 2 ? a[2 * i] + a[2 * i + 1] : b[2 * i - LANES] + b[2 * i + 1 - LANES]); }
INLINE vec magnitude(vec a) { EACH_LANE(a[i] < 0 ? -a[i] : a[i]); }
INLINE vec larger(vec a, vec b) { EACH_LANE(a[i] > b[i] ? a[i] : b[i]); }

#endif

#if defined(__x86_64__)
#define HAS_AVX2 __builtin_cpu_supports("avx2")
#else
#define HAS_AVX2 0
#endif
