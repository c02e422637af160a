"""Makes the card nets: `python -m training.cards render`, then `finder`, then `reader`. See docs/cards.md."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import click
import cv2
import numpy as np
import torch

from edge.objects.cards import finder as finding
from training.cards import nets, samples, scenes
from training.cards.materials import training_materials
from training.export import fixed_point

FOR_CALIBRATION = 0.03
SCENES = click.option("--scenes", "store", type=Path, default="build/card-scenes.npz", show_default=True)
WEIGHTS = click.option("--weights", type=Path, default=finding.WEIGHTS.parent, help="The folder of the nets.")


@click.group()
def main() -> None:
    cv2.setNumThreads(1)
    torch.manual_seed(0)


@main.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--count", default=30000, show_default=True)
@SCENES
def render(data: Path, count: int, store: Path) -> None:
    """Render scenes. DATA holds card-art and photos/close."""
    rng, materials = np.random.default_rng(0), training_materials(data)
    widths = 48 * 2.9 ** rng.random(count)
    made = [scenes.render(rng, materials, width, 0.3 + width / 75 * rng.random() ** 2) for width in widths]
    store.parent.mkdir(parents=True, exist_ok=True)
    np.savez(
        store,
        jpegs=np.frombuffer(b"".join(scene.jpeg for scene in made), np.uint8),
        labels=np.array([tuple(label) for scene in made for label in scene.labels], scenes.LABEL_TYPE),
        ends=np.cumsum([(0, 0)] + [(len(scene.jpeg), len(scene.labels)) for scene in made], axis=0),
    )


def _load(store: Path) -> list[samples.Example]:
    with np.load(store) as saved:
        jpegs, labels, ends = saved["jpegs"], [scenes.Label(*row) for row in saved["labels"].tolist()], saved["ends"]
    stored = (scenes.Scene(jpegs[a[0] : b[0]].tobytes(), labels[a[1] : b[1]]) for a, b in pairwise(ends))
    return [samples.Example(scene.frame(), scene.labels) for scene in stored]


def _report(steps: Iterator[list[float]]) -> None:
    recent = []
    for step, losses in enumerate(steps, 1):
        recent.append(losses)
        if step % 500 == 0:
            click.echo(f"step {step}: losses {np.mean(recent, axis=0).round(3)}")
            recent.clear()


@main.command()
@click.option("--steps", default=16000, show_default=True)
@SCENES
@WEIGHTS
def finder(steps: int, store: Path, weights: Path) -> None:
    """Train the finder."""
    rng, examples, net = np.random.default_rng(1), _load(store), nets.finder()
    _report(nets.fit(net, lambda: samples.finder_batch(examples, rng, 24), nets.finder_losses, steps))
    fixed_point(net).save(weights / "finder.npz")


@main.command()
@click.option("--steps", default=16000, show_default=True)
@SCENES
@WEIGHTS
def reader(steps: int, store: Path, weights: Path) -> None:
    """Train and calibrate the reader, on true marks and on the finder's mistakes."""
    rng, examples, net = np.random.default_rng(2), _load(store), nets.reader()
    proposer, split = finding.Finder(weights / "finder.npz"), int(len(examples) * FOR_CALIBRATION)
    spare, taught = (
        (samples.true_places(part), list(samples.false_places(part, proposer, rng)))
        for part in (examples[:split], examples[split:])
    )
    _report(nets.fit(net, lambda: samples.reader_batch(*taught, rng, 128), nets.reader_losses, steps))
    nets.calibrate(net, *samples.reader_batch(*spare, rng, 12000)[:2])
    fixed_point(net).save(weights / "reader.npz")


main()
