"""Memory over a long run and the delay of an alert, with the real analysis and evidence on the site's film."""

import json
import os
import re
import statistics
import time

import numpy as np

from benchmarks._rig.site import Figures, Site, faketime
from benchmarks._rig.timed import EXTRA_RULE
from benchmarks._rig.waiting import until

YEAR_S = 365 * 86_400


def _scene(site: Site) -> str:
    """The [scene] section of the table.toml beside the film."""
    table = site.film.with_name("table.toml")
    return "".join(re.findall(r"(?ms)^\[scene\].*", table.read_text())) if table.exists() else ""


def memory(site: Site, frames: int, repeat: int = 10) -> Figures:
    """Warm-up is the first fifth. Growth compares the median of the second fifth with that of the last."""
    site.configure(_scene(site))
    (clock := site.folder / "clock").write_text("+0")
    environment = faketime() | {"FAKETIME_TIMESTAMP_FILE": str(clock), "FAKETIME_CACHE_DURATION": "1"}
    device = site.launch("benchmarks._rig.looped", (), REPEAT=repeat, **environment)
    site.cable.await_device()
    samples: list[list[float]] = [[] for _ in range(5)]
    done = 0
    while done < frames:
        done = site.cable.ask("status")["frames"]
        samples[min(5 * done // frames, 4)].append(device.rss_mb())
        if done > frames / 2 and clock.read_text() == "+0":
            clock.write_text("+5y")
        time.sleep(min(frames / 100_000, 1))
    peak, medians = device.rss_mb("VmHWM"), [statistics.median(fifth) for fifth in samples if fifth]
    until(
        lambda: any(event["time"] > time.time() + YEAR_S for event in site.listener.events[-1:]),
        "an event from after the jump",
    )
    return {
        "frames": done,
        "peak_rss_mb": round(peak, 1),
        "rss_growth": round(medians[-1] / medians[:2][-1] - 1, 4),
        "rss_mb_by_fifth": [round(median, 1) for median in medians],
        "alerts": len(site.listener.of_type("alert")),
        "crashes": device.log.count("Traceback"),
    }


def latency(site: Site, seconds: float, extra_s: float = 3) -> Figures:
    """The film plays at its own pace. Each alert is synced to disk, then crosses TLS and the broker."""
    site.configure(_scene(site))
    arrivals = site.folder / "arrivals"
    device = site.launch("benchmarks._rig.timed", ARRIVALS=arrivals, EXTRA_S=extra_s)
    site.listener.await_online()
    until(lambda: any(event["t"] > seconds for event in device.events[-1:]), "the film", seconds + 60, pause=0.2)
    device.stop()
    until(lambda: site.listener.statuses()[-1] == "offline", "the last events")
    arrived = {float(t): float(at) for t, at in map(str.split, arrivals.read_text().splitlines())}
    heard = [(json.loads(each.payload), each.at) for each in site.listener.heard if each.topic.endswith("/alert")]
    delays = [(alert["rule"], 1000 * (at - arrived[alert["t"]])) for alert, at in heard if alert["t"] in arrived]
    real = [round(delay, 1) for rule, delay in delays if rule != EXTRA_RULE]
    median, p99 = np.percentile([delay for _, delay in delays], [50, 99]).round(1).tolist()
    load = round(os.getloadavg()[1] / (os.cpu_count() or 1), 1)
    return {"alerts": len(delays), "p50_ms": median, "p99_ms": p99, "real_alerts_ms": real, "load_a_core": load}
