"""The fleet's figures for Prometheus."""

from collections.abc import Callable, Iterator
from typing import get_args

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.registry import Collector

from edge.console.guard import ROOM
from edge.console.room import Room
from edge.console.table import State, Table

BY_TABLE: dict[str, tuple[str, Callable[[Table], float | None]]] = {
    "up": ("Whether the device is online.", lambda table: table.online),
    "watched": ("Whether it is also following the play.", lambda table: table.state == "ok"),
    "rounds_per_hour": ("The pace of the last ten rounds.", lambda table: table.pace),
    "frames_per_second": ("Frames analysed.", lambda table: table.vitals.fps if table.vitals else None),
    "celsius": ("The processor's temperature.", lambda table: table.vitals.celsius if table.vitals else None),
    "outbox_events": ("Events waiting on the device.", lambda table: table.vitals.outbox if table.vitals else None),
}

routes = web.RouteTableDef()


class Figures(Collector):
    def __init__(self, room: Room) -> None:
        self._room = room

    def collect(self) -> Iterator[Metric]:
        room, tables = self._room, self._room.floor.tables.values()
        connected, states = room.link.connected_at is not None, [table.state for table in tables]
        yield GaugeMetricFamily("catwalk_broker_up", "Whether the console is connected.", connected)
        yield GaugeMetricFamily("catwalk_open_incidents", "The length of the queue.", room.incidents.count_open())
        yield GaugeMetricFamily("catwalk_record_entries", "The length of the record.", room.record.head()[0])
        messages = CounterMetricFamily("catwalk_messages", "Messages from devices.", labels=["outcome"])
        yield _filled(messages, dict(room.messages))
        by_state = GaugeMetricFamily("catwalk_tables", "Tables by state.", labels=["state"])
        yield _filled(by_state, {state: states.count(state) for state in get_args(State)})
        for name, meaning in (("rounds", "Rounds heard of."), ("alerts", "Alerts recorded.")):
            counter = CounterMetricFamily(f"catwalk_table_{name}", meaning, labels=["table"])
            yield _filled(counter, {table.id: table.counts[name] for table in tables})
        for name, (meaning, read) in BY_TABLE.items():
            gauge = GaugeMetricFamily(f"catwalk_table_{name}", meaning, labels=["table"])
            yield _filled(gauge, {table.id: read(table) for table in tables})


def _filled(family: CounterMetricFamily | GaugeMetricFamily, values: dict[str, float | None]) -> Metric:
    for label, value in values.items():
        if value is not None:
            family.add_metric([label], value)
    return family


@routes.get("/metrics")
async def metrics(request: web.Request) -> web.Response:
    registry = CollectorRegistry()
    registry.register(Figures(request.app[ROOM]))
    return web.Response(body=generate_latest(registry), headers={"Content-Type": CONTENT_TYPE_LATEST})
