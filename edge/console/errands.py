"""What the console asks of devices unprompted: how they are, which alerts it missed, and their evidence."""

import asyncio
import logging
import math
import sqlite3
import time
from contextlib import suppress

from pydantic import BaseModel

from edge.console.evidence import Vault
from edge.console.floor import Floor
from edge.console.intake import Intake
from edge.console.links import Link
from edge.console.sequences import Stamp
from edge.console.switchboard import Switchboard
from edge.console.table import ERRANDS, Errand, Table
from edge.errors import InputError
from edge.link.commands import Get, Resend, Status
from edge.link.connection import LinkDownError
from edge.link.events import Trouble, Vitals
from edge.scene.zones import Zone

STARTS_A_TURN = 20
"""Spreads the questions to a whole floor over some seconds, so that live alerts are not held up."""
AGAIN_S = 5.0
SILENT_S = 25.0
"""A device that has not answered for this long is offline, whatever status the broker has kept for it."""

log = logging.getLogger(__name__)


class Camera(BaseModel):
    size: tuple[int, int] | None


class Condition(Vitals):
    """What the console uses of the reply to `status`."""

    domain: str
    camera: Camera
    warnings: dict[Trouble, str]


class Errands:
    def __init__(self, link: Link, switchboard: Switchboard, floor: Floor, intake: Intake, vault: Vault) -> None:
        self._link, self._switchboard, self._floor, self._intake, self._vault = link, switchboard, floor, intake, vault
        self._visits: dict[str, asyncio.Task[None]] = {}
        self._again: dict[str, tuple[float, set[Errand]]] = {}
        self._connected_at: float | None = None

    def turn(self) -> None:
        if self._link.connected_at != self._connected_at:
            self._connected_at = self._link.connected_at
            self._switchboard.hang_up()
            for table in self._floor.tables.values():
                table.errands.update(ERRANDS)
                table.heard_at = time.monotonic()
        if self._connected_at is not None:
            now = time.monotonic()
            due = [table for table in self._floor.tables.values() if self._is_due(table, now)]
            for table in sorted(due, key=lambda table: "survey" in table.errands)[:STARTS_A_TURN]:
                self._visits[table.id] = asyncio.create_task(self._visit(table))

    def _is_due(self, table: Table, now: float) -> bool:
        if not table.online or table.id in self._visits:
            return False
        if self._again.get(table.id, (math.inf,))[0] <= now:
            table.errands |= self._again.pop(table.id)[1]
        if now - table.vitals_at > self._link.survey_s:
            table.vitals_at = now
            table.errands.add("survey")
        return bool(table.errands)

    async def _visit(self, table: Table) -> None:
        errands, table.errands = table.errands, set()
        work = {"alerts": self._catch_up, "survey": self._survey, "evidence": self._collect}
        try:
            for errand in ("alerts", "survey", "evidence"):
                if errand in errands and await work[errand](table):
                    errands.remove(errand)
        except LinkDownError:
            if not self._link.fault and time.monotonic() - table.heard_at > SILENT_S:
                self._floor.set_online(table, False)
        except (InputError, ValueError, LookupError, TypeError, OSError, sqlite3.Error) as error:
            if table.id not in self._again:
                log.warning("Could not catch up with %s: %s.", table.id, type(error).__name__)
        finally:
            del self._visits[table.id]
        if errands:
            self._again[table.id] = time.monotonic() + AGAIN_S, errands | self._again.get(table.id, (0, set()))[1]

    async def _catch_up(self, table: Table) -> bool:
        boot, seq = table.caught_up
        reply = await self._switchboard.ask(table.id, Resend(boot=boot, seq=seq, limit=50))
        table.heard_at = time.monotonic()
        for alert in reply["alerts"]:
            stamp = Stamp.model_validate(alert)
            with suppress(ValueError):  # One that makes no sense must not hold up the rest.
                self._intake.alert(table, alert)
            self._floor.catch_up(table, stamp.boot, stamp.seq)
            await asyncio.sleep(0)
        if reply["more"]:
            table.errands.add("alerts")
        return True

    async def _survey(self, table: Table) -> bool:
        """Is not done until the camera has given a picture, whose shape the wall needs."""
        condition = Condition.model_validate(await self._switchboard.ask(table.id, Status()))
        table.heard_at = time.monotonic()
        table.see_vitals(condition)
        table.warnings = dict(condition.warnings.items())
        drawn = (await self._switchboard.ask(table.id, Get(key="scene.zones")))["value"]
        zones = [Zone.model_validate(zone).model_dump() for zone in drawn]
        table.see_backdrop({"domain": condition.domain, "size": condition.camera.size, "zones": zones})
        self._floor.changed.add(table.id)
        return bool(condition.camera.size) or condition.health != "ok"

    async def _collect(self, table: Table) -> bool:
        return await self._vault.collect(table.id)
