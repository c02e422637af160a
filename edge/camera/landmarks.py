"""Finds corners spread over a small picture, and finds them again in another, whatever the light."""

from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from edge.camera.frame import Frame
from edge.camera.view import SIDE, Motion
from edge.geometry import Array, Image

CELL = 20
"""Each square of this side gives one landmark at most, so that a busy corner cannot outvote the rest."""
WINDOW = (13, 13)
MIN_CORNER = 0.004
MAX_MISMATCH = 9
"""Mean difference between a landmark's patch and its match, in levels of relief."""
TOLERANCE = 0.7
"""Pixels by which a landmark may miss the common motion."""
UNMOVED_SHARE = 0.7
MAX_TRACKED = 60
GRAIN_MISMATCH = 0.15
COARSE = 5
SEARCH = 12
"""How far a lost view is looked for, in coarse pixels."""
MIN_LANDMARKS, MIN_SPREAD = 14, 0.25


class Thumbnail:
    """A frame's luma at full range and the size of a view."""

    def __init__(self, luma: Image) -> None:
        self.luma = luma

    @classmethod
    def of(cls, frame: Frame, size: tuple[int, int] | None = None) -> "Thumbnail":
        scale = SIDE / max(frame.shape)
        width, height = size or (max(round(frame.width * scale), CELL), max(round(frame.height * scale), CELL))
        # Two steps, since only halving is fast with INTER_AREA.
        double = cv2.resize(frame.coarse(int(1 / scale))[0].y, (2 * width, 2 * height))
        luma = cv2.resize(double, (width, height), interpolation=cv2.INTER_AREA)
        if not frame.full_range:
            luma = cv2.addWeighted(luma, 255 / 219, luma, 0, -16 * 255 / 219)
        return cls(np.asarray(luma, np.uint8))

    def level(self, share: float) -> int:
        """The brightness that this share of the picture does not exceed."""
        counts = np.bincount(self.luma[::2, ::2].ravel()).cumsum()
        return int(np.searchsorted(counts, share * counts[-1]))

    @cached_property
    def relief(self) -> Image:
        """Detail over local contrast, about 128: the same in any light."""
        smooth = cv2.GaussianBlur(self.luma, (3, 3), 0)
        around = cv2.blur(smooth, WINDOW)
        floor = 2 + self.luma[::8, ::8].mean() / 32
        contrast = cv2.blur(cv2.absdiff(smooth, around), WINDOW).astype(np.float32) + np.float32(floor)
        ratio = cv2.subtract(smooth, around, dtype=cv2.CV_32F) / contrast
        return np.asarray(cv2.convertScaleAbs(ratio, alpha=32, beta=128), np.uint8)

    @cached_property
    def landmarks(self) -> Array:
        """As x + iy."""
        strength = cv2.cornerMinEigenVal(self.relief, 5)[CELL // 2 : -CELL // 2, CELL // 2 : -CELL // 2]
        rows, columns = strength.shape[0] // CELL, strength.shape[1] // CELL
        grid = strength[: rows * CELL, : columns * CELL].reshape(rows, CELL, columns, CELL)
        cells = grid.swapaxes(1, 2).reshape(rows * columns, CELL * CELL)
        peaks = cells.max(axis=1)
        best = np.argsort(-peaks, kind="stable")[: min(np.count_nonzero(peaks > MIN_CORNER), MAX_TRACKED)]
        down, across = np.divmod(cells[best].argmax(axis=1), CELL)
        return np.asarray((best % columns + 0.5) * CELL + across + 1j * ((best // columns + 0.5) * CELL + down))

    @cached_property
    def coarse(self) -> Array:
        return cv2.blur(self.luma, (COARSE, COARSE))[COARSE // 2 :: COARSE, COARSE // 2 :: COARSE].astype(np.float32)

    @cached_property
    def shapes(self) -> Array:
        """What stands out in the coarse picture."""
        return cv2.blur(self.coarse, (3, 3)) - cv2.blur(self.coarse, (13, 13))


class Match(NamedTuple):
    motion: Motion
    points: Array
    """The reference's landmarks that share the motion."""

    def distance(self, other: Motion) -> float:
        """The furthest apart that two motions put a landmark, in pixels of a view."""
        return float(np.abs(self.motion.apply(self.points) - other.apply(self.points)).max())


def match(reference: Thumbnail, now: Thumbnail, expected: Motion, levels: int) -> Match:
    """The motion that most landmarks share. Each of `levels` doubles the reach, from about 3 pixels."""
    points = reference.landmarks
    found, status, mismatch = cv2.calcOpticalFlowPyrLK(
        reference.relief,
        now.relief,
        _pairs(points),
        _pairs(expected.apply(points)),
        winSize=WINDOW,
        maxLevel=levels,
        criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.03),
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
    )
    seen = (status.ravel() == 1) & (mismatch.ravel() < MAX_MISMATCH)
    points, found = points[seen], found.reshape(-1, 2)[seen]
    common = _consensus(points, found, expected)
    unmoved = Match(expected, points[np.abs(found @ (1, 1j) - expected.apply(points)) < TOLERANCE])
    # Landmarks that move together in one part of the picture, or while most others stay, are things on the table.
    widespread = spread(common.points, now) >= MIN_SPREAD / 2
    return common if widespread and len(unmoved.points) < UNMOVED_SHARE * len(common.points) else unmoved


def search(reference: Thumbnail, now: Thumbnail) -> Match:
    """A match from further off. It starts from the larger shapes, since a fine pattern fits in many places."""
    # Squashed, so that one bright arm does not outweigh the table.
    old, new = (np.tanh(each.shapes / (np.abs(each.shapes).mean() + 1)) for each in (reference, now))
    scores = cv2.matchTemplate(np.pad(new, SEARCH), old, cv2.TM_CCORR)
    found = match(reference, now, Motion(slide=COARSE * (complex(*cv2.minMaxLoc(scores)[3]) - SEARCH * (1 + 1j))), 1)
    return found if spread(found.points, now) >= MIN_SPREAD / 2 else Match(Motion(), found.points[:0])


def grain_in_place(reference: Thumbnail, now: Thumbnail, expected: Motion) -> float:
    """The share of the picture whose fine detail is where it was. The grain of wood has that, but no corners."""
    turn, slide = expected
    motion = np.array([[turn.real, -turn.imag, slide.real], [turn.imag, turn.real, slide.imag]])
    moved = cv2.warpAffine(reference.relief, motion, now.luma.shape[::-1], borderValue=(128,))
    old, new = (each - np.float32(128) for each in (moved, now.relief))
    differences, energies = (cv2.blur(each, (CELL, CELL)) for each in ((old - new) ** 2, old**2 + new**2))
    return float(np.mean(differences < GRAIN_MISMATCH * energies))


def _consensus(points: Array, found: Array, expected: Motion) -> Match:
    if len(points) >= 4:
        fit, agree = cv2.estimateAffinePartial2D(_pairs(points), found, ransacReprojThreshold=TOLERANCE, maxIters=50)
        if fit is not None:
            return Match(Motion(complex(*fit[:, 0]), complex(*fit[:, 2])), points[agree.ravel() == 1])
    return Match(expected, points[:0])


def _pairs(points: Array) -> Array:
    return points.astype(np.complex64).view(np.float32).reshape(-1, 2)


def spread(points: Array, thumbnail: Thumbnail) -> float:
    """The share of the picture that the points enclose."""
    return cv2.contourArea(cv2.convexHull(_pairs(points))) / thumbnail.luma.size if len(points) > 2 else 0.0


def is_rich(points: Array, thumbnail: Thumbnail) -> bool:
    """Whether there are enough landmarks, far enough apart, to pin down a view."""
    return len(points) >= MIN_LANDMARKS and spread(points, thumbnail) >= MIN_SPREAD
