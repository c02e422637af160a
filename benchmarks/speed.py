"""All analysis beside the usual OpenCV recipe and MediaPipe, and how its cost grows.

usage: python -m benchmarks speed [footage] [scaling]

The first run installs MediaPipe into build/mediapipe.
"""

from benchmarks._speed import footage, scaling
from edge.errors import InputError
from native.simd import instructions

PARTS = {"footage": footage.measure, "scaling": scaling.measure}


def run(arguments: list[str]) -> dict[str, object]:
    if not set(arguments) <= set(PARTS):
        raise InputError(f"usage: python -m benchmarks speed [{'] ['.join(PARTS)}]")
    figures = {key: figure for part in arguments or PARTS for key, figure in PARTS[part]().items()}
    return {"instructions": instructions, **figures}
