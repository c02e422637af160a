"""What can be told and saved when the outbox's database is damaged."""

import json
import re
import sqlite3
from contextlib import suppress
from pathlib import Path

from edge.link.event_table import Tally

CODES = {None, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT}
"""The statements are fixed, so a missing table or a broken constraint is damage too. None is an error not SQLite's."""
ALERT = re.compile(rb'\{"type":"alert"[^\x00-\x1f]*')


def is_damage(error: Exception) -> bool:
    """As opposed to a disk that is full, read-only or failing."""
    code = getattr(error, "sqlite_errorcode", None)
    return not isinstance(error, OSError) and (code and code & 0xFF) in CODES


def alerts_in(database: Path) -> list[bytes]:
    """Each alert whose text is whole in the file or its log, oldest first. SQLite cannot read past a bad page."""
    found: dict[bytes, tuple[float, int]] = {}
    for path in (database, Path(f"{database}-wal")):
        with suppress(OSError):
            for match in ALERT.finditer(path.read_bytes()):
                with suppress(ValueError, LookupError, TypeError):
                    text = match[0].decode(errors="surrogateescape")
                    alert, end = json.JSONDecoder().raw_decode(text)
                    if isinstance(alert["boot"], str) and isinstance(alert["seq"], int):
                        found[text[:end].encode()] = float(alert["time"]), alert["seq"]
    return sorted(found, key=found.__getitem__)


def shortfall(owed: Tally, held: Tally) -> tuple[int, int]:
    """How many more events to count as dropped, and how many of those as not yet reported."""
    forgotten = max(owed.dropped - held.dropped, 0)
    lost = max(owed.entries + owed.dropped - held.entries - held.dropped - forgotten, 0)
    return forgotten + lost, min(forgotten, owed.unreported) + lost
