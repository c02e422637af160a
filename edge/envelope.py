"""What the appliance adds to each event: who sent it, its place in line, and the wall time."""

import ctypes
import itertools
import secrets
import time
from pathlib import Path
from typing import NamedTuple

from pydantic_core import to_json

from edge.events import Event, Record, Seconds

VERSION = 1
TIME_ERROR = 5
TIMESYNCD_FLAG = Path("/run/systemd/timesync/synchronized")
_libc = ctypes.CDLL(None)


class Envelope(Record):
    v: int = VERSION
    """The version of the event schema."""
    device: str
    boot: str
    """One id for each start of the process."""
    seq: int | None
    """Counts the events bound for the broker, from 1 in each boot; a gap is a drop. Null for local events."""
    time: Seconds
    """Seconds since 1970 on the device's clock."""
    synced: bool
    """Whether that clock had been set from the network."""


class Message(NamedTuple):
    """An event in its envelope."""

    envelope: Envelope
    event: Event

    def json(self) -> bytes:
        """One flat JSON object, on one line."""
        return to_json({"type": self.event.type, **self.envelope.__dict__, **self.event.model_dump()})


def clock_synchronised() -> bool:
    # A zeroed `struct timex` only reads. systemd's ProtectClock refuses even that, which leaves timesyncd's flag.
    return 0 <= _libc.ntp_adjtime(ctypes.create_string_buffer(512)) < TIME_ERROR or TIMESYNCD_FLAG.exists()


class Stamper:
    """Puts events in envelopes. A process has one."""

    def __init__(self, device: str) -> None:
        self.device = device
        self.boot = secrets.token_hex(6)
        self._seq = itertools.count(1)

    def stamp(self, event: Event) -> Message:
        seq = None if event.local else next(self._seq)
        envelope = Envelope(device=self.device, boot=self.boot, seq=seq, time=time.time(), synced=clock_synchronised())
        return Message(envelope, event)
