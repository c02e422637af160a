"""Makes both card nets from nothing: `python -m training.cards DATA`. See docs/cards.md."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import click
import cv2
import numpy as np
import torch

from edge.objects.cards.finder import WEIGHTS, Finder
from training.cards import nets, samples, scenes
from training.cards.materials import training_materials
from training.export import fixed_point
from training.fit import fit

SCENES, FINDER_STEPS, READER_STEPS, CALIBRATION_CROPS = 30000, 16000, 48000, 12000
FOR_CALIBRATION = 0.04
"""A share of the scenes."""


def _render(data: Path, count: int) -> Iterator[samples.Example]:
    rng, materials = np.random.default_rng(0), training_materials(data)
    for width in 48 * 2.7 ** rng.random(count):
        softness = 0.3 + width / 75 * rng.random() ** 2
        scene = scenes.render(rng, materials, width, softness)
        yield samples.Example(scene.frame(), scene.labels)


def _train_finder(examples: Sequence[samples.Example], size: float) -> torch.nn.Sequential:
    rng, net = np.random.default_rng(1), nets.finder()

    def losses(step: int) -> torch.Tensor:
        return nets.losses_on(net, samples.finder_batch(examples, rng, 24), nets.finder_losses)

    return fit(net, round(FINDER_STEPS * size), losses)


def _train_reader(examples: Sequence[samples.Example], finder: Finder, size: float) -> torch.nn.Sequential:
    """On true marks and on the finder's mistakes."""
    rng, net, split = np.random.default_rng(2), nets.reader(), int(len(examples) * FOR_CALIBRATION)
    spare, taught = (
        (samples.true_places(part), list(samples.false_places(part, finder, rng)))
        for part in (examples[:split], examples[split:])
    )

    def losses(step: int) -> torch.Tensor:
        return nets.losses_on(net, samples.reader_batch(*taught, rng, 128), nets.reader_losses)

    fit(net, round(READER_STEPS * size), losses)
    nets.calibrate(net, *samples.reader_batch(*spare, rng, round(CALIBRATION_CROPS * size))[:2])
    return net


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--size", default=1.0, show_default=True, help="Scales the number of scenes and of steps.")
@click.option(
    "--weights", type=click.Path(exists=True, path_type=Path), default=WEIGHTS.parent, help="The nets' folder."
)
@click.option("--keep-finder", is_flag=True, help="Train only the reader, against the finder that is there.")
def main(data: Path, size: float, weights: Path, keep_finder: bool) -> None:
    """Render scenes, then train the finder and the reader. DATA holds card-art and photos/close."""
    cv2.setNumThreads(1)
    torch.manual_seed(0)
    examples = list(_render(data, round(SCENES * size)))
    if not keep_finder:
        fixed_point(_train_finder(examples, size)).save(weights / "finder.npz")
    fixed_point(_train_reader(examples, Finder(weights / "finder.npz"), size)).save(weights / "reader.npz")


main()
