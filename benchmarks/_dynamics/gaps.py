"""Hands through gaps of 0.3 s, on CAD-120's real tracks: the appliance's dynamics against a Kalman filter."""

from itertools import product

import numpy as np

from benchmarks._support import data
from edge.extraction.sight import Hand
from edge.geometry import Array
from edge.objects.dynamics.course import Course

FPS, SEEN, GAP, EVERY = 30, 20, 9, 80
RADII_A_BOX = 3


def windows() -> Array:
    """(gaps, frames, 5): a hand's x, y and radius, and the head's x and y, from before a gap to its end."""
    boxes, found = np.load(data("cad120-tracks/boxes.npz")), []
    for key in sorted(key for key in boxes if "/hand_" in key and key.split("/")[0] + "/head_1" in boxes):
        hand, head = boxes[key], boxes[key.split("/")[0] + "/head_1"]
        radius = hand[:, 2:].mean(axis=1) / RADII_A_BOX
        track = np.column_stack([hand[:, :2] + hand[:, 2:] / 2, radius, head[:, :2] + head[:, 2:] / 2])
        parts = (track[start : start + SEEN + GAP] for start in range(EVERY // 4, len(track) - SEEN - GAP, EVERY))
        found += [part for part in parts if (part > 0).all()]
    return np.array(found)


def switching(gaps: Array) -> Array:
    """Each gap's error at its end, in pixels. The arm is taken to come from the head."""
    ends = []
    for gap in gaps.tolist():
        hands = [Hand(1, (x, y), (x, y), radius, (head_x, head_y), (0, 0)) for x, y, radius, head_x, head_y in gap]
        course = Course(0, hands[0])
        for frame in range(1, SEEN):
            course.follow(frame / FPS, hands[frame])
        ends.append(complex(*hands[SEEN - 1].centre) + course.shift((SEEN + GAP - 1) / FPS))
    return np.asarray(np.abs(ends - gaps[:, -1, :2] @ (1, 1j)))


def tuned_kalman(gaps: Array) -> Array:
    """The same at constant velocity, with the noises that do best on these very gaps."""
    settings = product(np.logspace(-6, 3, 19), np.logspace(-4, 4, 5))
    return min((_kalman(gaps, *each) for each in settings), key=np.mean)


def _kalman(gaps: Array, noise: float, first_speed: float) -> Array:
    move, push = np.array([[1.0, 1], [0, 1]]), noise * np.array([[1 / 3, 1 / 2], [1 / 2, 1]])
    state, spread = gaps[:, 0, :2, None] * np.array([1, 0]), np.diag([1, first_speed])
    for frame in range(1, SEEN):
        state, spread = state @ move.T, move @ spread @ move.T + push
        gain = spread[0] / (spread[0, 0] + 1)
        state, spread = (
            state + (gaps[:, frame, :2] - state[..., 0])[..., None] * gain,
            spread - np.outer(gain, spread[0]),
        )
    return np.asarray(np.linalg.norm(state @ (1, GAP) - gaps[:, -1, :2], axis=1))
