"""Crops of rendered scenes, cut by the appliance's own code, with what the net should say about each."""

import cmath
import math
from collections.abc import Iterator
from random import Random

import cv2
import numpy as np

from edge.camera.frame import Frame
from edge.extraction.background import Background
from edge.extraction.grid import Grid
from edge.extraction.hands import CHANNELS, OUTPUTS, SIDE
from edge.extraction.hands.follower import Guesser, Palm, PalmNet, encode
from edge.extraction.skin import Skin
from edge.geometry import Array, Image
from edge.models.net import Net
from edge.native.marks import CHANGED
from edge.simulator.render.hand import PALM_RADIUS
from training.hands.scenes import Scene, Stage, cast
from training.hands.tables import DETAIL

SCENES_A_CAST = 40
FOUND_RADII, MISSED_RADII = 2.0, 2.6
STORED_SHIFT = 3  # crops are kept as bytes


def examples(count: int, seed: int, draft: Net | None = None) -> tuple[Array, Array]:
    """Crops of shape (N, SIDE, SIDE, CHANNELS) and targets of shape (N, OUTPUTS).

    With a `draft` of the net, guesses are also followed to where it leads them, which is where it must not err.
    """
    crops, targets = np.empty((count, SIDE, SIDE, CHANNELS), np.int8), np.empty((count, OUTPUTS), np.float32)
    for index, (crop, target) in zip(range(count), _endless(Random(seed), draft), strict=False):
        crops[index], targets[index] = (crop + 4).clip(-1024, 1023) >> STORED_SHIFT, target
    return crops, targets


def _endless(chance: Random, draft: Net | None) -> Iterator[tuple[Array, list[float]]]:
    while True:
        people, poses = cast(chance)
        for _ in range(SCENES_A_CAST):
            yield from _from_scene(Stage(chance.getrandbits(48), people, poses).render(), chance, draft)


def _as_cells(picture: Image, size: tuple[int, int], noise: float, chance: Random) -> Frame:
    """A frame so small that its cells are two pixels wide, and are the picture's pixels at that size."""
    small = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
    noisy = small + noise * np.random.default_rng(chance.getrandbits(32)).standard_normal(small.shape, np.float32)
    doubled = cv2.resize(np.clip(noisy, 0, 255).astype(np.uint8), None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST)
    return Frame.from_bgr(np.asarray(doubled, np.uint8))


def _from_scene(scene: Scene, chance: Random, draft: Net | None) -> Iterator[tuple[Array, list[float]]]:
    radius = min(math.exp(chance.uniform(math.log(2), math.log(16))), 11.5)
    scale, noise = radius / (PALM_RADIUS * DETAIL), chance.choice((0.3, 0.6, 1, 1.5, 2.5))
    size = round(scene.frame.shape[1] * scale), round(scene.frame.shape[0] * scale)

    def in_cells(palms: list[Palm]) -> list[Palm]:
        shift = (scale - 1) * (0.5 + 0.5j)
        return [Palm(p.centre * scale + shift, p.axis * scale, p.tip * scale + shift, p.forearm * scale) for p in palms]

    palms, doubtful, decoys = map(in_cells, (scene.palms, scene.doubtful, scene.decoys))
    grid = Grid(_as_cells(scene.background, size, noise / 2, chance))
    background = Background(grid)
    grid.sample(_as_cells(scene.frame, size, noise, chance))
    background.noise = 1.3 * noise
    background.compare(0)
    skin = Skin()
    skin.see_table(grid, background.picture)
    for palm in [palm for palm in palms if chance.random() < 0.6] + [palm for palm in decoys if chance.random() < 0.03]:
        skin.see_palm(grid, palm.centre, radius)
    skin.on_hands *= 5
    skin.rebuild()

    peaks = Guesser(grid).guess(background.marks, CHANGED, 0)
    guesses = [_near(palm, chance, error) for palm in palms for error in (0.15, 0.4, 0.8, 1)]
    doubts = [_near(palm, chance, 0.4) for palm in decoys + doubtful]
    doubts += [_on_a_part(palm, chance) for palm in palms for _ in range(2) if radius > 6]
    for peak in chance.sample(peaks, min(len(peaks), 8)):
        doubts.append(Palm(peak.centre, peak.axis * chance.choice((1.2, radius / peak.radius))))
    for _ in range(4):
        anywhere = complex(chance.uniform(0, size[0]), chance.uniform(0, size[1]))
        doubts.append(Palm(anywhere, cmath.rect(radius * chance.uniform(0.5, 1.5), chance.uniform(0, 7))))
    net = PalmNet(grid, background, skin.table, draft)
    if draft:
        led = [net.look(palm) for palm in map(net.look, doubts) if palm.odds > -2]
        doubts = doubts[::2] + [
            _near(palm, chance, 0.1) for palm in led if not any(_target(palm, palms, doubtful) or [1]) for _ in range(2)
        ]
    guesses += doubts
    for guess in guesses:
        in_view = -radius < guess.centre.real < size[0] + radius and -radius < guess.centre.imag < size[1] + radius
        if in_view and (target := _target(guess, palms, doubtful)):
            yield net.cut(guess), target


def _near(palm: Palm, chance: Random, error: float) -> Palm:
    turn = chance.gauss(0, 0.55 * error) if chance.random() > 0.15 * error else chance.uniform(-2.2, 2.2)
    offset = complex(chance.gauss(0, error), chance.gauss(0, error))
    return Palm(
        palm.centre + palm.axis * offset, palm.axis * cmath.exp(complex(chance.gauss(0, 0.1 + 0.25 * error), turn))
    )


def _on_a_part(palm: Palm, chance: Random) -> Palm:
    """Far too small a guess. A finger must not pass for an arm."""
    place = (
        palm.centre + (palm.tip - palm.centre) * chance.uniform(-0.3, 1) + palm.axis * 1j * chance.uniform(-1.2, 1.2)
    )
    return Palm(place, palm.axis * cmath.rect(chance.uniform(0.22, 0.6), chance.gauss(0, 0.5)))


def _target(guess: Palm, palms: list[Palm], doubtful: list[Palm]) -> list[float] | None:
    """None where either answer would do."""

    def away(palm: Palm) -> float:
        return abs(palm.centre - guess.centre) / max(palm.radius, guess.radius)

    def mismatch(palm: Palm) -> float:
        return away(palm) + 0.3 * abs(cmath.phase(palm.axis / guess.axis))

    nearest = min(palms + doubtful, key=mismatch, default=None)
    if nearest is None or min(map(away, palms + doubtful)) > MISSED_RADII or nearest.radius > 2.3 * guess.radius:
        return [0.0] * OUTPUTS
    if (
        nearest in palms
        and abs(nearest.centre - guess.centre) < 2.8 * guess.radius
        and away(nearest) < FOUND_RADII
        and 0.45 < nearest.radius / guess.radius < 2
    ):
        return [1.0, *encode(guess, nearest)]
    return None
