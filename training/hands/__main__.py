"""Renders examples, trains the palm net and writes it, in fixed point, into the package."""

import cv2
import torch
from torch import Tensor, nn
from torch.nn import functional

from edge.extraction.hands import CHANNELS, OUTPUTS, WEIGHTS
from edge.models.net import ONE, Net
from training.export import fixed_point
from training.hands.examples import STORED_SHIFT, examples

LAYERS = ((4, 2, 16), (3, 2, 32), (3, 1, 48), (3, 1, 48), (3, 1, 96), (1, 1, 16))  # kernel, stride, outputs
DRAFT, FINAL = (300_000, 4), (600_000, 12)  # examples, of 8 kB each, and epochs
BATCH = 256
# Of the growth, the centre, the tip, the hand's direction and the forearm's.
LOSS_WEIGHTS = (3, 1.2, 1.2, 0.6, 0.6, 1, 1, 1, 1)
MIRRORED = (1, 1, 1, -1, 1, -1, 1, -1, 1, -1)


def build() -> nn.Sequential:
    net, channels = nn.Sequential(), CHANNELS
    for kernel, stride, outputs in LAYERS:
        net.extend([nn.Conv2d(channels, outputs, kernel, stride), nn.BatchNorm2d(outputs), nn.ReLU()])
        channels = outputs
    return net[:-2].to(memory_format=torch.channels_last)


def predict(net: nn.Module, crops: Tensor) -> Tensor:
    with torch.autocast("cpu", torch.bfloat16):
        said: Tensor = net(crops.permute(0, 3, 1, 2).bfloat16() * ((1 << STORED_SHIFT) / ONE))
    return said.float().flatten(1)[:, :OUTPUTS]


def loss(said: Tensor, wanted: Tensor) -> Tensor:
    errors = functional.smooth_l1_loss(said[:, 1:], wanted[:, 1:], reduction="none", beta=0.15)
    placing = (errors @ torch.tensor(LOSS_WEIGHTS) * wanted[:, 0]).mean()
    return functional.binary_cross_entropy_with_logits(said[:, 0], wanted[:, 0]) + 0.4 * placing


def train(crops: Tensor, targets: Tensor, epochs: int) -> nn.Sequential:
    net, steps = build(), epochs * (len(crops) // BATCH)
    optimiser = torch.optim.AdamW(net.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, total_steps=steps, pct_start=0.1)
    for epoch in range(epochs):
        total = 0.0
        for step, batch in enumerate(torch.randperm(len(crops))[: len(crops) // BATCH * BATCH].view(-1, BATCH)):
            seen, wanted = crops[batch], targets[batch]
            if step % 2:
                seen, wanted = seen.flip(1), wanted * torch.tensor(MIRRORED)
            optimiser.zero_grad()
            error = loss(predict(net, seen), wanted)
            torch.autograd.backward(error)
            optimiser.step()
            schedule.step()
            total += error.item()
        print(f"epoch {epoch + 1}: loss {total * epochs / steps:.4f}", flush=True)
    return net.eval()


def report(net: nn.Module) -> None:
    crops, targets = map(torch.from_numpy, examples(10_000, seed=0))
    with torch.no_grad():
        said = predict(net, crops)
    there, claimed = targets[:, 0] > 0, said[:, 0] > 0
    error = (said - targets)[there, 2:4].norm(dim=1).median()
    found, false = claimed[there].float().mean(), claimed[~there].float().mean()
    print(f"fresh crops: {found:.3f} of hands are taken for hands, and {false:.3f} of the others")
    print(f"median error of the centre: {error:.2f} radii")


def learn(count: int, epochs: int, draft: Net | None = None) -> nn.Sequential:
    crops, targets = examples(count, count, draft)
    return train(torch.from_numpy(crops), torch.from_numpy(targets), epochs)


def main() -> None:
    cv2.setNumThreads(1)
    torch.manual_seed(1)
    net = learn(*FINAL, draft=fixed_point(learn(*DRAFT)))
    report(net)
    fixed_point(net).save(WEIGHTS)


if __name__ == "__main__":
    main()
