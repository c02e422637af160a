from native.simd_base import *  # noqa: F403
