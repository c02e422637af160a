"""Rounds and other notable events, and their sums by table and hour. Unlike the record, the oldest make way."""

import json
import sqlite3
import time
from collections import Counter
from collections.abc import Sequence

from edge.console.database import Fields
from edge.console.table import Played

HOUR_S = 3600
KEPT = {"events": 5_000_000, "gaps": 200_000}
KEPT_HOURS = 31 * 24
FLOOR = ""
"""As a device in `hours`, all tables together."""
NOTABLE = ("health", "notice", "warning", "config", "dropped", "summary")
ROUND_WITHIN_S = 900
ERRORS = "FROM incidents INDEXED BY incidents_by_time WHERE time >= ?1 AND time < ?2 AND seq AND state != 'dismissed'"


class History:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._tidied_hour = 0

    def add(self, device: str, event: Fields, when: float) -> None:
        self._db.execute("INSERT INTO events VALUES (NULL,?,?,?,?)", (device, event["type"], when, json.dumps(event)))

    def count_round(self, device: str, played: Played, seats: int, when: float) -> None:
        """`seats` is 0 while the table's zones are unknown."""
        query = """
            INSERT INTO hours VALUES (?1, ?2, 1, ?3, ?4, ?5) ON CONFLICT DO UPDATE
            SET rounds = rounds + 1, seconds = seconds + ?3, played = played + ?4, seats = seats + ?5"""
        sums = (int(when // HOUR_S), played.seconds, min(played.seats, seats), seats)
        self._db.executemany(query, [(device, *sums), (FLOOR, *sums)])

    def tidy(self) -> None:
        for name, kept in KEPT.items():
            self._db.execute(f"DELETE FROM {name} WHERE n <= (SELECT max(n) FROM {name}) - ?", (kept,))
        if self._tidied_hour != (hour := int(time.time() // HOUR_S)):
            self._tidied_hour = hour
            self._db.execute("DELETE FROM hours WHERE hour < ?", (hour - KEPT_HOURS,))

    def latest(self, device: str, types: Sequence[str], limit: int) -> list[Fields]:
        """Newest first."""
        query = "SELECT * FROM events WHERE device = ? AND type = ? ORDER BY time DESC LIMIT ?"
        events = [_event(row) for kind in types for row in self._db.execute(query, (device, kind, limit))]
        return sorted(events, key=lambda event: -event["when"])[:limit]

    def round_of(self, device: str, alert: Fields) -> Fields | None:
        """The round in which the act happened, once it has ended."""
        query = "SELECT * FROM events WHERE device = ? AND type = 'round' AND time BETWEEN ? AND ? ORDER BY time"
        rounds = map(_event, self._db.execute(query, (device, alert["happened"], alert["happened"] + ROUND_WITHIN_S)))
        return next((r for r in rounds if r["boot"] == alert["boot"] and r["start"] <= alert["at"] <= r["t"]), None)

    def charts(self, devices: Sequence[str], span: int) -> Fields:
        """For the floor and each device, a value or null for each of the last hours."""
        last = int(time.time() // HOUR_S)
        hours = range(last - span + 1, last + 1)
        query = f"SELECT device, time {ERRORS} AND device IN (SELECT value FROM json_each(?3))"
        own = self._db.execute(query, (hours[0] * HOUR_S, (last + 1) * HOUR_S, json.dumps(devices)))
        errors = Counter((device, int(when // HOUR_S)) for device, when in own)
        rules: Counter[str] = Counter()
        for hour in hours:
            query = f"SELECT rule, count(*) {ERRORS} GROUP BY rule"
            counts = dict(self._db.execute(query, (hour * HOUR_S, (hour + 1) * HOUR_S)).fetchall())
            rules.update(counts)
            if counts:
                errors[FLOOR, hour] = sum(counts.values())
        return {
            "hours": [hour * HOUR_S for hour in hours],
            "floor": self._series(FLOOR, hours, errors),
            "tables": [{"id": device, **self._series(device, hours, errors)} for device in devices],
            "rules": rules.most_common(20),
        }

    def _series(self, device: str, hours: range, errors: Counter[tuple[str, int]]) -> Fields:
        query = """
            SELECT hour, round(3600 * rounds / seconds, 1), round(1.0 * played / seats, 3)
            FROM hours WHERE device = ? AND hour >= ?"""
        sums = {hour: figures for hour, *figures in self._db.execute(query, (device, hours[0]))}
        pace, occupancy = zip(*(sums.get(hour, (None, None)) for hour in hours), strict=True)
        counts = [errors.get((device, hour), 0 if hour in sums else None) for hour in hours]
        return {"pace": pace, "occupancy": occupancy, "errors": counts}


def _event(row: sqlite3.Row) -> Fields:
    return {**json.loads(row["payload"]), "when": row["time"]}
