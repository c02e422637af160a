"""The page itself, its feed, and the wall's figures."""

from contextlib import suppress
from typing import Annotated

from aiohttp import web
from pydantic import BaseModel, Field

from edge.console.feed import message
from edge.console.guard import ROOM, answer, given, needs, token_of, user_of
from edge.console.incidents import Number, Text
from edge.console.routes import STATIC

TABLES_CHARTED = 50

routes = web.RouteTableDef()
routes.static("/static", STATIC)


class Visible(BaseModel):
    backdrops: Annotated[dict[str, float], Field(max_length=500)]
    """The tables on the screen, each with the version of its backdrop that the page has."""


class Span(BaseModel):
    hours: Annotated[int, Field(ge=1, le=168)] = 24
    tables: Text = ""
    """A part of their names."""
    skip: Number = 0


@routes.get("/")
async def page(request: web.Request) -> web.FileResponse:
    return web.FileResponse(STATIC / "index.html")


@routes.get("/api/feed", allow_head=False)
async def feed(request: web.Request) -> web.StreamResponse:
    room, response = request.app[ROOM], web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    with room.feed.reader() as reader, suppress(ConnectionError):
        hello = {
            "user": user_of(request)._asdict(),
            "local": room.link.local,
            "tables": room.floor.summaries(),
            "queue": room.incidents.queue(),
            "snoozes": room.snoozes.current,
        }
        news = message("hello", hello) + message("pulse", room.pulse())
        await response.prepare(request)
        while not reader.ended and room.accounts.user_of(token_of(request)):
            await response.write(news)
            news = await reader.take()
    return response


@routes.post("/api/felts")
@needs("viewer")
async def felts(request: web.Request) -> web.Response:
    """Cards and chips change too often to tell every page about every table."""
    backdrops, tables = (await given(request, Visible)).backdrops, request.app[ROOM].floor.tables
    shown = [tables[device] for device in backdrops if device in tables]
    return answer(
        {t.id: t.felt() | ({} if t.backdrop["version"] == backdrops[t.id] else {"backdrop": t.backdrop}) for t in shown}
    )


@routes.get("/api/charts")
async def charts(request: web.Request) -> web.Response:
    room, span = request.app[ROOM], await given(request, Span)
    devices = sorted(device for device in room.floor.tables if span.tables.strip().lower() in device.lower())
    end = span.skip + TABLES_CHARTED
    return answer(room.history.charts(devices[span.skip : end], span.hours) | {"next": end if devices[end:] else None})
