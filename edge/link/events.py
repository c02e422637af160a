"""What the device says about itself."""

from typing import Literal

from edge.events import Event, Record

Origin = Literal["mqtt", "serial", "console"]
"""`console` is a console that runs in the device's own process."""
Trouble = Literal["disk", "config", "certificate", "models", "analysis", "board", "identity"]
Outcome = Literal["applied", "trial", "kept", "rolled_back", "reset"]


class Vitals(Record):
    health: str
    """The camera's state, as in `health` events; `ended` after a video file, and `off` in safe mode."""
    fps: float
    """Frames analysed a second, lately."""
    skipped: int
    """Frames passed over because the loop was behind, since the camera was opened."""
    cpu: float
    """The share of one core in use, lately."""
    rss_mb: int
    celsius: float | None
    """The processor's temperature, or null if the board has no sensor."""
    free_mb: int | None
    """Room left on the disk of the state folder."""
    outbox: int
    """Events that the broker has not acknowledged."""
    dropped: int
    """Events ever given up for lack of room, or lost to a failing disk."""


class HeartbeatEvent(Event, Vitals):
    """Sent at intervals, on each connection, and when the camera's state changes."""

    type: str = "heartbeat"


class DroppedEvent(Event):
    """Events were given up for lack of room, or lost to a failing disk. It accounts for gaps in `seq`."""

    type: str = "dropped"
    events: int
    """Routine events dropped since the last report."""
    alerts: int
    """Alerts dropped since the last report."""


class WarningEvent(Event):
    """The device needs attention. Repeated daily while that lasts."""

    type: str = "warning"
    about: Trouble
    why: str | None
    """Null once the trouble has passed."""

    def describe(self) -> str:
        return f"{self.about}: {self.why or 'in order again'}"


class ConfigEvent(Event):
    """The audit trail of the config."""

    type: str = "config"
    outcome: Outcome
    """A change that could cut off the broker or the camera is on `trial` until it is `kept` or `rolled_back`."""
    by: Origin | None
    """Where the command came from; null when the device acted by itself."""
    changes: dict[str, str | bool | int | float | None]
    """Each key with its new value. Secrets are hidden, and lists and long texts are summed up."""
    why: str | None = None
    """What went wrong, for `rolled_back`."""

    def describe(self) -> str:
        return f"{self.outcome.replace('_', ' ')}: {', '.join(self.changes)}" + (f" ({self.why})" if self.why else "")
