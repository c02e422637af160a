"""The fastest build of the vector kernels that this processor can run."""

from edge.native.simd_base import avx2_runs_here, avx512_runs_here

if avx512_runs_here:
    from edge.native.simd_avx512 import compare, crop, forward, instructions, resample, shrink, widen
elif avx2_runs_here:
    from edge.native.simd_avx2 import compare, crop, forward, instructions, resample, shrink, widen
else:
    from edge.native.simd_base import compare, crop, forward, instructions, resample, shrink, widen

__all__ = ["compare", "crop", "forward", "instructions", "resample", "shrink", "widen"]
