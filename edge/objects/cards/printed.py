"""Tells a card from what is printed on the felt: a card hides the felt, and lettering or a box does not."""

import numpy as np

from edge.camera.frame import Frame
from edge.geometry import Array
from edge.objects.cards import UNREAD, patch
from edge.objects.cards.patch import Pose
from edge.objects.cards.sighting import ASPECT, Sighting

WIDTH = 32
"""Of the card, in pixels of the view."""
SAME_LUMA, SAME_CHROMA = 0.12, 6
"""How far felt strays from its usual colour: as a share of its luma, and in levels."""
BACK_MAY_SHOW, FACE_MAY_SHOW = 0.3, 0.4
"""Shares of felt. A back's pattern may pass through that colour, and one index may place its card badly."""
SAMPLE_STEP = 37


def _is_like(colours: Array, felt: Array) -> Array:
    luma, u, v = (np.abs(colours[..., plane] - felt[..., plane]) for plane in range(3))
    return np.asarray((luma <= SAME_LUMA * felt[..., 0] + 2) & (np.maximum(u, v) <= SAME_CHROMA))


def felt_share(frame: Frame, card: Pose) -> float:
    """How much of the supposed card has the very colour that is most common around it. Its size is its width."""
    columns, rows = 2 * WIDTH, round(WIDTH * (ASPECT + 1))
    view = patch.patch(frame, card.view(columns, rows, WIDTH), columns, rows).astype(np.int16)
    near, far = round(0.35 * WIDTH), round(0.6 * WIDTH)
    ring = np.ones((rows, columns), bool)
    ring[near:-near, near:-near] = False
    around = view[ring][::SAMPLE_STEP]
    felt = around[_is_like(around, around[:, None]).sum(axis=1).argmax()]
    return float(_is_like(view[far:-far, far:-far], felt).mean())


def is_printed(frame: Frame, card: Sighting) -> bool:
    """A rank that was read vouches for its card, even on a table as white as itself."""
    return card.rank == UNREAD and felt_share(frame, card.pose) > (FACE_MAY_SHOW if card.face_up else BACK_MAY_SHOW)
