"""The reference view: what the camera saw when the zones were right, and how far it has drifted since."""

import cmath
from typing import Annotated, Literal, NamedTuple, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from edge.formats.stored import parse_stored
from edge.geometry import Array, Image, Point

SIDE = 320
"""The longer side of a view, in pixels."""


class Motion(NamedTuple):
    """A turn, a zoom and a slide of a view, whose pixels are written x + iy."""

    turn: complex = 1 + 0j
    slide: complex = 0j

    def apply(self, points: Array) -> Array:
        return self.turn * points + self.slide

    def after(self, first: "Motion") -> "Motion":
        return Motion(self.turn * first.turn, self.turn * first.slide + self.slide)


class View(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, ser_json_bytes="base64", val_json_bytes="base64")

    version: Literal[1] = 1
    zones: str
    """A digest of the zones that were drawn on it."""
    width: Annotated[int, Field(gt=0, le=SIDE)]
    height: Annotated[int, Field(gt=0, le=SIDE)]
    luma: bytes = Field(repr=False)
    sharpness: float
    before: Motion = Motion()
    """From where the zones were drawn to this picture, which is taken again when the table's contents change."""
    since: Motion = Motion()
    """From this picture to where the camera points now."""

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if len(self.luma) != self.width * self.height or not all(map(cmath.isfinite, self.drift)):
            raise ValueError("its picture is damaged")
        return self

    @classmethod
    def parse(cls, data: bytes) -> Self:
        return parse_stored(data, cls, "reference view")

    def to_bytes(self) -> bytes:
        return self.model_dump_json().encode()

    @property
    def picture(self) -> Image:
        return np.frombuffer(self.luma, np.uint8).reshape(self.height, self.width)

    @property
    def drift(self) -> Motion:
        return self.since.after(self.before)

    def place(self, corner: Point) -> Point:
        """Where a zone's corner is now, in fractions. One on the picture's edge stays on it: arms enter there."""
        moved = self.drift.turn * complex(corner[0] * self.width, corner[1] * self.height) + self.drift.slide
        x, y = (
            drawn if drawn in (0, 1) else min(max(now, 0.0), 1.0)
            for drawn, now in zip(corner, (moved.real / self.width, moved.imag / self.height), strict=True)
        )
        return x, y
