"""The fastest build of the vector kernels that this processor can run."""

from edge.native.simd_base import avx2_runs_here

if avx2_runs_here:
    from edge.native.simd_avx2 import compare, forward, instructions, shrink
else:
    from edge.native.simd_base import compare, forward, instructions, shrink

__all__ = ["compare", "forward", "instructions", "shrink"]
