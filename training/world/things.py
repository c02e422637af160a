"""Things that lie on tables and that hands hold, from a few turned and boxed shapes."""

import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from edge.geometry import Array
from training.world.skeleton import turn_about
from training.world.surface import THING_TILES, UP, Surface, frame, joined

AROUND = 16
CYLINDER = (0, -1), (0.95, -1), (1, -0.95), (1, 0.95), (0.95, 1), (0, 1)  # radius and height
PROFILES = {
    "box": CYLINDER,
    "cylinder": CYLINDER,
    "ball": tuple((np.sin(angle), -np.cos(angle)) for angle in np.linspace(0, np.pi, 8)),
    "cup": ((0, -1), (0.85, -1), (1, 1), (0.9, 1), (0.78, -0.85), (0, -0.85)),
    "bowl": ((0, -1), (0.5, -1), (0.85, -0.3), (1, 1), (0.93, 1), (0.75, -0.3), (0, -0.8)),
    "bottle": ((0, -1), (1, -1), (1, 0.3), (0.4, 0.7), (0.4, 1), (0, 1)),
}


def solid(shape: str, size: tuple[float, float, float], rng: Generator) -> Surface:
    """About the origin, with its axis along z."""
    angles = np.linspace(0, 2 * np.pi, AROUND, endpoint=False)
    if shape == "box":
        angles = ((np.arange(4)[:, None] + 0.5) * np.pi / 2 + (-0.1, -0.03, 0.03, 0.1)).ravel()
    ring = np.column_stack([np.cos(angles), np.sin(angles)])
    if shape == "box":
        ring /= np.abs(ring).max(axis=1, keepdims=True)
    points = np.vstack([np.column_stack([ring * radius, np.full(AROUND, z)]) for radius, z in PROFILES[shape]])
    here = np.arange(len(points) - AROUND)
    beside = here - here % AROUND + (here + 1) % AROUND
    faces = np.vstack(
        [np.column_stack([here, beside, beside + AROUND]), np.column_stack([here, beside + AROUND, here + AROUND])]
    )
    places = points[:, np.argsort(size)[1:]] / 2 + 0.5
    return Surface(points * size / 2, faces, np.full(len(faces), rng.choice(THING_TILES)), places[faces])


def _lump(span: float, rng: Generator) -> Surface:
    """Several solids in one: a toy, a tool, a cloth, a robot's arm."""
    parts, at = [], np.zeros(3)
    for _ in range(rng.integers(2, 7)):
        wide, long = span * rng.uniform(0.15, 0.7), span * rng.uniform(0.4, 1.2)
        turn = Rotation.random(rng=rng).as_matrix()
        parts.append(solid(rng.choice(["box", "cylinder", "ball"]), (wide, wide, long), rng).moved(turn, at))
        at = at + turn[:, 2] * long * (0.5, 0.5, 0.2)
    return joined(parts)


def loose_thing(at: Array, rng: Generator) -> Surface:
    """Standing or lying on the table."""
    span, tall = np.exp(rng.uniform(np.log(0.02), np.log(0.16))), rng.uniform(0.3, 1.8)
    kind = rng.choice(["solid", "solid", "flat", "rod", "lump", "lump"])
    if kind == "solid":
        thing = solid(rng.choice(list(PROFILES)), (span, span, span * tall), rng)
    elif kind == "flat":
        thing = solid(
            rng.choice(["box", "box", "bowl"]), (1.5 * span, 1.5 * span * tall, rng.uniform(0.001, 0.03)), rng
        )
    elif kind == "rod":
        wide = rng.choice([0.009, 0.02, 0.06])
        thing = solid("cylinder", (wide, wide, rng.uniform(0.1, 0.3)), rng).moved(frame(UP, np.ones(3)), np.zeros(3))
    else:
        thing = _lump(span, rng)
    return thing.moved(turn_about(UP, rng.uniform(0, 7)), np.array([at[0], at[1], -thing.vertices[:, 2].min()]))


def held_thing(thumb: Array, finger: Array, hand: Array, rng: Generator) -> Surface:
    """Between two fingertips. `hand` is the hand's frame."""
    gap, middle = float(np.linalg.norm(finger - thumb)), (finger + thumb) / 2
    forward, _, back = hand.T
    outward = 0.8 * forward - back + rng.normal(0, 0.35, 3)
    if gap > 0.035:
        size = gap * rng.uniform(0.8, 1.1)
        thing = solid(rng.choice(list(PROFILES)), (size, size, size * rng.uniform(0.7, 2.6)), rng)
        thing = _lump(1.2 * size, rng) if rng.random() < 0.25 else thing
        upright = UP if rng.random() < 0.6 else np.cross(finger - thumb, forward)
        turn = frame(upright, outward)[:, [1, 2, 0]]
        return thing.moved(turn, middle - turn[:, 2] * rng.uniform(0, 0.3) * size)
    kind = rng.choice(["small", "small", "card", "pen", "tool"])
    if kind == "small":
        size = rng.uniform(0.018, 0.045)
        thing, out = (
            solid(rng.choice(["box", "cylinder", "ball"]), (size, size, size * rng.uniform(0.2, 1.5)), rng),
            0.3 * size,
        )
    elif kind == "card":
        thing, out = (
            solid("box", (0.063 * (scale := rng.choice([1, 1, 1.6])), rng.uniform(0.001, 0.01), 0.088 * scale), rng),
            0.03,
        )
    else:
        wide, long = (0.01, 0.14) if kind == "pen" else (rng.uniform(0.012, 0.03), rng.uniform(0.15, 0.28))
        thing, out = solid("cylinder", (wide, wide, long), rng), long * rng.uniform(-0.2, 0.35)
    turn = frame(outward, finger - thumb + rng.normal(0, 0.01, 3))[:, [1, 2, 0]]
    return thing.moved(turn, middle + turn[:, 2] * out)
