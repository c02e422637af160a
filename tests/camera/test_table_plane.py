import cmath

import cv2
import numpy as np
import pytest

from edge.camera.table_plane import LocalView, TablePlane, squashed

TO_PICTURE = np.array([[1.5, 0.2, 900], [0.1, 0.8, 500], [0.0001, -0.0006, 1]])
"""From millimetres on the table."""
PLACES = [(x, y) for x in (-400, 0, 400) for y in (-300, 0, 300)]


def seen(x, y, turn=0.0, size=1.0):
    points = [complex(x, y) + cmath.rect(size, turn) * step for step in (0, 1, 1j)]
    pixels = cv2.perspectiveTransform(np.array([[(each.real, each.imag) for each in points]]), TO_PICTURE)[0]
    at, across, down = (complex(*each) for each in pixels)
    return LocalView(at, across - at, down - at)


def assert_right_at(plane, x, y):
    true = seen(x, y)
    said = plane.view((true.at.real, true.at.imag))
    assert said.scale == pytest.approx(true.scale, rel=0.02)
    assert said.squash == pytest.approx(true.squash, abs=0.01)


def test_a_squash_is_undone_by_its_negative_and_read_back_from_a_view():
    assert squashed(squashed(3 + 4j, 0.2 - 0.1j), -0.2 + 0.1j) == pytest.approx(3 + 4j)
    view = LocalView(0, *(squashed(step * cmath.rect(2, 1), 0.2 - 0.1j) for step in (1, 1j)))
    assert (view.squash, view.scale) == pytest.approx((0.2 - 0.1j, 2))


def test_one_view_gives_the_plane_there_and_says_little_of_elsewhere():
    plane = TablePlane.fit([view := seen(200, 100, turn=1)], 1920)
    assert_right_at(plane, 200, 100)
    assert plane.scale_error((view.at.real, view.at.imag)) < 0.05 < 0.2 < plane.scale_error((view.at.real, 100))


def test_perspective_comes_from_things_at_any_angle_and_ignores_a_smaller_one():
    views = [seen(x, y, turn) for turn, (x, y) in enumerate(PLACES)] + [seen(300, 250, size=0.6)]
    plane = TablePlane.fit(views, 1920)
    assert_right_at(plane, -250, 200)
    assert_right_at(plane, 300, -200)


def test_beyond_the_horizon_the_view_stays_finite():
    plane = TablePlane.fit([seen(x, y) for x, y in PLACES], 1920)
    assert 0 < plane.view((900, -5000)).scale < plane.origin.scale
