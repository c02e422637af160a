"""The console's parts, put together. All of them run on one event loop, so none needs a lock."""

import asyncio
import itertools
import logging
import math
import sqlite3
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from edge.console.accounts import Accounts
from edge.console.database import Fields, open_database
from edge.console.errands import Errands
from edge.console.evidence import Vault
from edge.console.feed import Feed
from edge.console.floor import Floor
from edge.console.history import History
from edge.console.incidents import Incidents
from edge.console.intake import Intake
from edge.console.links import Link
from edge.console.record import Record
from edge.console.sequences import Sequences
from edge.console.snoozes import Snoozes
from edge.console.switchboard import Switchboard
from edge.text import printable

TURN_S = 0.1
TURNS_A_PULSE = 10
FAULT_SHOWN_S = 30

log = logging.getLogger(__name__)


class Room:
    def __init__(self, folder: Path, link: Link) -> None:
        self.folder, self.link = folder, link
        self.db = db = open_database(folder)
        self.feed, self.record, self.history, self.sequences = Feed(), Record(db), History(db), Sequences(db)
        self.accounts = Accounts(db, self.record)
        self.snoozes = Snoozes(db, self.record, self.feed)
        self.incidents = Incidents(db, self.record, self.snoozes, self.feed)
        self.floor = Floor(db, self.history, self.incidents, self.feed)
        self.switchboard = Switchboard(link)
        self.vault = Vault(folder, db, self.incidents, self.switchboard)
        self.messages: Counter[str] = Counter(taken=0, refused=0)
        self._intake = Intake(db, self.floor, self.sequences, self.incidents, self.history)
        self._errands = Errands(link, self.switchboard, self.floor, self._intake, self.vault)
        self._takers = {"status": self._intake.status, "event": self._intake.event, "reply": self.switchboard.hear}
        self._disk_failed_at = -math.inf

    async def run(self) -> None:
        """Until it is cancelled."""
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self.link.run(self.hear))
            for turn in itertools.count():
                self._errands.turn()
                if turn % TURNS_A_PULSE == 0:
                    self.keep_house()
                await asyncio.sleep(TURN_S)

    def hear(self, topic: str, payload: bytes) -> None:
        _, device, kind, *_ = topic.split("/")
        try:
            with self._surviving_the_disk():
                self._takers[kind](device, payload)
            self.messages["taken"] += 1
        except Exception as error:  # No device may take the console down.
            self.messages["refused"] += 1
            if self.messages["refused"].bit_count() == 1:  # Ever more rarely.
                what = "Ignored a message on %s that is malformed, too large or too new."
                log.warning(what, printable(topic[:200]), exc_info=not isinstance(error, ValueError))

    def keep_house(self) -> None:
        with self._surviving_the_disk():
            self.floor.review(self.link.connected_at is not None)
            self.snoozes.expire()
            self.incidents.wake_lasting()
            self.history.tidy()
            self._save()
        self.floor.announce()
        self.feed.publish("pulse", self.pulse())

    def pulse(self) -> Fields:
        """Tells a page that its feed is alive, and of whatever stands between it and the tables."""
        faults = {
            f"No feed from the tables: {self.link.fault}. Alerts wait on the devices.": self.link.connected_at is None,
            f"Missed alerts and evidence cannot be fetched: {self.link.fault}.": self.link.fault,
            "The console cannot write its record. Alerts wait on the devices.": self._disk_is_failing(),
            "The console's disk is nearly full. Evidence waits on the devices.": self.vault.full,
        }
        fault = next((sentence for sentence, holds in faults.items() if holds), None)
        connected = self.link.connected_at is not None
        return {"time": time.time(), "connected": connected, "fault": fault, "open": self.incidents.count_open()}

    def close(self) -> None:
        with self._surviving_the_disk():
            self._save()
        self.db.close()

    def _save(self) -> None:
        self.sequences.save()
        self.db.commit()

    def _disk_is_failing(self) -> bool:
        return time.monotonic() - self._disk_failed_at < FAULT_SHOWN_S

    @contextmanager
    def _surviving_the_disk(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            if not self._disk_is_failing():
                log.error("Cannot write the record: %s.", error)
            self._disk_failed_at = time.monotonic()
