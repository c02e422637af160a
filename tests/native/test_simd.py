import importlib

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.extraction import regions
from edge.extraction.hands import nets as hands
from edge.models.net import Net
from edge.objects.cards import finder, reader
from edge.objects.chips import net as chips
from edge.objects.chips import rim
from native import simd_base
from native.marks import CHANGED, SKIN
from tests.native import neon, reference

BUILDS = [simd_base, neon, *([importlib.import_module("native.simd_avx2")] if simd_base.avx2_runs_here else [])]
pytestmark = pytest.mark.parametrize("simd", BUILDS, ids=lambda build: build.instructions)
seeds = st.integers(0, 2**32)


@given(seeds, st.sampled_from([1, 2, 4, 8, 16]), st.integers(1, 16), st.integers(1, 5), st.integers(1, 50))
def test_shrinking_any_size_and_stride_matches_the_reference(simd, seed, across, down, rows, columns):
    rng = np.random.default_rng(seed)
    spare_rows, spare_columns, padding = rng.integers(0, 4, 3)
    padded = rng.integers(0, 256, (rows * down + spare_rows, columns * across + spare_columns + padding), np.uint8)
    plane = padded[:, padding:]
    cells = np.full((rows, columns + 3), 7, np.uint8)
    simd.shrink(plane, across, down, cells, columns)
    assert np.array_equal(cells[:, :columns], reference.shrink(plane, across, down, rows, columns))
    assert (cells[:, columns:] == 7).all()


def test_shrinking_refuses_to_read_past_the_plane(simd):
    with pytest.raises(ValueError, match="does not cover"):
        simd.shrink(np.zeros((8, 15), np.uint8), 4, 4, np.zeros((2, 16), np.uint8), 4)


@given(
    seeds,
    st.sampled_from([3, 12, 255]),
    st.sampled_from([0, 16]),
    st.integers(0, 32),
    st.integers(0, 999),
    st.booleans(),
)
def test_the_background_test_matches_the_reference(simd, seed, spread, black, noise, ticks, drift):
    rng, shape = np.random.default_rng(seed), (3, 9, 48)
    now = rng.integers(-40, 296, shape).clip(0, 255).astype(np.uint8)
    before, background = ((now + rng.integers(-spread, spread + 1, shape)).clip(0, 255).astype(np.uint8) for _ in "ab")
    texture = rng.integers(0, spread + 1, shape[1:]).astype(np.uint8)
    clocks, marks = rng.integers(0, 256, (2, *shape[1:]), np.uint8), np.zeros(shape[1:], np.uint8)
    expected = reference.compare(now, before, background, texture, clocks, black, noise, ticks, drift)
    simd.compare(now, before, background, texture, clocks, marks, black, noise, ticks, drift)
    for result, wanted in zip((background, clocks, marks), expected, strict=True):
        assert np.array_equal(result, wanted)


@given(seeds, st.sampled_from([0, 16]))
def test_skin_is_looked_up_as_in_the_reference(simd, seed, black):
    rng = np.random.default_rng(seed)
    cells, marks = rng.integers(0, 256, (3, 7, 32), np.uint8), rng.choice(np.uint8([0] * 9 + [1, 2]), (7, 32))
    table = rng.choice(np.uint8([0, SKIN]), 16 * 40 * 40)
    expected = marks | table[reference.colour_bins(cells, black)] * (marks == CHANGED)
    simd.mark_skin(cells, table, black, marks)
    assert np.array_equal(marks, expected)


@pytest.mark.parametrize(
    ("path", "shape"),
    [
        (hands.weights("finder"), (16, 24, 4)),
        (hands.weights("follower"), (32, 32, 6)),
        (hands.weights("verifier"), (64, 64, 4)),
        (finder.WEIGHTS, (16, 48, 3)),
        (reader.WEIGHTS, (48, 48, 3)),
        (chips.SCOUT, (4, 4, 3)),
        (chips.SCOUT, (28, 20, 3)),
        (chips.JUDGE, (40, 40, 3)),
        (rim.RIM, (20, 80, 3)),
        (rim.NAMER, (1, 1, 128)),
        (regions.WEIGHTS, (48, 48, 12)),
    ],
    ids=lambda value: getattr(value, "stem", ""),
)
def test_each_shipped_net_matches_the_reference(simd, path, shape):
    net, picture = Net.load(path), np.random.default_rng(0).integers(-200, 200, shape).astype(np.int16)
    expected = reference.forward(*net, picture)
    out = np.zeros(expected.shape, np.int16)
    simd.forward(*net, picture, out)
    assert np.array_equal(out, expected)
    assert expected.any()


@pytest.mark.parametrize(("shape", "cells"), [((16, 16, 4), (4, 4)), ((16, 16, 3), (4, 5)), ((24, 16, 3), (6, 4))])
def test_a_net_refuses_a_picture_or_an_output_of_the_wrong_shape(simd, shape, cells):
    with pytest.raises(ValueError, match="does not lead"):
        simd.forward(*Net.load(finder.WEIGHTS), np.zeros(shape, np.int16), np.zeros((*cells, 32), np.int16))


def packed(simd, now, background, marks):
    words = np.zeros(marks.shape, np.uint64)
    simd.pack(now, background, marks, words)
    return words


@given(seeds, st.sampled_from([0, 16]), st.sampled_from([0.3, 2, 9]), st.sampled_from([(32, 32, 6), (9, 70, 4)]))
def test_a_crop_at_any_place_and_angle_matches_the_reference(simd, seed, black, scale, shape):
    rng = np.random.default_rng(seed)
    cells = *rng.integers(0, 256, (2, 3, 20, 32), np.uint8), rng.integers(0, 64, (20, 32), np.uint8)
    where, out = (
        (29, black, complex(*rng.uniform(-15, 45, 2)), complex(*rng.normal(0, scale, 2))),
        np.zeros(shape, np.int16),
    )
    simd.crop(packed(simd, *cells), *where, out)
    assert np.array_equal(out, reference.crop(*cells, *where, shape))


@given(seeds)
def test_halving_averages_each_plane_apart(simd, seed):
    pictures = np.random.default_rng(seed).choice(np.array([0, 1, 130, 255], np.uint8), (2, 3, 7, 16))
    means = ((pictures[:, :, :6].reshape(2, 3, 3, 2, 8, 2).sum(axis=(3, 5)) + 2) // 4).astype(np.uint8)
    out = np.zeros((3, 8), np.uint64)
    simd.halve(packed(simd, *pictures, np.full((7, 16), 255, np.uint8)), out)
    assert np.array_equal(out, packed(simd, *means, np.full((3, 8), 255, np.uint8)))


@given(seeds, st.sampled_from([1, 2, 4]), st.sampled_from([-1, 96]))
def test_a_view_in_or_beyond_the_plane_is_within_rounding_of_opencvs(simd, seed, samples, outside):
    rng = np.random.default_rng(seed)
    plane = rng.integers(60, 140, rng.integers((1, 4), 40), np.uint8)[:, 3:]
    (left, top), (width, height) = rng.uniform(-30, 40, 2), rng.uniform(1, 80, 2)
    rows, columns = rng.integers(1, 9, 2)
    out = np.zeros((rows, columns, 3), np.uint8)
    simd.resample(plane, left, top, left + width, top + height, samples, outside, out, 1)
    x, y = np.meshgrid(
        left + width * (np.arange(columns * samples) + 0.5) / (columns * samples) - 0.5,
        top + height * (np.arange(rows * samples) + 0.5) / (rows * samples) - 0.5,
    )
    border = {"borderMode": cv2.BORDER_REPLICATE} if outside < 0 else {"borderValue": outside}
    fine = cv2.remap(*(part.astype(np.float32) for part in (plane, x, y)), cv2.INTER_LINEAR, **border)
    assert np.allclose(out[..., 1], fine.reshape(rows, samples, columns, samples).mean(axis=(1, 3)), atol=2)
    assert not out[..., ::2].any()


@given(st.floats(0.1, 4), st.floats(-600, 0))
def test_widening_scales_and_rounds(simd, gain, offset):
    picture, out = np.arange(255, dtype=np.uint8).reshape(5, 17, 3), np.zeros((5, 17, 3), np.int16)
    simd.widen(picture, gain, offset, out)
    assert np.allclose(out, picture * gain + offset, atol=0.51)
