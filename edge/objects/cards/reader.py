"""The second net: it turns a proposal down, or straightens it and reads it."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from edge.camera.frame import Frame
from edge.geometry import Array, Box
from edge.models.net import ONE, Net
from edge.objects.cards import patch
from edge.objects.cards.patch import Pose

WEIGHTS = Path(__file__).with_name("reader.npz")
STEADY = 0.15
"""After a nudge smaller than this, another pass would see much the same crop."""
MOST_POOLED = 4
"""A new look always has this share of a say, as one in so many."""


def log_chances(logits: Array) -> Array:
    return np.asarray(logits - np.logaddexp.reduce(logits))


@dataclass(frozen=True, eq=False)
class Mark:
    """An index or a back, as the reader saw it."""

    kind: int
    pose: Pose
    width: float
    """Of the card, as the finder judged it, or as a tilted plane makes it."""
    logits: Array
    looks: int = 1
    in_color: bool = True
    """Whether the picture had any colour. Without it, red ink passes for black."""

    @cached_property
    def box(self) -> Box:
        return self.pose.box

    @cached_property
    def presence(self) -> float:
        """The chance that there is such a mark here at all."""
        return math.exp(log_chances(self.logits[patch.KIND])[self.kind])

    @cached_property
    def on_the_right(self) -> bool:
        return bool(self.logits[patch.CORNER].argmax())

    @property
    def steady(self) -> bool:
        return bool(np.abs(self.logits[patch.NUDGE]).max() < STEADY)

    def is_at(self, kind: int, pose: Pose) -> bool:
        return kind == self.kind and math.dist(pose[:2], self.pose[:2]) < 0.5 * max(pose.size, self.pose.size)

    def fits_deck(self, card_width: float | None) -> bool:
        """A back says little for itself, so it must also be about as large as the cards that were read."""
        return self.kind == patch.INDEX or card_width is None or 0.75 < self.width / card_width < 1.35

    def after(self, earlier: "Mark") -> Self:
        """Pooled with earlier looks by a mean, since frames of one still scene repeat each other's errors."""
        share = 1 / min(earlier.looks + 1, MOST_POOLED)
        return replace(self, logits=self.logits * share + earlier.logits * (1 - share), looks=earlier.looks + 1)


class Reader:
    def __init__(self, weights: Path = WEIGHTS) -> None:
        self._net = Net.load(weights)

    def read(self, frame: Frame, kind: int, pose: Pose, width: float, flipped: bool = False) -> Mark:
        """With `flipped`, for a mirrored picture. The mark's pose and corner are still those in the picture."""
        values = np.rint(patch.reader_input(patch.crop(frame, pose, kind, flipped)) * ONE)
        logits = self._net.run(values.astype(np.int16))[0, 0]
        if flipped:
            logits[patch.CORNER] = logits[patch.CORNER][::-1]
            logits[patch.NUDGE] *= (-1, 1, -1, 1)
        pose = pose.nudged(*logits[patch.NUDGE].clip(-1, 1).tolist())
        return Mark(kind, pose, width if kind == patch.INDEX else 2 * pose.size, logits)
