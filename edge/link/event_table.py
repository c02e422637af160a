"""One SQLite table of events, on disk or in memory. Nothing here commits, locks or recovers: see the outbox."""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

from edge.formats.stored import check_version

VERSION = 1
MAX_VERSION = 255
"""A higher number in a file is damage."""
WAL_FORMAT = 2
"""With more than this in byte 18 of a file, SQLite takes it for read-only."""
ROW_BYTES = 80
"""What a row and its index entry take beside the payload."""
SCHEMA = f"""
PRAGMA auto_vacuum = FULL;
BEGIN;
CREATE TABLE events (id INTEGER PRIMARY KEY, type TEXT, boot TEXT, seq INTEGER, payload BLOB, rank INTEGER);
CREATE INDEX by_rank ON events (rank);
CREATE TABLE tally (rank INTEGER PRIMARY KEY, count INTEGER, bytes INTEGER, dropped INTEGER, unreported INTEGER);
INSERT INTO tally VALUES (0, 0, 0, 0, 0), (1, 0, 0, 0, 0), (2, 0, 0, 0, 0);
CREATE TRIGGER added AFTER INSERT ON events BEGIN
    UPDATE tally SET count = count + 1, bytes = bytes + length(new.payload) + {ROW_BYTES} WHERE rank = new.rank;
END;
CREATE TRIGGER removed AFTER DELETE ON events BEGIN
    UPDATE tally SET count = count - 1, bytes = bytes - length(old.payload) - {ROW_BYTES} WHERE rank = old.rank;
END;
PRAGMA user_version = {VERSION};
COMMIT;
"""
UNSOUND = """
SELECT count(*) FROM events WHERE NOT (
    typeof(seq) = 'integer' AND typeof(payload) = 'blob' AND rank IN (0, 1, 2) AND json_valid(CAST(payload AS TEXT))
    AND json_array(type, boot, seq) IS json_extract(CAST(payload AS TEXT), '$.type', '$.boot', '$.seq')
)
"""


class DamagedError(sqlite3.DatabaseError):
    """Damage that SQLite itself does not raise an error for."""


class Rank(IntEnum):
    """The order in which a full table gives entries up."""

    ROUTINE = 0
    DELIVERED = 1
    ALERT = 2


class Entry(NamedTuple):
    id: int
    type: str
    boot: str
    seq: int
    payload: bytes
    rank: int


class Tally(NamedTuple):
    entries: int
    size: int
    dropped: int
    unreported: int


def _write_version(path: Path) -> int:
    with path.open("rb") as file:
        return int.from_bytes(file.read(19)[18:])


class EventTable:
    def __init__(self, path: Path | None = None) -> None:
        if path and _write_version(path) > WAL_FORMAT:
            raise DamagedError("its header is damaged")
        self.read_only = path is not None and path.exists() and not os.access(path, os.W_OK)
        # A lock cannot be had on a read-only disk, but the backlog there must still be delivered.
        options = "?mode=ro&vfs=unix-none" if self.read_only else ""
        address = path.absolute().as_uri() + options if path else ":memory:"
        self.db = sqlite3.connect(address, timeout=1, check_same_thread=False, uri=True)
        try:
            self._prepare(path)
        except BaseException:
            self.db.close()
            raise

    def _prepare(self, path: Path | None) -> None:
        # An exclusive lock keeps a second process out, and needs no shared-memory file on a full disk.
        self.db.executescript("PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = FULL; PRAGMA temp_store = MEMORY")
        version = self._number("PRAGMA user_version")
        if not 0 <= version <= MAX_VERSION:
            raise DamagedError("its header is damaged")
        check_version(version, VERSION, str(path))
        self.is_new = not version
        if not version:
            self.db.executescript(SCHEMA)
        self.db.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 256; PRAGMA journal_size_limit = 1048576"
        )

    def _number(self, query: str, *values: object) -> int:
        return int(self.db.execute(query, values).fetchone()[0] or 0)

    def _select(self, clauses: str, *values: object) -> Iterator[Entry]:
        return map(Entry._make, self.db.execute(f"SELECT * FROM events {clauses}", values))

    def check(self) -> None:
        """Reads it all, since SQLite keeps no checksums. Raises sqlite3.Error."""
        whole = self.db.execute("PRAGMA integrity_check(1)").fetchall() == [("ok",)]
        counts = [self._number("SELECT count(*) FROM events WHERE rank = ?", rank) for rank in Rank]
        tallies = self.tally()
        adds_up = counts == [each.entries for each in tallies] and {type(n) for each in tallies for n in each} == {int}
        if not (whole and adds_up) or self._number(UNSOUND):
            raise DamagedError("its contents are damaged")

    def last_id(self) -> int:
        return self._number("SELECT max(id) FROM events")

    def tally(self) -> list[Tally]:
        """One for each rank."""
        rows = self.db.execute("SELECT count, bytes, dropped, unreported FROM tally ORDER BY rank")
        return [Tally(*row) for row in rows]

    def entries(self) -> Iterator[Entry]:
        return self._select("ORDER BY id")

    def waiting(self, after: int, limit: int) -> list[Entry]:
        return list(self._select("WHERE id > ? AND rank != ? ORDER BY id LIMIT ?", after, Rank.DELIVERED, limit))

    def ranked(self, rank: Rank, after: int, limit: int) -> list[Entry]:
        return list(self._select("WHERE rank = ? AND id > ? ORDER BY id LIMIT ?", rank, after, limit))

    def alerts(self) -> Iterator[Entry]:
        """Delivered or not."""
        return self._select("INDEXED BY by_rank WHERE rank > 0")

    def position(self, boot: str, seq: int) -> int:
        """The id that the alerts after that event follow, or 0 if its boot is unknown."""
        of_boot = "FROM events INDEXED BY by_rank WHERE rank > 0 AND boot = ?"
        earlier = self._number(f"SELECT max(id) {of_boot} AND seq <= ?", boot, seq)
        return earlier or self._number(f"SELECT min(id) - 1 {of_boot}", boot)

    def insert(self, entries: Iterable[Entry]) -> None:
        self.db.executemany("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?)", entries)

    def settle(self, entry: Entry) -> bool:
        """Notes a delivery. False if the entry is not here."""
        found = self.db.execute("DELETE FROM events WHERE id = ? AND payload = ?", (entry.id, entry.payload)).rowcount
        if found and entry.rank != Rank.ROUTINE:
            self.insert([entry._replace(rank=Rank.DELIVERED)])
        return bool(found)

    def absorb(self, other: "EventTable") -> None:
        self.insert(other.entries())
        for rank, tally in enumerate(other.tally()):
            self.count_drops(rank, tally.dropped, tally.unreported)

    def renumber(self, offset: int) -> None:
        entries = [entry._replace(id=entry.id + offset) for entry in self.entries()]
        self.db.execute("DELETE FROM events")
        self.insert(entries)

    def trim(self, quota: int) -> list[Entry]:
        """Returns the waiting alerts that it gave up.

        Delivered alerts may hold a quarter of the quota against routine events, and nothing against alerts.
        """
        self._evict(Rank.DELIVERED, self.tally()[Rank.DELIVERED].size - quota // 4)
        for rank in Rank:
            alerts = self._evict(rank, sum(tally.size for tally in self.tally()) - quota)
        return alerts

    def _evict(self, rank: Rank, excess: int) -> list[Entry]:
        alerts = []
        while excess > 0 and (found := self.ranked(rank, 0, 1)):
            oldest = found[0]
            self.db.execute("DELETE FROM events WHERE id = ?", (oldest.id,))
            excess -= len(oldest.payload) + ROW_BYTES
            if rank != Rank.DELIVERED:
                self.count_drops(rank, 1, 1)
            if rank == Rank.ALERT:
                alerts.append(oldest)
            if oldest.type == "dropped":  # What it reported must be reported again.
                report = json.loads(oldest.payload)
                self.count_drops(Rank.ROUTINE, 0, report["events"])
                self.count_drops(Rank.ALERT, 0, report["alerts"])
        return alerts

    def count_drops(self, rank: int, dropped: int, unreported: int) -> None:
        update = "UPDATE tally SET dropped = dropped + ?, unreported = unreported + ? WHERE rank = ?"
        self.db.execute(update, (dropped, unreported, rank))

    def mark_reported(self) -> None:
        self.db.execute("UPDATE tally SET unreported = 0 WHERE unreported")

    def touch(self) -> None:
        """Gives the next commit something to write, so that its success proves the disk."""
        self.db.execute(f"PRAGMA user_version = {VERSION}")

    def clear(self) -> None:
        self.db.execute("DELETE FROM events")
        self.db.execute("UPDATE tally SET dropped = 0, unreported = 0")
