"""A time that is known to have passed, for boards that have no clock battery."""

import time
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from edge.envelope import clock_synchronised
from edge.formats.stored import Stored, parse_stored
from edge.formats.stored_files import StoredFiles

WRITTEN = 1_767_225_600
"""1 January 2026. No clock that is right can be earlier than this code."""


class ClockFile(Stored):
    version: Literal[1] = 1
    time: Annotated[float, Field(ge=0)]


def _parse(data: bytes) -> ClockFile:
    return parse_stored(data, ClockFile, "clock file")


class TimeFloor:
    """Follows the clock while it is synchronised, and otherwise only counts the time that the device has run.

    So a clock that leaps ahead by mistake cannot make every certificate look expired for good.
    """

    def __init__(self, path: Path | None = None, files: StoredFiles | None = None) -> None:
        self._path, self._files = path, files or StoredFiles()
        stored = path and self._files.read(path, _parse, "going by the clock alone")
        self._at_zero = max(WRITTEN, stored.time if stored else 0) - time.monotonic()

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
            self._files.write(self._path, ClockFile(time=int(self._floor())).dump())
