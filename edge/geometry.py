"""Points and boxes.

Inside Catwalk, positions are pixels of the upright frame, origin top left. Configs and events use fractions
of the picture; `Frame.fraction` and `Zone.pixels` convert at those two edges.
"""

import math
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Point = tuple[float, float]
Image = NDArray[np.uint8]
Array = NDArray[Any]


class Box(NamedTuple):
    """An upright rectangle. The right and bottom edges are exclusive."""

    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, centre: Point, radius: float) -> Self:
        return cls(centre[0] - radius, centre[1] - radius, centre[0] + radius, centre[1] + radius)

    @classmethod
    def of(cls, points: Array) -> Self:
        """The bounds of points of shape (N, 2)."""
        return cls(*points.min(axis=0).tolist(), *points.max(axis=0).tolist())

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def area(self) -> float:
        return max(self.width, 0) * max(self.height, 0)

    @property
    def centre(self) -> Point:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def contains(self, point: Point) -> bool:
        return self.left <= point[0] < self.right and self.top <= point[1] < self.bottom

    def overlaps(self, other: "Box") -> bool:
        return (
            self.left < other.right and other.left < self.right and self.top < other.bottom and other.top < self.bottom
        )

    def grown(self, margin: float) -> "Box":
        return Box(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def intersection(self, other: "Box") -> "Box":
        """Has no area when the boxes do not overlap."""
        return Box(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))

    def union(self, other: "Box") -> "Box":
        return Box(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))

    def slices(self, cell: float = 1) -> tuple[slice, slice]:
        """The rows and columns that the box touches in an array with one element for `cell` pixels."""
        left, top = max(int(self.left // cell), 0), max(int(self.top // cell), 0)
        right, bottom = int(-(-self.right // cell)), int(-(-self.bottom // cell))
        return slice(top, max(bottom, top)), slice(left, max(right, left))


def level_angle(radians: float) -> float:
    """The direction of a line, from -45 up to 135 degrees, so that no level or upright thing is near the wrap."""
    return (radians + math.pi / 4) % math.pi - math.pi / 4
