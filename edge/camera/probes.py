"""Checks that read a few hundred pixels of a frame, and so cost microseconds."""

from collections import deque
from itertools import pairwise
from statistics import median

import numpy as np

from edge.camera.frame import Frame
from edge.camera.view import SIDE
from edge.geometry import Array

REACH = 6
KEPT_CONTRAST = 0.65
KEPT_EDGES = 0.65
"""Above a half, because a slide along one axis leaves the other axis's edges in place."""
BLOCKS, BLOCK = 4, 8
FAINT, NOISY_BLOCKS = 3, 0.66
STRAYS = 3
"""Samples that may change in a frozen picture: an encoder goes on refining it, and a clock may be drawn on it."""


class Edges:
    """Pairs of neighbouring pixels across the edges at some landmarks. Blur, cover, dark and a move all undo them."""

    def __init__(self, frame: Frame, landmarks: Array) -> None:
        longer = max(frame.shape)
        steps = np.arange(-REACH, REACH + 1) * max(round(longer / 960), 1)
        centres = (landmarks + 0.5 + 0.5j) * (longer / SIDE)
        lines = np.concatenate([centres[:, None] + steps, centres[:, None] + 1j * steps])
        rows = lines.imag.astype(np.intp).clip(0, frame.height - 1)
        columns = lines.real.astype(np.intp).clip(0, frame.width - 1)
        levels = frame.luma_at(rows, columns).astype(np.int16)
        rises, spans = np.abs(np.diff(levels)), np.ptp(levels, axis=1)
        strong = np.flatnonzero(spans >= median(spans.tolist()))
        pairs = strong, rises[strong].argmax(axis=1) + np.array([[0], [1]])
        self._shape = frame.shape
        self._pixels = rows[pairs], columns[pairs]
        contrast = np.diff(levels[pairs], axis=0)[0]
        self._weights = np.divide(1, KEPT_CONTRAST * contrast, out=np.zeros(len(strong)), where=contrast != 0)
        self.sharpness = float(median((np.abs(contrast) / np.maximum(spans[strong], 1)).tolist()))
        """The share of an edge's whole rise that its steepest step makes."""

    def hold(self, frame: Frame) -> bool:
        if frame.shape != self._shape:
            return False
        first, second = frame.luma_at(*self._pixels).astype(np.float64)
        return bool(np.count_nonzero((second - first) * self._weights >= 1) >= KEPT_EDGES * len(first))


class Grain:
    """Tells a frozen picture from a still table. A sensor's noise never rests, but some sources have none."""

    def __init__(self) -> None:
        self._samples: deque[Array] = deque(maxlen=5)
        self._frozen = False

    def frozen(self, frame: Frame) -> bool:
        """Whether the picture had noise, and is now as it was at the last call."""
        side = BLOCKS * BLOCK
        if min(frame.shape) < side:
            return False
        steps = np.arange(side)
        sample = frame.luma_at(steps[:, None] * (frame.height // side), steps * (frame.width // side)).astype(np.int16)
        if self._samples and np.count_nonzero(sample - self._samples[-1]) <= STRAYS:
            self._frozen = self._frozen or self._had_noise()
            self._samples.clear()
        elif len(self._samples) > 1:
            # One change is not enough: a new key frame of the same picture makes one.
            self._frozen = False
        self._samples.append(sample)
        return self._frozen

    def _had_noise(self) -> bool:
        noisy = [_is_noise(*pair) for pair in pairwise(self._samples)]
        return sum(noisy) >= max(2, len(noisy) - 1)


def _is_noise(before: Array, after: Array) -> bool:
    """Noise is faint and goes both ways, all over. Hands change parts of a picture, and light changes it one way."""
    change = after - before
    blocks = (change * (np.abs(change) <= FAINT)).reshape(BLOCKS, BLOCK, BLOCKS, BLOCK)
    return bool(((blocks.max(axis=(1, 3)) > 0) & (blocks.min(axis=(1, 3)) < 0)).mean() >= NOISY_BLOCKS)
