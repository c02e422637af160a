"""The log that cannot be edited afterwards: each entry's hash covers the entry before it."""

import asyncio
import hashlib
import json
import sqlite3
import time
from collections.abc import Sequence
from datetime import UTC, datetime

from edge.console.database import Fields

CONSOLE = "(console)"
"""The author of what the console notices by itself. No account or device can have this name."""
PAGE = 100


def iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def chained(previous: str, columns: Sequence[object]) -> str:
    return hashlib.sha256(json.dumps([previous, *columns]).encode()).hexdigest()


class Record:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def head(self) -> tuple[int, str]:
        """The number and the hash of the last entry."""
        last = self._db.execute("SELECT n, hash FROM record ORDER BY n DESC LIMIT 1").fetchone()
        return (last["n"], last["hash"]) if last else (0, "")

    def append(
        self, author: str, kind: str, place: str | None, summary: str, details: Fields, incident: int | None = None
    ) -> int:
        """Returns the entry's number. The caller commits it, together with the change that it records."""
        last, previous = self.head()
        columns = (last + 1, iso(time.time()), author, kind, place, incident, summary, json.dumps(details))
        self._db.execute("INSERT INTO record VALUES (?,?,?,?,?,?,?,?,?)", (*columns, chained(previous, columns)))
        return last + 1

    def note(self, author: str, kind: str, place: str | None, summary: str, details: Fields | None = None) -> None:
        """Adds to the audit trail, and commits."""
        with self._db:
            self.append(author, kind, place, summary, details or {})

    def of_incident(self, number: int) -> list[Fields]:
        return _entries(self._db.execute("SELECT * FROM record WHERE incident = ? ORDER BY n", (number,)))

    def audit(self, before: int) -> list[Fields]:
        """Entries that belong to no incident, newest first."""
        query = "SELECT * FROM record WHERE incident IS NULL AND n < ? ORDER BY n DESC LIMIT ?"
        return _entries(self._db.execute(query, (before, PAGE)))

    async def verify(self) -> Fields:
        """Recomputes the whole chain, a little at a time. `broken` is the first entry that does not fit."""
        last, previous = 0, ""
        while rows := self._db.execute("SELECT * FROM record WHERE n > ? ORDER BY n LIMIT 500", (last,)).fetchall():
            for *columns, stated in rows:
                if chained(previous, columns) != stated:
                    return {"entries": last, "head": previous, "broken": last + 1}
                last, previous = columns[0], stated
            await asyncio.sleep(0)
        return {"entries": last, "head": previous, "broken": None}


def _entries(rows: sqlite3.Cursor) -> list[Fields]:
    return [dict(row) | {"details": json.loads(row["details"])} for row in rows]
