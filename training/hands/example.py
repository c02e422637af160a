"""One picture as the appliance's grid holds it, with the hands in it."""

import math
from enum import IntEnum
from random import Random
from typing import NamedTuple

import cv2
import numpy as np

from edge.extraction.hands.guesses import BlobGuesser
from edge.extraction.hands.palm import Palm
from edge.extraction.pyramid import Pyramid
from edge.geometry import Array, Box, Image
from native.marks import CHANGED
from training.world.camera import CameraEffects, on_grid

LARGEST = 128  # cells along a side
RADII = 2.4, 12.5  # cells; a larger hand is read from a halved grid
UNKNOWN = math.nan
MOST_PEAKS = 6
FRAMED = 0.35  # the share of examples that are learned from as close-ups
LEAST_SEEN = 0.5  # of a hand that must be found: its fingers and knuckles will do


class Part(IntEnum):
    """What a cell shows."""

    OTHER, ARM, HAND, NOT_KNOWN = range(4)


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
    """Y, U and V, the background's Y, the marks, and the parts."""
    columns: int
    labels: Labels

    @classmethod
    def photographed(cls, background: Image, picture: Image, parts: Image, labels: Labels, chance: Random) -> "Example":
        """From BGR pictures with a pixel for each cell."""
        skin = picture[parts == Part.HAND]
        camera = CameraEffects(float(np.mean(cv2.mean(picture)[:3])), chance, float(skin.max(initial=0)))
        grid, model = on_grid(background, picture, camera, chance)
        peaks = BlobGuesser(grid).guess(model.marks, CHANGED, 0)
        decoys = [Truth(peak.centre, peak.axis * max(1.2, labels.radius / peak.radius)) for peak in peaks[:MOST_PEAKS]]
        parts = np.pad(parts, ((0, 0), (0, grid.shape[1] - grid.columns)))
        planes = np.stack([*grid.now, model.picture[0], model.marks, parts])
        return cls(planes, grid.columns, labels._replace(decoys=labels.decoys + decoys))

    def pyramid(self) -> Pyramid:
        pyramid = Pyramid(self.planes.shape[1:], self.columns, 0)
        pyramid.show(self.planes[:3], self.planes[3:4], self.planes[4])
        return pyramid

    def cut_parts(self, middle: complex, step: complex, out: Image) -> None:
        """As `Pyramid.cut` cuts the picture."""
        corner = middle - step * (len(out) - 1) * (0.5 + 0.5j)
        move = np.array([[step.real, -step.imag, corner.real], [step.imag, step.real, corner.imag]])
        flags, parts = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP, self.planes[5, :, : self.columns]
        cv2.warpAffine(parts, move, out.shape, out, flags, borderValue=(Part.NOT_KNOWN,))

    def framed(self, chance: Random) -> "Example":
        """As a much closer camera would frame it: a picture little larger than a hand, whose edges may cut it."""
        labels, rows = self.labels, self.planes.shape[1]
        anywhere = Truth(complex(chance.uniform(0, self.columns), chance.uniform(0, rows)), labels.radius)
        subject = chance.choice(labels.hands) if labels.hands and chance.random() < 0.7 else anywhere
        ways, radius = (-1, 1, -1j, 1j), abs(subject.axis)
        behind = min(ways, key=lambda way: (subject.axis / way).real + chance.gauss(0, 0.4) * radius)
        left, right, top, bottom = (
            radius * (chance.uniform(-1, 2.2) if way == behind else 0.1 + 9 * chance.random() ** 1.1) for way in ways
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
        whole = [hand for hand in hands if share_seen(hand, 0 * planes[4]) > LEAST_SEEN]
        doubtful += [hand for hand in hands if hand not in whole]
        return Example(planes, planes.shape[2], labels._replace(hands=whole, doubtful=doubtful, decoys=decoys))

    def holds(self, place: complex, margin: float = 0) -> bool:
        return -margin < place.real < self.columns + margin and -margin < place.imag < self.planes.shape[1] + margin


def any_radius(chance: Random) -> float:
    return math.exp(chance.triangular(math.log(RADII[0]), math.log(RADII[1]), math.log(10)))


def share_seen(hand: Truth, hidden: Array) -> float:
    """Of points from the wrist to the fingertip, those that are in the picture and not under `hidden`."""
    points = [hand.centre + (hand.tip - hand.centre) * share for share in (-0.2, 0.1, 0.4, 0.7, 0.95)]
    rows, columns = hidden.shape[:2]
    inside = [point for point in points if 0 <= point.imag + 0.5 < rows and 0 <= point.real + 0.5 < columns]
    return sum(hidden[int(point.imag + 0.5), int(point.real + 0.5)] < 128 for point in inside) / len(points)
