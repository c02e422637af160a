"""The pixel kernels again, written plainly in NumPy and wide integers."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from native.marks import CHANGED, MOVING, SHADED


def shrink(plane, across, down, rows, columns):
    blocks = plane[: rows * down, : columns * across].astype(int).reshape(rows, down, columns, across)
    return (blocks[:, [down // 4, 3 * down // 4]].sum(axis=(1, 3)) + across) // (2 * across)


def compare(now, before, background, texture, clocks, black, noise, ticks, drift):
    """The new background, clocks and marks."""
    now, before, background, texture, clocks = (a.astype(int) for a in (now, before, background, texture, clocks))
    moving = abs(now - before).sum(axis=0) > 2 * noise + texture // 8 + 10
    light, back_light = (np.maximum(picture[0] - black, 0) // 2 + 3 for picture in (now, background))
    tint = (abs((now[1:] - 128) * back_light // 2 - (background[1:] - 128) * light // 2) // 2).sum(axis=0)
    changed = (
        tint > np.maximum(light, back_light) * (max(noise // 2, min(3 * noise // 2 - 4, 24)) + texture // 16 + 6) // 4
    )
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


def crop(now, background, marks, columns, black, centre, step, shape):
    down, across = shape[:2]
    corner, (row, column) = centre + (0.5 + 0.5j) - step * complex(across - 1, down - 1) / 2, np.indices(shape[:2])
    step_x, step_y, spread = round(step.real * 65536), round(step.imag * 65536), round(max(abs(step), 1) * 16384)
    x, y = (
        round(corner.real * 65536) + column * step_x - row * step_y,
        round(corner.imag * 65536) + column * step_y + row * step_x,
    )

    def total(plane):
        ys, xs = (
            [((at + off) >> 16).clip(0, size - 1) for off in (-spread, spread)]
            for at, size in ((y, len(marks)), (x, columns))
        )
        return sum(plane[..., y, x].astype(int) for y in ys for x in xs)

    colour, inside = (total(now) + 2) // 4, (x >= 0) & (y >= 0) & (x >> 16 < columns) & (y >> 16 < len(marks))
    light, back = (np.maximum(luma - black, 0) for luma in (colour[0], (total(background[0]) + 2) // 4))
    octaves = np.rint(256 * np.log2(np.arange(256) + 12)).astype(int)
    half = np.s_[down // 4 : 3 * down // 4, across // 4 : 3 * across // 4]
    middle = octaves[light][half][inside[half]]
    channels = (
        octaves[light] - (middle.sum() // middle.size if middle.size else octaves[100]),
        *((colour[1:] - 128) * ((40 << 12) // (light + 12)) // 128).clip(-768, 768),
        -256,
        octaves[light] - octaves[back],
        64 * total(marks & CHANGED != 0),
    )
    return (np.dstack([channel * inside for channel in channels]) + np.array([0, 0, 0, 256, 0, 0]))[..., : shape[2]]


def forward(layers, weights, biases, picture):
    put_aside, picture = [], picture.astype(int)
    for index, (channels, outputs, kernel, stride, padding, dilation, forks, joins) in enumerate(layers.tolist()):
        put_aside += [picture] * forks
        size, span = kernel * kernel * channels * outputs, (kernel - 1) * dilation + 1
        matrix = weights[:size].reshape(outputs // 16, -1, 16, 2).transpose(1, 3, 0, 2).reshape(-1, outputs)
        padded = np.pad(picture, [(padding, padding), (padding, padding), (0, 0)])
        windows = sliding_window_view(padded, (span, span, channels))[::stride, ::stride, 0, ::dilation, ::dilation]
        totals = (windows.reshape(*windows.shape[:2], -1) @ matrix + biases[:outputs]) // 2048
        picture = np.clip(totals, -32768 if index == len(layers) - 1 else 0, 32767)
        if joins:
            picture = np.minimum(put_aside.pop() + picture.repeat(2, 0).repeat(2, 1), 32767)
        weights, biases = weights[size:], biases[outputs:]
    return picture
