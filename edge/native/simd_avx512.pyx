"""The vector kernels, built with AVX-512. Import this only where `simd_base.avx512_runs_here`."""

include "simd.pxi"
