"""Tests of a few microseconds that spare the finder most places where no card can be."""

import cv2

from edge.camera.frame import Frame
from edge.geometry import Box, Image
from edge.objects.cards.finder import Tile

LEAST_CONTRAST = 40
"""Less luma than this between ink and paper is no card."""
PAPER_LUMA, PAPER_CHROMA = 0.8, 0.25
"""As shares of the brightest luma nearby. The second allows for a strong colour cast."""
LEAST_PAPER = 0.62
"""The share of paper in the barest patch of a face, which is over half as wide as the card."""
SAMPLE, PATCH = 4, 5
"""Pixels of the finder's view for a sample, and samples across that patch."""


def has_contrast(frame: Frame, box: Box) -> bool:
    darkest, brightest = box.levels(frame.luma(box), 1 + int(min(box.width, box.height)) // 64)
    return brightest - darkest >= LEAST_CONTRAST


def has_paper(frame: Frame, tile: Tile) -> bool:
    """Whether the tile holds a patch that is mostly bright and pale, as the face of a card is."""
    half_step = max(round(tile.shrink * SAMPLE / 2), 1)
    rows, columns = tile.box.intersection(frame.box).slices(2)

    def samples(plane: Image, across: int, down: int) -> Image:
        part = plane[rows.start * down : rows.stop * down, columns.start * across : columns.stop * across]
        return part[:: half_step * down, :: half_step * across]

    y, *chroma = frame.planes(tile.box.grown(2))
    luma = samples(y, 2, 2)
    u, v = (samples(plane, *(2 - shift for shift in frame.chroma_shift)) for plane in chroma)
    if not luma.size:
        return False
    white = int(cv2.medianBlur(luma, 3).max())  # A camera's sharpening makes specks brighter than any paper.
    tint = PAPER_CHROMA * white
    paper = cv2.inRange(
        cv2.merge([luma, u, v]), (PAPER_LUMA * white, 128 - tint, 128 - tint), (255, 128 + tint, 128 + tint)
    )
    return bool(cv2.blur(paper, (PATCH, PATCH), borderType=cv2.BORDER_CONSTANT).max() >= 255 * LEAST_PAPER)
