"""One picture, in the YUV planes that the camera or the decoder delivered."""

from dataclasses import dataclass
from functools import cache
from typing import Literal, Self

import cv2
import numpy as np

from edge.geometry import Array, Box, Image, Point

Matrix = Literal["bt601", "bt709"]
RED_AND_BLUE_WEIGHTS = {"bt601": (0.299, 0.114), "bt709": (0.2126, 0.0722)}


@cache
def yuv_to_bgr(matrix: Matrix, full_range: bool) -> Array:
    """The (3, 4) affine map from (Y, U, V, 1) to (B, G, R)."""
    red, blue = RED_AND_BLUE_WEIGHTS[matrix]
    green = 1 - red - blue
    from_u, from_v = 2 * (1 - blue), 2 * (1 - red)
    mix = np.array([[1, from_u, 0], [1, -from_u * blue / green, -from_v * red / green], [1, 0, from_v]])
    if not full_range:
        mix *= (255 / 219, 255 / 224, 255 / 224)
    return np.column_stack([mix, -mix @ (0 if full_range else 16, 128, 128)])


@dataclass(frozen=True, slots=True)
class Frame:
    """An upright 8-bit picture. Rows may be padded, but the samples within a row are adjacent.

    Each chroma plane has the luma's size or half of it, rounded up, along either axis.

    An MJPEG frame decodes only what is asked for, and `y`, `u` and `v` ask for a whole plane. So code that runs often
    reads through `shape`, `coarse`, `luma`, `luma_at`, `planes` and `bgr`.
    """

    y: Image
    u: Image
    v: Image
    t: float = 0.0
    """Seconds on the source's own clock, from its first frame."""
    index: int = 0
    full_range: bool = False
    matrix: Matrix = "bt601"

    @classmethod
    def from_bgr(cls, picture: Image, t: float = 0.0, index: int = 0) -> Self:
        """A full-range 4:2:0 frame from a picture of shape (H, W, 3)."""
        y, v, u = cv2.split(cv2.cvtColor(picture, cv2.COLOR_BGR2YCrCb))
        half = ((y.shape[1] + 1) // 2, (y.shape[0] + 1) // 2)
        u, v = (cv2.resize(plane, half, interpolation=cv2.INTER_AREA) for plane in (u, v))
        return cls(np.asarray(y, np.uint8), np.asarray(u, np.uint8), np.asarray(v, np.uint8), t, index, True)

    @property
    def shape(self) -> tuple[int, ...]:
        """Rows and columns."""
        return self.y.shape

    @property
    def width(self) -> int:
        return self.shape[1]

    @property
    def height(self) -> int:
        return self.shape[0]

    @property
    def box(self) -> Box:
        rows, columns = self.shape
        return Box(0, 0, columns, rows)

    @property
    def chroma_shift(self) -> tuple[int, int]:
        """For x and y: 1 where chroma is halved, else 0."""
        (rows, columns), (height, width) = self.u.shape, self.y.shape
        return 1 if columns < width else 0, 1 if rows < height else 0

    def showing(self, y: Image, u: Image, v: Image) -> "Frame":
        """Other planes, at this frame's time and in its colours."""
        return Frame(y, u, v, self.t, self.index, self.full_range, self.matrix)

    def coarse(self, cell: int) -> tuple["Frame", int]:
        """The picture that is cheapest to read at one sample in `cell` pixels, and by how much it is reduced."""
        return self, 1

    def sparse_luma(self, step: int) -> Image:
        """About one sample in `step` along each side."""
        coarse, reduced = self.coarse(step)
        return coarse.y[:: step // reduced, :: step // reduced]

    def luma(self, box: Box) -> Image:
        """The whole luma plane, of which only the samples that `box` touches may be read."""
        return self.y

    def luma_at(self, rows: Array, columns: Array) -> Image:
        """Scattered samples, as `y[rows, columns]`."""
        return self.y[rows, columns]

    def planes(self, box: Box) -> tuple[Image, Image, Image]:
        """The whole Y, U and V planes, of which only the samples that `box` touches may be read."""
        return self.y, self.u, self.v

    def fraction(self, point: Point) -> Point:
        return min(max(point[0] / self.width, 0.0), 1.0), min(max(point[1] / self.height, 0.0), 1.0)

    def window(self, box: Box) -> Box:
        """The smallest box of whole chroma samples that holds the part of `box` inside the picture."""
        rows, columns = box.slices(2)
        return Box(2 * columns.start, 2 * rows.start, 2 * columns.stop, 2 * rows.stop).intersection(self.box)

    def bgr(self, box: Box | None = None) -> Image:
        """The picture, or `window(box)` of it, with shape (H, W, 3). Costs by area: not for every frame."""
        window = self.box if box is None else self.window(box)
        (rows, columns), (y, *chroma) = window.slices(), self.planes(window)
        luma = y[rows, columns]
        if not luma.size:
            return np.zeros((0, 0, 3), np.uint8)
        across, down = self.chroma_shift
        part = np.s_[
            rows.start >> down : (rows.stop + down) >> down, columns.start >> across : (columns.stop + across) >> across
        ]
        u, v = (cv2.resize(plane[part], luma.shape[::-1]) for plane in chroma)
        return np.asarray(cv2.transform(cv2.merge([luma, u, v]), yuv_to_bgr(self.matrix, self.full_range)), np.uint8)
