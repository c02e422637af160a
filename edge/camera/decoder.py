"""From compressed packets to Frames, for files, network cameras and USB cameras alike."""

from contextlib import suppress
from typing import Any, NamedTuple

import av

from edge.camera.frame import Frame, Matrix
from edge.camera.jpeg_frame import Jpeg, JpegFrame
from edge.camera.jpeg_header import Header, is_padded_after_a_cut, read_header
from edge.camera.limits import DECODER_LIMITS
from edge.camera.planes import PLANAR, Converter

LEAST_LAZY_SIDE = 600
"""A smaller picture is analysed at more than an eighth of its size, so all of it has to be decoded."""


class Decoded(NamedTuple):
    stamp: float | None
    frame: Frame


class Decoder:
    """FFmpeg decodes everything but ordinary MJPEG. Of that it sees the first picture, to say how it is to be shown."""

    def __init__(self, codec: av.VideoCodecContext) -> None:
        self.damaged = 0
        self._codec, self._converter, self._is_mjpeg = codec, Converter(), codec.name == "mjpeg"
        self._colours: dict[object, tuple[bool, Matrix]] = {}
        """For each layout of JPEG that needs no turning, scaling or conversion."""
        self._key_is_damaged = False
        codec.thread_count = 1  # Frame threads would add CPU, memory and delay.
        # Otherwise FFmpeg fills in what a JPEG lacks, and says nothing.
        codec.options = DECODER_LIMITS | ({"err_detect": "explode"} if self._is_mjpeg else {})

    def decode(self, packet: "av.Packet[Any]") -> list[Decoded]:
        """The frames' own `t` and `index` are left for the caller. A damaged packet is counted, and gives none."""
        is_jpeg = self._is_mjpeg and packet.size
        header = _large_header(packet) if is_jpeg else None
        try:
            if is_jpeg and is_padded_after_a_cut(memoryview(packet)):
                raise ValueError("the picture is cut short")
            if header and header.layout in self._colours:
                return [_lazily(packet, header, self._colours[header.layout])]
            pictures = filter(self._is_sound, self._codec.decode(packet))
            return [self._converted(picture, packet, header) for picture in pictures]
        except (av.FFmpegError, ValueError):
            self.damaged += 1
            return []

    def _is_sound(self, picture: av.VideoFrame) -> bool:
        """What a key frame lacks is made up, and stays in every picture until the next."""
        if picture.key_frame:
            self._key_is_damaged = picture.is_corrupt
        self.damaged += self._key_is_damaged
        return not self._key_is_damaged

    def _converted(self, picture: av.VideoFrame, packet: "av.Packet[Any]", header: Header | None) -> Decoded:
        frame = self._converter.frame(picture)
        if header and _is_as_coded(picture, frame, header):
            with suppress(ValueError):  # FFmpeg forgives quirks that a camera may have in every picture.
                decoded = _lazily(packet, header, colours := (frame.full_range, frame.matrix))
                self._colours[header.layout] = colours
                return decoded
        return Decoded(picture.time, frame)


def _large_header(packet: "av.Packet[Any]") -> Header | None:
    with suppress(ValueError):
        header = read_header(memoryview(packet))
        return header if min(header.width, header.height) >= LEAST_LAZY_SIDE else None
    return None


def _is_as_coded(picture: av.VideoFrame, frame: Frame, header: Header) -> bool:
    same_size = (picture.height, picture.width) == frame.shape == (header.height, header.width)
    same_chroma = picture.format.name in PLANAR and frame.chroma_shift == header.shift(1) == header.shift(2)
    return same_size and same_chroma and not picture.rotation


def _lazily(packet: "av.Packet[Any]", header: Header, colours: tuple[bool, Matrix]) -> Decoded:
    stamp = None if packet.pts is None else float(packet.pts * packet.time_base)
    return Decoded(stamp, JpegFrame(full_range=colours[0], matrix=colours[1], jpeg=Jpeg(memoryview(packet), header)))
