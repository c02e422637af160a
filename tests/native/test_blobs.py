import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from edge.extraction.blobs import Blobs
from edge.extraction.skin import BINS
from edge.geometry import Box
from native import colours
from native.peaks import STEP, find_peaks, vote
from tests.native import reference

seeds = st.integers(0, 2**32)


def described(ys, xs):
    bounds = xs.min(), ys.min(), xs.max() + 1, ys.max() + 1
    return [len(xs), *bounds, xs.sum(), ys.sum(), xs @ xs, xs @ ys, ys @ ys]


@given(seeds, st.integers(1, 30), st.integers(1, 4), st.floats(0, 1))
def test_blobs_and_moments_match_opencv(seed, rows, sixteens, density):
    rng, shape = np.random.default_rng(seed), (rows, 16 * sixteens)
    marks = ((rng.random(shape) < density) * rng.choice([1, 2, 128, 129, 3, 17], shape)).astype(np.uint8)
    count, labels = cv2.connectedComponents(((marks & 131 != 0) & (marks & 16 == 0)).astype(np.uint8))
    blobs = Blobs(shape)
    assert blobs.label(marks, 131, 16) == count - 1
    assert sorted(blobs.stats.tolist()) == sorted(described(*np.nonzero(labels == i)) for i in range(1, count))
    assert len({(blob, labels[row, start]) for row, start, _, blob in blobs.runs.tolist()}) == count - 1


def test_a_run_in_every_other_cell_fits():
    marks = np.tile(np.uint8([1, 0]), (9, 16))
    assert Blobs(marks.shape).label(marks, 1) == 16


@given(seeds, st.sampled_from([0, 16]))
def test_counting_colours_matches_the_reference(seed, black):
    cells = np.random.default_rng(seed).integers(0, 256, (3, 7, 32), np.uint8)
    bins = reference.colour_bins(cells, black)
    counts = np.zeros(BINS, np.int32)
    colours.count_colours(cells, Box(1, -4, 99, 6), 3, black, counts)
    assert np.array_equal(counts, np.bincount(bins[:6:3, 1::3].ravel(), minlength=BINS))


@given(seeds, st.sampled_from([1, 2]), st.integers(1, 9), st.integers(1, 32))
def test_a_cell_is_solid_where_over_a_third_of_its_neighbours_are(seed, reach, rows, columns):
    marks, solid = (
        np.random.default_rng(seed).integers(0, 8, (rows + 2, 32), np.uint8),
        np.zeros((rows + 2, 32), np.uint8),
    )
    chosen = (marks & 3 != 0) & (marks & 4 == 0)
    assert vote(marks, 3, 4, reach, columns, solid) == chosen.sum()
    expected = cv2.blur(chosen.astype(np.float32), (2 * reach + 1,) * 2) > 0.35
    assert np.array_equal(solid, expected & (np.arange(32) < columns))


def test_two_touching_discs_have_a_peak_each_as_deep_as_their_radius():
    marks = np.zeros((40, 64), np.uint8)
    cv2.circle(marks, (15, 20), 9, 1, -1)
    cv2.circle(marks, (38, 20), 6, 1, -1)
    marks[19:22, 15:38] = 1
    blobs, peaks = Blobs(marks.shape), np.zeros((8, 4), np.int32)
    blobs.label(marks, 1)
    count = find_peaks(blobs.runs, 3 * STEP, np.zeros((42, 66), np.uint16), peaks)
    found = sorted(peaks[:count, :3].tolist())
    assert np.allclose(np.array(found) / (1, 1, STEP), [(15, 20, 9), (38, 20, 6)], atol=1)
