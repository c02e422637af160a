import importlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.extraction.palms import shipped_net
from edge.native import simd_base
from tests.native import neon, reference

BUILDS = [simd_base, neon] + ([importlib.import_module("edge.native.simd_avx2")] if simd_base.avx2_runs_here else [])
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


@pytest.mark.parametrize("seed", range(3))
def test_the_palm_net_matches_the_reference(simd, seed):
    values = np.random.default_rng(seed).integers(-1200, 1200, (2, 32 * 32 * 8)).astype(np.int16)
    expected = reference.forward(*shipped_net(), values[0])
    assert np.array_equal(values[simd.forward(*shipped_net(), values), : len(expected)], expected)
    assert expected.any()
