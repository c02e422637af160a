"""The replies to recent commands that changed something, so that none of those runs twice.

Their age is the time that the device has run since, for the wall clock may step by years between two copies of one.
"""

import hashlib
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

from edge.formats.stored import Stored, parse_stored
from edge.formats.stored_files import StoredFiles
from edge.link.commands import Command

REMEMBERED = 256
REMEMBERED_S = 600


class RepeatsFile(Stored):
    version: Literal[1, 2] = 2
    ids: dict[str, tuple[str, float, dict[str, Any]]]
    """The request's hash, the seconds left to remember it, and the reply. Version 1 has the wall time instead."""


class Answered(NamedTuple):
    digest: str
    until: float
    """On the monotonic clock."""
    reply: dict[str, Any]


class Repeats:
    """They outlast a restart, which is such a command."""

    def __init__(self, path: Path, files: StoredFiles) -> None:
        self._path, self._files = path, files
        self._lock = threading.Lock()
        self._recent = files.read(path, _parse, "so a command that is repeated may run again") or {}

    def earlier(self, command: Command, request: bytes) -> dict[str, Any] | None:
        known = self._recent.get(str(command.id))
        if known and known.digest == _digest(request) and time.monotonic() < known.until:
            return {**known.reply, "repeated": True}
        return None

    def note(self, command: Command, request: bytes, reply: dict[str, Any]) -> None:
        with self._lock:
            others = [item for item in self._recent.items() if item[0] != str(command.id)]
            newest = str(command.id), Answered(_digest(request), time.monotonic() + REMEMBERED_S, reply)
            self._keep(dict([*others, newest][-REMEMBERED:]))

    def forget_old(self) -> None:
        """Call it now and then. What stayed in the file would be remembered again after every start."""
        with self._lock:
            young = {key: known for key, known in self._recent.items() if time.monotonic() < known.until}
            if len(young) < len(self._recent):
                self._keep(young)

    def _keep(self, recent: dict[str, Answered]) -> None:
        self._recent, now = recent, time.monotonic()
        ids = {key: (digest, until - now, reply) for key, (digest, until, reply) in recent.items()}
        with suppress(OSError):
            self._files.write(self._path, RepeatsFile(ids=ids).dump())


def _digest(request: bytes) -> str:
    return hashlib.sha256(request).hexdigest()


def _parse(data: bytes) -> dict[str, Answered]:
    stored, recent = parse_stored(data, RepeatsFile, "file of recent commands"), {}
    for key, (digest, seconds, reply) in stored.ids.items():
        left = REMEMBERED_S - abs(time.time() - seconds) if stored.version == 1 else seconds
        recent[key] = Answered(digest, time.monotonic() + left, reply)
    return recent
