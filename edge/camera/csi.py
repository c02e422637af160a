"""Frames from a CSI camera, through a pipe from the board's own capture program, which can be ended if it hangs."""

import re
import time
from collections.abc import Generator, Iterator
from contextlib import closing
from functools import cache
from itertools import count

from edge.camera.capture_pipe import NAME, Command, piped
from edge.camera.exposure import SETTLE_S, LightMeter
from edge.camera.frame import Frame
from edge.camera.layouts import Layout
from edge.camera.sensor_modes import SensorMode, argus_modes, fitted, rpicam_modes, uncropped
from edge.camera.settings import CameraSettings
from edge.errors import InputError

PROGRAMS = {"rpicam": "rpicam-vid", "argus": "gst-launch-1.0"}
LISTINGS = {
    "rpicam": ("--list-cameras", rpicam_modes),
    "argus": ("-q nvarguscamerasrc num-buffers=1 ! fakesink", argus_modes),
}
"""The arguments that make each program print the sensor's modes, and their reader."""
LISTING_PATIENCE = 3
"""At its first start GStreamer indexes all its plug-ins. Ended before that is saved, it would never get further."""
ALIGNMENT = 128
"""A pipe does not tell how rows are padded. At multiples of this width no board pads them."""
FLICKER_PERIODS = {50: "10000us", 60: "8333us"}
ANTIBANDING = {None: 1, 50: 2, 60: 3}
HELD_BY = {
    "ExposureTime": "--shutter",
    "AnalogueGain": "--gain",
    "ColourGains": "--awbgains",
    "LensPosition": "--lens-position",
}


def rpicam(wanted: CameraSettings, mode: SensorMode, *more: str) -> list[str]:
    """The program cuts the mode to the picture's shape. Asked for more than the mode's rate, it would take another."""
    size = f"--mode {mode.name} --width {wanted.width} --height {wanted.height} --framerate {wanted.fps:g}"
    flicker = ["--flicker-period", FLICKER_PERIODS[wanted.mains_hz]] if wanted.mains_hz else []
    return [PROGRAMS["rpicam"], "--nopreview", "--codec", "yuv420", *size.split(), *flicker, *more]


def argus(wanted: CameraSettings, mode: SensorMode, descriptor: int) -> list[str]:
    """nvvidconv cuts the mode to the picture's shape, so that scaling does not squeeze it."""
    width, height = fitted(mode.width, mode.height, wanted)
    left, top = (mode.width - width) // 4 * 2, (mode.height - height) // 4 * 2
    return (
        f"{PROGRAMS['argus']} -q nvarguscamerasrc sensor-mode={mode.name} aeantibanding={ANTIBANDING[wanted.mains_hz]} "
        f"! video/x-raw(memory:NVMM),format=NV12,width={mode.width},height={mode.height},"
        f"framerate={round(wanted.fps)}/1 "
        f"! nvvidconv left={left} right={mode.width - left} top={top} bottom={mode.height - top} "
        f"! video/x-raw,format=I420,width={wanted.width},height={wanted.height} ! fdsink fd={descriptor} sync=false"
    ).split()


@cache
def sensor_modes(program: str) -> list[SensorMode]:
    """Asked once, since it takes seconds and a sensor is changed only with the power off."""
    arguments, read = LISTINGS[program]
    with piped(lambda _: [PROGRAMS[program], *arguments.split()]) as pipe:
        pipe.read_to_end(LISTING_PATIENCE)
        if not (modes := read(pipe.printed())):
            raise pipe.failure()
        return modes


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
        self._mode = uncropped(sensor_modes(program), wanted)
        self.fps = min(wanted.fps, self._mode.fps)
        self._wanted = wanted.model_copy(update={"fps": self.fps})
        self._frames = self._from_rpicam() if program == "rpicam" else self._from_argus()

    def __iter__(self) -> Iterator[Frame]:
        return self._frames

    def close(self) -> None:
        self._frames.close()

    def _from_argus(self) -> Generator[Frame, None, None]:
        yield from self._capture(lambda descriptor: argus(self._wanted, self._mode, descriptor), full_range=False)

    def _from_rpicam(self) -> Generator[Frame, None, None]:
        """It takes no orders while it runs, so a short run with the automatics on finds the values to hold."""
        command = rpicam(
            self._wanted, self._mode, *held_options(self._meter()), "--timeout", "0", "--flush", "--output"
        )
        meter = LightMeter(held=True)
        with closing(self._capture(lambda descriptor: [*command, f"/dev/fd/{descriptor}"], full_range=True)) as frames:
            for frame in frames:
                if meter.step(frame):
                    raise InputError(f"{NAME} is being set to the room's new light.")
                yield frame

    def _meter(self) -> str:
        options = "--timeout", f"{SETTLE_S * 1000:.0f}", "--metadata-format", "txt", "--metadata"
        command = rpicam(self._wanted, self._mode, *options)
        with piped(lambda descriptor: [*command, f"/dev/fd/{descriptor}"]) as pipe:
            text = pipe.read_to_end()
            if "ExposureTime" not in text:
                raise pipe.failure()
            return text

    def _capture(self, command: Command, full_range: bool) -> Generator[Frame, None, None]:
        layout = Layout("YU12", self._wanted.width, self._wanted.height, self._wanted.width, full_range, "bt601")
        with piped(command) as pipe:
            data, start = pipe.read(layout.size), time.monotonic()
            yield layout.frame(data, 0.0, 0)
            for index in count(1):
                yield layout.frame(pipe.read(layout.size), time.monotonic() - start, index)
