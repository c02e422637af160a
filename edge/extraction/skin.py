"""The skin table: which colours are hands at this site, gloves included."""

from functools import cache

import cv2
import numpy as np

from edge.extraction.grid import Grid
from edge.geometry import Array, Box, Image
from native import colours
from native.colours import HUES, LEVELS
from native.marks import SKIN

SHAPE = LEVELS, HUES, HUES
BINS = LEVELS * HUES * HUES
PRIOR_WEIGHT = 0.3  # of a learned table, so that a tone not yet seen here is still found
SAMPLES_TO_TRUST = 100
PALM_SHARE = 0.55  # of the radius: a square that is surely all hand
MEMORY = 400_000  # samples; past this, old ones count half
ANY_COLOUR = 1.5e-4  # the density of sleeves and of things never seen before


@cache
def prior() -> Array:
    """Skin of every tone under near-white light: a wedge of hues, at any brightness above black.

    In the UCI Skin Segmentation data, 98% of skin lies between 110 and 141 degrees, at a saturation of 0.10 to 0.42.
    """
    axis = (np.arange(HUES) + 0.5) / HUES - 0.5
    u, v = np.meshgrid(axis, axis, indexing="ij")
    hue, saturation = np.degrees(np.arctan2(v, u)), np.hypot(u, v)
    wedge = np.exp(-(((hue - 124) / 20) ** 4) - (np.log(saturation / 0.19) / 0.8) ** 6)
    density = np.clip((np.arange(LEVELS) - 2) / 2, 0, 1)[:, None, None] * wedge
    return np.asarray(density / density.sum(), np.float32)


@cache
def across_levels() -> Array:
    levels = np.arange(LEVELS)
    spread = np.exp(-0.5 * ((levels[:, None] - levels) / (0.3 + 0.1 * levels)) ** 2)
    return np.asarray(spread / spread.sum(axis=0), np.float32)


def density(counts: Array) -> Array:
    """Smooths a histogram, most along brightness, and scales it to a sum of one."""
    smooth = (across_levels() @ counts.reshape(LEVELS, -1).astype(np.float32)).reshape(LEVELS * HUES, HUES)
    return cv2.GaussianBlur(smooth, (5, 5), 0.8).reshape(SHAPE) / np.float32(max(counts.sum(), 1))


class Skin:
    """Counts of the colours seen on hands, weighed against those of the table and what lies on it."""

    def __init__(self, on_hands: Array | None = None) -> None:
        self.on_hands = np.zeros(BINS, np.int32) if on_hands is None else on_hands.copy()
        self.on_table = np.zeros(BINS, np.int32)
        self.table: Image = np.zeros(BINS, np.uint8)
        self._prior = prior()

    def see_palm(self, grid: Grid, centre: complex, radius: float) -> None:
        square = Box.around((centre.real + 0.5, centre.imag + 0.5), PALM_SHARE * radius).intersection(grid.bounds)
        colours.count_colours(grid.now, square, 1 + int(radius) // 6, grid.black, self.on_hands)

    def see_table(self, grid: Grid, background: Image) -> None:
        colours.count_colours(background, grid.bounds, 3, grid.black, self.on_table)

    def rebuild(self) -> None:
        for counts in (self.on_hands, self.on_table):
            if counts.sum() > MEMORY:
                counts >>= 1
        samples = int(self.on_hands.sum())
        trust = (1 - PRIOR_WEIGHT) * samples / (samples + SAMPLES_TO_TRUST)
        hands = (1 - trust) * self._prior + trust * density(self.on_hands)
        others = density(self.on_table) + np.float32(ANY_COLOUR)
        np.multiply((hands > others).ravel(), np.uint8(SKIN), out=self.table)
