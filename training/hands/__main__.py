"""Makes the hand nets from nothing, and writes them, in fixed point, into the package.

    python -m training.hands [finder] [follower] [verifier]

Renders, labels and examples are kept under build/training, and a later run starts from those that are there.
"""

import pickle
import sys
from collections.abc import Iterator
from itertools import islice
from random import Random

import cv2
import torch

from edge.extraction.hands.nets import weights
from training.export import fixed_point
from training.hands.example import Example
from training.hands.finder_net import train_finder
from training.hands.flat import flat_examples
from training.hands.palm_nets import report, train_palm_net
from training.hands.real import backdrops, real_examples
from training.hands.solid import solid_examples
from training.hands.teacher import photos
from training.sources import WORK
from training.world.compose import Composer
from training.world.render import render_layers

LAYERS, LAYERS_HELD_OUT = 8000, 200
EXAMPLES = {"solid": 80_000, "real": 24_000, "flat": 12_000, "held-out": 2000}
STEPS = {"finder": 8000, "follower": 30_000, "verifier": 16_000}


def endless_examples(kind: str) -> Iterator[Example]:
    """Those that are held out show people and poses that are in no other."""
    chance = Random(kind)
    if kind == "flat":
        return flat_examples(chance)
    if kind == "real":
        return real_examples(photos(), Composer(backdrops(photos(), chance), chance), chance)
    render_layers(WORK / "layers", LAYERS)
    files = sorted((WORK / "layers").iterdir(), key=lambda file: file.stem.partition("-")[2])
    files = files[LAYERS_HELD_OUT:] if kind == "solid" else files[:LAYERS_HELD_OUT]
    return solid_examples(files, backdrops(photos(), chance), chance)


def examples(kind: str) -> list[Example]:
    """Written one by one, so that they and the renders need not fit in memory together."""
    path = WORK / f"hands-{kind}.pickle"
    if not path.exists():
        WORK.mkdir(parents=True, exist_ok=True)
        with path.with_suffix(".part").open("wb") as out:
            for example in islice(endless_examples(kind), EXAMPLES[kind]):
                pickle.dump(example, out)
        path.with_suffix(".part").rename(path)
    with path.open("rb") as file:
        return [pickle.load(file) for _ in range(EXAMPLES[kind])]


def main() -> None:
    cv2.setNumThreads(1)
    torch.manual_seed(1)
    learned_from = examples("solid") + examples("real") + examples("flat")
    for name in sys.argv[1:] or STEPS:
        if name == "finder":
            net = train_finder(learned_from, STEPS[name])
        else:
            outlining = train_palm_net(name, learned_from, STEPS[name])
            report(name, outlining, examples("held-out"))
            net = outlining.net
        fixed_point(net).save(weights(name))


if __name__ == "__main__":
    main()
