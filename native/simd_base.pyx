"""The vector kernels for any processor: NEON on arm64, portable code elsewhere."""

from native.vector cimport HAS_AVX2

include "simd.pxi"

avx2_runs_here = HAS_AVX2
