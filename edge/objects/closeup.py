"""Part of a frame at the size that a net wants it."""

import numpy as np

from edge.camera.frame import Frame
from edge.geometry import Box, Image
from native.simd import resample

REPEAT_EDGE = -1, -1, -1


def closeup(frame: Frame, box: Box, width: int, height: int, samples: int, outside: tuple[int, ...]) -> Image:
    """YUV of shape (height, width, 3), with the colour `outside` beyond the picture.

    Luma is the mean of so many `samples` a side, and chroma of as many for each of its own pixels.
    """
    view, (across, down) = np.empty((height, width, 3), np.uint8), frame.chroma_shift
    y, u, v = frame.planes(box.grown(4))
    left, top, right, bottom = box
    resample(y, left, top, right, bottom, samples, outside[0], view, 0)
    edges = left / (1 + across), top / (1 + down), right / (1 + across), bottom / (1 + down)
    resample(u, *edges, max(samples >> across, 1), outside[1], view, 1)
    resample(v, *edges, max(samples >> across, 1), outside[2], view, 2)
    return view
