"""The pixel kernels again, written plainly in NumPy and wide integers."""

import numpy as np

from edge.native.marks import CHANGED, MOVING, SHADED


def shrink(plane, across, down, rows, columns):
    blocks = plane[: rows * down, : columns * across].astype(int).reshape(rows, down, columns, across)
    return (blocks[:, [down // 4, 3 * down // 4]].sum(axis=(1, 3)) + across) // (2 * across)


def compare(now, before, background, texture, clocks, black, noise, ticks, drift):
    """The new background, clocks and marks."""
    now, before, background, texture, clocks = (a.astype(int) for a in (now, before, background, texture, clocks))
    moving = abs(now - before).sum(axis=0) > 2 * noise + texture // 8 + 10
    light, back_light = (np.maximum(picture[0] - black, 0) // 2 + 3 for picture in (now, background))
    tint = (abs((now[1:] - 128) * back_light // 2 - (background[1:] - 128) * light // 2) // 2).sum(axis=0)
    changed = tint > np.maximum(light, back_light) * (noise // 2 + texture // 16 + 6) // 4
    differs = abs(now[0] - background[0]) > noise + back_light // 8 + texture // 4 + 5
    changed |= differs & ((3 * light > 4 * back_light) | (back_light > 3 * light))
    agrees = ~(changed | differs)
    return (
        background + np.sign(now - background) * agrees * drift,
        np.minimum(clocks + ticks, 255) * [~moving, ~agrees],
        changed * CHANGED + (differs & ~changed) * SHADED + moving * MOVING,
    )


def colour_bins(cells, black):
    light = np.maximum(cells[0].astype(int) - black, 0)
    u, v = np.clip((cells[1:].astype(int) - 128) * ((40 << 12) // (light + 12)) // 4096 + 20, 0, 39)
    return (np.sqrt(light).astype(int) * 40 + u) * 40 + v


def forward(layers, weights, biases, values):
    for index, (side, channels, kernel, stride, outputs) in enumerate(layers.tolist()):
        size = kernel * kernel * channels * outputs
        matrix = weights[:size].reshape(outputs // 16, -1, 16, 2).transpose(1, 3, 0, 2).reshape(-1, outputs)
        picture = values[: side * side * channels].astype(int).reshape(side, side, channels)
        starts = range(0, side - kernel + 1, stride)
        windows = np.array([picture[y : y + kernel, x : x + kernel].ravel() for y in starts for x in starts])
        totals = (windows @ matrix + biases[:outputs]) // 2048
        values = np.clip(totals, -32768 if index == len(layers) - 1 else 0, 32767).ravel()
        weights, biases = weights[size:], biases[outputs:]
    return values
