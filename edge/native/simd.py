"""The fastest build of the vector kernels that this processor can run."""

from edge.native.simd_base import avx2_runs_here, avx512_runs_here

if avx512_runs_here:
    from edge.native.simd_avx512 import *  # noqa: F403
elif avx2_runs_here:
    from edge.native.simd_avx2 import *  # noqa: F403
else:
    from edge.native.simd_base import *  # noqa: F403
