"""The two nets, their losses, and the loop that fits them."""

from collections.abc import Callable, Iterator, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from edge.geometry import Array
from edge.objects.cards import patch
from training.export import Context

CLASSES = (patch.KIND, patch.RANK, patch.SUIT, patch.CORNER)


def _layer(inputs: int, outputs: int, stride: int = 1, kernel: int = 3) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, (kernel - 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def finder() -> nn.Sequential:
    card = Context(_layer(48, 64, 2), _layer(64, 64), _layer(64, 48))
    corner = Context(_layer(32, 48, 2), _layer(48, 48), card, _layer(48, 48), _layer(48, 32, kernel=1))
    head = nn.Conv2d(64, patch.DIRECTION.stop, 1)
    head.bias = nn.Parameter(torch.tensor([-4.0] * patch.HEAT.stop + [0.0] * (head.out_channels - patch.HEAT.stop)))
    return nn.Sequential(_layer(3, 16, 2, 4), _layer(16, 32, 2), _layer(32, 32), corner, _layer(32, 64, kernel=1), head)


def reader() -> nn.Sequential:
    return nn.Sequential(
        *(_layer(3, 32, 2, 4), _layer(32, 48, 2), _layer(48, 48), _layer(48, 64, 2), _layer(64, 64)),
        *(_layer(64, 96, 2), nn.Flatten(), nn.Linear(96 * (patch.CROP // 16) ** 2, 160, bias=False)),
        *(nn.BatchNorm1d(160), nn.ReLU(), nn.Linear(160, patch.NUDGE.stop)),
    )


def finder_losses(output: Tensor, target: Tensor, weight: Tensor) -> Tensor:
    """CenterNet's focal loss on the heat, then the offset, sizes and direction around each mark."""
    logit, heat = output[:, patch.HEAT], target[:, patch.HEAT]
    peak, chance = heat == 1, logit.sigmoid()
    missed = -functional.logsigmoid(logit) * (1 - chance) ** 2
    false = -functional.logsigmoid(-logit) * chance**2 * (1 - heat) ** 4 * weight[:, patch.HEAT]
    near = weight[:, 2] > 0
    said, true, share = output.movedim(1, -1)[near], target.movedim(1, -1)[near], weight[:, 2][near]
    offset, sizes = ((said[:, part] - true[:, part]).abs().sum(1) for part in (patch.OFFSET, patch.LOG_SIZES))
    direction = functional.cross_entropy(said[:, patch.DIRECTION], true[:, patch.DIRECTION], reduction="none")
    poses = torch.stack([0.4 * offset, 1.5 * sizes, 0.6 * direction]) @ share / share.sum()
    return torch.cat([(torch.where(peak, missed, false).sum() / peak.sum())[None], poses])


def reader_losses(output: Tensor, classes: Tensor, nudges: Tensor) -> Tensor:
    losses = [functional.cross_entropy(output[:, part], classes[:, n]) for n, part in enumerate(CLASSES)]
    real = classes[:, 0] != patch.NEITHER
    return torch.stack([*losses[:3], 0.3 * losses[3], 3 * (output[real, patch.NUDGE] - nudges[real]).abs().mean()])


def _matrices(net: nn.Sequential) -> list[Tensor]:
    return [weight for weight in net[:-1].parameters() if weight.ndim > 1]


def _optimisers(net: nn.Sequential) -> tuple[list[torch.optim.Optimizer], list[Tensor]]:
    """Muon, which needs far fewer steps than Adam, takes only matrices: it gets flat views of the kernels."""
    flat = [weight.detach().movedim(1, -1).view(len(weight), -1) for weight in _matrices(net)]
    rest = [*(weight for weight in net[:-1].parameters() if weight.ndim == 1), *net[-1].parameters()]
    muon = torch.optim.Muon(flat, lr=0.006, weight_decay=0.05, adjust_lr_fn="match_rms_adamw")
    return [muon, torch.optim.AdamW(rest, lr=0.004, weight_decay=0.01)], flat


def fit(
    net: nn.Sequential, batch: Callable[[], Sequence[Array]], losses: Callable[..., Tensor], steps: int
) -> Iterator[list[float]]:
    """Yields each step's losses."""
    torch.nn.utils.convert_conv2d_weight_memory_format(net, torch.channels_last)
    optimisers, flat = _optimisers(net)
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(each, lambda step: min((step + 1) / 60, 1.25 * (1 - step / steps), 1))
        for each in optimisers
    ]
    for _ in range(steps):
        inputs, *targets = map(torch.from_numpy, batch())
        with torch.autocast("cpu", torch.bfloat16):
            output = net(inputs.contiguous(memory_format=torch.channels_last))
        parts = losses(output.float(), *targets)
        net.zero_grad()
        torch.autograd.backward(parts.sum())
        for view, weight in zip(flat, _matrices(net), strict=True):
            view.grad = weight.grad if weight.grad is None else weight.grad.movedim(1, -1).reshape(view.shape)
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            schedule.step()
        yield parts.tolist()


def calibrate(net: nn.Sequential, inputs: Array, classes: Array) -> None:
    """Scales each group of the reader's outputs by the temperature that best fits scenes it has not learned."""
    net.eval().requires_grad_(False)
    output = torch.cat([net(part) for part in torch.from_numpy(inputs).split(256)])
    scales, last = torch.linspace(0.4, 1.5, 56), net.get_submodule(str(len(net) - 1))
    for part, true in zip(CLASSES, torch.from_numpy(classes).T, strict=True):
        best = scales[torch.stack([functional.cross_entropy(output[:, part] * each, true) for each in scales]).argmin()]
        for weight in last.parameters():
            weight[part] *= best
