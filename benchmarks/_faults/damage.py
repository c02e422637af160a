"""One of the outbox's files is damaged while the device is off, and alerts wait in it."""

import itertools
import os
import signal
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from benchmarks._faults.delivery import await_alerts, tally, unreported
from benchmarks._rig.process import DeviceProcess
from benchmarks._rig.site import NOISY, Figures, Site
from benchmarks._rig.waiting import until

DAMAGES: dict[str, Callable[[Path], object]] = {
    "cut in half": lambda path: os.truncate(path, len(path.read_bytes().rstrip(b" ")) // 2),
    "zeroed": lambda path: path.write_bytes(bytes(path.stat().st_size)),
    "without its end": lambda path: os.truncate(path, max(path.stat().st_size - 4096, 0)),
    "emptied": lambda path: os.truncate(path, 0),
    "deleted": Path.unlink,
}
TARGETS = (("outbox.db", signal.SIGTERM), ("alerts.journal", signal.SIGTERM), ("outbox.db-wal", signal.SIGKILL))
"""Only a kill leaves the log behind."""


def one_file(site: Site, count: int) -> Figures:
    site.configure("[evidence]\nquota_mb = 0\n")
    silent, drops, stopped = 0, 0, []
    for (name, ending), damage in itertools.islice(itertools.cycle(itertools.product(TARGETS, DAMAGES)), count):
        site.broker.stop()
        await_alerts(first := site.launch(NOISY), 3)
        first.stop(ending)
        DAMAGES[damage](site.folder / "state" / name)
        site.broker.start()
        second = site.launch(NOISY, EVENTS=0)
        figures = tally(site)
        if ending == signal.SIGTERM:  # A kill takes the last second of routine events with it.
            stopped.append(first)
            drops = max(drops, unreported(site, *stopped))
        silent += name == "outbox.db" and not _warns(site, second)
        second.stop()
    return {"damaged": count, "damage_unreported": silent, "drops_unreported": drops, **figures}


def _warns(site: Site, device: DeviceProcess) -> bool:
    def whys() -> list[str]:
        boot = until(lambda: device.events, "an event")[0]["boot"]
        return [event["why"] or "" for event in site.listener.of_type("warning") if event["boot"] == boot]

    with suppress(TimeoutError):
        return until(lambda: any("outbox.db" in why for why in whys()), "the warning")
    return False
