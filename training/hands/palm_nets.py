"""Trains the follower and the verifier, on crops that the appliance's own code cuts."""

from random import Random
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from edge.extraction.hands.nets import PALM_OUTPUTS, WINDOWS, weights
from edge.extraction.hands.palm import Palm
from edge.models.net import BLOCK, Net
from training.fit import convolutions, fit, predict
from training.hands.example import Example, Part
from training.hands.guesses import GuessMaker, Reach


class Recipe(NamedTuple):
    layers: tuple[tuple[int, int, int, int], ...]
    reach: Reach
    batch: int
    outlining: float
    """The weight of the outlines in the loss."""


RECIPES = {
    "follower": Recipe(
        ((4, 2, 1, 16), (3, 2, 1, 32), (3, 1, 1, 48), (3, 2, 1, 80), (3, 1, 1, 64), (4, 1, 0, 128)),
        Reach(1.9, 2.6, (0.15, 0.3, 0.6, 0.9), 2.4),
        256,
        0.7,
    ),
    "verifier": Recipe(
        (
            (6, 4, 1, 32),
            (3, 1, 1, 32),
            (3, 2, 1, 64),
            (3, 1, 1, 64),
            (3, 1, 1, 64),
            (3, 2, 1, 112),
            (3, 1, 1, 112),
            (1, 1, 0, 96),
            (4, 1, 0, 160),
        ),
        Reach(1.4, 2.2, (0.15, 0.3, 0.55), 5),
        160,
        1.5,
    ),
}
LAST_MAP, PARTS = 4, 3  # the side of what the dense layer reads; other, arm and hand
# Of the growth, the centre, the tip, the hand's direction and the forearm's.
PLACING = torch.tensor((3, 1.2, 1.2, 0.6, 0.6, 1, 1, 0.6, 0.6)) * 0.25
MIRRORED = torch.tensor((1, 1, 1, -1, 1, -1, 1, -1, 1, -1, 1, 1))


def _losses(said: Tensor, wanted: Tensor) -> Tensor:
    """Of the odds of a hand, of its place, of holding and of being down. What is not known costs nothing."""
    known, wanted = ~wanted.isnan(), wanted.nan_to_num()
    odds = (functional.binary_cross_entropy_with_logits(said, wanted, reduction="none") * known).mean(dim=0)
    errors = (functional.smooth_l1_loss(said, wanted, reduction="none", beta=0.15) * known).mean(dim=0)
    return torch.stack([odds[0], errors[1:10] @ PLACING, 0.5 * odds[10], 0.3 * odds[11]])


class Outlining(nn.Module):  # type: ignore[misc]  # torch is not type-checked
    """A net that also outlines the hands and arms in its window, at half the resolution. Only training asks that."""

    def __init__(self, name: str) -> None:
        super().__init__()
        window, layers = WINDOWS[name], RECIPES[name].layers
        growth = window.side // 2 // LAST_MAP
        self.outliner = nn.Sequential(nn.Conv2d(layers[-2][-1], PARTS * growth**2, 1), nn.PixelShuffle(growth))
        self.net = nn.Sequential(*convolutions(window.channels, layers), nn.Conv2d(layers[-1][-1], BLOCK, 1))

    def forward(self, crops: Tensor) -> Tensor:
        features = self.net[:-4](crops)
        return torch.cat([self.net[-4:](features).flatten(1), self.outliner(features).flatten(1)], dim=1)


class Batches:
    def __init__(self, name: str, examples: list[Example], chance: Random) -> None:
        self._window, recipe = WINDOWS[name], RECIPES[name]
        self._guesses = GuessMaker(examples, recipe.reach, Net.load(weights("finder")), chance)
        side = self._window.side
        self._crops = np.empty((recipe.batch, side, side, self._window.channels), np.int16)
        self._parts = np.empty((recipe.batch, side // 2, side // 2), np.uint8)

    def run(self, net: Outlining, mirrored: bool = False) -> tuple[Tensor, Tensor, Tensor]:
        """What the net says of fresh guesses, what it should say, and the loss of its outlines."""
        made = [self._guesses.make() for _ in self._crops]
        for crop, parts, (example, guess, _) in zip(self._crops, self._parts, made, strict=True):
            middle, step = self._window.around(guess)
            example.pyramid().cut(middle, step, crop)
            example.cut_parts(middle, 2 * step, parts)
        outputs, parts = predict(net, self._crops, mirrored), torch.from_numpy(self._parts).long()
        said = outputs[:, :PALM_OUTPUTS] * (MIRRORED if mirrored else 1)
        outlines = outputs[:, BLOCK:].reshape(len(parts), PARTS, *parts.shape[1:])
        for (example, guess, wanted), row in zip(made, said.tolist(), strict=True):
            if row[0] > -1.5 and not wanted[0]:
                turn = complex(*row[6:8]) / (abs(complex(*row[6:8])) + 1e-6) * np.exp(np.clip(row[1], -0.7, 0.7))
                self._guesses.remember(example, Palm(guess.centre + guess.axis * complex(*row[2:4]), guess.axis * turn))
        loss = functional.cross_entropy(outlines, parts.flip(1) if mirrored else parts, ignore_index=Part.NOT_KNOWN)
        return said, torch.tensor([wanted for _, _, wanted in made]), loss


def train_palm_net(name: str, examples: list[Example], steps: int) -> Outlining:
    net, batches = Outlining(name), Batches(name, examples, Random(1))

    def losses(step: int) -> Tensor:
        said, wanted, outlining = batches.run(net, step % 2 == 1)
        return torch.cat([_losses(said, wanted), RECIPES[name].outlining * outlining[None]])

    return fit(net, steps, losses)


def report(name: str, net: Outlining, examples: list[Example]) -> None:
    batches = Batches(name, examples, Random(2))
    with torch.no_grad():
        said, wanted = map(torch.cat, zip(*(batches.run(net)[:2] for _ in range(20)), strict=True))
    for output, what in ((0, "a hand"), (10, "holding"), (11, "down")):
        known = ~wanted[:, output].isnan()
        chances, truth = said[known, output].sigmoid(), wanted[known, output]
        right, sure = (chances > 0.5) == truth, (chances - 0.5).abs() > 0.4
        shares = (f"{each.float().mean():.3f}" for each in (truth, right, sure, right[sure]))
        print("{}, {}: true of {}; {} right; sure of {}, and then {} right".format(name, what, *shares))
    print(f"{name}: median error of the centre {(said - wanted)[:, 2:4].norm(dim=1).nanmedian():.2f} radii")
