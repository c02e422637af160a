"""One table: its state, its picture and its set-up."""

import re
import time
from typing import Annotated, Any

from aiohttp import web
from pydantic import BaseModel, Field, ValidationError

from edge.console.database import Fields
from edge.console.guard import ROOM, answer, given, needs, user_of
from edge.console.history import NOTABLE
from edge.console.table import Table
from edge.domains.blackjack.rules import Rules
from edge.domains.blackjack.zones import SEAT_ROLES, TABLE_ROLES, table_faults
from edge.domains.settings import MAX_ZONES, DomainName, SceneSettings
from edge.errors import InputError
from edge.link import commands
from edge.link.dispatcher import Reply
from edge.mistakes import mistakes

TABLE = "/api/tables/{device}"
ROUNDS_SHOWN = 30
FRESH_S = 4
"""How old a device's figures may get while someone is looking at them."""

routes = web.RouteTableDef()


class Draft(BaseModel):
    """The parts of [scene] that the page edits, as they stand, right or wrong."""

    domain: DomainName
    rules: dict[str, Any]
    zones: Annotated[list[dict[str, Any]], Field(max_length=MAX_ZONES)]


def _table(request: web.Request) -> Table:
    if not (table := request.app[ROOM].floor.tables.get(request.match_info["device"])):
        raise InputError("There is no such table.")
    return table


async def _ask(request: web.Request, command: commands.Command) -> Reply:
    return await request.app[ROOM].switchboard.ask(_table(request).id, command)


@routes.get(TABLE)
async def details(request: web.Request) -> web.Response:
    history, table = request.app[ROOM].history, _table(request)
    if time.monotonic() - table.vitals_at > FRESH_S:
        table.errands.add("survey")
    rounds, log = (history.latest(table.id, types, ROUNDS_SHOWN) for types in (["round"], NOTABLE))
    return answer({"vitals": table.vitals, "rounds": rounds, "log": log})


@routes.delete(TABLE)
async def retire(request: web.Request) -> web.Response:
    room, table = request.app[ROOM], _table(request)
    if table.online:
        raise InputError("Only a table that is offline can be retired.")
    room.floor.retire(table)
    room.record.note(user_of(request).name, "retired", table.id, "Took the table off the wall.")
    return answer({})


@routes.get(f"{TABLE}/snapshot")
@needs("operator")
async def snapshot(request: web.Request) -> web.Response:
    return answer(await _ask(request, commands.Snapshot()))


@routes.post(f"{TABLE}/confirm")
async def confirm_view(request: web.Request) -> web.Response:
    author = user_of(request).name
    await _ask(request, commands.Confirm())
    request.app[ROOM].record.note(author, "setup", _table(request).id, "Confirmed that the zones fit the moved view.")
    return answer({})


@routes.get(f"{TABLE}/scene")
@needs("admin")
async def scene(request: web.Request) -> web.Response:
    choices = {"rules": Rules.model_json_schema()["properties"], "seat_roles": SEAT_ROLES, "table_roles": TABLE_ROLES}
    return answer({"scene": (await _ask(request, commands.Get(key="scene"))).get("value"), **choices})


@routes.post("/api/drafts/check")
async def check(request: web.Request) -> web.Response:
    return answer(_problems(await given(request, Draft)))


@routes.put(f"{TABLE}/scene")
async def push(request: web.Request) -> web.Response:
    """The record has the attempt before the device has it, since a lost reply need not mean a lost command."""
    record, draft = request.app[ROOM].record, await given(request, Draft)
    author, device = user_of(request).name, _table(request).id
    if problems := _problems(draft):
        raise InputError("\n".join(problem["text"] for problem in problems))
    summary = f"Sent a {draft.domain} set-up with {len(draft.zones)} zones."
    record.note(author, "setup", device, summary, draft.model_dump())
    scene = draft.model_dump() | {"rules": dict.fromkeys(Rules.model_fields) | draft.rules}
    try:
        return answer(await _ask(request, commands.Set(values={"scene": scene})))
    except InputError as error:
        record.note(device, "setup", device, f"Refused the set-up: {error}"[:500])
        raise


def _problems(draft: Draft) -> list[Fields]:
    """By the device's own checks. Each problem lists the zones that it is about."""
    try:
        zones = SceneSettings.model_validate(draft.model_dump(exclude={"domain"})).zones
    except ValidationError as error:
        return [
            {"text": f"{key[2]}: {text}" if key[2:] else text, "zones": key[1:2] if key[0] == "zones" else []}
            for key, text in mistakes(error, SceneSettings)
        ]
    faults = table_faults(zones) if draft.domain == "blackjack" else []
    return [
        {
            "text": fault,
            "zones": [i for i, zone in enumerate(zones) if _concerns(fault, zone.label, zone.role, zone.seat)],
        }
        for fault in faults
    ]


def _concerns(fault: str, label: str, role: str, seat: int | None) -> bool:
    if named := re.search(r"seat (\d+)", fault):
        return seat == int(named[1]) and (f"'{role}'" in fault or "has no" in fault)
    return f"'{label}'" in fault or (f"'{role}'" in fault and ("no seat" in fault or "not a" in fault))
