"""Turns a trained torch net into the fixed-point form that the appliance runs."""

from collections.abc import Iterator
from math import isqrt

from torch import Tensor, nn
from torch.nn import functional

from edge.geometry import Array
from edge.models.net import Layer, Net

Convolution = tuple[Layer, Array, Array]


class Context(nn.Sequential):  # type: ignore[misc]  # torch is not type-checked
    """Adds what its layers see at half the resolution."""

    def forward(self, features: Tensor) -> Tensor:
        return features + functional.interpolate(super().forward(features), scale_factor=2)


def fixed_point(net: nn.Sequential) -> Net:
    """Every convolution and linear layer but the last must be followed by a ReLU, with or without a batch norm."""
    convolutions: list[Convolution] = []
    _add(net, convolutions)
    return Net.of(convolutions)


def _add(module: nn.Module, done: list[Convolution]) -> None:
    first = len(done)
    for part in module.children():
        _add(part, done)
    if isinstance(module, Context):
        done[first] = done[first][0]._replace(forks=True), *done[first][1:]
        done[-1] = done[-1][0]._replace(joins=True), *done[-1][1:]
    elif isinstance(module, nn.Conv2d):
        shape = (each[0] for each in (module.kernel_size, module.stride, module.padding, module.dilation))
        weight, bias = _parameters(module)
        done.append((Layer(module.in_channels, module.out_channels, *shape), weight, bias))
    elif isinstance(module, nn.Linear):
        (weight, bias), channels = _parameters(module), done[-1][0].outputs
        side = isqrt(module.in_features // channels)
        done.append((Layer(channels, len(bias), side), weight.reshape(len(bias), channels, side, side), bias))
    elif isinstance(module, nn.BatchNorm1d | nn.BatchNorm2d):
        (layer, weight, bias), (gain, shift) = done[-1], _parameters(module)
        gain = gain / (module.running_var.numpy() + module.eps) ** 0.5
        done[-1] = layer, weight * gain[:, None, None, None], (bias - module.running_mean.numpy()) * gain + shift


def _parameters(module: nn.Module) -> Iterator[Array]:
    yield module.weight.detach().numpy()
    yield (module.weight.new_zeros(len(module.weight)) if module.bias is None else module.bias).detach().numpy()
