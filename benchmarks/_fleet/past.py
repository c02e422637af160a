"""Fills a console's folder with a week of play."""

import json
import sqlite3
import time
from itertools import cycle
from pathlib import Path

from benchmarks._fleet.tape import Tape
from edge.console.database import open_database
from edge.console.feed import Feed
from edge.console.incidents import Incidents
from edge.console.record import Record
from edge.console.snoozes import Snoozes

WEEK_S = 7 * 86_400
ALERT_SHARE = 0.02
BOOT = "past"


def fill_past(folder: Path, tape: Tape, devices: list[str], events: int) -> None:
    """Most events are rounds. The others are alerts, each with two more entries in the record."""
    db, start, alerts = open_database(folder), time.time() - WEEK_S, round(ALERT_SHARE * events)
    db.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -200000")
    _add_rounds(db, tape, devices, start, events - alerts)
    record, feed = Record(db), Feed()
    incidents = Incidents(db, record, Snoozes(db, record, feed), feed)
    for seq, device, alert in zip(range(1, alerts + 1), cycle(devices), cycle(tape.of_type("alert"))):
        incidents.add_alert(device, alert | {"boot": BOOT, "seq": seq}, start + WEEK_S * seq / alerts)
        incidents.add_recording(incident := record.head()[0], "None was kept.", {})
        incidents.decide("operator", incident, "confirmed", f"Told the pit about case {seq}.")
    db.commit()
    db.close()


def _add_rounds(db: sqlite3.Connection, tape: Tape, devices: list[str], start: float, count: int) -> None:
    """In bulk, since one at a time would take minutes."""
    payloads = cycle(json.dumps(game | {"boot": BOOT}) for game in tape.of_type("round"))
    times = (start + WEEK_S * number / count for number in range(count))
    db.executemany("INSERT INTO events VALUES (NULL, ?, 'round', ?, ?)", zip(cycle(devices), times, payloads))
    db.executescript("""
        INSERT INTO hours
            SELECT device, cast(time / 3600 AS INTEGER), count(*), 50 * count(*), 3 * count(*), 5 * count(*)
            FROM events GROUP BY 1, 2;
        INSERT INTO hours SELECT '', hour, sum(rounds), sum(seconds), sum(played), sum(seats) FROM hours GROUP BY hour;
    """)
