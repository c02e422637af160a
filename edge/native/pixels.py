"""The fastest build of the pixel passes that this processor can run."""

from edge.native.pixels_base import avx2_runs_here

if avx2_runs_here:
    from edge.native.pixels_avx2 import compare, instructions, shrink
else:
    from edge.native.pixels_base import compare, instructions, shrink

__all__ = ["compare", "instructions", "shrink"]
