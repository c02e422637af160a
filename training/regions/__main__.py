"""Makes the net for settled regions from nothing, and writes it, in fixed point, into the package.

    python -m training.regions

Renders are kept under build/training, and shared with `training.hands`.
"""

import cmath
from itertools import accumulate, islice
from random import Random

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from edge.extraction.pyramid import LOOKS_AND_CHANGE
from edge.extraction.regions import BACKWARD, WEIGHTS, Happening, chances, windows
from edge.geometry import Array
from edge.models.net import ONE
from training.export import fixed_point
from training.fit import PRECISION, convolutions, fit, forward
from training.hands.real import backdrops
from training.hands.teacher import photos
from training.regions.examples import Region, Stage, regions
from training.sources import WORK
from training.world.changes import rendered_changes
from training.world.layer import Layer
from training.world.render import render_layers

TABLES, PEOPLE, HELD_OUT = 1500, 1500, 60
EXAMPLES, EXAMPLES_HELD_OUT, STEPS, BATCH = 160_000, 5000, 12_000, 160
LAYERS = (4, 2, 1, 32), (3, 2, 1, 48), (3, 1, 1, 48), (3, 2, 1, 64), (3, 1, 1, 64), (3, 2, 1, 96), (3, 1, 0, 128)


def cut(region: Region, turn: complex = 1) -> list[Array]:
    return windows(region.grids[0], region.grids[1], region.columns, 0, region.box, turn)


def train(examples: list[Region]) -> nn.Sequential:
    net = nn.Sequential(*convolutions(2 * LOOKS_AND_CHANGE, LAYERS), nn.Conv2d(LAYERS[-1][-1], len(Happening), 1))
    chance = Random(1)
    # Most regions are scraps of a few cells. Whole things and whole arms must not drown in them.
    weights = list(accumulate(min(max(each.box.width, each.box.height), 50) for each in examples))

    def shown(region: Region) -> tuple[Array, Happening]:
        angle = chance.randrange(4) * cmath.pi / 2 + chance.uniform(0, 7) * (chance.random() < 0.3)
        pair = cut(region, cmath.rect(chance.uniform(0.9, 1.12), angle))
        if chance.random() < 0.5:
            return np.dstack(pair[::-1]), BACKWARD[region.happening]
        return np.dstack(pair), region.happening

    def losses(_: int) -> Tensor:
        pairs, wanted = zip(*map(shown, chance.choices(examples, cum_weights=weights, k=BATCH)), strict=True)
        seen = torch.from_numpy(np.stack(pairs)).to(PRECISION).div_(ONE)
        said = forward(net, seen.permute(0, 3, 1, 2)).flatten(1)
        return functional.cross_entropy(said, torch.tensor(wanted))[None]

    return fit(net, STEPS, losses)


def report(examples: list[Region]) -> None:
    """Of the net as it is shipped."""
    said, truth = np.array([chances(*cut(each)) for each in examples]), np.array([each.happening for each in examples])
    for kind in Happening:
        counts = np.bincount(said[truth == kind].argmax(axis=1), minlength=len(Happening))
        print(f"{kind.name.lower():8}", *(f"{count:5}" for count in counts))
    right, sure = said.argmax(axis=1) == truth, said.max(axis=1) > 0.9
    print(f"{right.mean():.3f} right; sure of {sure.mean():.3f}, and then {right[sure].mean():.3f} right")


def main() -> None:
    cv2.setNumThreads(1)
    torch.manual_seed(1)
    render_layers(WORK / "layers", PEOPLE)
    files = sorted((WORK / "layers").glob("person-*"))
    people = [Layer.load(file) for file in files if int(file.stem.partition("-")[2]) < PEOPLE]
    tables, chance = rendered_changes(WORK / "changes", TABLES), Random(0)
    grounds = backdrops(photos(), chance)
    learned_from, held_out = (
        list(islice(regions(Stage(tables[part], people[part], grounds, chance), chance), count))
        for part, count in ((slice(HELD_OUT, None), EXAMPLES), (slice(HELD_OUT), EXAMPLES_HELD_OUT))
    )
    fixed_point(train(learned_from)).save(WEIGHTS)
    report(held_out)


if __name__ == "__main__":
    main()
