"""A time that is known to have passed, for boards that have no clock battery."""

import json
import time
from contextlib import suppress
from pathlib import Path

from edge.envelope import clock_synchronised
from edge.storage import write_atomically

VERSION = 1
WRITTEN = 1_767_225_600
"""1 January 2026. No clock that is right can be earlier than this code."""


class TimeFloor:
    """Follows the clock while it is synchronised, and otherwise only counts the time that the device has run.

    So a clock that leaps ahead by mistake cannot make every certificate look expired for good.
    """

    def __init__(self, path: Path | None = None) -> None:
        self._path = path
        self._at_zero = self._stored() - time.monotonic()

    def _stored(self) -> float:
        with suppress(OSError, ValueError, LookupError, TypeError):
            if self._path and (stored := json.loads(self._path.read_bytes()))["version"] == VERSION:
                return max(WRITTEN, float(stored["time"]))
        return WRITTEN

    def trusts_clock(self) -> bool:
        return clock_synchronised() and time.time() >= WRITTEN

    def now(self) -> float:
        return max(time.time(), self._floor())

    def _floor(self) -> float:
        if self.trusts_clock():
            self._at_zero = time.time() - time.monotonic()
        return self._at_zero + time.monotonic()

    def save(self) -> None:
        """Raises OSError."""
        if self._path:
            write_atomically(self._path, json.dumps({"version": VERSION, "time": int(self._floor())}).encode())
