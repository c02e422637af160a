"""Trains the follower and the verifier, on crops that the appliance's own code cuts."""

from random import Random
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from edge.extraction.hands import PALM_OUTPUTS, WINDOWS, weights
from edge.extraction.hands.follower import Palm
from edge.models.net import BLOCK, Net
from training.fit import convolutions, fit, predict
from training.hands.example import Example
from training.hands.guesses import GuessMaker, Reach


class Recipe(NamedTuple):
    layers: tuple[tuple[int, int, int, int], ...]
    reach: Reach
    batch: int


RECIPES = {
    "follower": Recipe(
        ((4, 2, 0, 16), (3, 2, 0, 48), (3, 1, 1, 48), (3, 1, 0, 64), (3, 1, 0, 64), (3, 1, 0, 128)),
        Reach(1.9, 2.6, (0.15, 0.3, 0.6, 0.9), 2.4),
        256,
    ),
    "verifier": Recipe(
        (
            (4, 2, 1, 16),
            (3, 2, 1, 32),
            (3, 1, 1, 32),
            (3, 2, 1, 64),
            (3, 1, 1, 64),
            (3, 2, 1, 96),
            (3, 1, 1, 96),
            (4, 1, 0, 128),
        ),
        Reach(1.4, 2.2, (0.15, 0.3, 0.55), 4.7),
        192,
    ),
}
# Of the growth, the centre, the tip, the hand's direction and the forearm's.
PLACING = torch.tensor((3, 1.2, 1.2, 0.6, 0.6, 1, 1, 0.6, 0.6)) * 0.25
MIRRORED = torch.tensor((1, 1, 1, -1, 1, -1, 1, -1, 1, -1, 1, 1))


def _losses(said: Tensor, wanted: Tensor) -> Tensor:
    """Of the odds of a hand, of its place, of holding and of being down. What is not known costs nothing."""
    known, wanted = ~wanted.isnan(), wanted.nan_to_num()
    odds = (functional.binary_cross_entropy_with_logits(said, wanted, reduction="none") * known).mean(dim=0)
    errors = (functional.smooth_l1_loss(said, wanted, reduction="none", beta=0.15) * known).mean(dim=0)
    return torch.stack([odds[0], errors[1:10] @ PLACING, 0.5 * odds[10], 0.3 * odds[11]])


class Batches:
    def __init__(self, name: str, examples: list[Example], chance: Random) -> None:
        self._window, self._recipe = WINDOWS[name], RECIPES[name]
        self._guesses = GuessMaker(examples, self._recipe.reach, Net.load(weights("finder")), chance)
        self._crops = np.empty(
            (self._recipe.batch, self._window.side, self._window.side, self._window.channels), np.int16
        )

    def run(self, net: nn.Module, mirrored: bool = False) -> tuple[Tensor, Tensor]:
        """What the net says of fresh guesses, and what it should say."""
        made = [self._guesses.make() for _ in self._crops]
        for crop, (example, guess, _) in zip(self._crops, made, strict=True):
            example.pyramid().cut_hand(guess, self._window.samples_a_radius, crop)
        said = predict(net, self._crops, mirrored).flatten(1)[:, :PALM_OUTPUTS] * (MIRRORED if mirrored else 1)
        for (example, guess, wanted), row in zip(made, said.tolist(), strict=True):
            if row[0] > -1.5 and not wanted[0]:
                turn = complex(*row[6:8]) / (abs(complex(*row[6:8])) + 1e-6) * np.exp(np.clip(row[1], -0.7, 0.7))
                self._guesses.remember(example, Palm(guess.centre + guess.axis * complex(*row[2:4]), guess.axis * turn))
        return said, torch.tensor([wanted for _, _, wanted in made])


def train_palm_net(name: str, examples: list[Example], steps: int) -> nn.Sequential:
    layers, batches = RECIPES[name].layers, Batches(name, examples, Random(1))
    net = nn.Sequential(*convolutions(WINDOWS[name].channels, layers), nn.Conv2d(layers[-1][-1], BLOCK, 1))
    return fit(net, steps, lambda step: _losses(*batches.run(net, step % 2 == 1)))


def report(name: str, net: nn.Module, examples: list[Example]) -> None:
    batches = Batches(name, examples, Random(2))
    with torch.no_grad():
        said, wanted = map(torch.cat, zip(*(batches.run(net) for _ in range(20)), strict=True))
    for output, what in ((0, "a hand"), (10, "holding"), (11, "down")):
        known = ~wanted[:, output].isnan()
        chances, truth = said[known, output].sigmoid(), wanted[known, output]
        right, sure = (chances > 0.5) == truth, (chances - 0.5).abs() > 0.4
        shares = (f"{each.float().mean():.3f}" for each in (truth, right, sure, right[sure]))
        print("{}, {}: true of {}; {} right; sure of {}, and then {} right".format(name, what, *shares))
    print(f"{name}: median error of the centre {(said - wanted)[:, 2:4].norm(dim=1).nanmedian():.2f} radii")
