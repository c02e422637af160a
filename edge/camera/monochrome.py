"""Tells a picture with no colour in it: from a black-and-white camera, or tinted throughout by infrared light."""

import cv2
import numpy as np

from edge.camera.frame import Frame
from edge.geometry import Image

SAMPLES = 32
"""At least so many along the shorter side."""
CLIPPED = 250
"""A tint fades to white from this level, which is no sign of colour."""
NOISE = 10
"""How far from the tint, in levels, a sensor and a codec may put a sample."""
LEAST_SHARE = 0.015
"""Of the samples. Fewer may be a coloured caption."""


def shows_color(picture: Image) -> bool:
    """Whether a BGR picture holds more than lighter and darker shades of one tint."""
    step = max(min(picture.shape[:2]) // SAMPLES, 1)
    samples = picture[::step, ::step].reshape(-1, 3).astype(np.float32)
    samples = samples[np.maximum(np.maximum(samples[:, 0], samples[:, 1]), samples[:, 2]) < CLIPPED]
    tint = np.ones(len(samples), np.float32) @ samples + 1
    off_tint = np.square(samples @ (np.eye(3, dtype=np.float32) - np.outer(tint, tint) / (tint @ tint)))
    return bool(np.count_nonzero(off_tint @ np.ones(3, np.float32) > NOISE**2) > LEAST_SHARE * len(samples))


def is_monochrome(frame: Frame) -> bool:
    coarse, _ = frame.coarse(8)
    size = min(2 * SAMPLES, coarse.width), min(2 * SAMPLES - 1, coarse.height)
    y, u, v = (np.asarray(cv2.resize(plane, size), np.uint8) for plane in (coarse.y, coarse.u, coarse.v))
    return not shows_color(frame.showing(y, u, v).bgr())
