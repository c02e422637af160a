"""One picture as the appliance's grid holds it, with the hands in it."""

import math
from random import Random
from typing import NamedTuple

import cv2
import numpy as np

from edge.camera.frame import Frame
from edge.extraction.background import Background
from edge.extraction.grid import Grid
from edge.extraction.hands.follower import Guesser, Palm, Pyramid
from edge.geometry import Array, Box, Image
from edge.native.marks import CHANGED
from training.world.camera import CameraEffects

LARGEST = 128  # cells along a side
RADII = 2.4, 11.0  # cells; a larger hand is read from a halved grid
UNKNOWN = math.nan
MOST_PEAKS = 6
FRAMED = 0.3  # the share of examples that are learned from as close-ups


class Truth(NamedTuple):
    """A hand. Places and ways are complex, as in a `Palm`."""

    centre: complex
    axis: complex
    tip: complex = 0
    forearm: complex = 0
    """Zero if not known."""
    holding: float = UNKNOWN
    down: float = UNKNOWN

    @classmethod
    def of(cls, palm: Palm) -> "Truth":
        return cls(palm.centre, palm.axis, palm.tip, palm.forearm)

    def scaled(self, scale: float, corner: complex = 0) -> "Truth":
        centre, tip = ((place - corner + (0.5 + 0.5j)) * scale - (0.5 + 0.5j) for place in (self.centre, self.tip))
        return self._replace(centre=centre, axis=self.axis * scale, tip=tip, forearm=self.forearm * scale)


class Labels(NamedTuple):
    hands: list[Truth]
    doubtful: list[Truth]
    """Hands that are mostly covered or out of the picture: neither a find nor a miss."""
    decoys: list[Truth]
    """Places that are like a hand, such as an elbow, a face, or where a hand has been."""
    radius: float
    complete: bool = True
    """Otherwise there may be a hand that is not listed."""


class Example(NamedTuple):
    planes: Image
    """Y, U and V, the background's Y, and the marks."""
    columns: int
    labels: Labels

    @classmethod
    def photographed(cls, background: Image, picture: Image, labels: Labels, chance: Random) -> "Example":
        """From BGR pictures with a pixel for each cell."""
        camera = CameraEffects(float(np.mean(cv2.mean(picture)[:3])), chance)
        grid = Grid(_as_cells(camera.photograph(background, chance.gauss(1, 0.025))))
        model = Background(grid)
        grid.sample(_as_cells(camera.photograph(picture)))
        model.noise = 1.3 * camera.noise
        model.compare(0)
        peaks = Guesser(grid).guess(model.marks, CHANGED, 0)
        decoys = [Truth(peak.centre, peak.axis * max(1.2, labels.radius / peak.radius)) for peak in peaks[:MOST_PEAKS]]
        planes = np.stack([*grid.now, model.picture[0], model.marks])
        return cls(planes, grid.columns, labels._replace(decoys=labels.decoys + decoys))

    def pyramid(self) -> Pyramid:
        pyramid = Pyramid(self.planes.shape[1:], self.columns, 0)
        pyramid.show(self.planes[:3], self.planes[3:4], self.planes[4])
        return pyramid

    def framed(self, chance: Random) -> "Example":
        """As a much closer camera would frame it: a picture little larger than a hand, whose edges may cut it."""
        labels, rows = self.labels, self.planes.shape[1]
        anywhere = Truth(complex(chance.uniform(0, self.columns), chance.uniform(0, rows)), labels.radius)
        subject = chance.choice(labels.hands) if labels.hands and chance.random() < 0.7 else anywhere
        ways, radius = (-1, 1, -1j, 1j), abs(subject.axis)
        behind = min(ways, key=lambda way: (subject.axis / way).real + chance.gauss(0, 0.4) * radius)
        left, right, top, bottom = (
            radius * (chance.uniform(-0.1, 2.5) if way == behind else 0.5 + 9 * chance.random() ** 1.3) for way in ways
        )
        x, y = subject.centre.real, subject.centre.imag
        down, across = (
            Box(x - left, y - top, x + right, y + bottom).intersection(Box(0, 0, self.columns, rows)).slices()
        )
        planes, corner = np.ascontiguousarray(self.planes[:, down, across]), complex(across.start, down.start)
        if min(planes.shape[1:]) < 2.5 * radius:
            return self
        hands, doubtful, decoys = (
            [each.scaled(1, corner) for each in kind] for kind in (*labels[:2], labels.decoys[::3])
        )
        whole = [hand for hand in hands if share_seen(hand, 0 * planes[4]) > 0.7]
        doubtful += [hand for hand in hands if hand not in whole]
        return Example(planes, planes.shape[2], labels._replace(hands=whole, doubtful=doubtful, decoys=decoys))

    def holds(self, place: complex, margin: float = 0) -> bool:
        return -margin < place.real < self.columns + margin and -margin < place.imag < self.planes.shape[1] + margin


def any_radius(chance: Random) -> float:
    return math.exp(chance.triangular(math.log(RADII[0]), math.log(RADII[1]), math.log(9)))


def _as_cells(picture: Image) -> Frame:
    """A frame so small that its cells are two pixels wide, and are the picture's pixels."""
    return Frame.from_bgr(np.asarray(cv2.resize(picture, None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST), np.uint8))


def share_seen(hand: Truth, hidden: Array) -> float:
    """Of points from the wrist to the fingertip, those that are in the picture and not under `hidden`."""
    points = [hand.centre + (hand.tip - hand.centre) * share for share in (-0.2, 0.1, 0.4, 0.7, 0.95)]
    rows, columns = hidden.shape[:2]
    inside = [point for point in points if 0 <= point.imag + 0.5 < rows and 0 <= point.real + 0.5 < columns]
    return sum(hidden[int(point.imag + 0.5), int(point.real + 0.5)] < 128 for point in inside) / len(points)
