"""Trains both chip nets on our own renders: `python -m training.chips.train DATA`, about 15 minutes of one core.

DATA holds `card-art` (public domain) and `photos/close` (Apache-2.0), which serve only as things that are not chips.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from torch import nn
from torch.nn import functional

from edge.geometry import Array, Image
from edge.objects.chips.net import COLOR, JUDGE, LEAN, LOG_RADIUS, OFFSET, SCORE, SCOUT, STRIDE, white_of
from training.chips.clutter import chip_set
from training.chips.examples import UNSURE, for_judge, for_scout
from training.chips.scenes import TRAINING_DESIGNS, busy_scene, tidy_scene
from training.export import fixed_point

BUSY_SCENES, TIDY_SCENES = 11_000, 6_000
SCOUT_STEPS, JUDGE_STEPS, POLISH_STEPS = 6_000, 14_000, 11_000
CROP = 96
Tensor = Any
Batches = Iterator[tuple[Tensor, Tensor]]


def layer(inputs: int, outputs: int, stride: int = 1, dilation: int = 1) -> list[Any]:
    convolution = nn.Conv2d(inputs, outputs, 2 + stride, stride, dilation, dilation, bias=False)
    return [convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)]


def scout_net() -> Any:
    body = [*layer(3, 16, 2), *layer(16, 32, 2), *layer(32, 32), *layer(32, 32, dilation=2), *layer(32, 32)]
    head = nn.Conv2d(32, LOG_RADIUS + 1, 1)
    head.bias.data[SCORE] = -4
    return nn.Sequential(*body, head)


def judge_net() -> Any:
    body = [*layer(3, 24, 2), *layer(24, 32, 2), *layer(32, 48), *layer(48, 48, 2), nn.Flatten()]
    return nn.Sequential(*body, nn.Linear(48 * 25, 128), nn.BatchNorm1d(128), nn.ReLU(), nn.Linear(128, COLOR.stop))


def read(path: Path, width: int, mode: int = cv2.IMREAD_COLOR) -> Image:
    picture = np.asarray(cv2.imread(str(path), mode))
    size = width, width * picture.shape[0] // picture.shape[1]
    return np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_AREA), np.uint8)


def card(path: Path) -> Image:
    art = read(path, 128, cv2.IMREAD_UNCHANGED)
    paper = np.full_like(art, 255)
    paper[..., :3] = 245 + (art[..., :3] - 245.0) * (art[..., 3:] / 255)
    return paper


def lights(rng: np.random.Generator, count: int = 4000) -> Image:
    """Look-up tables for other exposures, white balances, tone curves and haze."""
    warmth, tint = rng.normal(0, 1, (2, count)) * rng.choice([0.04, 0.1, 0.25], count)
    gains = np.exp(np.column_stack([-warmth, 0.3 * tint, warmth]) - np.abs(warmth)[:, None])
    gains *= np.minimum(rng.uniform(0.35, 1.5, (count, 1)), rng.uniform(0.9, 1.3, (count, 1)))
    curves = np.linspace(0, 1, 256)[:, None] ** rng.lognormal(0, 0.15, (count, 1, 1)) * gains[:, None]
    return np.asarray(255 * (curves + rng.uniform(-0.06, 0.08, (count, 1, 1))).clip(0, 1), np.uint8)[:, None]


def scout_batches(rng: np.random.Generator, pictures: Image, wanted: Array) -> Batches:
    cells, tables = CROP // STRIDE, lights(rng)
    limits = len(pictures), wanted.shape[1] - cells + 1, wanted.shape[2] - cells + 1, len(tables)
    while True:
        crops = rng.integers(limits, size=(32, 4))
        shown = [cv2.LUT(pictures[n, STRIDE * y :, STRIDE * x :][:CROP, :CROP], tables[k]) for n, y, x, k in crops]
        answers = np.stack([wanted[n, y : y + cells, x : x + cells] for n, y, x, _ in crops])
        yield torch.from_numpy(np.stack(shown)) / 255, torch.from_numpy(answers).float()


def judge_batches(rng: np.random.Generator, portraits: Image, wanted: Array) -> Batches:
    tables = lights(rng)
    while True:
        picks = rng.integers((len(portraits), len(tables)), size=(128, 2))
        shown, answers = [cv2.LUT(portraits[n], tables[k]) for n, k in picks], wanted[picks[:, 0]]
        whites = torch.tensor([white_of(one) for one in shown])[:, None, None, None]
        stacked = np.stack(shown)
        for _ in range(rng.integers(4)):
            stacked, answers[:, OFFSET] = np.rot90(stacked, axes=(1, 2)), answers[:, OFFSET][:, ::-1] * (1, -1)
        if rng.random() < 0.5:
            stacked, answers[:, OFFSET] = stacked[:, ::-1], answers[:, OFFSET] * (1, -1)
        yield torch.from_numpy(stacked.copy()) / whites, torch.from_numpy(answers)


def loss_of(output: Tensor, wanted: Tensor) -> Tensor:
    score, truth = output[..., SCORE], wanted[..., SCORE]
    errors = functional.binary_cross_entropy_with_logits(score, truth.clamp(min=0), reduction="none")
    near, answers = output[truth != 0], wanted[truth != 0]
    loss = (
        2 * (errors * (truth != UNSURE)).sum() / (truth == 1).sum()
        + functional.l1_loss(near[:, OFFSET], answers[:, OFFSET])
        + 2 * functional.l1_loss(near[:, LOG_RADIUS], answers[:, LOG_RADIUS])
    )
    if output.shape[-1] > LEAN:
        loss += 3 * functional.mse_loss(near[:, LEAN], answers[:, LEAN])
        loss += 0.7 * functional.cross_entropy(near[:, COLOR], answers[:, COLOR.start].long())
    return loss


def fit(net: Any, batches: Batches, steps: int, rate: float = 6e-3) -> None:
    net.to(memory_format=torch.channels_last).train()
    optimiser = torch.optim.AdamW(net.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, total_steps=steps, pct_start=0.08)
    recent = 0.0
    for step, (shown, answers) in zip(range(1, steps + 1), batches, strict=False):
        with torch.autocast("cpu", torch.bfloat16):
            output = net(shown.permute(0, 3, 1, 2) - 0.5)
        loss = loss_of(output.movedim(1, -1).float(), answers)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        recent += (loss.item() - recent) / 100
        if step % 1000 == 0:
            print(f"step {step}: loss {recent:.3f}", flush=True)


def polish(judge: Any, rng: np.random.Generator, cards: list[Image], portraits: Image, verdicts: Array) -> None:
    """A second round, with tidy tables beside the busy ones, and more plain chips, which most resemble buttons."""
    designs = [*TRAINING_DESIGNS, *2 * [design for design in TRAINING_DESIGNS if chip_set(design).plain]]
    tidy, answers = for_judge([tidy_scene(BUSY_SCENES + seed, designs, cards) for seed in range(TIDY_SCENES)], [])
    batches = judge_batches(rng, np.concatenate([portraits, tidy, tidy]), np.concatenate([verdicts, answers, answers]))
    fit(judge, batches, POLISH_STEPS, rate=3e-3)


def main(data: Path) -> None:
    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    cards = [card(path) for path in sorted(data.glob("card-art/*.png"))]
    photos = [read(path, 560) for path in sorted(data.glob("photos/close/t*/*.[jJ][pP][gG]"))]
    scenes = [busy_scene(seed, TRAINING_DESIGNS, cards, photos) for seed in range(BUSY_SCENES)]
    scout, judge = scout_net(), judge_net()
    fit(scout, scout_batches(rng, *for_scout(scenes)), SCOUT_STEPS)
    fixed_point(scout).save(SCOUT)
    portraits, verdicts = for_judge(scenes, photos)
    fit(judge, judge_batches(rng, portraits, verdicts), JUDGE_STEPS)
    polish(judge, rng, cards, portraits, verdicts)
    fixed_point(judge).save(JUDGE)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
