"""Measures a card by its four edges, which shows how the camera sees the table there."""

import cv2
import numpy as np

from edge.camera.frame import Frame
from edge.camera.table_plane import LocalView
from edge.geometry import Array, Point
from edge.objects.cards import patch
from edge.objects.cards.patch import Pose
from edge.objects.cards.sighting import ASPECT, Sighting

CARD_WIDTH_MM = 63
SIDE, DIAGONAL = 128, 64
"""In pixels of the upright view: its side, and the distance between the two indices."""
END_SLOPES, SIDE_SLOPES = np.linspace(-0.75, 0.75, 31), np.linspace(-0.24, 0.24, 13)
"""Tilt shears the ends. The sides are upright, as nearly as the indices were read."""
END_MARGINS, SIDE_MARGINS = np.linspace(0.55, 2.1, 25), np.linspace(0.3, 1.3, 16)
"""From the middle of a rank to the edge, in heights of the rank."""
SLACK = 3
"""In steps of margin and of slope: perspective lets an edge and its twin each stray so far from their mean."""
ALONG = np.linspace(-1, 1, 14)
FULL_STEP = 0.2
"""Paper that gives way to something darker by this share of its own level is surely at its edge."""
LEAST_EDGE = 0.4
"""The share of each edge that must show, since cards overlap."""


def _edge(view: Array, index: Point, margins: Array, slopes: Array, span: Point) -> Point | None:
    """The height and slope of the edge above `index`, which must have its twin below the view's middle.

    `span` is the middle and half the length of the part to look along.
    """
    steps = (view[2:] - view[:-2]) / (view[2:] + view[:-2] + 1) * 2
    heights = index[1] - margins[:, None] - slopes * index[0]
    across = np.tile(span[0] + span[1] * ALONG, (*heights.shape, 1))
    x, y = np.array([across, heights[..., None] + slopes[:, None] * across], np.float32).reshape(2, -1, len(ALONG))
    upper, lower = (
        (way * cv2.remap(steps, (SIDE - 1) / 2 + way * x, (SIDE - 3) / 2 + way * y, cv2.INTER_LINEAR)).clip(0)
        for way in (1, -1)
    )
    scores = [np.sqrt(edge).sum(axis=1).reshape(heights.shape) for edge in (upper, lower)]
    slack = np.ones((2 * SLACK + 1,) * 2, np.uint8)
    both = np.zeros(heights.shape, np.uint8)
    both.flat[(cv2.dilate(scores[0], slack) * cv2.dilate(scores[1], slack) + scores[0] * scores[1] / 4).argmax()] = 1
    best = np.array([(score * cv2.dilate(both, slack)).argmax() for score in scores])
    if min(np.mean(upper[best[0]] > FULL_STEP), np.mean(lower[best[1]] > FULL_STEP)) < LEAST_EDGE:
        return None
    return float(heights.flat[best].mean()), float(slopes[best % len(slopes)].mean())


def measure(frame: Frame, card: Sighting) -> LocalView | None:
    """None unless two opposite indices show, and enough of every edge against something darker."""
    if not card.diagonal:
        return None
    one, other = (mark.pose.squashed(0) for mark in card.diagonal)
    reach = complex(*one[:2]) - complex(*other[:2])
    angle = one.angle + float(np.angle(-np.exp(1j * (other.angle - one.angle)))) / 2
    upright = Pose((one.x + other.x) / 2, (one.y + other.y) / 2, angle, abs(reach) / DIAGONAL)
    view = patch.luma_patch(frame, upright.view(SIDE, SIDE, 1), SIDE, SIDE).astype(np.float32)
    (x, y), size = upright.offset(one[:2]), (one.size + other.size) / 2 / upright.size
    if not (end := _edge(view, (x, y), END_MARGINS * size, END_SLOPES, (0, abs(x)))):
        return None
    top, shear = end
    x, y = (x, y) if x < 0 else (-x, -y)
    if not (side := _edge(view.T, (y, x), SIDE_MARGINS * size, SIDE_SLOPES, (shear * x, 0.85 * top))):
        return None
    left, lean = side
    half_width, half_height = complex(1, shear) * -left, complex(lean, 1) * -top
    to_picture = 2 * upright.size * np.exp(1j * angle) / (1 - shear * lean) / CARD_WIDTH_MM
    return LocalView(
        complex(*upright[:2]), complex(half_width * to_picture), complex(half_height * to_picture / ASPECT)
    )
