"""The palm net: given a guess at a hand, says whether there is one, and where exactly.

It sees a small square, turned and scaled to the guess, so it need not know about either. Positions here are
complex numbers in cells of the grid.
"""

import math
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from edge.extraction.background import Background
from edge.extraction.grid import Grid
from edge.geometry import Array, Image
from edge.native.crops import CHANNELS, SIDE, crop
from edge.native.simd import forward

SAMPLES_A_RADIUS = 4
BEHIND = 0.25  # the square's middle is this many radii behind the palm, to show more arm
OUTPUTS = 10
ONE = 256


class Net(NamedTuple):
    """As `edge.native.simd.forward` takes it."""

    layers: Array
    weights: Array
    biases: Array


class Palm(NamedTuple):
    centre: complex
    axis: complex
    """Toward the fingers, and one palm radius long."""
    tip: complex = 0
    forearm: complex = 0
    """From the elbow toward the wrist, and one palm radius long."""
    odds: float = 0.0
    """The logarithm of the odds that this is a hand."""

    @property
    def radius(self) -> float:
        return abs(self.axis)

    def holds(self, other: "Palm") -> bool:
        """Whether the other is this same hand, or only a part of it."""
        size, apart = abs(self.axis), other.centre - self.centre
        if abs(apart) > 4 * size or abs(other.axis) > 1.4 * size:
            return False
        if abs(other.axis) < 0.7 * size:
            return abs(apart - 0.8 * self.axis) < 2.6 * size
        offset = apart / self.axis  # side by side, palms can be closer than one behind the other
        return (
            abs(complex(offset.real / 1.9, offset.imag / 1.15)) < 1
            if (other.axis / self.axis).real > 0.6
            else abs(offset) < 1.15
        )


def cut(grid: Grid, background: Background, skin: Image, guess: Palm, out: Array) -> None:
    middle, step = guess.centre - BEHIND * guess.axis, guess.axis / SAMPLES_A_RADIUS
    crop(grid.now, background.picture, background.marks, skin, grid.columns, grid.black, middle, step, out)


def encode(guess: Palm, truth: Palm) -> list[float]:
    """What the net should say after the odds. `decode` is the inverse."""
    turn = truth.axis / guess.axis
    points = (
        (truth.centre - guess.centre) / guess.axis,
        (truth.tip - guess.centre) / guess.axis,
        turn / abs(turn),
        truth.forearm / guess.axis / abs(turn),
    )
    return [math.log(abs(turn)), *(part for point in points for part in (point.real, point.imag))]


def decode(guess: Palm, outputs: list[float]) -> Palm:
    odds, growth, centre_x, centre_y, tip_x, tip_y, axis_x, axis_y, arm_x, arm_y = outputs
    grown = guess.axis * math.exp(min(max(growth, -0.7), 0.7))
    turn, arm = complex(axis_x, axis_y) or 1, complex(arm_x, arm_y) or 1
    return Palm(
        guess.centre + guess.axis * complex(centre_x, centre_y),
        grown * turn / abs(turn),
        guess.centre + guess.axis * complex(tip_x, tip_y),
        grown * arm / abs(arm),
        odds,
    )


@cache
def shipped_net() -> Net:
    with files(__package__).joinpath("palms.npz").open("rb") as stream, np.load(stream) as net:
        return Net(**net)


class PalmNet:
    def __init__(self, grid: Grid, background: Background, skin: Image, net: Net | None = None) -> None:
        self._picture = grid, background, skin
        self._net = net or shipped_net()
        self._values = np.zeros((2, SIDE * SIDE * CHANNELS), np.int16)
        self._input = self._values[0]

    def look(self, guess: Palm) -> Palm:
        cut(*self._picture, guess, self._input)
        outputs = self._values[forward(*self._net, self._values), :OUTPUTS].tolist()
        return decode(guess, [value / ONE for value in outputs])
