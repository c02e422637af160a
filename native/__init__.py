"""Cython kernels: stateless, free of the GIL, and fed with buffers that the caller owns."""
