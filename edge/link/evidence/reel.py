"""The last two minutes of pictures, reduced, within a fixed amount of memory.

Most of a table does not change, so each picture keeps only the tiles that differ from the one before. When memory
runs short, pictures are left out, the more the older they are.
"""

import threading
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from edge.camera.frame import Frame
from edge.geometry import Array, Image

MAX_BYTES = 12_000_000
HORIZON_S = 120.0
FPS = 5
LONGER_SIDE = 720
TILE = 16
VISIBLE = 2
"""A tile has changed when the mean of 4x4 of its samples has, by over twice this. The mean takes out noise."""
RECENT_S = 5.0
WHOLE_PICTURES = 6
"""The oldest, the newest, two to work in and two for playing."""


class Step(NamedTuple):
    """From one picture to the next."""

    t: float
    places: Array
    tiles: Image
    pinned: bool

    @property
    def size(self) -> int:
        return int(self.places.nbytes + self.tiles.nbytes) + 500

    def apply(self, sheet: Image) -> None:
        _tiles(sheet)[np.divmod(self.places, sheet.shape[1] // TILE)] = self.tiles

    def after(self, earlier: "Step") -> "Step":
        kept = np.isin(earlier.places, self.places, assume_unique=True, invert=True, kind="table")
        places, tiles = (
            np.concatenate([self.places, earlier.places[kept]]),
            np.concatenate([self.tiles, earlier.tiles[kept]]),
        )
        return Step(self.t, places, tiles, self.pinned)


def _tiles(sheet: Image) -> Image:
    return sheet.reshape(-1, TILE, sheet.shape[1] // TILE, TILE).swapaxes(1, 2)


class Reel:
    """One thread adds, and another may play. A picture is one sheet: luma above, the two chroma planes below."""

    def __init__(self, first: Frame) -> None:
        scale = min(LONGER_SIDE / max(first.y.shape), 1)
        self._height, self._width = (max(round(side * scale / 2), 1) * 2 for side in first.y.shape)
        self._format = first.y.shape, first.full_range, first.matrix
        shape = [-(-side // TILE) * TILE for side in (self._height * 3 // 2, self._width)]
        self._scratch = np.zeros(shape, np.uint8)
        self._reduce(first)
        self._oldest, self._newest = self._scratch.copy(), self._scratch.copy()
        self._steps: list[Step] = []
        self._lock = threading.Lock()
        self.size = WHOLE_PICTURES * self._scratch.nbytes
        self.t = first.t
        self.add(first)

    def continues_with(self, frame: Frame) -> bool:
        return frame.t >= self.t and (frame.y.shape, frame.full_range, frame.matrix) == self._format

    def add(self, frame: Frame, pinned: bool = False) -> None:
        """A pinned picture is the last to be left out."""
        self._reduce(frame)
        changed = self._changed_tiles()
        step = Step(frame.t, np.flatnonzero(changed), _tiles(self._scratch)[changed], pinned)
        step.apply(self._newest)
        with self._lock:
            self._steps.append(step)
            self.t, self.size = frame.t, self.size + step.size
            while self._steps[0].t < frame.t - HORIZON_S:
                self._drop_oldest()
            while self.size > MAX_BYTES and len(self._steps) > 2:
                self._thin()

    def play(self, start: float, end: float) -> Iterator[Frame]:
        """From the last picture at or before `start`, or the oldest there is, until `end`. Never empty."""
        with self._lock:
            sheet, steps = self._oldest.copy(), [step for step in self._steps if step.t <= max(end, self._steps[0].t)]
        for step, following in zip(steps, [*steps[1:], None], strict=False):
            step.apply(sheet)
            if following is None or following.t > max(start, step.t):
                y, u, v = self._planes(sheet.copy())
                yield Frame(y, u, v, step.t, 0, *self._format[1:])

    def _planes(self, sheet: Image) -> tuple[Image, Image, Image]:
        height, width = self._height, self._width
        chroma = sheet[height : height * 3 // 2]
        return sheet[:height, :width], chroma[:, : width // 2], chroma[:, width // 2 : width]

    def _reduce(self, frame: Frame) -> None:
        for plane, reduced in zip((frame.y, frame.u, frame.v), self._planes(self._scratch), strict=True):
            cv2.resize(plane, reduced.shape[::-1], reduced)

    def _changed_tiles(self) -> Array:
        change = cv2.addWeighted(self._scratch, 0.5, self._newest, -0.5, 128)
        for _ in range(2):
            change = cv2.resize(change, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        visible = cv2.bitwise_not(cv2.inRange(change, np.array(128 - VISIBLE), np.array(128 + VISIBLE)))
        # Four bytes side by side are one tile's width.
        return np.asarray(visible.view(np.uint32).reshape(-1, 4, visible.shape[1] // 4).any(axis=1))

    def _drop_oldest(self) -> None:
        step = self._steps.pop(0)
        step.apply(self._oldest)
        self.size -= step.size

    def _thin(self) -> None:
        """Leaves out the picture whose neighbours are closest together for its age."""
        times = np.array([step.t for step in self._steps])
        loss = (times[2:] - times[:-2]) / (self.t - times[1:-1] + RECENT_S)
        index = 1 + int(np.argmin(loss + HORIZON_S * np.array([step.pinned for step in self._steps[1:-1]])))
        dropped, following = self._steps[index : index + 2]
        merged = following.after(dropped)
        self._steps[index : index + 2] = [merged]
        self.size += merged.size - dropped.size - following.size
