"""The fastest build of the vector kernels that this processor can run."""

from native.simd_base import avx2_runs_here

if avx2_runs_here:
    from native.simd_avx2 import *  # noqa: F403
else:
    from native.simd_base import *  # noqa: F403
