"""Frames from a V4L2 camera. FFmpeg's reader has no time-out, no controls, and trips over padded rows."""

import errno
import logging
import mmap
import select
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from ctypes import c_int32
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np

from edge.camera import v4l2
from edge.camera.decoder import Decoder
from edge.camera.frame import Frame
from edge.camera.layouts import Layout
from edge.camera.limits import check_size
from edge.camera.settings import CameraSettings
from edge.camera.usb_controls import UsbControls
from edge.camera.video import Timeline
from edge.errors import InputError
from edge.geometry import Image

FORMATS = ("YU12", "NV12", "YUYV", "MJPG")
"""The cheapest to read comes first."""
CAPTURE = v4l2.BUF_TYPE_VIDEO_CAPTURE
BUFFERS = 4
SILENCE_S = 8.0
MAX_SPOILT = 100

log = logging.getLogger(__name__)


class Mode(NamedTuple):
    """What the driver says that it will send."""

    layout: Layout
    fps: float

    def __str__(self) -> str:
        return f"{self.layout.width}x{self.layout.height} {self.layout.fourcc} at {self.fps:.3g} fps"

    def shortfall(self, wanted: CameraSettings) -> tuple[float, float]:
        size = abs(self.layout.width - wanted.width) + abs(self.layout.height - wanted.height)
        return size, max(round(wanted.fps - self.fps), 0)


def _set_mode(node: v4l2.Node, fourcc: str, wanted: CameraSettings) -> Mode:
    request = v4l2.Format(CAPTURE)
    request.fmt.pix = v4l2.PixFormat(wanted.width, wanted.height, int.from_bytes(fourcc.encode(), "little"))
    request.fmt.pix.field = v4l2.FIELD_NONE
    layout = _layout(node.ask("S_FMT", request).fmt.pix)
    with suppress(OSError, ZeroDivisionError):  # Not every driver has a say in its rate.
        rate = node.ask("S_PARM", v4l2.Streamparm(CAPTURE, numerator=1000, denominator=round(1000 * wanted.fps)))
        return Mode(layout, rate.denominator / rate.numerator or wanted.fps)
    return Mode(layout, wanted.fps)


def _layout(pix: v4l2.PixFormat) -> Layout:
    """A range or an encoding of 0 means the colour space's default."""
    full = (
        pix.quantization == v4l2.QUANTIZATION_FULL_RANGE if pix.quantization else pix.colorspace == v4l2.COLORSPACE_JPEG
    )
    hd = pix.ycbcr_enc == v4l2.YCBCR_ENC_709 if pix.ycbcr_enc else pix.colorspace == v4l2.COLORSPACE_REC709
    fourcc = pix.pixelformat.to_bytes(4, "little").decode("latin-1")
    return Layout(fourcc, pix.width, pix.height, pix.bytesperline, full, "bt709" if hd else "bt601")


def _offers(node: v4l2.Node, wanted: CameraSettings) -> Iterator[Mode]:
    """A driver should answer a format that it lacks with another, but some refuse it."""
    for fourcc in FORMATS:
        try:
            if (mode := _set_mode(node, fourcc, wanted)).layout.fourcc == fourcc:
                yield mode
        except OSError as error:
            if error.errno != errno.EINVAL:
                raise


def negotiate(node: v4l2.Node, name: str, wanted: CameraSettings) -> Mode:
    """Raw pictures are cheapest, but USB 2 carries large ones at only a few frames a second."""
    needed = v4l2.CAP_VIDEO_CAPTURE | v4l2.CAP_STREAMING
    if node.ask("QUERYCAP", v4l2.Capability()).device_caps & needed != needed:
        raise InputError(f'{name} is not a camera that sends pictures. Try camera.source = "auto".')
    if not (offers := list(_offers(node, wanted))):
        raise InputError(f'{name} sends none of {", ".join(FORMATS)}. For a CSI camera, set camera.source = "csi".')
    return _set_mode(node, min(offers, key=lambda mode: mode.shortfall(wanted)).layout.fourcc, wanted)


class Unpacker:
    """Frames from the driver's buffers."""

    def __init__(self, mode: Mode) -> None:
        self._layout, self._decoder = mode.layout, Decoder(av.CodecContext.create("mjpeg", "r"))

    def frame(self, data: Image, t: float, index: int) -> Frame | None:
        """None if the picture was spoilt on its way."""
        if self._layout.fourcc != "MJPG":
            return self._layout.frame(data, t, index) if len(data) >= self._layout.size else None
        packet = av.Packet(len(data))  # The decoder reads a little past the end, for which a packet has room.
        memoryview(packet)[:] = data.data
        decoded = self._decoder.decode(packet) if len(data) else []
        return replace(decoded[0].frame, t=t, index=index) if decoded else None


class UsbCamera:
    live, duration = True, None

    def __init__(self, node: v4l2.Node, name: str, wanted: CameraSettings, maps: ExitStack) -> None:
        self.name, self.mode = name, negotiate(node, name, wanted)
        self.fps = self.mode.fps
        self._node, self._controls = node, UsbControls(node, wanted.mains_hz)
        count = node.ask("REQBUFS", v4l2.Requestbuffers(BUFFERS, CAPTURE, v4l2.MEMORY_MMAP)).count
        self._buffers = [maps.enter_context(self._map(index)) for index in range(count)]
        node.ask("STREAMON", c_int32(CAPTURE))

    def _map(self, index: int) -> mmap.mmap:
        buffer = self._node.ask("QUERYBUF", v4l2.Buffer(index, CAPTURE, memory=v4l2.MEMORY_MMAP))
        memory = mmap.mmap(self._node.fileno(), buffer.length, prot=mmap.PROT_READ, offset=buffer.m.offset)
        self._node.ask("QBUF", buffer)
        return memory

    def __iter__(self) -> Iterator[Frame]:
        unpacker, timeline, index, spoilt = Unpacker(self.mode), Timeline(self.fps), 0, 0
        while spoilt < MAX_SPOILT:
            data, stamp = self._take()
            frame = unpacker.frame(data, timeline.time(stamp), index)
            spoilt = 0 if frame else spoilt + 1
            if frame:
                self._admit(frame)
                yield frame
                index += 1
        raise InputError(f"{self.name} sends only spoilt pictures. Try another cable, or a smaller size.")

    def _admit(self, frame: Frame) -> None:
        if frame.index == 0:
            check_size(frame.width, frame.height, self.name)
            log.info("%s sends %s.", self.name, self.mode)
        self._controls.step(frame)

    def _take(self) -> tuple[Image, float]:
        """A copy, since frames outlive the driver's buffers, and the sensor's time."""
        if not select.select([self._node], [], [], SILENCE_S)[0]:
            raise InputError(f"{self.name} has stopped sending pictures.")
        try:
            buffer = self._node.ask("DQBUF", v4l2.Buffer(type=CAPTURE, memory=v4l2.MEMORY_MMAP))
            data = self._buffers[buffer.index][: 0 if buffer.flags & v4l2.BUF_FLAG_ERROR else buffer.bytesused]
            stamp = buffer.timestamp[0] + buffer.timestamp[1] / 1e6
            self._node.ask("QBUF", buffer)
        except OSError as error:
            raise InputError(f"{self.name} is lost: {error.strerror}.") from None
        return np.frombuffer(data, np.uint8), stamp


@contextmanager
def open_usb(path: Path, wanted: CameraSettings) -> Iterator[UsbCamera]:
    with closing(v4l2.Node(path)) as node, ExitStack() as maps:
        yield UsbCamera(node, str(path), wanted, maps)
