"""The vector kernels, built with AVX2. Import this only where `simd_base.avx2_runs_here`."""

include "simd.pxi"
