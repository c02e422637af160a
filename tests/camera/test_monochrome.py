import cv2
import numpy as np
import pytest

from edge.camera.frame import Frame
from edge.camera.monochrome import is_monochrome


def table():
    picture = np.full((360, 640, 3), (60, 110, 25), np.uint8)
    picture[40:130, 100:300] = 235
    picture[300:] = 30, 50, 90
    return picture


def filmed(picture):
    noisy = cv2.add(picture, np.random.default_rng(0).normal(0, 3, picture.shape), dtype=cv2.CV_8U)
    return Frame.from_bgr(cv2.imdecode(cv2.imencode(".jpg", noisy)[1], cv2.IMREAD_COLOR))


@pytest.mark.parametrize("tint", [(1, 1, 1), (1, 0.7, 0.95), (1.4, 0.9, 1.3)])
def test_grey_or_one_tint_is_no_colour_even_with_a_coloured_clock(tint):
    picture = (table().mean(axis=2, keepdims=True) * tint).clip(0, 255).astype(np.uint8)
    cv2.putText(picture, "12:30", (500, 20), 0, 0.5, (0, 255, 255))
    assert is_monochrome(filmed(picture))


@pytest.mark.parametrize("light", [1, 0.3, (0.5, 0.8, 1)])
def test_a_dim_or_warm_colour_picture_has_colour(light):
    assert not is_monochrome(filmed((table() * light).astype(np.uint8)))
