"""Frames from a CSI camera, through a pipe from the board's own capture program, which can be ended if it hangs."""

import fcntl
import os
import re
import select
import subprocess
import tempfile
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager, suppress
from itertools import count
from typing import IO

import numpy as np

from edge.camera.exposure import SETTLE_S, LightMeter
from edge.camera.frame import Frame
from edge.camera.layouts import Layout
from edge.camera.settings import CameraSettings
from edge.errors import InputError
from edge.geometry import Image

NAME = "The CSI camera"
PROGRAMS = {"rpicam": "rpicam-vid", "argus": "gst-launch-1.0"}
ALIGNMENT = 128
"""A pipe does not tell how rows are padded. At multiples of this width no board pads them."""
SILENCE_S = 10.0
PIPE_BYTES = 1 << 20
FLICKER_PERIODS = {50: "10000us", 60: "8333us"}
ANTIBANDING = {None: 1, 50: 2, 60: 3}
HELD_BY = {
    "ExposureTime": "--shutter",
    "AnalogueGain": "--gain",
    "ColourGains": "--awbgains",
    "LensPosition": "--lens-position",
}
Command = Callable[[int], list[str]]
"""A capture program's command line, given the descriptor that it is to write to."""


def rpicam(wanted: CameraSettings, *more: str) -> list[str]:
    size = f"--width {wanted.width} --height {wanted.height} --framerate {wanted.fps:g}"
    flicker = ["--flicker-period", FLICKER_PERIODS[wanted.mains_hz]] if wanted.mains_hz else []
    return [PROGRAMS["rpicam"], "--nopreview", "--codec", "yuv420", *size.split(), *flicker, *more]


def argus(wanted: CameraSettings, descriptor: int) -> list[str]:
    size = f"width={wanted.width},height={wanted.height},framerate={round(wanted.fps)}/1"
    return (
        f"{PROGRAMS['argus']} -q nvarguscamerasrc aeantibanding={ANTIBANDING[wanted.mains_hz]} "
        f"! video/x-raw(memory:NVMM),format=NV12,{size} ! nvvidconv ! video/x-raw,format=I420 "
        f"! fdsink fd={descriptor} sync=false"
    ).split()


def held_options(metadata: str) -> list[str]:
    """The options that fix what the automatics had last chosen, from rpicam-vid's lines of KEY=VALUE."""
    last = dict(re.findall(r"^(\w+)=\[? ?([\d., ]+?) ?\]?$", metadata, re.MULTILINE))
    if {"AnalogueGain", "DigitalGain"} <= last.keys():  # --gain is the two together. In dim light both are needed.
        last["AnalogueGain"] = f"{float(last['AnalogueGain']) * float(last['DigitalGain']):g}"
    return [word for key, option in HELD_BY.items() if key in last for word in (option, last[key].replace(" ", ""))]


class CsiCamera:
    live, duration, name = True, None, NAME

    def __init__(self, program: str | None, wanted: CameraSettings) -> None:
        if not program:
            raise InputError("This board has no CSI camera that Catwalk knows. Use a USB or RTSP camera.")
        if wanted.width % ALIGNMENT or wanted.height % 2:
            raise InputError(f"{NAME} needs a width that is a multiple of {ALIGNMENT}, and an even height.")
        self.fps, self._wanted = wanted.fps, wanted
        self._frames = self._from_rpicam() if program == "rpicam" else self._from_argus()

    def __iter__(self) -> Iterator[Frame]:
        return self._frames

    def close(self) -> None:
        self._frames.close()

    def _from_argus(self) -> Generator[Frame, None, None]:
        yield from self._capture(lambda descriptor: argus(self._wanted, descriptor), full_range=False)

    def _from_rpicam(self) -> Generator[Frame, None, None]:
        """It takes no orders while it runs, so a short run with the automatics on finds the values to hold."""
        command = rpicam(self._wanted, *held_options(self._meter()), "--timeout", "0", "--flush", "--output")
        meter = LightMeter(held=True)
        with closing(self._capture(lambda descriptor: [*command, f"/dev/fd/{descriptor}"], full_range=True)) as frames:
            for frame in frames:
                if meter.step(frame):
                    raise InputError(f"{NAME} is being set to the room's new light.")
                yield frame

    def _meter(self) -> str:
        command = rpicam(self._wanted, "--timeout", f"{SETTLE_S * 1000:.0f}", "--metadata-format", "txt", "--metadata")
        with _piped(lambda descriptor: [*command, f"/dev/fd/{descriptor}"]) as pipe:
            text = b"".join(iter(pipe.read_some, b"")).decode(errors="replace")
            if "ExposureTime" not in text:
                raise pipe.ended()
            return text

    def _capture(self, command: Command, full_range: bool) -> Generator[Frame, None, None]:
        layout = Layout("YU12", self._wanted.width, self._wanted.height, self._wanted.width, full_range, "bt601")
        with _piped(command) as pipe:
            data, start = pipe.read(layout.size), time.monotonic()
            yield layout.frame(data, 0.0, 0)
            for index in count(1):
                yield layout.frame(pipe.read(layout.size), time.monotonic() - start, index)


class Pipe:
    def __init__(self, descriptor: int, said: IO[bytes]) -> None:
        self._descriptor, self._said = descriptor, said

    def read(self, size: int) -> Image:
        data, filled = np.empty(size, np.uint8), 0
        while filled < size:
            self._wait()
            if not (got := os.readv(self._descriptor, [data.data[filled:]])):
                raise self.ended()
            filled += got
        if os.fstat(self._said.fileno()).st_size > PIPE_BYTES:
            self._said.truncate(0)
        return data

    def read_some(self) -> bytes:
        self._wait()
        return os.read(self._descriptor, PIPE_BYTES)

    def ended(self) -> InputError:
        self._said.seek(0)
        lines = self._said.read().decode(errors="replace").strip().splitlines() or ["its program has ended"]
        why = next((line for line in reversed(lines) if "error" in line.lower()), lines[-1])
        return InputError(f"{NAME} failed: {why[-200:].strip()}. Check its ribbon cable.")

    def _wait(self) -> None:
        if not select.select([self._descriptor], [], [], SILENCE_S)[0]:
            raise InputError(f"{NAME} has stopped sending pictures.")


@contextmanager
def _piped(command: Command) -> Iterator[Pipe]:
    """The pictures have a descriptor of their own, because Argus prints to standard output."""
    near, far = os.pipe()
    with os.fdopen(near, "rb"), os.fdopen(far, "wb") as theirs, tempfile.TemporaryFile("a+b") as said:
        with suppress(OSError):
            fcntl.fcntl(near, fcntl.F_SETPIPE_SZ, PIPE_BYTES)
        words = command(far)
        try:
            process = subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=said, stderr=said, pass_fds=[far])
        except FileNotFoundError:
            raise InputError(f"{NAME} needs {words[0]}, which comes with Raspberry Pi OS or JetPack.") from None
        theirs.close()
        try:
            yield Pipe(near, said)
        finally:
            process.kill()
            process.wait()
