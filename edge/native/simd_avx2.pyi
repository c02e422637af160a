from edge.native.simd_base import compare, forward, instructions, shrink

__all__ = ["compare", "forward", "instructions", "shrink"]
