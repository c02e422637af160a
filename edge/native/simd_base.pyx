"""The vector kernels for any processor: NEON on arm64, portable code elsewhere."""

from edge.native.vector cimport has_avx2

include "pixels.pxi"
include "convolution.pxi"

avx2_runs_here = has_avx2()
