"""Kills and outages. An alert is lost if the device printed it and the subscriber never got it."""

import json
import random
import signal
import time
import tomllib
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from benchmarks._rig.broker import DEVICE, password_of
from benchmarks._rig.process import DeviceProcess
from benchmarks._rig.site import NOISY, Figures, Site
from benchmarks._rig.waiting import until

CATCH_UP_S = 60
Key = tuple[str, int]


def keys(events: Iterable[dict[str, Any]]) -> list[Key]:
    return list(dict.fromkeys((event["boot"], event["seq"]) for event in events))


def tally(site: Site, resent: Iterable[dict[str, Any]] = ()) -> Figures:
    """Gives the device time to deliver every alert that it has announced so far."""
    announced = keys(alert for device in site.devices for alert in device.of_type("alert"))
    owed = set(announced) - set(keys(resent))
    with suppress(TimeoutError):
        until(lambda: owed <= set(keys(site.listener.of_type("alert"))), "the alerts", CATCH_UP_S, pause=0.2)
    alerts = site.listener.of_type("alert")
    heard = [key for key in keys(alerts) if key in owed]
    return {
        "alerts": len(announced),
        "alerts_lost": len(owed) - len(heard),
        "duplicates": len(alerts) - len(keys(alerts)),
        "in_order": heard == [key for key in announced if key in owed],
    }


def await_alerts(device: DeviceProcess, more: int) -> None:
    goal = len(device.of_type("alert")) + more
    until(lambda: len(device.of_type("alert")) >= goal, f"{more} more alerts")


def kills(site: Site, count: int) -> Figures:
    """The broker is away for every other five, so that those alerts exist nowhere but on the device's disk."""
    chance, in_writes, faults = random.Random(1), 0, 0
    site.configure()
    for number in range(count):
        if number % 5 == 0:
            site.broker.start() if number % 10 else site.broker.stop()
        device = site.launch(NOISY)
        if chance.random() < 0.15:
            time.sleep(chance.uniform(0, 1.5))  # While it starts.
        else:
            in_writes += _work_until_killed(site, device, chance)
        faults += device.stop(signal.SIGKILL) != -signal.SIGKILL or not _state_is_sound(site, device)
    site.broker.stop()
    site.broker.start()
    site.launch(NOISY, EVENTS=0)
    changes = sum(len(device.of_type("config")) for device in site.devices)
    figures = {"kills": count, "kills_in_config_writes": in_writes, "config_changes": changes}
    return {**figures, "state_failures": faults, **tally(site)}


def _work_until_killed(site: Site, device: DeviceProcess, chance: random.Random) -> bool:
    """Queues changes of config, and returns at a random moment. True if the device was then still making them."""
    await_alerts(device, 1)
    site.cable.await_device()
    time.sleep(chance.uniform(0, 0.3))
    changes: list[dict[str, object]] = [{"outbox.quota_mb": round(chance.uniform(50, 70), 3)} for _ in range(30)]
    if chance.random() < 0.2:
        changes.insert(chance.randrange(5), {"mqtt.keepalive_s": chance.randrange(20, 600)})  # Starts a trial.
    start = len(site.cable.output)
    site.cable.send(b"".join(json.dumps({"command": "set", "values": each}).encode() + b"\n" for each in changes))
    time.sleep(chance.uniform(0, 0.2))
    return site.cable.output.count(b"\n", start) < len(changes)


def _state_is_sound(site: Site, device: DeviceProcess) -> bool:
    text = site.config.read_text()
    whole = "# kept" in text and tomllib.loads(text)["mqtt"]["password"] == password_of(DEVICE)
    troubles = [event for event in device.of_type("warning") if event["about"] in ("disk", "config", "models")]
    return whole and not troubles and "Traceback" not in device.log and not list(site.folder.rglob("*.damaged"))


def outage(site: Site, begin: Callable[[], object], end: Callable[[], object], rounds: int) -> Figures:
    site.configure("[evidence]\nquota_mb = 0\n", keepalive_s=1)
    device = site.launch(NOISY)
    site.cable.await_device()
    for _ in range(rounds):
        until(lambda: _broker(site)["connected"] and not _broker(site)["error"], "the connection", pause=0.2)
        await_alerts(device, 1)
        begin()
        until(lambda: _broker(site)["error"], "the device to notice", pause=0.2)
        await_alerts(device, 3)
        end()
    return {"outages": rounds}


def _broker(site: Site) -> Any:
    return site.cable.ask("status")["broker"]


def restarts(site: Site, rounds: int) -> Figures:
    return outage(site, site.broker.stop, site.broker.start, rounds) | tally(site)


def frozen(site: Site, rounds: int) -> Figures:
    broker = site.broker
    return outage(site, lambda: broker.send(signal.SIGSTOP), lambda: broker.send(signal.SIGCONT), rounds) | tally(site)


def denied(site: Site, rounds: int) -> Figures:
    return outage(site, lambda: site.broker.set_acl(without="%u/event"), site.broker.set_acl, rounds) | tally(site)


def wrong_password(site: Site, rounds: int) -> Figures:
    broker = site.broker
    return outage(site, lambda: broker.set_passwords(**{DEVICE: "new"}), broker.set_passwords, rounds) | tally(site)


def broker_killed(site: Site, rounds: int) -> Figures:
    """A killed broker forgets alerts that it has acknowledged, so the subscriber asks for those again."""
    figures = outage(site, lambda: site.broker.stop(signal.SIGKILL), site.broker.start, rounds)
    until(lambda: site.listener.subscribed and _broker(site)["connected"], "both to return", pause=0.2)
    await_alerts(site.devices[-1], 2)
    held = (reply := site.listener.ask("resend"))["alerts"]
    while reply["more"]:
        reply = site.listener.ask("resend", boot=held[-1]["boot"], seq=held[-1]["seq"])
        held += reply["alerts"]
    heard = set(keys(site.listener.of_type("alert")))
    missed = [alert for alert in held if (alert["boot"], alert["seq"]) not in heard]
    return figures | {"asked_again": len(missed)} | tally(site, missed)


def absent(site: Site, events: int) -> Figures:
    """The quota holds about half of the events, and the device is killed before the broker returns."""
    site.configure(f"[evidence]\nquota_mb = 0\n[outbox]\nquota_mb = {events * 150 / 1e6}\n")
    site.broker.stop()
    device = site.launch(NOISY, EVENTS=events + 1, EVENTS_A_FRAME=200, ALERT_EVERY=100)
    until(lambda: len(device.of_type("alert")) > events // 100, "all the events", 60 + events / 200, pause=0.5)
    boot, last = keys(device.of_type("alert"))[-1]
    peak, size = device.rss_mb("VmHWM"), (site.folder / "state" / "outbox.db").stat().st_size
    device.stop(signal.SIGKILL)
    site.broker.start()
    site.launch(NOISY, EVENTS=0)
    figures = tally(site)
    missing = {(boot, seq) for seq in range(1, last + 1)} - set(keys(site.listener.events))
    with suppress(TimeoutError):
        until(lambda: _reported(site) >= len(missing), "the report of drops", 20, pause=0.2)
    drops = {"dropped": len(missing), "drops_unreported": max(len(missing) - _reported(site), 0)}
    return {"events": events, **drops, "file_mb": round(size / 1e6, 1), "peak_rss_mb": round(peak), **figures}


def unreported(site: Site, *devices: DeviceProcess) -> int:
    """How many events of devices that have ended were neither delivered nor counted in a `dropped` event."""

    def count() -> int:
        missing = set(keys(event for device in devices for event in device.events)) - set(keys(site.listener.events))
        return max(len(missing) - _reported(site), 0)

    with suppress(TimeoutError):
        until(lambda: not count(), "the report of drops", 20, pause=0.2)
    return count()


def _reported(site: Site) -> int:
    return sum(report["events"] for report in site.listener.of_type("dropped"))
