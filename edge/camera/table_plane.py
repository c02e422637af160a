"""The table's plane as the camera sees it, worked out from flat things of known shape. It needs no config.

Points and vectors are written x + iy. Near any point, a tilted camera turns a circle on the table into an ellipse: it
takes z to z + s * conj(z), up to scale. That number s is the squash. It is 0 from straight above, and has a length of
0.25 at 53 degrees off; half its angle is the direction of the ellipse's long axis.
"""

import math
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple, Self

import numpy as np

from edge.geometry import Array, Point

SIZE_ERROR = 0.03
"""How well one thing's size is measured, as a share."""
LEVEL_CHANGE, CHANGE_BY_SQUASH = 0.05, 2.0
"""By what share nearness may change from the middle of the picture to its side: this much, and more with tilt."""
STRAY = 0.15
"""A thing whose size is off by more than this share is of another kind, or does not lie on the table."""
NEAREST_HORIZON = 0.4
"""Toward the horizon the plane is not trusted to shrink things without end: `nearness` stays above this."""


def squashed(vector: complex, squash: complex) -> complex:
    """A vector on the table as it is in the picture, at a scale that keeps areas. `-squash` takes it back."""
    return (vector + squash * vector.conjugate()) / math.sqrt(1 - abs(squash) ** 2) if squash else vector


class LocalView(NamedTuple):
    """How the table looks at one point of the picture."""

    at: complex
    across: complex
    down: complex
    """In pixels: two steps of a millimetre on the table, the second a quarter turn clockwise from the first."""

    @property
    def squash(self) -> complex:
        return (self.across + 1j * self.down) / (self.across - 1j * self.down).conjugate()

    @property
    def scale(self) -> float:
        """Pixels for a millimetre, as the mean of the longest and the shortest way."""
        return math.sqrt(abs((self.across.conjugate() * self.down).imag))


def _dot(one: complex, other: complex) -> float:
    return (one.conjugate() * other).real


class TablePlane(NamedTuple):
    """A homography: the view at one point, and the direction in which the table comes nearer."""

    origin: LocalView
    approach: complex
    """By what share the table gets nearer for each pixel."""
    doubt: Array
    """The covariance of `approach`."""

    def scale_error(self, point: Point) -> float:
        """The share by which the scale there may be wrong. It grows with the distance from what was measured."""
        offset = np.subtract(point, (self.origin.at.real, self.origin.at.imag))
        return SIZE_ERROR + 1.5 * math.sqrt(offset @ self.doubt @ offset)

    def nearness(self, at: complex) -> float:
        """The distance to the table at the origin, over that at this point."""
        return max(1 + _dot(self.approach, at - self.origin.at), NEAREST_HORIZON)

    def view(self, point: Point) -> LocalView:
        at = complex(*point)
        offset, nearness = at - self.origin.at, self.nearness(at)
        across, down = (nearness * (step + offset * _dot(self.approach, step)) for step in self.origin[1:])
        return LocalView(at, across, down)

    def _at_origin(self, seen: LocalView) -> LocalView:
        """The inverse of `view`: what `seen` says of the origin."""
        offset, nearness = seen.at - self.origin.at, self.nearness(seen.at)
        across, down = ((step - offset * _dot(self.approach, step) / nearness) / nearness for step in seen[1:])
        return LocalView(self.origin.at, across, down)

    @classmethod
    def fit(cls, views: Sequence[LocalView], picture_side: float) -> Self:
        """One view gives the squash. Perspective comes from how the scale changes between several."""
        plane = cls._fit_all(views, picture_side)
        errors = [abs(math.log(seen.scale / plane.view((seen.at.real, seen.at.imag)).scale)) for seen in views]
        worst = int(np.argmax(errors))
        return cls.fit([*views[:worst], *views[worst + 1 :]], picture_side) if errors[worst] > STRAY else plane

    @classmethod
    def _fit_all(cls, views: Sequence[LocalView], picture_side: float) -> Self:
        # Areas go by the cube of nearness, which is linear in the picture. A prior keeps it level where views are few.
        places, nearness = np.array([seen.at for seen in views]), np.array([seen.scale for seen in views]) ** (2 / 3)
        middle = complex(places.mean())
        offsets = (places - middle).view(float).reshape(-1, 2)
        change = LEVEL_CHANGE + CHANGE_BY_SQUASH * median(abs(seen.squash) for seen in views)
        doubt = np.linalg.inv(offsets.T @ offsets / SIZE_ERROR**2 + np.eye(2) * (picture_side / 2 / change) ** 2)
        approach = complex(*doubt @ offsets.T @ (nearness / nearness.mean() - 1) / SIZE_ERROR**2)
        said = list(map(cls(LocalView(middle, 1, 1j), approach, doubt)._at_origin, views))
        squash = complex(median(each.squash.real for each in said), median(each.squash.imag for each in said))
        scale = median(each.scale for each in said)
        return cls(LocalView(middle, squashed(scale, squash), squashed(scale * 1j, squash)), approach, doubt)
