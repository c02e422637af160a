"""How large a picture may be. A small file can claim a huge one, so the decoders are told before they allocate."""

from edge.errors import InputError

MIN_SIDE, MAX_SIDE = 32, 8192
SIDES = f"each side must be {MIN_SIDE} to {MAX_SIDE} pixels"
DECODER_LIMITS = {"max_pixels": str(MAX_SIDE**2)}
"""Options for FFmpeg's decoders."""
MAX_BYTES = 256 << 20
"""More than the largest picture takes in 24-bit colour with no compression."""
OPENCV_LIMITS = {"OPENCV_IO_MAX_IMAGE_WIDTH": str(MAX_SIDE), "OPENCV_IO_MAX_IMAGE_HEIGHT": str(MAX_SIDE)}
"""Environment variables, which OpenCV reads when it is imported."""


def check_size(width: int, height: int, name: str) -> None:
    if not (MIN_SIDE <= width <= MAX_SIDE and MIN_SIDE <= height <= MAX_SIDE):
        raise InputError(f"{name} is {width}x{height}; {SIDES}.")
