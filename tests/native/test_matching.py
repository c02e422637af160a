import cv2
import numpy as np
import pytest

from native.matching import any_at, best_match, count_votes, ring


@pytest.mark.parametrize("seed", range(5))
def test_the_best_match_is_opencvs(seed):
    rng = np.random.default_rng(seed)
    pattern = cv2.blur(rng.random((43, 43), np.float32), (3, 3))
    shift = rng.integers(-7, 8, 2)
    picture = np.roll(pattern, shift[::-1], (0, 1)) + 0.05 * rng.random((43, 43), np.float32)
    fits = cv2.matchTemplate(picture[3:40, 3:40], pattern[10:33, 10:33], cv2.TM_CCOEFF_NORMED)
    best, *found = best_match(picture, pattern, 11, 7)
    assert best == pytest.approx(fits.max(), abs=1e-3)
    assert found == pytest.approx(shift, abs=0.2)


def test_a_search_that_would_leave_the_picture_is_refused():
    with pytest.raises(ValueError, match="does not fit"):
        best_match(*np.zeros((2, 31, 31), np.float32), 11, 7)


def test_rings_and_probes_beyond_the_plane_read_its_edge():
    plane = np.arange(12, dtype=np.uint8).reshape(3, 4)
    assert ring(plane, (5, 3), 500, 2, 2)[::6] == [7, 10, 4, 2]
    assert list(any_at(plane, np.array([[(-5, -5), (0, 0)], [(0, 0), (99, 99)]], np.intp))) == [0, 1]


def test_votes_for_one_place_are_averaged_and_others_kept_apart():
    cells = np.zeros((8, 8, 16), np.float32)
    cells[..., 0] = -9
    cells[1, 1, :4], cells[1, 2, :4], cells[6, 6, :4] = (2, 0.4, 0, 0), (2, -0.4, 0, 0), (0, 0, 0, np.log(2))
    assert np.allclose(count_votes(cells, 0.2, 1), [(2, 1.5, 1, 1 / (1 + np.exp(-2))), (6.5, 6.5, 2, 0.5)])
