"""What the table looks like with no arm over it, and how each cell of a frame differs from that."""

from functools import cache

import cv2
import numpy as np

from edge.camera.frame import yuv_to_bgr
from edge.extraction.grid import Grid
from edge.geometry import Array, Box, Image
from native import colours, simd
from native.patches import measure_texture

TICKS_A_SECOND = 25  # of the cells' one-byte clocks, which stop at ten seconds
DRIFT_TICKS = 3  # the background follows slow changes by one level this often
SURVEY_CELLS = 400
GAIN_TOLERANCE = 4  # in 128ths
NOISY, MAX_NOISE = 4, 32  # levels of flicker; a well-lit picture has one or two
SQUARE = np.ones((3, 3), np.uint8)


@cache
def primaries(full_range: bool) -> Array:
    """Times gains for blue, green and red and a 1, this gives the (3, 4) affine map that they make of YUV."""
    to_bgr = np.vstack([yuv_to_bgr("bt601", full_range), (0, 0, 0, 1)])
    return np.asarray(np.einsum("ik,kj->ijk", np.linalg.inv(to_bgr)[:3], to_bgr))


class Background:
    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        self.picture = grid.now.copy()
        self._lit = [self.picture]
        self.marks: Image = np.zeros(grid.shape, np.uint8)
        self.clocks: Image = np.zeros((2, *grid.shape), np.uint8)
        self.texture: Image = np.zeros(grid.shape, np.uint8)
        self._survey_step = max(round((grid.rows * grid.columns / SURVEY_CELLS) ** 0.5), 1)
        self.noise = 0.0
        self._tick = 0
        self._started: float | None = None
        self.retexture(grid.bounds)

    def compare(self, t: float) -> None:
        """Sets `marks` and `clocks` for the grid's newest frame."""
        grid = self._grid
        self._started = t if self._started is None else self._started
        tick = max(int((t - self._started) * TICKS_A_SECOND + 0.5), self._tick)
        self._follow_light()
        drift = tick // DRIFT_TICKS > self._tick // DRIFT_TICKS
        simd.compare(
            grid.now, grid.before, self.picture, self.texture, self.clocks, self.marks,
            grid.black, int(self.noise), tick - self._tick, drift,
        )  # fmt: skip
        self._tick = tick

    def copy_in_same_light(self) -> Image:
        """A copy of `picture` that goes on following the exposure."""
        self._lit.append(self.picture.copy())
        return self._lit[-1]

    def retexture(self, cells: Box) -> None:
        """Call this after changing that part of `picture`."""
        measure_texture(self.picture[0], cells.grown(2).intersection(self._grid.bounds), self.texture)

    def _follow_light(self) -> None:
        """Exposure and white balance change the whole picture at once, so the background changes with it."""
        grid = self._grid
        *gains, flicker = colours.survey(
            grid.now, grid.before, self.picture, self.marks, grid.columns, self._survey_step, grid.black
        )
        tolerance = GAIN_TOLERANCE + max(self.noise - NOISY, 0)
        if max(gains) - colours.UNITY >= tolerance or colours.UNITY - min(gains) >= tolerance:
            self._relight(gains)
        else:
            self.noise += 0.1 * (min(flicker, MAX_NOISE) - self.noise)

    def _relight(self, gains: list[int]) -> None:
        relight = primaries(self._grid.black == 0) @ np.array([*gains, colours.UNITY]) / colours.UNITY
        for picture in self._lit:
            seen = picture[:, :, : self._grid.columns]
            seen[:] = cv2.split(cv2.transform(cv2.merge(list(seen)), relight))
