"""One SQLite table of events, on disk or in memory. Nothing here commits, locks or recovers: see the outbox."""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

from edge.errors import InputError

VERSION = 1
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


class Rank(IntEnum):
    """The order in which a full spool gives entries up."""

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


class Spool:
    def __init__(self, path: Path | None = None) -> None:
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
        if version > VERSION:
            raise InputError(f"{path} was written by a newer Catwalk (format {version}; this one reads {VERSION}).")
        if not version:
            self.db.executescript(SCHEMA)
        self.db.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 256; PRAGMA journal_size_limit = 1048576"
        )

    def _number(self, query: str, *values: object) -> int:
        return int(self.db.execute(query, values).fetchone()[0] or 0)

    def _select(self, clauses: str, *values: object) -> Iterator[Entry]:
        return map(Entry._make, self.db.execute(f"SELECT * FROM events {clauses}", values))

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

    def absorb(self, other: "Spool") -> None:
        self.insert(other.entries())
        for rank, tally in enumerate(other.tally()):
            self.count_drops(rank, tally.dropped, tally.unreported)

    def renumber(self, offset: int) -> None:
        entries = [entry._replace(id=entry.id + offset) for entry in self.entries()]
        self.db.execute("DELETE FROM events")
        self.insert(entries)

    def trim(self, quota: int) -> None:
        """Delivered alerts may hold a quarter of the quota against routine events, and nothing against alerts."""
        self._evict(Rank.DELIVERED, self.tally()[Rank.DELIVERED].size - quota // 4)
        excess = sum(tally.size for tally in self.tally()) - quota
        for rank in Rank:
            excess = self._evict(rank, excess)

    def _evict(self, rank: Rank, excess: int) -> int:
        while excess > 0 and (oldest := self.ranked(rank, 0, 1)):
            self.db.execute("DELETE FROM events WHERE id = ?", (oldest[0].id,))
            excess -= len(oldest[0].payload) + ROW_BYTES
            if rank != Rank.DELIVERED:
                self.count_drops(rank, 1, 1)
        return excess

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
