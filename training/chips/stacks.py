"""Draws a stack as solid discs: each shows its face, its spotted edge and the groove beneath it."""

from collections.abc import Sequence

import cv2
import numpy as np

from edge.geometry import Array, Image
from edge.simulator.chip_art import DIAMETER_MM, THICKNESS_MM
from training.chips.designs import FACE, Rng

THICKNESS = 2 * THICKNESS_MM / DIAMETER_MM
"""In radii."""
RADIUS = FACE // 2


def draw_stack(
    rng: Rng, faces: Sequence[Image], order: Array, slope: float, light: float
) -> tuple[Image, Array, Array]:
    """A BGRA sprite, the mask of its top face, and where that face's centre is. Lengths are RADIUS to a radius.

    `order` picks each chip's face, from the top down. The faces stay round and the side hangs below them, by
    `slope` times the stack's height; squashing the sprite then gives any view. `light` comes from the left at -1,
    and from the right at 1.
    """
    count, step = len(order), THICKNESS * slope
    drift = rng.normal(0, 0.02, 2) * np.arange(count)[:, None] * (rng.random() < 0.3)
    centres = (drift + rng.normal(0, 0.1 * rng.random() ** 2 + 0.005, (count, 2))).astype(np.float32)
    centres[:, 1] += step * np.arange(count)
    corner, far = centres.min(axis=0) - 1.06, centres.max(axis=0) + 1.06 + (0, step)
    x, y = (np.arange(start, stop, 1 / RADIUS, dtype=np.float32) for start, stop in zip(corner, far, strict=True))
    across, down = x - centres[:, :1], y - centres[:, 1:]
    half = np.where(np.abs(across) < 1, np.sqrt(np.abs(1 - across**2)), -9)
    covers = np.abs(down[:, :, None] - step / 2) < half[:, None] + step / 2
    chip = np.zeros(covers.shape[1:], np.intp)
    for below in range(count - 1, -1, -1):
        chip[covers[below]] = below
    columns, rows = np.arange(len(x)), np.arange(len(y))[:, None]
    u, v, edge = across[chip, columns], down[chip, rows], half[chip, columns]
    side, solid = v > edge, covers.any(axis=0)

    # The edge wears the colours of the rim above it.
    angles = (rng.uniform(0, 7) + rng.normal(0, 0.04 if rng.random() < 0.1 else 3, count)).astype(np.float32)
    cos, sin = ((RADIUS - 1) * wave(angles)[chip] for wave in (np.cos, np.sin))
    on_face = np.minimum(v, edge)
    atlas_x = cos * u - sin * on_face + (FACE * order + RADIUS - 0.5).astype(np.float32)[chip]
    colours = cv2.remap(np.hstack(faces), atlas_x, sin * u + cos * on_face + (RADIUS - 0.5), cv2.INTER_LINEAR)

    groove = 1 - rng.uniform(0.1, 0.7) * (v - edge > 0.72 * step)
    wall = rng.uniform(0.45, 0.95) * (1 + 0.35 * light * u) * groove
    bevel = 1 + (u * u + v * v > 0.9) * (rng.uniform(-0.25, 0.05) + rng.uniform(0, 0.3) * light * u)
    shade = np.where(side, wall, bevel * np.where(chip, rng.uniform(0.55, 0.95), 1))
    top = solid & ~side & (chip == 0)
    sheen = (
        top
        * np.maximum(rng.uniform(0, 1) + rng.normal(0, 0.6) * u + rng.normal(0, 0.6) * v, 0)
        * 45
        * rng.random() ** 4
    )
    lit = (colours * shade[..., None].astype(np.float32) + sheen[..., None].astype(np.float32)).clip(0, 255)
    return np.dstack([lit.astype(np.uint8), 255 * solid.view(np.uint8)]), top, (centres[0] - corner) * RADIUS
