"""When a camera's automatic settings are held still.

Left on, they answer every sleeve that crosses the table, and the whole background seems to change. Held for ever,
they leave a camera that started in the dark blind all day. So they are held until the room's light has changed.
"""

from typing import Literal

import numpy as np

from edge.camera.frame import Frame

SETTLE_S = 3.0
STEADY = 1.05
DARK = 24
PATIENCE_S = 10.0
CHANGED = 1.5


def level(frame: Frame) -> float:
    """The median brightness, from 1 to 256, which a few arms do not move."""
    luma = float(np.median(frame.sparse_luma(min(frame.shape) // 16)))
    return 1 + (luma if frame.full_range else min(max(luma - 16, 0) * 255 / 219, 255))


def apart(first: float, second: float) -> float:
    return max(first / second, second / first)


class LightMeter:
    def __init__(self, held: bool = False) -> None:
        self.held = held
        self.level = 0.0
        """The brightness that is settling, or was held."""
        self._since = self._due = 0.0

    def step(self, frame: Frame) -> Literal["hold", "release"] | None:
        if frame.t < self._due:
            return None
        self._due, now = frame.t + 0.5, level(frame)
        self.level = self.level or now
        if self.held and apart(now, self.level) < CHANGED:
            self._since = frame.t
        elif not self.held and (apart(now, self.level) > STEADY or now < DARK):
            self._since, self.level = frame.t, now
        elif frame.t - self._since >= (PATIENCE_S if self.held else SETTLE_S):
            self.held, self._since, self.level = not self.held, frame.t, now
            return "hold" if self.held else "release"
        return None
