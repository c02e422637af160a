"""What is kept of a render: enough to paint and light it in any way afterwards."""

from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from edge.geometry import Array, Image

SIDE = 288
LIT = 160
"""The level at which each lamp lights a table with nothing on it."""


class Layer(NamedTuple):
    """A person, or loose things, with their shadows. Pictures are `SIDE` pixels square, and places are complex."""

    atlas_places: Image
    """Each pixel's column and row in an atlas. The ground is at (0, 0)."""
    light: Image
    """From each of three lamps, and from the room."""
    gloss: Image
    table: Image
    """Non-zero where the ground is table, not floor."""
    hands: Array
    """A row for each: palm, axis, tip, forearm, whether it holds something, its height in metres, the share seen."""
    landmarks: Array
    """Places that are often taken for hands."""
    radius: Array
    """In pixels, of a usual palm in the middle of the picture."""

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as arrays:
            return cls(**arrays)

    def save(self, path: Path) -> None:
        np.savez(path, allow_pickle=False, **self._asdict())
