"""A small convolutional net in fixed point, which gives the same bits on every processor."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from edge.geometry import Array, Image
from native.simd import forward, widen

ONE, WEIGHT_ONE = 256, 2048
"""What stands for 1.0 in a value, and in a weight."""
CACHE_LINE = 64
BLOCK = 16
"""Each layer's outputs are filled up with zeros to a multiple of this."""


def fixed(picture: Image, zero: float, unit: float) -> Array:
    """A net's input, in which the level `zero` stands for 0, and `unit` levels for 1."""
    values = np.empty(picture.shape, np.int16)
    widen(picture, ONE / unit, -zero * ONE / unit, values)
    return values


def _aligned(values: Array) -> Array:
    """A copy that starts on a line of the cache, so that no vector of it straddles two."""
    memory = np.empty(values.nbytes + CACHE_LINE, np.uint8)
    copy = memory[-memory.ctypes.data % CACHE_LINE :][: values.nbytes].view(values.dtype)
    copy[:] = values
    return copy


class Layer(NamedTuple):
    """A convolution. One whose kernel is as wide as its input is a dense layer."""

    channels: int
    outputs: int
    kernel: int
    stride: int = 1
    padding: int = 0
    dilation: int = 1
    forks: bool = False
    """Its input is put aside for a later layer."""
    joins: bool = False
    """Its output is doubled in size, and added to what was last put aside."""


class Net(NamedTuple):
    """As `native.simd.forward` takes it. training/ makes the shipped ones."""

    layers: Array
    weights: Array
    biases: Array

    @classmethod
    def of(cls, convolutions: Sequence[tuple[Layer, Array, Array]]) -> Self:
        """From real weights of shape (outputs, channels, kernel, kernel), and biases."""
        layers, weights, biases, channels = [], [], [], convolutions[0][0].channels
        for layer, weight, bias in convolutions:
            spare = -layer.outputs % BLOCK
            filled = np.pad(weight, [(0, spare), (0, channels - layer.channels), (0, 0), (0, 0)]).transpose(0, 2, 3, 1)
            layers.append(layer._replace(channels=channels, outputs=len(filled)))
            weights.append(filled.reshape(len(filled) // BLOCK, BLOCK, -1, 2).transpose(0, 2, 1, 3).ravel())
            biases.append(np.pad(bias, (0, spare)))
            channels = len(filled)
        return cls(
            np.array(layers, np.int32),
            np.rint(np.concatenate(weights) * WEIGHT_ONE).clip(-32767, 32767).astype(np.int16),
            np.rint((np.concatenate(biases) * ONE + 0.5) * WEIGHT_ONE).astype(np.int32),
        )

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as arrays:
            return cls(arrays["layers"], _aligned(arrays["weights"]), arrays["biases"])

    def save(self, path: Path) -> None:
        np.savez(path, allow_pickle=False, **self._asdict())

    def run(self, picture: Array, cells: tuple[int, int] = (1, 1)) -> Array:
        """Real outputs for so many rows and columns of cells, from int16 values of shape (rows, columns, channels)."""
        out = np.empty((*cells, self.layers.item(-1, 1)), np.int16)
        forward(*self, picture, out)
        return out * np.float32(1 / ONE)
