"""Between FFmpeg's pictures and Frames."""

import av
import numpy as np
from av.video.plane import VideoPlane
from av.video.reformatter import ColorRange, Colorspace, Interpolation, VideoReformatter

from edge.camera.frame import Frame, Matrix
from edge.geometry import Image

PLANAR = frozenset(f"yuv{full}{chroma}p" for full in ("", "j") for chroma in (420, 422, 440, 444))
UNSPECIFIED_MATRIX = 2


def samples(plane: VideoPlane) -> Image:
    """A view of the plane, which keeps its picture alive."""
    return np.ndarray((plane.height, plane.width), np.uint8, memoryview(plane), 0, (plane.line_size, 1))


class Converter:
    """Makes upright Frames, all of the first one's size. Planar 8-bit YUV is not copied."""

    def __init__(self) -> None:
        self._size: tuple[int, ...] = ()
        self._scaler = VideoReformatter()

    def frame(self, picture: av.VideoFrame) -> Frame:
        turns = round(picture.rotation / 90) % 4
        order = -1 if turns % 2 else 1
        self._size = self._size or (picture.width, picture.height)[::order]
        full_range, matrix = _colours(picture)
        if picture.format.name not in PLANAR or (picture.width, picture.height)[::order] != self._size:
            picture = self._planar(picture, self._size[::order], full_range)
        y, u, v = map(samples, picture.planes)
        if turns:
            y, u, v = (np.ascontiguousarray(np.rot90(plane, turns)) for plane in (y, u, v))
        return Frame(y, u, v, full_range=full_range, matrix=matrix)

    def _planar(self, picture: av.VideoFrame, size: tuple[int, ...], full_range: bool) -> av.VideoFrame:
        levels = ColorRange.JPEG if full_range else ColorRange.MPEG
        return self._scaler.reformat(
            picture,
            size[0],
            size[1],
            "yuv420p",
            dst_colorspace=Colorspace.ITU601 if _is_rgb(picture) else None,
            src_color_range=levels,
            dst_color_range=levels,
            interpolation=Interpolation.BILINEAR,
            threads=1,
        )


def _is_rgb(picture: av.VideoFrame) -> bool:
    return picture.format.is_rgb or picture.format.has_palette


def _colours(picture: av.VideoFrame) -> tuple[bool, Matrix]:
    """The range and the matrix. A picture that does not say follows the custom of video players."""
    if _is_rgb(picture):
        return True, "bt601"
    full_range = picture.color_range == ColorRange.JPEG or picture.format.name.startswith(("yuvj", "gray"))
    if picture.colorspace == UNSPECIFIED_MATRIX:
        return full_range, "bt709" if min(picture.width, picture.height) >= 720 and not full_range else "bt601"
    return full_range, "bt709" if picture.colorspace in (Colorspace.ITU709, Colorspace.BT2020) else "bt601"
