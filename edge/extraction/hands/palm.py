"""A hand's pose in one frame. Positions are complex numbers, x + iy, in cells of the grid."""

from math import hypot


class Palm:
    __slots__ = "axis", "centre", "down", "forearm", "holding", "odds", "radius", "tip"

    def __init__(self, centre: complex, axis: complex, tip: complex = 0, forearm: complex = 0, odds: float = 0) -> None:
        self.centre, self.tip = centre, tip
        self.axis, self.radius = axis, abs(axis)
        """The axis points toward the fingers, and is one palm radius long."""
        self.forearm = forearm
        """From the elbow toward the wrist, and as long as the axis."""
        self.odds, self.holding, self.down = odds, 0.0, 0.0
        """Log odds: that this is a hand, that it holds something, and that its fingers are down on the table."""

    def covers(self, other: "Palm") -> bool:
        """Whether the other is this same hand, or only a part of it."""
        apart = other.centre - self.centre
        if abs(apart) > 4 * self.radius or other.radius > 1.4 * self.radius:
            return False
        if other.radius < 0.7 * self.radius:
            return abs(apart - 0.8 * self.axis) < 2.6 * self.radius
        offset = apart / self.axis
        if (other.axis / self.axis).real > 0.6:  # side by side, palms can be closer than one behind the other
            return hypot(offset.real / 1.9, offset.imag / 1.15) < 1
        return abs(offset) < 1.15


def unit(way: complex) -> complex:
    return way / abs(way) if way else 1
