"""A second copy of each waiting alert, and the outbox's counts, in a file that can be written on a full disk.

The file is text. Each line is a CRC-32, a space and JSON: first the ledger, then the alerts. Spaces fill the rest.
A line is written over spaces and later blanked out again, which needs no new block of the disk.
"""

import json
import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from edge.errors import InputError
from edge.formats.stored import NewerFormatError, Stored, parse_stored
from edge.link.event_table import Tally
from edge.storage import keep_as, write_atomically

JOURNAL = "alerts.journal"
LEDGER_BYTES = 512
"""One sector, which a disk writes whole."""
RESERVE_BYTES = 1 << 20
Key = tuple[str, int]
"""An event's `boot` and `seq`."""


class Ledger(Stored):
    """What the outbox should hold, so that what it has lost can be counted."""

    version: Literal[1] = 1
    routine: Tally = Tally(0, 0, 0, 0)
    alerts: Tally = Tally(0, 0, 0, 0)


class Span(NamedTuple):
    start: int
    size: int


def key_of(payload: bytes) -> Key:
    alert = json.loads(payload)
    return alert["boot"], alert["seq"]


def _line(payload: bytes) -> bytes:
    return b"%08x %b\n" % (zlib.crc32(payload), payload)


def _ledger_line(ledger: Ledger) -> bytes:
    return _line(ledger.model_dump_json().encode()).ljust(LEDGER_BYTES - 1) + b"\n"


def _payload(line: bytes) -> bytes | None:
    """None if the line is damaged."""
    return line[9:-1] if _line(line[9:-1]) == line else None


class AlertJournal:
    """Nothing here raises for a failing disk. It sets `behind`, and the outbox tries again later."""

    def __init__(self, path: Path) -> None:
        """Raises NewerFormatError."""
        self.path = path
        self.ledger: Ledger | None = None
        """As it is in the file."""
        self.damaged = False
        self.behind = False
        self._spans: dict[Key, Span] = {}
        self._end = LEDGER_BYTES
        self._unsynced = False
        try:
            self._load()
        except OSError as error:
            self.damaged = not isinstance(error, FileNotFoundError | NotADirectoryError)

    def _load(self) -> None:
        with self.path.open("rb") as file:
            try:
                self.ledger = parse_stored(_payload(file.readline(LEDGER_BYTES)) or b"", Ledger, "journal")
            except NewerFormatError as error:
                raise NewerFormatError(f"{self.path}: {error}") from None
            except InputError:
                self.damaged = True
            end = file.seek(LEDGER_BYTES)
            for padded in file:
                line, end = padded.lstrip(b" "), end + len(padded)
                if payload := _payload(line):
                    self._spans[key_of(payload)], self._end = Span(end - len(line), len(line)), end
                elif line:
                    self.damaged = True

    def __contains__(self, key: Key) -> bool:
        return key in self._spans

    @property
    def is_whole(self) -> bool:
        """Whether it holds every alert that waits."""
        return bool(self.ledger and len(self._spans) >= self.ledger.alerts.entries) and not (
            self.damaged or self.behind
        )

    def alerts(self) -> Iterator[bytes]:
        """Oldest first."""
        with suppress(OSError), self.path.open("rb") as file:
            for span in list(self._spans.values()):
                if payload := _payload(os.pread(file.fileno(), span.size, span.start)):
                    yield payload

    def add(self, payload: bytes) -> None:
        """It is safe from a power cut after the next `record`."""
        key, line = key_of(payload), _line(payload)
        if key not in self._spans and self._write(self._end, line):
            self._spans[key], self._end = Span(self._end, len(line)), self._end + len(line)
            self._unsynced = True

    def remove(self, key: Key) -> None:
        if (span := self._spans.pop(key, None)) and self._write(span.start, b" " * span.size) and not self._spans:
            self._end = LEDGER_BYTES

    def record(self, ledger: Ledger, *, sync: bool = True) -> None:
        if (ledger != self.ledger or self._unsynced) and self._write(0, _ledger_line(ledger), sync=sync):
            self.ledger, self._unsynced = ledger, not sync

    def keep_reserve(self) -> None:
        with suppress(OSError), self.path.open("r+b", buffering=0) as file:
            if (room := file.seek(0, os.SEEK_END) - self._end) < RESERVE_BYTES // 2:
                file.write(b" " * (RESERVE_BYTES - room))

    @property
    def wants_rewriting(self) -> bool:
        """It is missing or unsound, or mostly the blanks of alerts that have gone."""
        first = next(iter(self._spans.values()), Span(0, 0))
        return self.ledger is None or self.damaged or self.behind or first.start > RESERVE_BYTES + self._end // 2

    def rewrite(self, ledger: Ledger, payloads: Iterable[bytes]) -> None:
        spans: dict[Key, Span] = {}
        end = LEDGER_BYTES

        def lines() -> Iterator[bytes]:
            nonlocal end
            yield _ledger_line(ledger)
            for payload in payloads:
                yield (line := _line(payload))
                spans[key_of(payload)], end = Span(end, len(line)), end + len(line)

        with suppress(OSError):
            if self.damaged:
                keep_as(self.path, Path(f"{self.path}.damaged"))
            write_atomically(self.path, lines())
            self.ledger, self._spans, self._end, self.damaged, self.behind = ledger, spans, end, False, False

    def _write(self, start: int, data: bytes, *, sync: bool = False) -> bool:
        try:
            with self.path.open("r+b") as file:
                file.seek(start)
                file.write(data)
                file.flush()
                if sync:
                    os.fdatasync(file.fileno())
        except OSError:
            self.behind = True
            return False
        return True
