"""A frame that stays a JPEG, and decodes only the blocks that are read."""

import math
import mmap
import threading
import weakref
from collections import deque
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from edge.camera.frame import Frame
from edge.camera.jpeg_header import Header
from edge.geometry import Array, Box, Image
from native.jpeg import Scan

BLOCK = 8
PLANES = "y", "u", "v"


@lru_cache(4)
def _spares(size: int) -> deque[mmap.mmap]:
    return deque(maxlen=4)


def blank(shape: tuple[int, int]) -> Image:
    """A plane whose memory is used again once no view of it is left. From the heap, each would fault its pages anew."""
    spares = _spares(size := math.prod(shape))
    try:
        memory = spares.pop()
    except IndexError:
        memory = mmap.mmap(-1, size, mmap.MAP_PRIVATE)
    plane: Image = np.ndarray(shape, np.uint8, memory)
    weakref.finalize(plane, spares.append, memory)
    return plane


class Jpeg:
    """Planes that are filled in on request, from any thread. Raises ValueError if the data is damaged."""

    def __init__(self, data: memoryview, header: Header) -> None:
        self.header = header
        self._scan = Scan(data[header.length :], header.width, header.height, header.components, header.interval)
        self.small = self._scan.small[:, : -(-header.height // BLOCK), : -(-header.width // BLOCK)]
        self._planes: dict[int, Image] = {}
        self._lock = threading.Lock()

    def plane(self, index: int, box: Box) -> Image:
        width, height, (across, down) = self.header.width, self.header.height, self.header.shift(index)
        left, top, right, bottom = box.intersection(Box(0, 0, width, height))
        with self._lock:
            padded = self._padded(index)
            if left < right and top < bottom:
                self._scan.draw(index, padded, int(left), int(top), math.ceil(right), math.ceil(bottom))
        return padded[: (height + down) >> down, : (width + across) >> across]

    def luma_at(self, rows: Array, columns: Array) -> Image:
        with self._lock:
            padded = self._padded(0)
            self._scan.draw_at(padded, *(each.astype(np.intp).ravel() for each in np.broadcast_arrays(rows, columns)))
        return padded[rows, columns]

    def _padded(self, index: int) -> Image:
        if index not in self._planes:
            self._planes[index] = blank(self._scan.shape(index))
        return self._planes[index]


@dataclass(frozen=True, slots=True, eq=False)
class JpegFrame(Frame):
    jpeg: Jpeg = field(kw_only=True)
    y: Image = field(init=False)
    u: Image = field(init=False)
    v: Image = field(init=False)

    def __getattr__(self, name: str) -> Image:
        """`y`, `u` and `v` are never set, so reading one comes here."""
        if name not in PLANES:
            raise AttributeError(name)
        return self.jpeg.plane(PLANES.index(name), self.box)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.jpeg.header.height, self.jpeg.header.width

    @property
    def chroma_shift(self) -> tuple[int, int]:
        return self.jpeg.header.shift(1)

    def coarse(self, cell: int) -> tuple[Frame, int]:
        if cell < BLOCK:
            return self, 1
        y, u, v = self.jpeg.small
        return self.showing(y, u, v), BLOCK

    def luma(self, box: Box) -> Image:
        return self.jpeg.plane(0, box)

    def luma_at(self, rows: Array, columns: Array) -> Image:
        return self.jpeg.luma_at(rows, columns)

    def planes(self, box: Box) -> tuple[Image, Image, Image]:
        return self.jpeg.plane(0, box), self.jpeg.plane(1, box), self.jpeg.plane(2, box)
