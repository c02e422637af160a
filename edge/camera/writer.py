"""Frames into an H.264 MP4 file that browsers play."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import BinaryIO

import av
from av.container import OutputContainer
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from edge.boards.profile import this_board
from edge.camera.frame import Frame
from edge.camera.planes import samples
from edge.errors import InputError

TICKS_A_SECOND = 90_000
CHROMA_NAMES = {(1, 1): "yuv420p", (1, 0): "yuv422p", (0, 1): "yuv440p", (0, 0): "yuv444p"}
MATRIX_TAGS = {"bt601": Colorspace.ITU601, "bt709": Colorspace.ITU709}


class Encoder:
    """Keeps each frame's time. The first frame sets the size, cut down to even sides."""

    def __init__(self, container: OutputContainer, fps: float, quality: int, hasty: bool) -> None:
        preset = "ultrafast" if hasty else this_board().encoder.x264_preset
        # Without look-ahead, x264 holds a few frames instead of dozens.
        options = {"crf": str(quality), "preset": preset, "tune": "zerolatency"}
        self._container = container
        self._stream = container.add_stream("libx264", Fraction(fps).limit_denominator(1001), options)
        self._scaler = VideoReformatter()
        self._start = 0.0
        self._pts = -1

    def write(self, frame: Frame) -> None:
        if self._pts < 0:
            self._begin(frame)
        picture = self._scaler.reformat(
            _picture(frame),
            self._stream.width,
            self._stream.height,
            "yuv420p",
            src_color_range=ColorRange.JPEG if frame.full_range else ColorRange.MPEG,
            dst_color_range=ColorRange.MPEG,
            threads=1,
        )
        picture.pts = self._pts = max(round((frame.t - self._start) * TICKS_A_SECOND), self._pts + 1)
        picture.time_base = Fraction(1, TICKS_A_SECOND)
        self._container.mux(self._stream.encode(picture))

    def flush(self) -> None:
        if self._pts >= 0:
            self._container.mux(self._stream.encode(None))

    def _begin(self, frame: Frame) -> None:
        codec = self._stream.codec_context
        codec.width, codec.height, codec.pix_fmt = frame.width & ~1, frame.height & ~1, "yuv420p"
        codec.time_base, codec.thread_count = Fraction(1, TICKS_A_SECOND), 1
        codec.color_range, codec.colorspace = ColorRange.MPEG, MATRIX_TAGS[frame.matrix]
        self._start = frame.t


def _picture(frame: Frame) -> av.VideoFrame:
    picture = av.VideoFrame(frame.width & ~1, frame.height & ~1, CHROMA_NAMES[frame.chroma_shift])
    for plane, values in zip(picture.planes, (frame.y, frame.u, frame.v), strict=True):
        samples(plane)[:] = values[: plane.height, : plane.width]
    picture.color_range = ColorRange.JPEG if frame.full_range else ColorRange.MPEG
    return picture


@contextmanager
def write_clip(file: BinaryIO, fps: float, quality: int = 23, hasty: bool = False) -> Iterator[Callable[[Frame], None]]:
    """Yields a function that takes each frame. The clip is finished even when the caller is interrupted.

    `quality` is x264's rate factor: lower is better. `hasty` takes a third of the time, for a larger file.
    """
    with av.open(file, "w", "mp4") as container:
        encoder = Encoder(container, fps, quality, hasty)
        try:
            yield encoder.write
        finally:
            encoder.flush()


@contextmanager
def save_clip(path: Path, fps: float, quality: int = 23, hasty: bool = False) -> Iterator[Callable[[Frame], None]]:
    """`write_clip` to a file that a user has named."""
    try:
        with path.open("wb") as file, write_clip(file, fps, quality, hasty) as write:
            yield write
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
