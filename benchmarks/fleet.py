"""One console and a floor of devices, through outages: python -m benchmarks fleet [DEVICES [STORED_EVENTS]]"""

import csv
import http.client
import io
import json
import os
import resource
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks._fleet.devices import Fleet, device_name
from benchmarks._fleet.past import BOOT, fill_past
from benchmarks._fleet.tape import record_tape
from benchmarks._rig.broker import Mosquitto, password_of
from benchmarks._rig.console import Client, ConsoleProcess
from benchmarks._rig.waiting import until
from benchmarks._support import show
from edge.errors import InputError
from edge.link.courier import LAST_RETRY_S
from edge.simulator.table.film import Wish

STEADY_S = 20
DOWN_S = 5
PAGES = (
    "/",
    "/api/incidents",
    "/api/incidents?words=seat",
    "/api/incidents?words=pit+case+777",
    "/api/incidents?words=seat&state=dismissed",
    "/api/incidents?device=table-07&state=confirmed",
    "/api/incidents?since=1&until=2",
    "/api/incidents/1",
    "/api/tables/table-07",
    "/api/gaps",
    "/api/audit",
    "/api/charts",
    "/api/charts?hours=168",
    "/metrics",
)
Key = tuple[str, str, int]


class Page:
    """Notes when each alert first comes over the feed. Like the real page, it connects again by itself."""

    def __init__(self, client: Client) -> None:
        self.arrivals: dict[Key, float] = {}
        self.open = True
        threading.Thread(target=self._listen, args=[client], daemon=True).start()

    def _listen(self, client: Client) -> None:
        while self.open:
            with suppress(OSError, ValueError, http.client.HTTPException):
                for kind, news in client.feed():
                    if kind == "incident":
                        self.arrivals.setdefault((news["device"], news["boot"], news["seq"]), time.time())
            time.sleep(0.2)


@contextmanager
def _outage(outages: list[tuple[float, float]]) -> Iterator[None]:
    """It lasts until the devices have had their longest wait before dialling again."""
    began = time.time()
    yield
    time.sleep(LAST_RETRY_S)
    outages.append((began - 1, time.time()))


def _weather(broker: Mosquitto, console: ConsoleProcess) -> list[tuple[float, float]]:
    """First devices deliver their backlog while nobody listens. Then the broker dies under a running console."""
    outages: list[tuple[float, float]] = []
    with _outage(outages):
        for act in (lambda: console.stop(signal.SIGKILL), lambda: broker.stop(signal.SIGKILL), broker.start):
            act()
            time.sleep(DOWN_S)
        console.start()
    time.sleep(STEADY_S)
    with _outage(outages):
        broker.stop(signal.SIGKILL)
        time.sleep(DOWN_S)
        broker.start()
    time.sleep(STEADY_S)
    return outages


def _page_times(client: Client, names: list[str]) -> dict[str, float]:
    """The slowest of three answers, in milliseconds, while the floor is playing."""
    felts = json.dumps({"backdrops": dict.fromkeys(names[:60], 0)})
    times: dict[str, float] = {}
    for name in [*PAGES, "/api/felts", "/api/feed"] * 3:
        began = time.perf_counter()
        next(client.feed()) if name == "/api/feed" else _fetch(client, name, felts if name == "/api/felts" else None)
        times[name] = max(times.get(name, 0), 1000 * (time.perf_counter() - began))
        time.sleep(0.1)
    return times


def _fetch(client: Client, path: str, body: str | None = None) -> bytes:
    response = client.request("POST" if body else "GET", path, body)
    if response.status != 200:
        raise RuntimeError(f"{path} answered {response.status}.")
    return response.read()


def _recorded(client: Client, since: float) -> list[dict[str, str]]:
    rows = csv.DictReader(io.StringIO(_fetch(client, f"/api/incidents.csv?since={since}").decode("utf-8-sig")))
    return [row for row in rows if row["boot"] not in ("", BOOT)]


def _cpu_s(console: ConsoleProcess) -> float:
    ticks = Path(f"/proc/{console.process.pid}/stat").read_text().split()[13:15]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def _steady(fleet: Fleet, console: ConsoleProcess) -> dict[str, float]:
    said, cpu = sum(device.seq for device in fleet.devices), _cpu_s(console)
    time.sleep(STEADY_S)
    rate = (sum(device.seq for device in fleet.devices) - said) / STEADY_S
    return {"events_per_s": round(rate), "console_cpu": round((_cpu_s(console) - cpu) / STEADY_S, 2)}


def _account(fleet: Fleet, client: Client, page: Page, outages: list[tuple[float, float]]) -> dict[str, Any]:
    raised = {(one.name, one.boot, alert["seq"]): alert["time"] for one in fleet.devices for alert in one.alerts}
    since = min(raised.values()) - 600
    with suppress(TimeoutError):
        until(lambda: sum(bool(row["recording"]) for row in _recorded(client, since)) >= len(raised), "all", pause=2)
    rows = _recorded(client, since)
    keys = {(row["table"], row["boot"], int(row["seq"])) for row in rows}
    calm = {key: at for key, at in raised.items() if not any(began <= at <= ended for began, ended in outages)}
    delays = [page.arrivals.get(key, time.time()) - at for key, at in calm.items()]
    return {
        "alerts": len(raised),
        "alerts_in_outages": len(raised) - len(calm),
        "lost": len(raised.keys() - keys),
        "duplicates": len(rows) - len(keys),
        "evidence_copied": sum(row["recording"].startswith("Copied") for row in rows),
        **{f"p{share}_s": round(float(np.percentile(delays, share)), 3) for share in (50, 99)},
        "chain_intact": client.api("chain")["broken"] is None,
    }


def run(arguments: list[str]) -> dict[str, Any]:
    devices, stored = (*map(int, arguments), *(1000, 1_000_000)[len(arguments) :])
    names = list(map(device_name, range(devices)))
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    sys.setswitchinterval(0.001)
    tape = record_tape(1, 5, [Wish(), Wish("loser_paid"), Wish()])
    if not (tape.of_type("alert") and tape.of_type("round")):
        raise InputError("The simulated table gave no alert or no round, so there is nothing to measure.")
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        fill_past(Path(folder, "console"), tape, names, stored)
        stack.callback((broker := Mosquitto(Path(folder, "broker"))).stop)
        broker.set_passwords(**{name: password_of(name) for name in names})
        stack.callback((console := ConsoleProcess.at(broker, Path(folder, "console"))).stop)
        page = Page(client := console.admin())
        stack.callback((fleet := Fleet([tape] * devices, broker.open_port)).close)
        time.sleep(2 * LAST_RETRY_S)
        figures, pages = _steady(fleet, console), _page_times(client, names)
        outages = _weather(broker, console)
        fleet.playing = False
        figures = {"devices": devices, "stored_events": stored, **figures, **_account(fleet, client, page, outages)}
        page.open = False
    figures |= {"page_ms": round(max(pages.values())), "load_average": round(os.getloadavg()[0], 1)}
    show("Pages", ["Route", "Slowest of three, ms"], pages.items())
    show("Fleet", ["Measure", "Figure"], figures.items())
    return figures
