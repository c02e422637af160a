"""Fills a console's folder with a week of play, through the console's own code."""

import time
from itertools import cycle
from pathlib import Path

from benchmarks._fleet.tape import Tape
from edge.console.database import open_database
from edge.console.feed import Feed
from edge.console.history import History
from edge.console.incidents import Incidents
from edge.console.record import Record
from edge.console.snoozes import Snoozes
from edge.console.table import Played

WEEK_S = 7 * 86_400
ALERT_EVERY = 21
BOOT = "past"


def fill_past(folder: Path, tape: Tape, devices: list[str], events: int) -> None:
    """Most events are rounds. The others are alerts, each with two more entries in the record."""
    db, feed, start = open_database(folder), Feed(), time.time() - WEEK_S
    db.executescript("PRAGMA synchronous = OFF; PRAGMA cache_size = -200000; PRAGMA wal_autocheckpoint = 100000")
    record, history = Record(db), History(db)
    incidents = Incidents(db, record, Snoozes(db, record, feed), feed)
    rounds, alerts = cycle(tape.of_type("round")), cycle(tape.of_type("alert"))
    for number, device in zip(range(events), cycle(devices)):
        when, stamp = start + WEEK_S * number / events, {"boot": BOOT, "seq": number + 1}
        if number % ALERT_EVERY:
            history.add(device, next(rounds) | stamp, when)
            history.count_round(device, Played("clean", 0, 50, 3), 5, when)
        else:
            incidents.add_alert(device, next(alerts) | stamp, when)
            incidents.add_recording(incident := record.head()[0], "None was kept.", {})
            incidents.decide("operator", incident, "confirmed", f"Told the pit about case {number}.")
    db.commit()
    db.close()
