"""Describes eight silhouettes in a row by the covariance of 13 features, after Guo, Ishwar and Konrad (2009).

A descriptor starts with the matrix's logarithm, on which Euclidean distance is the log-Euclidean metric. It ends with
the steps of the centroid, which aligning the silhouettes would otherwise throw away.
"""

from collections import deque
from collections.abc import Iterable

import numpy as np

from edge.geometry import Array, Image
from native.tunnel import FEATURES, FRAMES, Tunnel

END_WEIGHT = 0.5
"""Of the distances to the tunnel's ends."""
RIDGE = 0.003
"""In a silhouette that does not change, the three features of time depend on each other."""
STEP_WEIGHT = 4.0
SHAPE = FEATURES * (FEATURES + 1) // 2
"""How much of a descriptor is the logarithm."""
SIZE = SHAPE + 2 * (FRAMES - 1)

_ROWS, _COLUMNS = np.triu_indices(FEATURES)
_UPPER, _TWICE = _ROWS * FEATURES + _COLUMNS, np.where(_ROWS == _COLUMNS, 1, np.sqrt(2))
_SWAP = np.array([0, 1, 6, 3, 5, 4, 2, 7, 9, 8, 10, 11, 12])
_POSITION = np.zeros((FEATURES, FEATURES), int)
_POSITION[_ROWS, _COLUMNS] = _POSITION[_COLUMNS, _ROWS] = np.arange(SHAPE)
_MIRROR = np.r_[_POSITION[_SWAP[_ROWS], _SWAP[_COLUMNS]], SHAPE:SIZE]
_ACROSS = np.r_[(_ROWS == 0) != (_COLUMNS == 0), [True, False] * (FRAMES - 1)]


class Segments:
    """A stream of silhouettes, of which the last FRAMES are a segment."""

    def __init__(self) -> None:
        self._tunnel = Tunnel()
        self._centre = 0j
        self._steps: deque[complex] = deque(maxlen=FRAMES)

    def push(self, mask: Image, origin: complex = 0) -> bool:
        """Whether there is a segment now. An empty or oversized silhouette breaks the run.

        `origin` is where the mask's corner lies, if it is cut from a larger picture.
        """
        if not self._tunnel.push(mask):
            self._steps.clear()
            return False
        before, self._centre = self._centre, origin + complex(*self._tunnel.centroid)
        self._steps.append(self._centre - before)
        return len(self._steps) == FRAMES

    def covariance(self) -> tuple[Array, float]:
        """With lengths in units of the silhouette's own size, and that size."""
        return self._tunnel.covariance(END_WEIGHT, RIDGE)

    def descriptor(self) -> Array:
        covariance, size = self.covariance()
        steps = np.array(self._steps)[1:].view(float)
        return np.concatenate([logarithm(covariance), steps * (STEP_WEIGHT / size)], dtype=np.float32)


def logarithm(covariance: Array) -> Array:
    """As a vector whose length is the matrix's Frobenius norm."""
    values, vectors = np.linalg.eigh(covariance)
    return np.asarray(((vectors * np.log(values)) @ vectors.T).take(_UPPER) * _TWICE)


def riemannian(one: Array, others: Array) -> Array:
    """The affine-invariant distance from one covariance to each of a stack."""
    whiten = np.linalg.inv(np.linalg.cholesky(one))
    return np.asarray(np.linalg.norm(np.log(np.linalg.eigvalsh(whiten @ others @ whiten.T)), axis=-1))


def descriptors(masks: Iterable[Image]) -> Array:
    """Of every segment, as (segments, SIZE)."""
    segments = Segments()
    return np.reshape([segments.descriptor() for mask in masks if segments.push(mask)], (-1, SIZE))


def mirrored(described: Array) -> Array:
    """The descriptors of the same silhouettes with left and right swapped."""
    return np.where(_ACROSS, -described[..., _MIRROR], described[..., _MIRROR])
