"""Reading the record, and adding to it."""

import asyncio
from contextlib import suppress
from typing import Annotated

from aiohttp import web
from pydantic import BaseModel, Field

from edge.console import spreadsheet
from edge.console.guard import ROOM, answer, given, needs, user_of
from edge.console.incidents import Decision, Search, Text
from edge.console.snoozes import MAX_MINUTES

NUMBER = r"{number:[0-9]{1,15}}"
Note = Annotated[str, Field(max_length=2000)]

routes = web.RouteTableDef()


class Verdict(BaseModel):
    decision: Decision
    note: Note = ""


class Snooze(BaseModel):
    device: Text | None = None
    rule: Text | None = None
    minutes: Annotated[float, Field(gt=0, le=MAX_MINUTES)]
    note: Note = ""


def _number(request: web.Request) -> int:
    return int(request.match_info["number"])


@routes.get("/api/incidents")
async def search(request: web.Request) -> web.Response:
    return answer(request.app[ROOM].incidents.search(await given(request, Search)))


@routes.get("/api/incidents.csv", allow_head=False)
async def export(request: web.Request) -> web.StreamResponse:
    wanted = await given(request, Search)
    response = web.StreamResponse(headers=spreadsheet.HEADERS)
    await response.prepare(request)
    with suppress(ConnectionError):
        await response.write(spreadsheet.heading())
        while page := request.app[ROOM].incidents.search(wanted):
            await response.write(spreadsheet.rows(page))
            await asyncio.sleep(0)
            wanted.before = page[-1]["n"]
    return response


@routes.get(f"/api/incidents/{NUMBER}")
async def incident(request: web.Request) -> web.Response:
    room, number = request.app[ROOM], _number(request)
    brief, entries = room.incidents.brief(number), room.record.of_incident(number)
    game = room.history.round_of(brief["device"], entries[0]["details"]) if brief["kind"] == "alert" else None
    altered = await asyncio.to_thread(room.vault.altered, number, brief["recording"]) if brief["recording"] else []
    return answer(brief | {"entries": entries, "round": game, "altered": altered})


@routes.get(rf"/api/incidents/{NUMBER}/{{name:before\.jpg|after\.jpg|clip\.mp4}}")
async def evidence(request: web.Request) -> web.FileResponse:
    return web.FileResponse(request.app[ROOM].vault.path(_number(request), request.match_info["name"]))


@routes.post(f"/api/incidents/{NUMBER}/verdict")
@needs("operator")
async def decide(request: web.Request) -> web.Response:
    verdict = await given(request, Verdict)
    request.app[ROOM].incidents.decide(user_of(request).name, _number(request), verdict.decision, verdict.note.strip())
    return answer({})


@routes.post("/api/snoozes")
@needs("operator")
async def snooze(request: web.Request) -> web.Response:
    wanted = await given(request, Snooze)
    subject = wanted.device or None, wanted.rule or None
    request.app[ROOM].snoozes.add(user_of(request).name, *subject, wanted.minutes, wanted.note.strip())
    return answer({})


@routes.delete(f"/api/snoozes/{NUMBER}")
@needs("operator")
async def wake(request: web.Request) -> web.Response:
    request.app[ROOM].snoozes.end(user_of(request).name, _number(request))
    return answer({})


@routes.get("/api/audit")
async def audit(request: web.Request) -> web.Response:
    return answer(request.app[ROOM].record.audit((await given(request, Search)).before))


@routes.get("/api/gaps")
async def gaps(request: web.Request) -> web.Response:
    return answer(request.app[ROOM].sequences.gaps((await given(request, Search)).device))


@routes.get("/api/chain")
async def chain(request: web.Request) -> web.Response:
    return answer(await request.app[ROOM].record.verify())
