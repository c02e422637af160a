"""Frames from the raw buffers of cameras."""

from typing import NamedTuple

import cv2
import numpy as np

from edge.camera.frame import Frame, Matrix
from edge.geometry import Image


class Layout(NamedTuple):
    fourcc: str
    """YUYV, NV12, or YU12, which is also called I420."""
    width: int
    height: int
    stride: int
    """Bytes from one row of the first plane to the next."""
    full_range: bool
    matrix: Matrix

    @property
    def size(self) -> int:
        return self.stride * self.height * (2 if self.fourcc == "YUYV" else 3) // 2

    def frame(self, data: Image, t: float, index: int) -> Frame:
        """`data` is the flat buffer. Planes that lie in it as they are needed are not copied."""
        y, u, v = self._planes(data[: self.size])
        return Frame(y, u, v, t, index, self.full_range, self.matrix)

    def _planes(self, data: Image) -> list[Image]:
        first, rest = data[: self.stride * self.height].reshape(self.height, -1), data[self.stride * self.height :]
        if self.fourcc == "YUYV":
            y, chroma = _unzipped(first[:, : 2 * self.width])
            return [y, *_unzipped(chroma)]
        if self.fourcc == "NV12":
            return [first[:, : self.width], *_unzipped(rest.reshape(-1, self.stride)[:, : self.width])]
        return [first[:, : self.width], *rest.reshape(2, -1, self.stride // 2)[:, :, : self.width // 2]]


def _unzipped(rows: Image) -> list[Image]:
    return [np.asarray(plane, np.uint8) for plane in cv2.split(rows.reshape(len(rows), -1, 2))]
