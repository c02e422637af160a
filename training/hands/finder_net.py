"""Trains the finder, on turned and scaled squares of whole pictures."""

import cmath
import math
from random import Random

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from edge.extraction.hands.nets import FINDER_RADIUS, FINDER_STRIDE
from edge.extraction.pyramid import LOOKS
from edge.geometry import Array
from edge.models.net import BLOCK, ONE
from training.export import Context
from training.fit import convolutions, fit, predict
from training.hands.example import FRAMED, Example

SIDE, BATCH = 64, 96
CELLS = SIDE // FINDER_STRIDE
OWN_SIZES, OTHER_SIZES = 1.55, 2.6  # it must find hands within the first factor of its size, and may within the second
# Of each answer, in samples from the square's middle.
PLACES = np.add.outer(*np.outer((1j, 1), (np.arange(CELLS) - (CELLS - 1) / 2) * FINDER_STRIDE))
MIRRORED = torch.tensor((1, 1, 1, -1, 1, -1))[:, None, None]


def _cut(example: Example, chance: Random, crop: Array, wanted: Array, weights: Array) -> None:
    labels, size = example.labels, chance.uniform(-1, 1) * math.log(OWN_SIZES if chance.random() < 0.85 else 4)
    step = cmath.rect(max(labels.radius / FINDER_RADIUS * math.exp(size), 0.55), chance.randrange(4) * math.pi / 2)
    step *= cmath.rect(1, chance.uniform(0, 7) * (chance.random() < 0.5))
    spare = [
        max(cells - SIDE * abs(step), 0) / 2 + 6 * abs(step) for cells in (example.columns, example.planes.shape[1])
    ]
    middle = complex(example.columns, example.planes.shape[1]) / 2 + complex(
        *(chance.uniform(-1, 1) * s for s in spare)
    )
    example.pyramid().cut(middle, step, crop)
    # In use, the light is relative to a whole picture's, which can be anything.
    crop[..., 0] += int(chance.gauss(0, 0.35) * ONE) * (crop[..., 3] == 0).astype(np.int16)
    wanted[:], weights[:] = 0, 1
    hands = [
        ((hand.centre - middle) / step - PLACES, hand.axis / step, hand in labels.hands)
        for hand in labels.hands + labels.doubtful
    ]
    for offsets, axis, _ in hands:
        if abs(math.log(abs(axis) / FINDER_RADIUS)) < math.log(OTHER_SIZES):
            weights[np.abs(offsets) < 1.9 * max(abs(axis), FINDER_RADIUS)] = 0
    for offsets, axis, sure in hands:
        growth = math.log(abs(axis) / FINDER_RADIUS)
        if sure and abs(growth) < math.log(OWN_SIZES):
            on_it, way = np.abs(offsets) < FINDER_STRIDE, axis / abs(axis)
            shifts = offsets[on_it] / FINDER_RADIUS
            wanted[:, on_it] = np.broadcast_arrays(1, growth, shifts.real, shifts.imag, way.real, way.imag)
            weights[on_it] = 3


def train_finder(examples: list[Example], steps: int) -> nn.Sequential:
    net = nn.Sequential(
        *convolutions(LOOKS, ((4, 2, 1, 16), (3, 2, 1, 32), (3, 1, 1, 32))),
        Context(*convolutions(32, ((3, 2, 1, 48), (3, 1, 1, 48), (3, 1, 1, 48), (1, 1, 0, 32)))),
        *convolutions(32, ((3, 1, 1, 32),)),
        nn.Conv2d(32, BLOCK, 1),
    )
    nn.init.constant_(net[-1].bias[:1], -3)
    chance, crops = Random(1), np.empty((BATCH, SIDE, SIDE, LOOKS), np.int16)
    wanted, weights = np.empty((BATCH, 6, CELLS, CELLS), np.float32), np.empty((BATCH, CELLS, CELLS), np.float32)

    def losses(step: int) -> Tensor:
        for parts in zip(crops, wanted, weights, strict=True):
            example = chance.choice(examples)
            _cut(example.framed(chance) if chance.random() < FRAMED else example, chance, *parts)
        said, truth = predict(net, crops, step % 2 == 1)[:, :6], torch.from_numpy(wanted)
        said = said.flip(2) * MIRRORED if step % 2 else said
        odds = functional.binary_cross_entropy_with_logits(
            said[:, 0], truth[:, 0], torch.from_numpy(weights), reduction="sum"
        )
        errors = functional.smooth_l1_loss(said[:, 1:], truth[:, 1:], reduction="none", beta=0.2) * truth[:, :1]
        return torch.stack([odds, 0.8 * errors.sum()]) / (10 * BATCH)

    return fit(net, steps, losses)
