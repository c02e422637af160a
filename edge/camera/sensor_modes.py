"""The ways in which a CSI sensor can be read out, and which of them sees the whole table.

Left to themselves, both vendors' programs take the mode nearest in size, which is often the middle of the sensor.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from edge.camera.settings import CameraSettings

WHOLE = 0.95
"""A mode counts as uncropped with this share of the widest view. Some leave out a margin."""
LOWEST_FPS = 14
"""Frames are given up for detail down to about the rate that a Pi 4 runs at."""
NO_CROP = 0xFFFF
"""What rpicam-vid lists, or else 0, for a camera that another program holds."""


class SensorMode(NamedTuple):
    name: str
    """What the capture program calls it."""
    width: int
    height: int
    fps: int
    """The highest whole rate."""
    view: tuple[int, int]
    """The width and height of the part of the sensor that it reads, in the sensor's own pixels."""
    bits: int = 10


def rpicam_modes(listing: str) -> list[SensorMode]:
    """Of the first camera in `rpicam-vid --list-cameras`, which is the one that it uses."""
    modes, bits = [], 0
    first = re.split(r"^1 : ", listing, flags=re.MULTILINE)[0]
    entry = r"(?:'[A-Z]+(\d+)\w*' : )?(\d+)x(\d+) \[([\d.]+) fps - \(\d+, \d+\)/(\d+)x(\d+) crop\]"
    for depth, width, height, fps, across, down in re.findall(entry, first):
        bits = int(depth or bits)
        if 0 < int(across) < NO_CROP:
            view = int(across), int(down)
            modes.append(SensorMode(f"{width}:{height}:{bits}", int(width), int(height), _whole(fps), view, bits))
    return modes


def argus_modes(listing: str) -> list[SensorMode]:
    """From what nvarguscamerasrc prints as it starts.

    That has no crops, so a mode of half the sensor's width or less is taken as binned 2x2, and a wider one as not.
    """
    entries = re.findall(r"GST_ARGUS: (\d+) x (\d+) FR = ([\d.,]+) fps", listing)
    modes = []
    for index, (width, height, fps) in enumerate(entries):
        binning = 2 if 2 * int(width) * WHOLE <= max(int(entry[0]) for entry in entries) else 1
        view = binning * int(width), binning * int(height)
        modes.append(SensorMode(str(index), int(width), int(height), _whole(fps), view))
    return modes


def _whole(fps: str) -> int:
    """Argus lists 30 as 29.999999, with the decimal mark of the locale."""
    return max(int(float(fps.replace(",", ".")) + 0.001), 1)


def fitted(width: int, height: int, wanted: CameraSettings) -> tuple[int, int]:
    """The largest part of a rectangle that has the wanted picture's shape."""
    return min(width, height * wanted.width // wanted.height), min(height, width * wanted.height // wanted.width)


def uncropped(modes: Sequence[SensorMode], wanted: CameraSettings) -> SensorMode:
    """Of the modes with the widest view: one that is fast enough to use, then sharp, then fast, then cheap to read."""

    def view(mode: SensorMode) -> int:
        return fitted(*mode.view, wanted)[0]

    def merit(mode: SensorMode) -> tuple[float, ...]:
        fps, detail = min(mode.fps, wanted.fps), min(fitted(mode.width, mode.height, wanted)[0], wanted.width)
        return min(fps, LOWEST_FPS), detail, fps, -mode.width * mode.height, mode.bits

    widest = max(map(view, modes))
    return max((mode for mode in modes if view(mode) >= WHOLE * widest), key=merit)
