import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from native import compose

points = st.complex_numbers(max_magnitude=30)
steps = st.complex_numbers(max_magnitude=3) | st.sampled_from([1, 1j, -1, 0])


@given(points, steps, steps)
def test_lay_agrees_with_a_plain_warp_and_blend(corner, right, down):
    rng = np.random.default_rng(0)
    sprite = cv2.cvtColor(rng.integers(1, 256, (15, 20, 4), np.uint8), cv2.COLOR_RGBA2mRGBA)
    sprite = np.pad(sprite, ((2, 2), (2, 2), (0, 0)))
    picture = rng.integers(0, 256, (30, 40, 4), np.uint8)
    y, x = np.mgrid[:30, :40]
    source = (corner + x * right + y * down).astype(np.complex64)
    warped = cv2.remap(sprite.astype(np.float32), source.real.copy(), source.imag.copy(), cv2.INTER_LINEAR)
    expected = warped + picture * (1 - warped[..., 3:] / 255)
    compose.lay(picture.view(np.uint32)[..., 0], sprite.view(np.uint32)[..., 0], corner, right, down)
    assert np.abs(picture - expected).max() <= 6


@pytest.mark.parametrize("gain", [0, 100, 128, 255])
def test_expose_scales_adds_noise_and_clips(gain):
    plane, noise = np.arange(256, dtype=np.uint8), np.resize(np.array([-9, 0, 9], np.int8), 300)
    out = np.empty_like(plane)
    compose.expose(plane, noise, gain, out)
    assert np.array_equal(out, np.clip(plane.astype(int) * gain // 128 + noise[:256], 0, 255))


def test_expose_refuses_too_little_noise():
    with pytest.raises(ValueError, match="differ in size"):
        compose.expose(np.zeros(9, np.uint8), np.zeros(8, np.int8), 128, np.zeros(9, np.uint8))
