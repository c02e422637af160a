"""The three nets that see hands. training/hands makes them."""

from functools import cache
from math import exp, log
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from edge.extraction.grid import Grid
from edge.extraction.hands.palm import Palm, unit
from edge.extraction.pyramid import HALF_CELL, LOOKS, LOOKS_AND_CHANGE, Pyramid, cut_from_frame
from edge.models.net import BLOCK, ONE, Net
from native.simd import forward

PALM_OUTPUTS = 12
"""The odds of a hand; its growth, centre, tip, direction and forearm; the odds that it holds something, and is down."""
FINDER_STRIDE, FINDER_RADIUS = 4, 4.0
"""The finder answers once in so many samples, for palms of about this many."""
BEHIND = 0.25
"""A window's middle is this many radii behind the palm, to show more arm."""
MOST_GROWTH = 0.7
"""The logarithm of the most that one look may change a size."""


class Window(NamedTuple):
    """The square that a net sees of a hand. It is turned and scaled to the guess, so the net need know of neither."""

    side: int
    channels: int
    samples_a_radius: float

    def around(self, guess: Palm) -> tuple[complex, complex]:
        """Its middle, and the step between samples."""
        return guess.centre - BEHIND * guess.axis, guess.axis / self.samples_a_radius


WINDOWS = {"follower": Window(32, LOOKS_AND_CHANGE, 4), "verifier": Window(64, LOOKS, 7)}


class HandNets(NamedTuple):
    finder: Net
    follower: Net
    verifier: Net


def weights(name: str) -> Path:
    return Path(__file__).with_name(f"{name}.npz")


@cache
def shipped_nets() -> HandNets:
    return HandNets(*(Net.load(weights(name)) for name in HandNets._fields))


def encode(guess: Palm, truth: Palm) -> list[float]:
    """What a net should say of the hand's place, after the odds. `decode` is the inverse."""
    turn = truth.axis / guess.axis
    points = (
        (truth.centre - guess.centre) / guess.axis,
        (truth.tip - guess.centre) / guess.axis,
        unit(turn),
        truth.forearm / guess.axis / abs(turn),
    )
    return [log(abs(turn)), *(part for point in points for part in (point.real, point.imag))]


def decode(guess: Palm, said: list[int]) -> Palm:
    """From the net's outputs in fixed point."""
    odds, growth, x, y, tip_x, tip_y, axis_x, axis_y, arm_x, arm_y, holding, down = said
    grown, step = guess.axis * _growth(growth / ONE), guess.axis / ONE
    palm = Palm(
        guess.centre + step * complex(x, y),
        grown * unit(complex(axis_x, axis_y)),
        guess.centre + step * complex(tip_x, tip_y),
        grown * unit(complex(arm_x, arm_y)),
        odds / ONE,
    )
    palm.holding, palm.down = holding / ONE, down / ONE
    return palm


def _growth(said: float) -> float:
    return exp(said if -MOST_GROWTH < said < MOST_GROWTH else MOST_GROWTH if said > 0 else -MOST_GROWTH)


class PalmNet:
    """The follower or the verifier. Given a guess at a hand, it says whether there is one, and where exactly."""

    def __init__(self, pyramid: Pyramid, net: Net, window: Window, grid: Grid | None = None) -> None:
        """With `grid`, it sees small hands in the frame itself."""
        self._pyramid, self._window, self._grid = pyramid, window, grid
        self._square = np.zeros((window.side, window.side, window.channels), np.int16)
        output = np.zeros((1, 1, BLOCK), np.int16)
        self._arguments, self._said = (*net, self._square, output), output[0, 0, :PALM_OUTPUTS]

    def look(self, guess: Palm) -> Palm:
        middle, step = self._window.around(guess)
        if self._grid is None or not cut_from_frame(self._grid, middle, step, self._square):
            self._pyramid.cut(middle, step, self._square)
        forward(*self._arguments)
        return decode(guess, self._said.tolist())


def find_hands(pyramid: Pyramid, finder: Net, step: float, least: float) -> list[Palm]:
    """Guesses with odds above `least`, likeliest first, among hands of about `step` times the finder's size.

    The finder runs over the whole picture and goes by looks alone, so it also finds hands that do not move.
    """
    pitch, radius = FINDER_STRIDE * step, FINDER_RADIUS * step
    rows, columns = (2 * -int(-side // (2 * pitch)) for side in (pyramid.rows, pyramid.columns))
    first = (pitch - 1) * HALF_CELL
    picture = np.empty((FINDER_STRIDE * rows, FINDER_STRIDE * columns, LOOKS), np.int16)
    pyramid.cut(first + pitch * complex(columns - 1, rows - 1) / 2, step, picture)
    said = finder.run(picture, (rows, columns))
    heat, guesses = said[..., 0].copy(), []
    for row, column in np.argwhere((heat > least) & (heat == cv2.dilate(heat, np.ones((3, 3), np.uint8)))).tolist():
        odds, growth, x, y, axis_x, axis_y = said[row, column, :6].tolist()
        centre = first + pitch * complex(column, row) + radius * complex(x, y)
        guesses.append(Palm(centre, radius * _growth(growth) * unit(complex(axis_x, axis_y)), odds=odds))
    return sorted(guesses, key=lambda guess: -guess.odds)
