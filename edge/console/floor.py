"""Every table, and which of them need a person."""

import sqlite3
import time

from edge.console.database import Fields
from edge.console.feed import Feed
from edge.console.history import History
from edge.console.incidents import Incidents
from edge.console.table import RECENT_ROUNDS, Round, State, Table
from edge.link.topics import device_id

MAX_TABLES = 5000
GRACE_S = 10.0
"""A restart, or a dropped connection, is over sooner than this and bothers nobody."""
REVIEW_S = 0.2
"""Each trouble is synced to the disk. When a whole floor fails, the rest wait for the next review."""
TROUBLES = {
    "offline": "The device is offline, so nobody is watching this table.",
    "blind": "Nothing is being judged, because the camera's state is '{health}'.",
    "unseen": "Most of the recent rounds could not be followed. Check the camera's view and the zones.",
}


class Floor:
    def __init__(self, db: sqlite3.Connection, history: History, incidents: Incidents, feed: Feed) -> None:
        self._db, self._incidents, self._feed = db, incidents, feed
        self.tables: dict[str, Table] = {}
        self.changed: set[str] = set()
        """Tables whose summary the pages have yet to be told."""
        self._since: dict[str, tuple[State, float]] = {}
        lasting = db.execute("SELECT * FROM incidents WHERE lasting")
        self._raised: dict[str, tuple[str, int]] = {row["device"]: (row["rule"], row["n"]) for row in lasting}
        for row in db.execute("SELECT * FROM tables WHERE NOT retired").fetchall():
            self.tables[row["device"]] = table = Table(row["device"], (row["boot"], row["seq"]))
            for event in reversed(history.latest(table.id, ["round"], RECENT_ROUNDS)):
                table.see_round(Round.model_validate(event), event["when"])

    def meet(self, device: str, *, alive: bool) -> Table | None:
        """The table, which is added if it is new. A retired one returns only when it is alive. Raises ValueError."""
        if device not in self.tables:
            if not alive and self._db.execute("SELECT 1 FROM tables WHERE device = ?", (device,)).fetchone():
                return None
            if len(self.tables) >= MAX_TABLES:
                raise ValueError(f"one console takes {MAX_TABLES} tables")
            self._db.execute("INSERT OR REPLACE INTO tables (device) VALUES (?)", (device_id(device),))
            self.tables[device] = Table(device)
            self.changed.add(device)
        return self.tables[device]

    def set_online(self, table: Table, online: bool) -> None:
        if table.online != online:
            table.online = online
            self.changed.add(table.id)

    def catch_up(self, table: Table, boot: str, seq: int) -> None:
        table.caught_up = boot, seq
        self._db.execute("UPDATE tables SET boot = ?, seq = ? WHERE device = ?", (boot, seq, table.id))

    def retire(self, table: Table) -> None:
        self._db.execute("UPDATE tables SET retired = 1 WHERE device = ?", (table.id,))
        self._clear(table, "The table was retired.")
        del self.tables[table.id]
        self._feed.publish("retired", table.id)

    def summaries(self) -> list[Fields]:
        return [table.summary() for table in self.tables.values()]

    def announce(self) -> None:
        changed, self.changed = self.changed & self.tables.keys(), set()
        if changed:
            self._feed.publish("tables", [self.tables[device].summary() for device in changed])

    def review(self, connected: bool) -> None:
        """Raises and clears troubles. Without the broker nothing is known, which is no table's fault."""
        if not connected:
            self._since.clear()
            return
        now = time.monotonic()
        for table in self.tables.values():
            state, since = self._since.get(table.id, (None, now))
            if state != (present := table.state):
                self._since[table.id] = present, now
            elif now - since >= GRACE_S and present != self._raised.get(table.id, ("ok", 0))[0]:
                self._clear(table, "The table is watched again." if present == "ok" else f"The table is now {present}.")
                self._raise(table)
                if time.monotonic() - now > REVIEW_S:
                    return

    def _raise(self, table: Table) -> None:
        if why := TROUBLES.get(table.state):
            why = why.format(health=table.health.replace("_", " "))
            self._raised[table.id] = table.state, self._incidents.add_trouble(table.id, table.state, why, lasting=True)

    def _clear(self, table: Table, why: str) -> None:
        if table.id in self._raised:
            self._incidents.clear(self._raised[table.id][1], why)
            del self._raised[table.id]
