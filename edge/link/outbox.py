"""Events on their way to the broker.

New events wait in memory. Those that the broker has not taken within a second go to disk together, so a healthy
link costs the card nothing. An alert goes to two files before anyone can see it: the database and the journal.
Either is made good from the other. While the database cannot be written, memory and the journal are the outbox.
"""

import logging
import math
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
from edge.formats.stored_files import StoredFiles
from edge.link.alert_journal import JOURNAL, AlertJournal, Key, Ledger, key_of
from edge.link.event_table import DamagedError, Entry, EventTable, Rank, Tally
from edge.link.outbox_rescue import alerts_in, is_damage, shortfall

BATCH_S = 1.0
TIDY_S = 30.0
"""How long deliveries may go unrecorded. After a power cut, those events are sent again."""
RETRY_S = 5.0
MEMORY_BYTES = 8_000_000
URGENT = {"alert", "config", "dropped"}

Result = TypeVar("Result")
log = logging.getLogger(__name__)


class QueuedEvent(NamedTuple):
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
    """Events given up for lack of room or lost to damage, ever."""


class Loss(NamedTuple):
    """What was only in memory when the outbox closed."""

    events: int
    alerts: int
    recorded: bool
    """Whether the next start will report it."""


class Outbox:
    """Safe to share between threads. Any method may wait for the disk; the attributes never do."""

    def __init__(self, path: Path, quota: int, files: StoredFiles | None = None) -> None:
        """Damage is reported to `files`. Raises InputError."""
        self.quota = quota
        self.depth = Depth()
        self.fault: str | None = None
        self.generation = 0
        """Changes when entries appear behind a reader, who must start again from the oldest."""
        self._path, self._files = path, files or StoredFiles()
        self._lock = threading.RLock()
        self._memory = EventTable()
        self._disk: EventTable | None = None
        self._is_damaged = False
        self._last_id = 0
        self._saved_at = self._unsaved_since = time.monotonic()
        self._rewritten_at = -math.inf
        self._journal = AlertJournal(path.with_name(JOURNAL))
        self._ledger = self._journal.ledger or Ledger()
        self._start()

    def _start(self) -> None:
        with self._surviving():
            self._open()
        if self._disk and self._disk.is_new and self._journal.ledger:
            self._files.notice(self._path, f"{self._path} was empty or missing, and is made anew")
        if self._journal.damaged:
            self._files.notice(self._journal.path, f"{self._journal.path} was damaged, and is made anew")
        self._restore()
        self._save()
        self._measure()

    @property
    def loss(self) -> str | None:
        """For a warning, which unlike a `dropped` event does not wait for a broker."""
        return "undelivered alerts were dropped" if self._ledger.alerts.unreported else None

    def add(self, events: Sequence[QueuedEvent]) -> None:
        with self._lock:
            if not self._unsaved():
                self._unsaved_since = time.monotonic()
            for event in events:
                self._queue(event, Rank.ALERT if event.type == "alert" else Rank.ROUTINE)
            if any(event.type in URGENT for event in events):
                self._save()
            self.tick()

    def tick(self) -> None:
        """Writes what is due. Call it a few times a second."""
        with self._lock:
            if self._is_due(time.monotonic()):
                self._save()
            self._forget(self._memory.trim(MEMORY_BYTES))
            self._memory.db.commit()
            self._measure()

    def waiting(self, after: int, limit: int) -> list[Entry]:
        """The oldest undelivered entries whose id is above `after`."""
        return self._gather(lambda table: table.waiting(after, limit))[:limit]

    def waiting_alerts(self, after: int, limit: int) -> list[Entry]:
        return self._gather(lambda table: table.ranked(Rank.ALERT, after, limit))[:limit]

    def alerts_after(self, boot: str, seq: int, limit: int) -> list[Entry]:
        """Alerts, delivered or not, that followed the event. From the oldest, if its boot left no alert here."""
        with self._lock:
            after = max(self._gather(lambda table: [table.position(boot, seq)]))
            delivered = self._gather(lambda table: table.ranked(Rank.DELIVERED, after, limit))
            return sorted(delivered + self.waiting_alerts(after, limit))[:limit]

    def settle(self, entry: Entry) -> None:
        """The broker has accepted the entry."""
        with self._lock:
            if not self._memory.settle(entry) and self._disk:
                with self._surviving():
                    self._disk.settle(entry)
            self._measure()
            if entry.rank == Rank.ALERT and (recorded := self._journal.ledger):
                self._journal.record(recorded.model_copy(update={"alerts": self._ledger.alerts}), sync=False)
                self._forget([entry])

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
                self._each(EventTable.mark_reported)
            return drops

    def close(self) -> Loss:
        with self._lock:
            self._save()
            waiting = (entry for entry in self._memory.alerts() if entry.rank == Rank.ALERT)
            alerts = sum((entry.boot, entry.seq) not in self._journal for entry in waiting)
            routine, _, unsaved = self._memory.tally()
            recorded = self._journal.ledger == self._ledger
            self._let_go()
            if recorded:
                return Loss(routine.entries, alerts, recorded)
            return Loss(routine.entries + routine.unreported, alerts + unsaved.unreported, recorded)

    def _queue(self, event: QueuedEvent, rank: Rank) -> None:
        self._last_id += 1
        self._memory.insert([Entry(self._last_id, *event, rank)])
        if rank == Rank.ALERT:
            self._journal.add(event.payload)

    def _forget(self, alerts: Sequence[Entry]) -> None:
        for alert in alerts:
            self._journal.remove((alert.boot, alert.seq))

    def _gather(self, read: Callable[[EventTable], list[Result]]) -> list[Result]:
        found: list[Result] = []
        self._each(lambda table: found.extend(read(table)))
        return found

    def _each(self, work: Callable[[EventTable], None]) -> None:
        with self._lock:
            if self._disk:
                with self._surviving():
                    work(self._disk)
            work(self._memory)

    def _tallies(self) -> list[Tally]:
        tables = self._gather(lambda table: [table.tally()])
        return [Tally(*map(sum, zip(*of_rank, strict=True))) for of_rank in zip(*tables, strict=True)]

    def _measure(self) -> None:
        routine, _, alerts = self._tallies()
        self._ledger = Ledger(routine=routine, alerts=alerts)
        self.depth = Depth(
            waiting=routine.entries + alerts.entries, alerts=alerts.entries, dropped=routine.dropped + alerts.dropped
        )

    def _unsaved(self) -> bool:
        return bool(self._memory.last_id())

    def _is_due(self, now: float) -> bool:
        if self.fault:
            return now - self._saved_at > RETRY_S
        if self._journal.wants_rewriting and now - self._saved_at > RETRY_S:
            return True
        if self._unsaved() and now - self._unsaved_since > BATCH_S:
            return True
        return bool(self._disk and self._disk.db.in_transaction and now - self._saved_at > TIDY_S)

    def _save(self) -> None:
        """The journal goes first, so that whatever then fails to reach the database is known to be missing."""
        self._saved_at = time.monotonic()
        if self._disk and self._disk.read_only and os.access(self._path, os.W_OK):
            self._let_go()
        if not self._disk:
            with self._surviving():
                self._open()
        self._save_journal()
        if disk := self._disk:
            with self._surviving():
                disk.absorb(self._memory)
                evicted = disk.trim(self.quota)
                disk.touch()
                disk.db.commit()
                self._memory.clear()
                self._forget(evicted)
                if self.fault:
                    log.warning("The outbox is on disk again.")
                    self.fault = None
                    self.generation += 1

    def _save_journal(self) -> None:
        self._measure()
        if self._disk and self._journal.wants_rewriting and time.monotonic() - self._rewritten_at > RETRY_S:
            self._rewritten_at = time.monotonic()
            alerts = (entry for table in (self._disk, self._memory) for entry in table.alerts())
            with self._surviving():
                self._journal.rewrite(self._ledger, (entry.payload for entry in alerts if entry.rank == Rank.ALERT))
        self._journal.record(self._ledger)
        self._journal.keep_reserve()

    def _open(self) -> None:
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if self._is_damaged:
            for suffix in ("-wal", ""):
                with suppress(FileNotFoundError):
                    Path(f"{self._path}{suffix}").replace(f"{self._path}.damaged{suffix}")
            self._is_damaged = False
        if not self._path.exists():
            self._path.touch(0o600)  # SQLite would let everyone read it.
        disk = self._disk = EventTable(self._path)
        try:
            disk.check()
            self._compare_with_journal(disk)
            offset = disk.last_id()
        except BaseException:
            self._let_go()
            raise
        self._memory.renumber(offset)
        self._last_id += offset
        self.generation += 1

    def _compare_with_journal(self, disk: EventTable) -> None:
        """The journal has checksums, so where the two differ it is right."""
        copies = {key_of(payload): hash(payload) for payload in self._journal.alerts()}
        for alert in disk.alerts():
            if copies.get((alert.boot, alert.seq), hash(alert.payload)) != hash(alert.payload):
                raise DamagedError("an alert in it has changed")
            if alert.rank == Rank.DELIVERED:
                self._forget([alert])
            else:
                self._journal.add(alert.payload)

    @contextmanager
    def _surviving(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error, UnicodeError) as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY:
                raise InputError(f"Another Catwalk is using {self._path.parent}.") from None
            if is_damage(error):
                self._give_up_database()
                return
            if not self.fault:
                log.error("Cannot write %s (%s). Events wait in memory.", self._path, error)
            self.fault = f"the outbox cannot be written ({error}); events wait in memory"
            if self._disk:
                with suppress(sqlite3.Error):
                    self._disk.db.rollback()

    def _give_up_database(self) -> None:
        """The file is kept for inspection when a new one is opened."""
        rescued = alerts_in(self._path)  # Closing it may write to it.
        outcome = "its alerts are safe, and other events that waited are counted as dropped"
        if not self._journal.is_whole:
            outcome = f"{len(rescued)} alerts could be read from it, and all else that waited may be lost"
        self._files.notice(self._path, f"{self._path} was damaged; {outcome}")
        self._let_go()
        self._is_damaged = True
        self.generation += 1
        self._restore(rescued)
        self._unsaved_since = -math.inf

    def _restore(self, rescued: Sequence[bytes] = ()) -> None:
        """Queues the alerts that the outbox lacks, and counts as dropped all else that the ledger says it held."""
        held: set[Key] = set()
        self._each(lambda table: held.update((alert.boot, alert.seq) for alert in table.alerts()))
        # An alert that a whole journal does not hold has been delivered. Without one, it is safer to send it again.
        others = (payload for payload in rescued if key_of(payload) not in self._journal)
        found = dict.fromkeys(others, Rank.DELIVERED if self._journal.is_whole else Rank.ALERT)
        for payload, rank in (found | dict.fromkeys(self._journal.alerts(), Rank.ALERT)).items():
            if (key := key_of(payload)) not in held:
                held.add(key)
                self._queue(QueuedEvent("alert", *key, payload), rank)
        if self._disk or self._is_damaged or not self._path.exists():
            owed, tallies = self._ledger, self._tallies()
            for rank, tally in ((Rank.ROUTINE, owed.routine), (Rank.ALERT, owed.alerts)):
                self._memory.count_drops(rank, *shortfall(tally, tallies[rank]))
        self._measure()

    def _let_go(self) -> None:
        if self._disk:
            self._disk.db.close()
        self._disk = None
