"""A USB camera's exposure, white balance, focus and mains frequency. Cameras forget them when unplugged."""

import logging
from contextlib import suppress
from typing import NamedTuple

from edge.camera import v4l2
from edge.camera.exposure import LightMeter, apart, level
from edge.camera.frame import Frame

MAINS = {50: v4l2.CID_POWER_LINE_FREQUENCY_50HZ, 60: v4l2.CID_POWER_LINE_FREQUENCY_60HZ}
PROOF_S, JUMP = 1.0, 1.15

log = logging.getLogger(__name__)


class Automatic(NamedTuple):
    switch: int
    on: tuple[int, ...]
    """A camera takes one of these."""
    off: int
    values: tuple[int, ...]


AUTOMATICS = {
    "exposure": Automatic(
        v4l2.CID_EXPOSURE_AUTO,
        (v4l2.EXPOSURE_APERTURE_PRIORITY, v4l2.EXPOSURE_AUTO),
        v4l2.EXPOSURE_MANUAL,
        (v4l2.CID_EXPOSURE_ABSOLUTE, v4l2.CID_GAIN),
    ),
    "white balance": Automatic(v4l2.CID_AUTO_WHITE_BALANCE, (1,), 0, (v4l2.CID_WHITE_BALANCE_TEMPERATURE,)),
    "focus": Automatic(v4l2.CID_FOCUS_AUTO, (1,), 0, (v4l2.CID_FOCUS_ABSOLUTE,)),
}


class UsbControls:
    def __init__(self, node: v4l2.Node, mains_hz: int | None) -> None:
        self.held: list[str] = []
        self._node, self._meter = node, LightMeter()
        self._proof: tuple[float, Frame] | None = None
        if mains_hz and not self._set(v4l2.CID_POWER_LINE_FREQUENCY, MAINS[mains_hz]):
            log.warning("The camera does not take a mains frequency of %d Hz.", mains_hz)
        self._set(v4l2.CID_EXPOSURE_AUTO_PRIORITY, 0)  # Otherwise dim light lowers the frame rate.
        self._release(*AUTOMATICS)

    def step(self, frame: Frame) -> None:
        if self._proof and frame.t >= self._proof[0]:
            self._prove(self._proof[1], frame)
        advice = self._meter.step(frame)
        if advice == "hold":
            self.held = [name for name, automatic in AUTOMATICS.items() if self._hold(automatic)]
            self._proof = frame.t + PROOF_S, frame
        elif advice == "release":
            self._release(*AUTOMATICS)

    def _hold(self, automatic: Automatic) -> bool:
        settled = {control: self._get(control) for control in automatic.values}
        if not self._set(automatic.switch, automatic.off):
            return False
        for control, value in settled.items():
            if value is not None:
                self._set(control, value)
        return True

    def _prove(self, before: Frame, after: Frame) -> None:
        """Many cameras do not report what their automatics chose, so holding them spoils the picture."""
        self._proof = None
        if apart(level(before), level(after)) > JUMP:
            self._release("exposure")
        if apart(_warmth(before), _warmth(after)) > JUMP**0.5:
            self._release("white balance")
        if _detail(after) * JUMP**2 < _detail(before):
            self._release("focus")
        log.info("The camera holds: %s.", ", ".join(self.held) or "none of its settings")

    def _release(self, *names: str) -> None:
        self.held = [name for name in self.held if name not in names]
        for automatic in map(AUTOMATICS.__getitem__, names):
            any(self._set(automatic.switch, mode) for mode in automatic.on)

    def _get(self, control: int) -> int | None:
        with suppress(OSError):
            return int(self._node.ask("G_CTRL", v4l2.Control(control)).value)
        return None

    def _set(self, control: int, value: int) -> bool:
        with suppress(OSError):
            self._node.ask("S_CTRL", v4l2.Control(control, value))
        return self._get(control) == value


def _warmth(frame: Frame) -> float:
    return float((frame.v[::8, ::8].mean() + 1) / (frame.u[::8, ::8].mean() + 1))


def _detail(frame: Frame) -> float:
    rows = frame.y[::8].astype("int16")
    return float((rows[:, 2:] - rows[:, :-2]).std()) / level(frame)
