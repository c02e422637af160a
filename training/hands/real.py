"""Examples from real pictures."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from random import Random

import cv2
import numpy as np

from edge.geometry import Image
from training.hands.example import LARGEST, Example, Labels, Truth, any_radius, share_seen
from training.hands.teacher import Photo

CLEAR_RADII = 4.5  # no part of a hand is this far from its palm
LEAST_BACKDROP = 160  # pixels


@cache
def _picture(path: Path) -> Image:
    return np.asarray(cv2.imread(str(path)), np.uint8)


def backdrops(photos: list[Photo], chance: Random) -> list[Image]:
    """Pictures of things with no sign of a hand, and the parts of rooms that are beside a hand."""
    things = [_picture(photo.path) for photo in photos if photo.use != "hands" and not photo.palms + photo.doubtful]
    woods = [_picture(photo.path) for photo in photos if photo.use == "wood"]
    rooms = []
    for photo in photos:
        if photo.use == "hands" and photo.palms:
            spans = [
                palm.centre.real + way * CLEAR_RADII * palm.radius
                for palm in photo.palms + photo.doubtful
                for way in (-1, 1)
            ]
            sides = _picture(photo.path)[:, : max(int(min(spans)), 0)], _picture(photo.path)[:, int(max(spans)) :]
            rooms += [side for side in sides if side.shape[1] >= LEAST_BACKDROP]
    return things + woods * (len(things) // 10) + chance.sample(rooms, min(len(rooms), len(things)))


def real_examples(photos: list[Photo], chance: Random) -> Iterator[Example]:
    """A picture in which the teacher saw no hand may still hold one, so those of people are left out."""
    usable = [photo for photo in photos if (photo.palms if photo.use == "hands" else not photo.palms + photo.doubtful)]
    while True:
        photo, radius = chance.choice(usable), any_radius(chance)
        picture = _picture(photo.path)
        rows, columns = picture.shape[:2]
        anchor = (
            Truth.of(chance.choice(photo.palms))
            if photo.palms
            else Truth(complex(columns, rows) / 2, chance.uniform(10, 30))
        )
        scale = radius / abs(anchor.axis)
        high, wide = (min(whole, int(LARGEST / scale)) for whole in (rows, columns))
        top = round(np.clip(anchor.centre.imag - high * chance.uniform(0.1, 0.9), 0, rows - high))
        left = round(np.clip(anchor.centre.real - wide * chance.uniform(0.1, 0.9), 0, columns - wide))
        small = cv2.resize(
            picture[top : top + high, left : left + wide], None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA
        )
        if min(small.shape[:2]) < 12:
            continue
        sure, doubtful = (
            [Truth.of(palm).scaled(scale, complex(left, top))._replace(forearm=0) for palm in palms]
            for palms in (photo.palms, photo.doubtful)
        )
        hands = [hand for hand in sure if share_seen(hand, 0 * small[..., 0]) > 0.5]
        forearms = [Truth(hand.centre - chance.uniform(3, 6) * hand.axis, hand.axis) for hand in hands]
        labels = Labels(
            hands, doubtful + [hand for hand in sure if hand not in hands], forearms, radius, photo.use != "hands"
        )
        yield Example.photographed(np.asarray(small, np.uint8), np.asarray(small, np.uint8), labels, chance)
