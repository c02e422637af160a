"""The console's one SQLite file."""

import sqlite3
from pathlib import Path
from typing import Any

from edge.errors import InputError
from edge.formats.stored import check_version

VERSION = 1
Fields = dict[str, Any]
SCHEMA = f"""
BEGIN;
CREATE TABLE record (
    n INTEGER PRIMARY KEY, time TEXT, author TEXT, kind TEXT, place TEXT, incident INTEGER, summary TEXT,
    details TEXT, hash TEXT
);
CREATE INDEX record_by_incident ON record (incident);
CREATE TRIGGER record_stays BEFORE DELETE ON record BEGIN SELECT raise(ABORT, 'the record is append-only'); END;
CREATE TRIGGER record_holds BEFORE UPDATE ON record BEGIN SELECT raise(ABORT, 'the record is append-only'); END;

-- Finds incidents in the record, and says what is still to be done about them.
CREATE TABLE incidents (
    n INTEGER PRIMARY KEY, device TEXT, boot TEXT, seq INTEGER, rule TEXT, time REAL, state TEXT,
    lasting INTEGER, copying INTEGER, announced TEXT, UNIQUE (device, boot, seq)
);
CREATE INDEX incidents_by_state ON incidents (state);
CREATE INDEX incidents_by_time ON incidents (time, device, rule, state, seq);
CREATE INDEX incidents_to_copy ON incidents (device) WHERE copying;
CREATE VIRTUAL TABLE words USING fts5 (text);
CREATE TABLE snoozes (n INTEGER PRIMARY KEY, device TEXT, rule TEXT, until REAL, author TEXT, note TEXT);

CREATE TABLE tables (device TEXT PRIMARY KEY, retired INTEGER DEFAULT 0, boot TEXT DEFAULT '', seq INTEGER DEFAULT 0);
CREATE TABLE boots (device TEXT, boot TEXT, seq INTEGER, lag REAL, time REAL, PRIMARY KEY (device, boot));
CREATE TABLE gaps (n INTEGER PRIMARY KEY, device TEXT, boot TEXT, first INTEGER, last INTEGER, time REAL);
CREATE INDEX gaps_by_device ON gaps (device, boot, first);
CREATE TABLE events (n INTEGER PRIMARY KEY, device TEXT, type TEXT, time REAL, payload TEXT);
CREATE INDEX events_by_device ON events (device, type, time);
CREATE TABLE hours (
    device TEXT, hour INTEGER, rounds INTEGER, seconds REAL, played INTEGER, seats INTEGER, PRIMARY KEY (device, hour)
) WITHOUT ROWID;

CREATE TABLE accounts (name TEXT PRIMARY KEY, role TEXT, salt BLOB, digest BLOB);
CREATE TABLE sessions (digest BLOB PRIMARY KEY, name TEXT, until REAL);
PRAGMA user_version = {VERSION};
COMMIT;
"""


def open_database(folder: Path) -> sqlite3.Connection:
    """For the event loop's thread alone. Every query on it is short."""
    path = folder / "console.db"
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not (path.exists() and path.stat().st_size) and any(folder.glob("evidence/*")):
            raise InputError(
                f"{path} is empty or missing, and a new record would overwrite the evidence beside it. "
                "Put your copy back, or move the folder evidence away."
            )
        if not path.exists():
            path.touch(0o600)
        db = sqlite3.connect(path)
        db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL")
        (version,) = db.execute("PRAGMA user_version").fetchone()
        if not version:
            db.executescript(SCHEMA)
    except (OSError, sqlite3.Error) as error:
        raise InputError(f"Cannot open {path}: {getattr(error, 'strerror', error)}.") from None
    check_version(version, VERSION, str(path))
    db.row_factory = sqlite3.Row
    return db
