"""Cards of our own art laid on a plain table."""

from typing import NamedTuple

import cv2
import numpy as np

from edge.simulator.card_art import DeckStyle, back, face

STYLE = DeckStyle.random(5, layout="standard")
GREEN = (60, 115, 35)


class Lie(NamedTuple):
    name: str
    """Such as `10H`, or `back`."""
    x: float
    y: float
    degrees: float = 0


def picture_of(cards, width=90, size=(640, 400), style=STYLE, felt=GREEN):
    picture = np.full((size[1], size[0], 3), felt, np.float32)
    for name, x, y, degrees in cards:
        art = back(style, 2 * width) if name == "back" else face(style, name[:-1], name[-1], 2 * width)
        art = cv2.resize(art, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        middle = np.array(art.shape[1::-1]) / 2
        turn = cv2.getRotationMatrix2D(tuple(middle), -degrees, 1)
        turn[:, 2] += (x, y) - middle
        laid = cv2.warpAffine(art, turn, size)
        alpha = laid[..., 3:] / np.float32(255)
        picture *= 1 - 0.3 * cv2.blur(alpha, (5, 5))[..., None]
        picture += (laid[..., :3] - picture) * alpha
    return picture.astype(np.uint8)


def tilted(picture, degrees=52):
    """As a camera sees it from so far off the vertical, with the homography that takes it there."""
    height, width = picture.shape[:2]
    tilt, focal = np.radians(degrees), 1.1 * width
    lens = np.array([[focal, 0, width / 2], [0, focal, height / 2], [0, 0, 1]])
    stance = np.array([[1, 0, 0], [0, np.cos(tilt), 0], [0, -np.sin(tilt), focal]])
    homography = lens @ stance @ [[1, 0, -width / 2], [0, 1, -height / 2], [0, 0, 1]]
    return cv2.warpPerspective(picture, homography, (width, height), borderValue=GREEN), homography
