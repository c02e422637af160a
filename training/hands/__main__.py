"""Makes the hand nets from nothing, and writes them, in fixed point, into the package.

    python -m training.hands [finder] [follower] [verifier]

Renders, labels and examples are kept under build/training, and a later run starts from those that are there.
"""

import pickle
import sys
from itertools import islice
from random import Random

import cv2
import torch

from edge.extraction.hands import weights
from training.export import fixed_point
from training.hands.example import Example
from training.hands.finder_net import train_finder
from training.hands.flat import flat_examples
from training.hands.palm_nets import report, train_palm_net
from training.hands.real import backdrops, real_examples
from training.hands.solid import solid_examples
from training.hands.teacher import photos
from training.sources import WORK
from training.world.render import render_layers

LAYERS, LAYERS_HELD_OUT = 8000, 200
EXAMPLES = {"solid": 64_000, "real": 16_000, "flat": 7000, "held-out": 2000}
STEPS = {"finder": 5000, "follower": 12_000, "verifier": 15_000}


def examples(kind: str) -> list[Example]:
    """Those that are held out show people and poses that are in no other."""
    path, chance = WORK / f"hands-{kind}.pickle", Random(kind)
    if not path.exists():
        if kind in ("real", "flat"):
            endless = real_examples(photos(), chance) if kind == "real" else flat_examples(chance)
        else:
            render_layers(WORK / "layers", LAYERS)
            files = sorted((WORK / "layers").iterdir(), key=lambda file: file.stem.partition("-")[2])
            files = files[LAYERS_HELD_OUT:] if kind == "solid" else files[:LAYERS_HELD_OUT]
            endless = solid_examples(files, backdrops(photos(), chance), chance)
        made = list(islice(endless, EXAMPLES[kind]))
        with path.open("wb") as out:
            pickle.dump(made, out)
        return made
    with path.open("rb") as file:
        return list(pickle.load(file))


def main() -> None:
    cv2.setNumThreads(1)
    torch.manual_seed(1)
    learned_from = examples("solid") + examples("real") + examples("flat")
    for name in sys.argv[1:] or STEPS:
        if name == "finder":
            net = train_finder(learned_from, STEPS[name])
        else:
            net = train_palm_net(name, learned_from, STEPS[name])
            report(name, net, examples("held-out"))
        fixed_point(net).save(weights(name))


if __name__ == "__main__":
    main()
