"""The vector kernels for any processor: NEON on arm64, portable code elsewhere."""

from edge.native.vector cimport HAS_AVX2, HAS_AVX512

include "simd.pxi"

avx2_runs_here, avx512_runs_here = HAS_AVX2, HAS_AVX512
