"""The last two minutes of pictures, reduced, within a fixed amount of memory.

Most of a table does not change, so each picture keeps only the tiles that differ from the one before. When memory
runs short, pictures are left out, the more the older they are.
"""

import threading
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from edge.camera.frame import Frame
from edge.extraction.grid import layout_of
from edge.geometry import Array, Image
from edge.link.evidence.tiles import Tiling

MAX_BYTES = 12_000_000
HORIZON_S = 120.0
FPS = 5
RECENT_S = 5.0
WHOLE_PICTURES = 4
"""The oldest, the grids that changes are found on, and two for playing."""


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
        sheet[self.places] = self.tiles

    def after(self, earlier: "Step") -> "Step":
        kept = np.isin(earlier.places, self.places, assume_unique=True, invert=True, kind="table")
        places, tiles = (
            np.concatenate([self.places, earlier.places[kept]]),
            np.concatenate([self.tiles, earlier.tiles[kept]]),
        )
        return Step(self.t, places, tiles, self.pinned)


class Reel:
    """One thread adds, and another may play. A picture is a sheet of all its tiles."""

    def __init__(self, first: Frame) -> None:
        self._tiling, self._layout, self._colours = Tiling(first), layout_of(first), (first.full_range, first.matrix)
        self._oldest = self._tiling.whole(first)
        self._steps: list[Step] = []
        self._lock = threading.Lock()
        self.size = WHOLE_PICTURES * self._oldest.nbytes
        self.t = first.t
        self.add(first)

    def continues_with(self, frame: Frame) -> bool:
        return frame.t >= self.t and layout_of(frame) == self._layout

    def add(self, frame: Frame, pinned: bool = False) -> None:
        """A pinned picture is the last to be left out."""
        step = Step(frame.t, *self._tiling.changes(frame), pinned)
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
                y, u, v = self._tiling.picture(sheet)
                yield Frame(y, u, v, step.t, 0, *self._colours)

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
