"""Triangles that say where in an atlas their colour is, so that they can be painted after they are rendered.

Lengths in this package are metres. The table's top is z = 0, and a person at it faces -y.
"""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from edge.geometry import Array

TILE, TILES_A_ROW = 64, 4
TIP_LEVEL = 4.0
"""Down a hand's tile, the wrist is at level 0, the joints of a finger at 1, 2 and 3, and its tip at this."""
UP = np.array([0.0, 0.0, 1.0])


class Tile(IntEnum):
    """The squares of an atlas. Those after `THING` are things too."""

    GROUND = 0
    LEFT_HAND = 1
    RIGHT_HAND = 2
    LEFT_ARM = 3
    RIGHT_ARM = 4
    SLEEVE = 5
    TORSO = 6
    TROUSERS = 7
    HAIR = 8
    FACE = 9
    THING = 10


THING_TILES = range(Tile.THING, TILES_A_ROW**2)


class Surface(NamedTuple):
    vertices: Array
    faces: Array
    tiles: Array
    """One for each face."""
    places: Array
    """Of each face's three corners in its tile: across and down, from 0 to 1."""

    def moved(self, turn: Array, shift: Array) -> "Surface":
        return self._replace(vertices=self.vertices @ turn.T + shift)


def joined(surfaces: Sequence[Surface]) -> Surface:
    starts = np.cumsum([0, *(len(surface.vertices) for surface in surfaces)])
    shifted = [each._replace(faces=each.faces + start) for each, start in zip(surfaces, starts, strict=False)]
    return Surface(*map(np.concatenate, zip(*shifted, strict=True)))


def unit(vectors: Array) -> Array:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-12))


def normals(vertices: Array, faces: Array) -> Array:
    first, second, third = vertices[faces.T]
    of_faces = np.cross(second - first, third - first).repeat(3, axis=0)
    return unit(np.column_stack([np.bincount(faces.ravel(), part, len(vertices)) for part in of_faces.T]))


def frame(forward: Array, up: Array) -> Array:
    """The rotation that takes x to `forward`, and z as near to `up` as it can."""
    x = unit(forward)
    y = unit(np.cross(up, x))
    return np.column_stack([x, y, np.cross(x, y)])
