"""Incidents: alerts, and tables that need attention. Each is a run of entries in the record."""

import re
import sqlite3
import time
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from edge.console.database import Fields
from edge.console.feed import Feed
from edge.console.record import CONSOLE, PAGE, Record
from edge.console.snoozes import Snoozes
from edge.errors import InputError

Decision = Literal["confirmed", "dismissed"]
State = Literal["open", "snoozed", "cleared", "confirmed", "dismissed"]
Text = Annotated[str, Field(max_length=200)]
Number = Annotated[int, Field(ge=0, le=1 << 53)]
QUEUE_SHOWN = 300


class Search(BaseModel):
    """Whatever is given must match."""

    words: Text = ""
    device: Text | None = None
    state: State | None = None
    since: float | None = None
    until: float | None = None
    before: Number = 1 << 53
    """Only incidents with a lower number, which is how to get the next page."""


CONDITIONS = {
    "device": "device = :device",
    "state": "state = :state",
    "since": "time >= :since",
    "until": "time < :until",
}


class Incidents:
    def __init__(self, db: sqlite3.Connection, record: Record, snoozes: Snoozes, feed: Feed) -> None:
        self._db, self._record, self._snoozes, self._feed = db, record, snoozes, feed

    def add_alert(self, device: str, alert: Fields, happened: float) -> bool:
        """Returns whether it was new."""
        query = "SELECT 1 FROM incidents WHERE device = ? AND boot = ? AND seq = ?"
        if self._db.execute(query, (device, alert["boot"], alert["seq"])).fetchone():
            return False
        self._open(device, "alert", device, alert, happened)
        return True

    def add_trouble(self, device: str, rule: str, why: str, *, lasting: bool) -> int:
        """A lasting one is cleared when it passes."""
        return self._open(CONSOLE, "trouble", device, {"rule": rule, "why": why}, time.time(), lasting)

    def _open(self, author: str, kind: str, device: str, facts: Fields, happened: float, lasting: bool = False) -> int:
        rule, why, number = facts["rule"], facts["why"], self._record.head()[0] + 1
        state = "snoozed" if self._snoozes.cover(device, rule) else "open"
        row = (number, device, facts.get("boot"), facts.get("seq"), rule, happened, state, lasting, kind == "alert")
        with self._db:
            self._record.append(author, kind, device, why, facts | {"happened": round(happened, 3)}, number)
            self._db.execute("INSERT INTO incidents VALUES (?,?,?,?,?,?,?,?,?,NULL)", row)
            self._db.execute("INSERT INTO words (rowid, text) VALUES (?, ?)", (number, f"{device} {rule} {why}"))
        self._announce(number)
        return number

    def decide(self, author: str, number: int, decision: Decision, note: str) -> None:
        """A later decision supersedes an earlier one, and both stay in the record."""
        device = self._row(number)["device"]  # Raised within the transaction, it would undo the last second's events.
        with self._db:
            self._record.append(author, decision, device, note, {}, number)
            self._db.execute("UPDATE incidents SET state = ? WHERE n = ?", (decision, number))
            self._db.execute("UPDATE words SET text = text || ? WHERE rowid = ?", (f" {author} {note}", number))
        self._announce(number)

    def clear(self, number: int, why: str) -> None:
        row = self._row(number)
        state = "cleared" if row["state"] in ("open", "snoozed") else row["state"]
        with self._db:
            self._record.append(CONSOLE, "cleared", row["device"], why, {}, number)
            self._db.execute("UPDATE incidents SET state = ?, lasting = 0 WHERE n = ?", (state, number))
        self._announce(number)

    def wake_lasting(self) -> None:
        """Queues the troubles that have outlasted their snooze."""
        for row in self._db.execute("SELECT * FROM incidents WHERE state = 'snoozed' AND lasting").fetchall():
            if not self._snoozes.cover(row["device"], row["rule"]):
                self._db.execute("UPDATE incidents SET state = 'open' WHERE n = ?", (row["n"],))
                self._announce(row["n"])

    def add_recording(self, number: int, summary: str, details: Fields) -> None:
        """Says where the recording is, or why there is none."""
        with self._db:
            self._record.append(CONSOLE, "recording", self._row(number)["device"], summary, details, number)
            self._db.execute("UPDATE incidents SET copying = 0, announced = NULL WHERE n = ?", (number,))
        self._announce(number)

    def count_open(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM incidents WHERE state = 'open'").fetchone()[0])

    def queue(self) -> list[Fields]:
        return self.search(Search(state="open"), QUEUE_SHOWN)

    def search(self, search: Search, limit: int = PAGE) -> list[Fields]:
        """Newest first."""
        values = search.model_dump(exclude_none=True) | {"limit": limit}
        values["words"] = " ".join(f'"{phrase}"*' for phrase in re.findall(r"[^\W_][\w.-]*", search.words))
        source, key = "incidents", "n"
        conditions = [condition for name, condition in CONDITIONS.items() if name in values]
        if values["words"]:
            source, key = "words CROSS JOIN incidents ON n = words.rowid", "words.rowid"
            conditions.append("words MATCH :words")
        where = " AND ".join([f"{key} < :before", *conditions])
        rows = self._db.execute(f"SELECT n FROM {source} WHERE {where} ORDER BY {key} DESC LIMIT :limit", values)
        return [self.brief(row["n"]) for row in rows.fetchall()]

    def brief(self, number: int) -> Fields:
        """All but the state comes from the record itself."""
        state, entries = self._row(number)["state"], self._record.of_incident(number)
        first, facts = entries[0], entries[0]["details"]
        latest = {"decision" if e["kind"] in ("confirmed", "dismissed") else e["kind"]: e for e in entries}
        return {
            "n": number,
            "state": state,
            "kind": first["kind"],
            "device": first["place"],
            "recorded": first["time"],
            "hash": first["hash"],
            **{name: facts.get(name) for name in ("happened", "rule", "seat", "why", "doubtful", "boot", "seq")},
            **{name: latest.get(name) for name in ("decision", "recording")},
        }

    def _row(self, number: int) -> sqlite3.Row:
        row: sqlite3.Row | None = self._db.execute("SELECT * FROM incidents WHERE n = ?", (number,)).fetchone()
        if not row:
            raise InputError(f"There is no incident {number}.")
        return row

    def _announce(self, number: int) -> None:
        self._feed.publish("incident", self.brief(number))
