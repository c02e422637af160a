"""A table or a rule that is kept out of the queue for a while. Its incidents are still recorded."""

import sqlite3
import time

from edge.console.database import Fields
from edge.console.feed import Feed
from edge.console.record import CONSOLE, Record, iso
from edge.errors import InputError

MAX_MINUTES = 24 * 60
MAX_SNOOZES = 2000


def _subject(device: str | None, rule: str | None) -> str:
    return f"{rule or 'everything'} at {device or 'every table'}"


class Snoozes:
    def __init__(self, db: sqlite3.Connection, record: Record, feed: Feed) -> None:
        self._db, self._record, self._feed = db, record, feed
        self.current: list[Fields] = []
        self._reload()

    def cover(self, device: str, rule: str) -> bool:
        now = time.time()
        return any(
            s["device"] in (None, device) and s["rule"] in (None, rule) for s in self.current if s["until"] > now
        )

    def add(self, author: str, device: str | None, rule: str | None, minutes: float, note: str) -> None:
        if not (device or rule):
            raise InputError("Name a table or a rule. The whole floor cannot be snoozed.")
        if len(self.current) >= MAX_SNOOZES:
            raise InputError(f"There are {MAX_SNOOZES} snoozes already, which is the limit.")
        until = time.time() + 60 * minutes
        summary = f"Snoozed {_subject(device, rule)} for {minutes:g} min. {note}".strip()
        with self._db:
            number = self._record.append(author, "snooze", device, summary, {"rule": rule, "until": iso(until)})
            self._db.execute("INSERT INTO snoozes VALUES (?,?,?,?,?,?)", (number, device, rule, until, author, note))
        self._reload()

    def end(self, author: str, number: int) -> None:
        for snooze in (snooze for snooze in self.current if snooze["n"] == number):
            summary = f"The snooze of {_subject(snooze['device'], snooze['rule'])} is over."
            with self._db:
                self._record.append(author, "wake", snooze["device"], summary, {"snooze": number})
                self._db.execute("DELETE FROM snoozes WHERE n = ?", (number,))
        self._reload()

    def expire(self) -> None:
        for snooze in self.current:
            if snooze["until"] <= time.time():
                self.end(CONSOLE, snooze["n"])

    def _reload(self) -> None:
        self.current = list(map(dict, self._db.execute("SELECT * FROM snoozes ORDER BY until")))
        self._feed.publish("snoozes", self.current)
