"""Whether the camera's picture can be trusted."""

import hashlib
from collections.abc import Sequence
from typing import Literal

from edge.camera.frame import Frame
from edge.camera.lookout import Lookout
from edge.camera.probes import Grain
from edge.camera.view import View
from edge.events import Event
from edge.geometry import Point

State = Literal["ok", "no_frames", "frozen", "covered", "moved", "dark", "blurred"]

CHECK_S = 1.0
STRIKES = 3
"""Checks in a row that must fail, so that an arm across the lens is no fault."""
NO_FRAMES_S = 3.0
WHY: dict[State, str] = {
    "ok": "The picture is good, and judging is on.",
    "no_frames": "The camera sends no pictures. Check its cable and power.",
    "frozen": "The camera repeats one picture. Unplug it and plug it in again.",
    "covered": "Something hides the table from the camera.",
    "moved": "The camera no longer points where it did. Turn it back, or check the zones and confirm them.",
    "dark": "The picture is too dark: the lights are off, or the lens is covered.",
    "blurred": "The picture has lost its focus. Clean the lens or focus it.",
}
UNCONFIRMED = "The stored view cannot be read, so the camera may have moved. Check the zones and confirm them."


class HealthEvent(Event):
    """The camera's state has changed. Nothing is judged unless it is `ok`."""

    type: str = "health"
    state: State
    why: str

    def describe(self) -> str:
        return f"{self.state}: {self.why}"


class Health:
    def __init__(self, zones: Sequence[Sequence[Point]], view: View | None = None) -> None:
        """A `view` that was stored with other zones is dropped: drawing zones confirms them."""
        self.state: State = "ok"
        self.unconfirmed = False
        """See `distrust`."""
        self._has_zones = bool(zones)
        digest = hashlib.sha256(repr(sorted(map(list, zones))).encode()).hexdigest()[:16]
        self._lookout = Lookout(digest, view)
        self._grain = Grain()
        self._findings: list[State] = []
        self._due = 0.0
        self._last_t: float | None = None
        self._waiting_since: float | None = None

    @property
    def view(self) -> View | None:
        """A new object whenever it should be stored again."""
        return self._lookout.view

    @property
    def aim(self) -> int:
        """Goes up whenever a drift is followed or a new view is confirmed: positions from before are then wrong."""
        return self._lookout.aim

    @property
    def in_doubt(self) -> bool:
        """The last look found something wrong, which has not yet lasted long enough to report."""
        return bool(self._findings)

    def step(self, frame: Frame) -> list[Event]:
        self._last_t = frame.t
        if frame.t < self._due and self.state != "no_frames":
            return []
        self._due = frame.t + CHECK_S - 1e-3
        frozen = self._grain.frozen(frame)
        finding = "moved" if self.unconfirmed else self._lookout.examine(frame)
        return self._weigh("frozen" if frozen and finding == "ok" else finding, frame.t)

    def idle(self, t: float) -> list[Event]:
        """No frame has come, and the source's clock says `t`."""
        if self._waiting_since is None:
            self._waiting_since = t
        since = self._waiting_since if self._last_t is None else self._last_t
        if t - since < NO_FRAMES_S:
            return []
        self._findings.clear()
        return self._enter("no_frames", 0 if self._last_t is None else t)

    def look_again(self, frame: Frame) -> None:
        """Brings `in_doubt` up to date between checks."""
        if not self._findings and (finding := self._lookout.examine(frame)) != "ok":
            self._findings.append(finding)

    def distrust(self) -> None:
        """The reference view is lost, so the camera counts as moved until its zones are confirmed."""
        self.unconfirmed = self._has_zones

    def confirm(self) -> None:
        """The zones are right for what the camera sees now."""
        self._lookout.start_again()
        self.unconfirmed = False
        self._due = 0.0

    def _weigh(self, finding: State, t: float) -> list[Event]:
        if finding in ("ok", self.state):
            self._findings.clear()
            if finding == "moved" and not self._has_zones:
                self.confirm()
            return self._enter(finding, t)
        self._findings = [*self._findings, finding][-STRIKES:]
        # One fault gives way to another only if that is steady.
        steady = self.state in ("ok", "no_frames") or len(set(self._findings)) == 1
        if len(self._findings) < STRIKES or not steady:
            return []
        self._findings.clear()
        return self._enter(finding, t)

    def _enter(self, state: State, t: float) -> list[Event]:
        changed, self.state = state != self.state, state
        why = UNCONFIRMED if state == "moved" and self.unconfirmed else WHY[state]
        return [HealthEvent(t=t, state=state, why=why)] if changed else []
