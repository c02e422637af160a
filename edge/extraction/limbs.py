"""Hand-shaped ends of whatever reaches in from the edge of the picture."""

from typing import NamedTuple

import cv2
import numpy as np

from edge.extraction.blobs import Blobs
from edge.extraction.grid import Grid
from edge.geometry import Image
from edge.native import limbs
from edge.native.limbs import STEP

MAX_LIMBS = 48
DARK = 40  # luma above black, under which a dark sleeve cannot be told from what it covers
UNSEEN_COST = 1.5  # so that the way along a visible arm wins


class Limb(NamedTuple):
    """`x`, `y`, `radius` and `length` are in fifths of a cell, and other positions are in cells."""

    palm_x: int
    palm_y: int
    radius: int
    x: int
    y: int
    tip_x: int
    tip_y: int
    entry_x: int
    entry_y: int
    length: int
    gap: int
    """Cells between the limb and any place where an arm could come in unseen."""
    moving: int
    """Hundredths of the hand."""
    changed: int


class LimbFinder:
    def __init__(self, grid: Grid, capacity: int) -> None:
        self._grid = grid
        self.gates = np.zeros((2, *grid.shape), np.uint16)
        self._scratch = np.zeros(2 * capacity, np.int32)
        self._lengths = np.zeros((2, grid.shape[0] + 2, grid.shape[1] + 2), np.uint16)
        self._found = np.zeros((MAX_LIMBS, len(Limb._fields)), np.int32)
        rows, columns = np.indices((grid.rows, grid.columns))
        self._from_edge = np.minimum.reduce([rows, columns, rows[::-1], columns[:, ::-1]])
        self.gates[1, :, : grid.columns] = self._from_edge * STEP * UNSEEN_COST

    def survey(self, background: Image) -> None:
        """Finds where an arm could come in unseen: the edge, and the dark that adjoins it."""
        luma = cv2.blur(background[0, :, : self._grid.columns], (3, 3))
        blind = ((luma < self._grid.black + DARK) | (self._from_edge == 0)).astype(np.uint8)
        cv2.floodFill(blind, None, (0, 0), (2,))
        self.gates[0, :, : self._grid.columns] = cv2.distanceTransform((blind != 2).astype(np.uint8), cv2.DIST_C, 3)

    def find(self, marks: Image, blobs: Blobs, flesh: int, least_radius: int) -> list[Limb]:
        scratch = self._scratch[: 2 * len(blobs.stats)].reshape(2, -1)
        count = limbs.find(
            self._grid.now[0], marks, blobs.runs, self.gates, flesh, least_radius, scratch, self._lengths, self._found
        )
        return list(map(Limb._make, self._found[:count].tolist()))

    def paint(self, marks: Image, index: int) -> None:
        """Marks ARM along one of the limbs that `find` has just returned."""
        limbs.paint(marks, self._lengths, self._found[index])
