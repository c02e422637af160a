"""How the cost of a frame grows with pixels, hands, seats, articles and noise, on renders. Drawing is not counted."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice, product
from pathlib import Path
from random import Random
from typing import NamedTuple

import cv2
import numpy as np

from benchmarks._support import show
from edge.appliance import Appliance
from edge.camera.frame import Frame
from edge.config.load import parse_config
from edge.domains.settings import SceneSettings
from edge.geometry import Box
from edge.simulator.desk import FACING, Desk, Side
from edge.simulator.table.film import Film, Wish
from edge.stats import Meter

SECONDS, FPS = 15, 20
SIZES = ((854, 480), (1280, 720), (1920, 1080), (3840, 2160))
BY_PIXELS = {width * height: (width, height) for width, height in SIZES}
SPAN_MM = 2600
CHAIRS: tuple[tuple[Side, float], ...] = (
    *(("bottom", along) for along in (0, -700, 700)),
    *(("top", along) for along in (0, -700, 700)),
    ("left", 0),
    ("right", 0),
)
SEED = 7001


class Cost(NamedTuple):
    mean_ms: float
    slowest_ms: float
    hands: float
    """Seen in a frame, on average."""


def cost(frames: Iterable[Frame], appliance: Appliance | None = None) -> Cost:
    appliance, meter, hands = appliance or Appliance(SceneSettings()), Meter(frames), 0
    for frame in meter:
        appliance.step(frame)
        hands += len(appliance.analysis.scene.sight.hands)
    stats = meter.stats()
    return Cost(1000 * stats.analysis_cpu_s / stats.frames, stats.analysis_p999_ms, hands / stats.frames)


def desk(hands: int, size: tuple[int, int] = SIZES[2], pause: float = 0.3) -> Iterator[Frame]:
    """People sit round a large table, and each hand keeps reaching for places in front of its owner."""
    scene, chance = Desk(SEED, size, SPAN_MM, "mat", FPS), Random(SEED)
    arms = [(side, along, arm) for side, along in CHAIRS for arm in scene.person(side, along)]
    for side, along, arm in arms[:hands]:
        facing, scene.clock = FACING[side], 0.5 + chance.random()
        half = SPAN_MM / 2 if facing.real else SPAN_MM * 9 / 32
        while scene.clock < SECONDS:
            place = facing * complex(chance.uniform(120, 330) - half, along + arm.side * chance.uniform(90, 230))
            scene.rest((0.5 + place.real / SPAN_MM, 0.5 + place.imag / SPAN_MM * 16 / 9), pause, arm)
    scene.clock = SECONDS
    return islice(scene.frames(), SECONDS * FPS)


def dim_and_noisy(frames: Iterable[Frame]) -> Iterator[Frame]:
    """A third of the light, and noise of 8 levels."""
    cv2.setRNGSeed(SEED)
    for frame in frames:
        planes = []
        for plane, black in ((frame.y, 16), (frame.u, 128), (frame.v, 128)):
            noise = cv2.randn(np.empty(plane.shape, np.float32), np.array([2 * black / 3]), np.array([8.0]))
            planes.append(np.asarray(cv2.addWeighted(plane, 1 / 3, noise, 1, 0, dtype=cv2.CV_8U), np.uint8))
        yield frame.showing(*planes)


def among_articles(count: int) -> Cost:
    """Small articles all over the desk, as if they had been put down before."""
    appliance, side = Appliance(SceneSettings()), round(count**0.5 + 0.5)
    inventory, (width, height) = appliance.analysis.scene.inventory, SIZES[2]
    for row, column in islice(product(range(side), repeat=2), count):
        box = Box.around(((column + 0.5) * width / side, (row + 0.5) * height / side), 15)
        inventory.put(inventory.discover(box), box, 0)
    return cost(desk(4), appliance)


def table(seats: int) -> Cost:
    film = Film(SEED, [Wish()], seats, 0, fps=FPS)
    return cost(film.frames(), Appliance(parse_config(film.config, Path()).scene))


SERIES: dict[str, tuple[tuple[int, ...], Callable[[int], Cost]]] = {
    "pixels": (tuple(BY_PIXELS), lambda pixels: cost(desk(4, BY_PIXELS[pixels]))),
    "hands": ((1, 4, 16), lambda hands: cost(desk(hands))),
    "seats": ((3, 5, 7), table),
    "articles": ((10, 100, 1000), among_articles),
}


def measure() -> dict[str, float]:
    """Each `growth` is the cost's from the least size to the greatest, over the size's. Up to 1 is no faster."""
    rows, figures = [], {}
    for name, (sizes, time) in SERIES.items():
        costs = list(map(time, sizes))
        rows += [(f"{size:,} {name}", *each) for size, each in zip(sizes, costs, strict=True)]
        figures[f"growth_with_{name}"] = costs[-1].mean_ms / costs[0].mean_ms / (sizes[-1] / sizes[0])
    others = {"idle": desk(0), "frantic": desk(16, pause=0), "dim_and_noisy": dim_and_noisy(desk(4))}
    for name, frames in others.items():
        rows.append((name, *(each := cost(frames))))
        figures[f"{name}_ms"] = each.mean_ms
    show("Analysis of renders. Unless said otherwise: 1080p, 4 hands", ("", "ms", "slowest, ms", "hands seen"), rows)
    return figures
