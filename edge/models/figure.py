"""Morris and Rehg's scaled prismatic model: links in the picture's plane that turn and stretch, each with a template.

A posture is the root's x and y, each link's angle in the picture, and each link's length. Points are x + iy.
"""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from edge.geometry import Array, Image

ALONG, ACROSS = 10, 7
"""A template's samples."""
REACHES = (1.0, 1.0, 0.6, 0.6, 0.3, 0.3)
"""Gradients are taken over this share of a link's half width, step by step: first far, then fine."""
NOISE = 25.0
"""Grey levels. Samples that differ by much more, as where one limb hides another, count for little."""
_PROBES = np.array([0, 1, -1, 1j, -1j])[:, None, None]
_U, _V = (axis.ravel() for axis in np.meshgrid(np.linspace(0.05, 0.95, ALONG), np.linspace(-1, 1, ACROSS)))


class Link(NamedTuple):
    parent: int | None
    """The earlier link at whose end this one starts, or None to start at the root."""
    half_width: float


class Figure:
    def __init__(self, links: Sequence[Link], posture: Array, picture: Image) -> None:
        """The templates are cut from a grey picture in which the figure has that posture."""
        self._half_widths = np.array([[link.half_width] for link in links])
        self._ancestors = np.zeros((len(links), len(links)))
        for index, link in enumerate(links):
            if link.parent is not None:
                self._ancestors[index] = self._ancestors[link.parent] + np.eye(len(links))[link.parent]
        self._templates = _sampled(picture, self._points(posture)[0][None])[0]

    def balance(self) -> None:
        """For limbs that look alike on both sides: a template that was cut askew then still finds the middle."""
        rows = self._templates.reshape(-1, ACROSS, ALONG)
        self._templates = (rows + rows[:, ::-1]).reshape(len(rows), -1) / 2

    def bones(self, posture: Array) -> tuple[Array, Array]:
        """Where each link starts and ends."""
        angles, lengths = posture[2:].reshape(2, -1)
        spans = lengths * np.exp(1j * angles)
        starts = complex(*posture[:2]) + self._ancestors @ spans
        return starts, starts + spans

    def fit(self, picture: Image, guess: Array, doubt: Array) -> Array:
        """The posture that best matches the templates, by Gauss-Newton. `doubt` is the guess's standard deviation."""
        posture, prior = guess, np.diag(doubt**-2.0)
        for reach in REACHES:
            points, motions = self._points(posture)
            step = reach * self._half_widths
            here, right, left, down, up = _sampled(picture, points + _PROBES * step)
            gradients = (right - left + 1j * (down - up)) / (2 * step)
            slopes, errors = (motions * gradients.conj()).real.reshape(len(guess), -1), (self._templates - here).ravel()
            weighted = slopes / (NOISE**2 + errors**2)
            posture = posture + np.linalg.solve(
                weighted @ slopes.T + prior, weighted @ errors + prior @ (guess - posture)
            )
        return posture

    def _points(self, posture: Array) -> tuple[Array, Array]:
        """The samples as (links, samples), and how they move with each element of the posture."""
        starts, ends = self.bones(posture)
        spans, own = (ends - starts)[:, None], np.eye(len(starts))[:, :, None]
        headings = np.exp(1j * posture[2 : 2 + len(starts), None])
        offsets, carried = spans * _U + 1j * headings * self._half_widths * _V, self._ancestors.T[:, :, None]
        shifts = np.multiply.outer([1, 1j], np.ones(offsets.shape))
        turns, stretches = 1j * (own * offsets + carried * spans[:, None]), (own * _U + carried) * headings[:, None]
        return starts[:, None] + offsets, np.concatenate([shifts, turns, stretches])


def posture_of(root: complex, spans: Sequence[complex]) -> Array:
    """`spans` lead from each link's start to its end."""
    return np.concatenate([[root.real, root.imag], np.angle(spans), np.abs(spans)])


def _sampled(picture: Image, points: Array) -> Array:
    places = points.astype(np.complex64).view(np.float32).reshape(len(points), -1, 2)
    values = cv2.remap(picture, places[..., 0], places[..., 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(values, float).reshape(points.shape)
