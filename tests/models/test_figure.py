import cv2
import numpy as np
import pytest

from edge.models.figure import Figure, Link, posture_of

LINKS = [Link(None, 9), Link(0, 9), Link(1, 9)]


def posture(t):
    return posture_of(
        40 + t + 50j, [45 * np.exp(0.04j * t), (40 - t) * np.exp(0.6j - 0.05j * t), 35 * np.exp(0.07j * t)]
    )


def picture(t):
    image, start = np.full((160, 220), 200, np.uint8), complex(*posture(t)[:2])
    for angle, length, shade in zip(*posture(t)[2:].reshape(2, -1), (20, 120, 50), strict=True):
        end = start + length * np.exp(1j * angle)
        ends = [(round(16 * point.real), round(16 * point.imag)) for point in (start, end)]
        cv2.line(image, *ends, shade, 10, cv2.LINE_AA, 4)
        start = end
    return cv2.GaussianBlur(image, (5, 5), 0)


def test_a_chain_is_followed_as_it_moves_bends_and_shortens():
    figure, found = Figure(LINKS, posture(0), picture(0)), posture(0)
    for t in range(1, 11):
        found = figure.fit(picture(t), found, np.array([3, 3, 0.3, 0.3, 0.3, 3, 3, 3]))
    assert found[2:5] == pytest.approx(posture(10)[2:5], abs=0.08)
    assert figure.bones(found)[0] == pytest.approx(figure.bones(posture(10))[0], abs=3)


def test_outside_the_picture_the_guess_stands():
    guess = posture(0) + 900 * np.eye(8)[0]
    assert Figure(LINKS, posture(0), picture(0)).fit(picture(0), guess, np.ones(8)) == pytest.approx(guess)
