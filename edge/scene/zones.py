"""Zones: the places that an installer marks on the picture."""

from typing import Annotated

import numpy as np
from pydantic import Field

from edge.geometry import Array
from edge.settings import Settings

MAX_CORNERS = 256
Coordinate = Annotated[float, Field(ge=0, le=1)]


class Zone(Settings):
    role: Annotated[str, Field(min_length=1, max_length=64)]
    """What the place is for. The domain gives roles their meaning; at a desk a zone declares an article."""
    name: Annotated[str, Field(min_length=1, max_length=64)] | None = None
    """What events call it. The default is the role, with the seat if there is one."""
    seat: Annotated[int, Field(ge=1, le=16)] | None = None
    """Seat 1 is on the dealer's left."""
    polygon: Annotated[list[tuple[Coordinate, Coordinate]], Field(min_length=3, max_length=MAX_CORNERS)]
    """Corners as `[x, y]` fractions of the picture, origin top left."""

    @property
    def label(self) -> str:
        return self.name or (self.role if self.seat is None else f"{self.role}-{self.seat}")

    def pixels(self, width: int, height: int) -> Array:
        """The polygon in a picture of that size, as float32 of shape (N, 2)."""
        return np.array([(x * width, y * height) for x, y in self.polygon], np.float32)
