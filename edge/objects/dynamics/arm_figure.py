"""A hand and its forearm as a figure of two links that meet at the wrist."""

import cmath
from typing import NamedTuple

import numpy as np

from edge.extraction.sight import Hand
from edge.geometry import Array, Image, Point
from edge.models.figure import Figure, Link, posture_of
from edge.objects.shapes.silhouettes import forward

# In palm radii.
WRIST, FOREARM, HALF_WIDTH = 1.3, 5.0, 1.4
STRAYED = 0.35
"""Radians between the forearm and the traced arm, past which the templates are cut again."""


class Joints(NamedTuple):
    elbow: Point
    """The far end of the forearm's link: near the elbow, since a sleeve does not show where that is."""
    wrist: Point
    tip: Point
    bend: float
    """Of the hand from the forearm's line, in radians, clockwise in the picture."""


class ArmFigure:
    def __init__(self, picture: Image, hand: Hand) -> None:
        self._cut(picture, hand)

    @staticmethod
    def can_follow(hand: Hand) -> bool:
        """Whether the forearm is in view."""
        return abs(complex(*hand.centre) - complex(*hand.entry)) > (WRIST + 0.6 * FOREARM) * hand.radius

    def follow(self, picture: Image, hand: Hand) -> Joints:
        guess, size = _rough(hand), hand.radius
        doubt = np.array([0.1 * size, 0.1 * size, 0.05, 0.1, 0.1 * size, 0.05 * size])
        posture = self._figure.fit(picture, guess, doubt)
        if abs(posture[3] - guess[3]) > STRAYED:
            posture = self._cut(picture, hand)
        (wrist, _), (tip, elbow) = (ends.tolist() for ends in self._figure.bones(posture))
        bend = cmath.phase((tip - wrist) / (wrist - elbow))
        return Joints((elbow.real, elbow.imag), (wrist.real, wrist.imag), (tip.real, tip.imag), bend)

    def _cut(self, picture: Image, hand: Hand) -> Array:
        posture = _rough(hand)
        self._figure = Figure([Link(None, HALF_WIDTH * hand.radius)] * 2, posture, picture)
        self._figure.balance()
        return posture


def _rough(hand: Hand) -> Array:
    wrist = complex(*hand.centre) - WRIST * forward(hand)
    back = complex(*hand.entry) - wrist
    return posture_of(wrist, [complex(*hand.tip) - wrist, back / abs(back) * FOREARM * hand.radius])
