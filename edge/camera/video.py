"""Frames from whatever FFmpeg has opened: a file or an RTSP stream."""

import logging
import time
from collections.abc import Generator, Iterator
from dataclasses import replace
from typing import Any, cast

import av
from av.container import InputContainer

from edge.camera.decoder import Decoded, Decoder
from edge.camera.frame import Frame
from edge.camera.limits import SIDES, check_size
from edge.errors import InputError

log = logging.getLogger(__name__)

USUAL_FPS = 25
MISSING_END_S = 0.5
"""A file may stop this much short of its stated length, since lengths are rounded."""
STATE_THEIR_LENGTH = ("mov", "matroska", "avi", "flv", "mxf")
"""For other formats FFmpeg only estimates it."""
UNKNOWN_AVI_LENGTH = 1 << 30
MAX_BARREN_PACKETS = 600
"""More than any camera sends between key frames."""


def cause(error: av.FFmpegError | OSError) -> str:
    """FFmpeg's own message would have the whole address in it."""
    return "no answer" if isinstance(error, av.ExitError) else str(error.strerror)


class Timeline:
    """Turns timestamps into seconds from the first frame that always go forward."""

    def __init__(self, fps: float) -> None:
        self._interval = 1 / fps
        self._origin = 0.0
        self._last: float | None = None

    def time(self, stamp: float | None) -> float:
        if self._last is not None and stamp is not None and stamp - self._origin > self._last:
            self._last = stamp - self._origin
        else:
            self._last = 0.0 if self._last is None else self._last + self._interval
            self._origin = self._origin if stamp is None else stamp - self._last
        return self._last


class Video:
    def __init__(self, container: InputContainer, name: str, live: bool) -> None:
        streams = [s for s in container.streams.video if not s.disposition & av.stream.Disposition.attached_pic]
        if not streams or streams[0].codec_context is None:
            raise InputError(f"{name} has no video that can be decoded.")
        self._container, self._stream = container, streams[0]
        codec = self._stream.codec_context
        if codec.width and codec.height:
            check_size(codec.width, codec.height, name)
        self._decoder = Decoder(codec)
        # Where only the whole file has a length, that may be the sound's.
        sound = () if live or self._stream.duration else container.streams.audio
        self._packets = container.demux(self._stream, *sound)
        self._format = container.format.name.split(",")[0]
        self._read_s = 0.0
        self.name, self.live = name, live
        self.fps = float(self._stream.guessed_rate or USUAL_FPS)
        self.duration = None if live else self._stated_length()

    def __iter__(self) -> Iterator[Frame]:
        timeline, frame = Timeline(self.fps), None
        try:
            for index, (stamp, picture) in enumerate(self._pictures()):
                frame = replace(picture, t=timeline.time(stamp), index=index)
                check_size(frame.width, frame.height, self.name)
                yield frame
        except av.FFmpegError as error:
            raise InputError(f"{self.name} broke off after {frame.t if frame else 0:.1f} s: {cause(error)}.") from None
        if frame is None:
            raise InputError(f"{self.name} has no picture that can be decoded. It must be whole, and {SIDES}.")
        self._report_faults(frame.t)

    def close(self) -> None:
        cast(Generator[object, None, None], self._packets).close()

    def _pictures(self) -> Iterator[Decoded]:
        barren = 0
        for packet in self._live_packets() if self.live else self._packets:
            self._note(packet)
            pictures = self._decoder.decode(packet) if packet.stream is self._stream else []
            barren = 0 if pictures else barren + 1
            if self.live and barren > MAX_BARREN_PACKETS:
                raise InputError(f"{self.name} sends pictures that cannot be decoded.")
            yield from pictures

    def _live_packets(self) -> Iterator["av.Packet[Any]"]:
        """When a read times out, FFmpeg first hands over what it was holding back, as if that had just come."""
        timeout, asked = self._container.read_timeout, time.monotonic()
        for packet in self._packets:
            if timeout and time.monotonic() - asked >= timeout:
                raise InputError(f"{self.name} has stopped sending pictures.")
            if packet.size:  # An empty one tells the decoder that the stream is over, which a live one never is.
                yield packet
            asked = time.monotonic()

    def _note(self, packet: "av.Packet[Any]") -> None:
        stamp = packet.dts if packet.pts is None else packet.pts
        if stamp is not None:
            end = stamp + (packet.duration or 0) - (packet.stream.start_time or 0)
            self._read_s = max(self._read_s, float(end * packet.time_base))

    def _stated_length(self) -> float | None:
        stream = self._stream
        # FFmpeg scales an AVI's duration to the size of the file, which hides a cut.
        ticks = stream.frames if self._format == "avi" and 0 < stream.frames < UNKNOWN_AVI_LENGTH else stream.duration
        if ticks and stream.time_base:
            return float(ticks * stream.time_base)
        return self._container.duration / av.time_base if self._container.duration else None

    def _report_faults(self, t: float) -> None:
        stated = self._format in STATE_THEIR_LENGTH
        if stated and self.duration and 0 < self._read_s < self.duration - max(MISSING_END_S, 2 / self.fps):
            raise InputError(f"{self.name} is truncated: it ends after {t:.1f} s of {self.duration:.1f} s.")
        if self._decoder.damaged:
            log.warning("%s is damaged: %d frames could not be decoded.", self.name, self._decoder.damaged)
