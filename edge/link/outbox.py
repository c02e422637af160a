"""Events on their way to the broker.

New events wait in memory. Those that the broker has not taken within a second go to disk together, so a healthy
link costs the card nothing, and an alert goes to disk before anyone can see it. While the disk fails, memory is
the outbox.
"""

import logging
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from edge.errors import InputError
from edge.events import Record
from edge.link.spool import Entry, Rank, Spool, Tally

BATCH_S = 1.0
TIDY_S = 30.0
"""How long deliveries may go unrecorded. After a power cut, those events are sent again."""
RETRY_S = 5.0
MEMORY_BYTES = 8_000_000
URGENT = {"alert", "config"}
DAMAGED = {sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB}

Result = TypeVar("Result")
log = logging.getLogger(__name__)


class Parcel(NamedTuple):
    type: str
    boot: str
    seq: int
    payload: bytes


class Depth(Record):
    waiting: int = 0
    """Events that the broker has not acknowledged."""
    alerts: int = 0
    """How many of them are alerts."""
    dropped: int = 0
    """Events given up for lack of room, ever."""


class Outbox:
    """Safe to share between threads. Any method may wait for the disk; the attributes never do."""

    def __init__(self, path: Path, quota: int) -> None:
        self.quota = quota
        self.depth = Depth()
        self.fault: str | None = None
        self.generation = 0
        """Changes when entries appear behind a reader, who must start again from the oldest."""
        self._path = path
        self._lock = threading.RLock()
        self._memory = Spool()
        self._disk: Spool | None = None
        self._last_id = 0
        self._saved_at = self._unsaved_since = time.monotonic()
        self._save()
        if not self._disk:
            self._save()  # A damaged file has just been set aside.
        self._measure()

    def add(self, parcels: Sequence[Parcel]) -> None:
        with self._lock:
            if not self._unsaved():
                self._unsaved_since = time.monotonic()
            self._memory.insert(
                Entry(number, *parcel, Rank.ALERT if parcel.type == "alert" else Rank.ROUTINE)
                for number, parcel in enumerate(parcels, self._last_id + 1)
            )
            self._last_id += len(parcels)
            if any(parcel.type in URGENT for parcel in parcels):
                self._save()
            self.tick()

    def tick(self) -> None:
        """Writes what is due. Call it a few times a second."""
        with self._lock:
            if self._is_due(time.monotonic()):
                self._save()
            self._memory.trim(MEMORY_BYTES)
            self._memory.db.commit()
            self._measure()

    def waiting(self, after: int, limit: int) -> list[Entry]:
        """The oldest undelivered entries whose id is above `after`."""
        return self._gather(lambda spool: spool.waiting(after, limit))[:limit]

    def waiting_alerts(self, after: int, limit: int) -> list[Entry]:
        return self._gather(lambda spool: spool.ranked(Rank.ALERT, after, limit))[:limit]

    def alerts_after(self, boot: str, seq: int, limit: int) -> list[Entry]:
        """Alerts, delivered or not, that followed the event. From the oldest, if its boot left no alert here."""
        with self._lock:
            after = max(self._gather(lambda spool: [spool.position(boot, seq)]))
            delivered = self._gather(lambda spool: spool.ranked(Rank.DELIVERED, after, limit))
            return sorted(delivered + self.waiting_alerts(after, limit))[:limit]

    def settle(self, entry: Entry) -> None:
        """The broker has accepted the entry."""
        with self._lock:
            if not self._memory.settle(entry) and self._disk:
                with self._surviving():
                    self._disk.settle(entry)

    def count_drops(self, routine: int, alerts: int) -> None:
        """For events that were given up before they got here."""
        with self._lock:
            self._memory.count_drops(Rank.ROUTINE, routine, routine)
            self._memory.count_drops(Rank.ALERT, alerts, alerts)

    def take_drops(self) -> tuple[int, int]:
        """How many routine events and alerts were dropped since the last call, even before a restart."""
        with self._lock:
            tallies = self._tallies()
            drops = tallies[Rank.ROUTINE].unreported, tallies[Rank.ALERT].unreported
            if any(drops):
                self._each(Spool.mark_reported)
            return drops

    def close(self) -> None:
        with self._lock:
            self._save()
            self._let_go()

    def _gather(self, read: Callable[[Spool], list[Result]]) -> list[Result]:
        found: list[Result] = []
        self._each(lambda spool: found.extend(read(spool)))
        return found

    def _each(self, work: Callable[[Spool], None]) -> None:
        with self._lock:
            if self._disk:
                with self._surviving():
                    work(self._disk)
            work(self._memory)

    def _tallies(self) -> list[Tally]:
        spools = self._gather(lambda spool: [spool.tally()])
        return [Tally(*map(sum, zip(*of_rank, strict=True))) for of_rank in zip(*spools, strict=True)]

    def _measure(self) -> None:
        routine, _, alerts = self._tallies()
        self.depth = Depth(
            waiting=routine.entries + alerts.entries, alerts=alerts.entries, dropped=routine.dropped + alerts.dropped
        )

    def _unsaved(self) -> bool:
        return bool(self._memory.last_id())

    def _is_due(self, now: float) -> bool:
        if self.fault:
            return now - self._saved_at > RETRY_S
        if self._unsaved() and now - self._unsaved_since > BATCH_S:
            return True
        return bool(self._disk and self._disk.db.in_transaction and now - self._saved_at > TIDY_S)

    def _save(self) -> None:
        self._saved_at = time.monotonic()
        if self._disk and self._disk.read_only and os.access(self._path, os.W_OK):
            self._let_go()
        with self._surviving():
            disk = self._disk or self._open()
            disk.absorb(self._memory)
            disk.trim(self.quota)
            disk.touch()
            disk.db.commit()
            self._memory.clear()
            if self.fault:
                log.warning("The outbox is on disk again.")
                self.fault = None
                self.generation += 1

    def _open(self) -> Spool:
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not self._path.exists():
            self._path.touch(0o600)  # SQLite would let everyone read it.
        disk = self._disk = Spool(self._path)
        offset = disk.last_id()
        self._memory.renumber(offset)
        self._last_id += offset
        self.generation += 1
        return disk

    @contextmanager
    def _surviving(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code == sqlite3.SQLITE_BUSY:
                raise InputError(f"Another Catwalk is using {self._path.parent}.") from None
            if not self.fault:
                log.error("Cannot write %s (%s). Events wait in memory.", self._path, error)
            self.fault = f"the outbox cannot be written ({error}); events wait in memory"
            if self._disk:
                with suppress(sqlite3.Error):
                    self._disk.db.rollback()
            if code in DAMAGED:
                self._set_aside()

    def _set_aside(self) -> None:
        """Keeps a damaged file for inspection, and takes from it the alerts that can still be read."""
        with suppress(sqlite3.Error):
            after = 0
            while self._disk and (found := self._disk.ranked(Rank.ALERT, after, 1)):
                after = found[0].id
                self._memory.insert(found)
        self._let_go()
        for suffix in ("", "-wal"):
            with suppress(OSError):
                Path(f"{self._path}{suffix}").replace(f"{self._path}.damaged{suffix}")

    def _let_go(self) -> None:
        if self._disk:
            self._disk.db.close()
        self._disk = None
