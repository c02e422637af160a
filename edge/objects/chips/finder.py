"""Finds the chips in a still picture, whatever their size."""

from collections.abc import Iterator

import numpy as np

from edge.camera.frame import Frame
from edge.geometry import Image
from edge.objects.chips.net import BEST_RADIUS, FAINTEST, SMALLEST_RADIUS, Chip, Mark, distinct, judge, scout

LIKELY, CERTAIN = 0.6, 0.95
"""What is only likely counts as a chip when a certain one of its size is in the picture."""
SIZE_SPREAD = 1.45
"""Chips on one table differ in size by no more than this factor from the usual one, even in a tilted view."""
MOST_CHIPS_ACROSS = 80
"""Smaller chips than this many to the picture's longer side are not sought, which bounds the work."""
MOST_MARKS_OF_A_SIZE = 500
FAINTEST_IN_A_STILL = 0.05
"""There is time to judge marks that a live search passes over."""
DEEP_SHADE = 0.45
"""Where nothing reaches this share of the picture's highlights, chips are off the lit table, in a case or a rack."""


def find_chips(frame: Frame) -> list[Chip]:
    """The single chips and the tops of stacks, from top to bottom."""
    picture = frame.bgr()
    darkest = DEEP_SHADE * _highlights(picture[::8, ::8])
    chips = [_look_twice(frame, mark) for mark in marks_of_any_size(frame, FAINTEST_IN_A_STILL)]
    lit = [chip for chip in chips if chip.confidence >= LIKELY and _highlights(picture[chip.box.slices()]) >= darkest]
    return sorted(distinct(_of_one_size(lit)), key=lambda chip: chip.centre[::-1])


def marks_of_any_size(frame: Frame, faintest: float = FAINTEST) -> Iterator[Mark]:
    radius = max(max(frame.shape) / MOST_CHIPS_ACROSS / 2 * BEST_RADIUS / SMALLEST_RADIUS, BEST_RADIUS)
    while radius < 0.7 * min(frame.shape):
        yield from scout(frame, frame.box, radius, faintest)[:MOST_MARKS_OF_A_SIZE]
        radius *= 1.6


def alike_in_size(radius: float, other: float) -> bool:
    return 1 / SIZE_SPREAD < radius / other < SIZE_SPREAD


def _look_twice(frame: Frame, mark: Mark) -> Chip:
    """The second look is better centred, and what is no chip seldom passes both."""
    first = judge(frame, mark)
    return first if first.confidence < 0.2 else judge(frame, Mark(first.centre, first.radius, 1), careful=True)


def _of_one_size(chips: list[Chip]) -> list[Chip]:
    """Those of the size that has the most support. The rest are inlays, dials and other round things."""
    groups = (
        [other for other in chips if alike_in_size(other.radius, chip.radius)]
        for chip in chips
        if chip.confidence >= CERTAIN
    )
    return max(groups, key=lambda group: sum(chip.confidence**8 for chip in group), default=[])


def _highlights(picture: Image) -> float:
    return float(np.quantile(picture.max(axis=2), 0.98)) if picture.size else 0.0
