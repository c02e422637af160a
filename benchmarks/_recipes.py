"""The OpenCV peers of the pixel pass."""

from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from edge.camera.frame import Frame
from edge.camera.source import open_source
from edge.extraction.background import SQUARE
from edge.extraction.grid import Grid
from edge.geometry import Image


def real_frames(clip: Path, size: tuple[int, int] | None, count: int) -> list[Frame]:
    """A clip's first frames, each plane scaled to `size` or its half."""

    def scaled(frame: Frame) -> Frame:
        width, height = size or (frame.width, frame.height)
        y, u, v = (
            np.asarray(cv2.resize(plane, (width >> half, height >> half)), np.uint8)
            for plane, half in ((frame.y, 0), (frame.u, 1), (frame.v, 1))
        )
        return Frame(y, u, v, frame.t, frame.index, frame.full_range, frame.matrix)

    with open_source(clip) as footage:
        return [scaled(frame) for frame in islice(footage, count)]


def packed(frame: Frame) -> Image:
    """As OpenCV takes I420. Packing is not timed."""
    return np.concatenate([plane.ravel() for plane in (frame.y, frame.u, frame.v)]).reshape(-1, frame.width)


def usual(i420: Image) -> int:
    """The textbook skin box, as tutorials give it."""
    ycrcb = cv2.cvtColor(cv2.cvtColor(i420, cv2.COLOR_YUV2BGR_I420), cv2.COLOR_BGR2YCrCb)
    skin = cv2.morphologyEx(cv2.inRange(ycrcb, (0, 133, 77), (255, 173, 127)), cv2.MORPH_OPEN, SQUARE)
    return cv2.connectedComponentsWithStats(skin)[0]


class Tuned:
    """The same steps on the same grid, each in OpenCV's cheapest form and into buffers that are made once.

    It does less than the kernels do: it averages fewer pixels, and knows nothing of shade, exposure or clocks.
    """

    def __init__(self, first: Frame) -> None:
        grid = Grid(first)
        self._size, shape = (grid.columns, grid.rows), (grid.rows, grid.columns)
        self._planes = [np.zeros(shape, np.uint8) for _ in range(3)]
        self._now, self._before, self._difference = (np.zeros((*shape, 3), np.uint8) for _ in range(3))
        self._changed, self._moving, self._skin = (np.zeros(shape, np.uint8) for _ in range(3))
        self._labels = np.zeros(shape, np.uint16)
        self._table = np.full((32, 32), 255, np.float32)
        self._sample(first)
        self._background = self._now.copy()

    def __call__(self, frame: Frame) -> int:
        self._sample(frame)
        for other, mask in ((self._background, self._changed), (self._before, self._moving)):
            cv2.absdiff(self._now, other, self._difference)
            cv2.inRange(self._difference, (0, 0, 0), (16, 8, 8), mask)
        if frame.index % 3 == 0:
            cv2.copyTo(self._now, self._changed, self._background)
        cv2.bitwise_not(self._changed, self._changed)
        cv2.calcBackProject(self._planes[1:], (0, 1), self._table, (0, 256, 0, 256), 1, self._skin)
        cv2.bitwise_and(self._skin, self._changed, self._skin)
        return cv2.connectedComponentsWithStats(self._changed, self._labels, connectivity=8, ltype=cv2.CV_16U)[0]

    def _sample(self, frame: Frame) -> None:
        self._now, self._before = self._before, self._now
        for plane, cells in zip((frame.y, frame.u, frame.v), self._planes, strict=True):
            cv2.resize(plane, self._size, cells, interpolation=cv2.INTER_NEAREST)
        cv2.merge(self._planes, self._now)
