"""Each device's place in its stream of events, which shows duplicates and gaps, and how far out its clock is."""

import sqlite3
import time
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from edge.console.database import Fields
from edge.console.record import PAGE
from edge.envelope import VERSION

Arrival = Literal["next", "after_gap", "late", "duplicate"]
KEPT_BOOTS = 8


class Stamp(BaseModel):
    """What the console relies on in an envelope. The device is known by its topic, which the broker vouches for."""

    v: Annotated[int, Field(le=VERSION)]
    type: str
    boot: Annotated[str, Field(strict=True, min_length=1, max_length=64)]
    seq: Annotated[int, Field(strict=True, ge=1, le=1 << 53)]
    time: Annotated[float, Field(ge=0, le=1e11)] | None = None
    synced: bool = False


@dataclass(slots=True)
class Boot:
    seq: int
    lag: float | None = None
    """The least by which our clock has been ahead of an event's `time`: in effect, the error of the device's."""


class Sequences:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._boots: dict[str, dict[str, Boot]] = {}
        self._unsaved: dict[tuple[str, str], Boot] = {}
        for row in db.execute("SELECT * FROM boots ORDER BY time"):
            self._boots.setdefault(row["device"], {})[row["boot"]] = Boot(row["seq"], row["lag"])

    def arrive(self, device: str, stamp: Stamp) -> Arrival:
        boot = self._boot(device, stamp)
        if stamp.seq <= boot.seq:
            return "late" if self._fill(device, stamp) else "duplicate"
        if stamp.time is not None:
            lag = time.time() - stamp.time
            boot.lag = lag if boot.lag is None else min(boot.lag, lag)
        expected, boot.seq = boot.seq + 1, stamp.seq
        self._unsaved[device, stamp.boot] = boot
        self._add_gap(device, stamp.boot, expected, stamp.seq - 1, time.time())
        return "next" if stamp.seq == expected else "after_gap"

    def when(self, device: str, stamp: Stamp) -> float:
        """The event's time on our clock. A device's own counts only if it had been set from the network."""
        boot, now = self._boots.get(device, {}).get(stamp.boot), time.time()
        lag = 0 if stamp.synced else boot.lag if boot else None
        return now if stamp.time is None or lag is None else max(min(stamp.time + lag, now), 0)

    def save(self) -> None:
        rows = [(*key, boot.seq, boot.lag, time.time()) for key, boot in self._unsaved.items()]
        self._db.executemany("INSERT OR REPLACE INTO boots VALUES (?,?,?,?,?)", rows)
        self._unsaved.clear()

    def gaps(self, device: str | None = None) -> list[Fields]:
        """The newest, each with the number of alerts in it that have since been fetched."""
        query = f"""
            SELECT *, (SELECT count(*) FROM incidents WHERE device = gaps.device AND boot = gaps.boot
                       AND seq BETWEEN first AND last) AS recovered
            FROM gaps {"WHERE device = :device" if device else ""} ORDER BY n DESC LIMIT {PAGE}"""
        return list(map(dict, self._db.execute(query, {"device": device})))

    def _boot(self, device: str, stamp: Stamp) -> Boot:
        """What a device said before the console first heard of it is no gap."""
        boots = self._boots.setdefault(device, {})
        if stamp.boot not in boots:
            boots[stamp.boot] = Boot(0 if boots else stamp.seq - 1)
            if len(boots) > KEPT_BOOTS:
                del boots[oldest := next(iter(boots))]
                self._unsaved.pop((device, oldest), None)
                self._db.execute("DELETE FROM boots WHERE device = ? AND boot = ?", (device, oldest))
        return boots[stamp.boot]

    def _fill(self, device: str, stamp: Stamp) -> bool:
        query = "SELECT * FROM gaps WHERE device = ? AND boot = ? AND first <= ? ORDER BY first DESC LIMIT 1"
        gap = self._db.execute(query, (device, stamp.boot, stamp.seq)).fetchone()
        if not gap or gap["last"] < stamp.seq:
            return False
        self._db.execute("DELETE FROM gaps WHERE n = ?", (gap["n"],))
        self._add_gap(device, stamp.boot, gap["first"], stamp.seq - 1, gap["time"])
        self._add_gap(device, stamp.boot, stamp.seq + 1, gap["last"], gap["time"])
        return True

    def _add_gap(self, device: str, boot: str, first: int, last: int, noticed: float) -> None:
        if first <= last:
            self._db.execute("INSERT INTO gaps VALUES (NULL,?,?,?,?,?)", (device, boot, first, last, noticed))
