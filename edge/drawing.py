"""Lines and labels on a picture, sized to suit it."""

from collections.abc import Sequence

import cv2
import numpy as np

from edge.geometry import Array, Image, Point

Colour = tuple[int, int, int]
FONT = cv2.FONT_HERSHEY_SIMPLEX


class Canvas:
    def __init__(self, picture: Image) -> None:
        """Draws into `picture`, which is BGR."""
        self.picture = picture
        self._height, self._width = picture.shape[:2]
        self._scale = max(max(picture.shape) / 2200, 0.42)
        self._thickness = 1 + max(picture.shape) // 1200

    def outline(self, corners: Array, colour: Colour) -> None:
        cv2.polylines(self.picture, [corners.round().astype(np.int32)], True, colour, self._thickness, cv2.LINE_AA)

    def circle(self, centre: Point, radius: float, colour: Colour) -> None:
        middle = round(centre[0]), round(centre[1])
        cv2.circle(self.picture, middle, round(radius), colour, self._thickness, cv2.LINE_AA)

    def label(self, text: str, centre: Point, colour: Colour, small: bool = False) -> None:
        """Text on a darkened patch, kept inside the picture. It shrinks if it is too long."""
        scale = self._scale * (0.75 if small else 1)
        scale *= min((self._width - 6) / max(cv2.getTextSize(text, FONT, scale, 1)[0][0], 1), 1)
        (width, height), below = cv2.getTextSize(text, FONT, scale, 1)
        x = max(min(round(centre[0] - width / 2), self._width - width - 3), 3)
        y = max(min(round(centre[1] + height / 2), self._height - below - 1), height + 2)
        self.picture[y - height - 2 : y + below + 1, x - 3 : x + width + 3] //= 4
        cv2.putText(self.picture, text, (x, y), FONT, scale, colour, 1, cv2.LINE_AA)

    def caption(self, lines: Sequence[tuple[str, Colour]]) -> None:
        """Lines in the bottom left corner."""
        for row, (text, colour) in enumerate(reversed(lines)):
            self.label(text, (0, self._height - (row + 0.6) * 38 * self._scale), colour)
