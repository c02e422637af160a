"""A disk that is really full or read-only: a mount that only the device's process sees."""

import shlex
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

from benchmarks._faults.delivery import await_alerts, tally
from benchmarks._rig.site import NOISY, Figures, Site
from benchmarks._rig.waiting import until

PRIVATE = ["unshare", "--map-root-user", "--mount"]


def can_mount(folder: Path) -> bool:
    return subprocess.run([*PRIVATE, "mount", "-t", "tmpfs", "test", folder], capture_output=True).returncode == 0


def _mounted(*arguments: object) -> list[str]:
    return [*PRIVATE, "sh", "-c", f'mount {shlex.join(map(str, arguments))} && exec "$@"', "sh"]


def _says_so(site: Site) -> bool:
    with suppress(TimeoutError):
        return until(lambda: any("outbox" in (event["why"] or "") for event in site.listener.of_type("warning")), "")
    return False


def full(site: Site, alerts: int) -> Figures:
    """It fills while the broker is away and the outbox holds a backlog. Later it is freed."""
    site.configure()
    site.broker.stop()
    (state := site.folder / "state").mkdir()
    device = site.launch(NOISY, _mounted("-t", "tmpfs", "-o", "size=48m", "card", state))
    await_alerts(device, 2)
    filler = Path(f"/proc/{device.process.pid}/root{state}/filler")
    with suppress(OSError):
        filler.write_bytes(bytes(48 << 20))
    await_alerts(device, alerts)
    site.broker.start()
    figures = {"says_so": _says_so(site), **tally(site)}
    filler.unlink()
    until(lambda: not site.cable.ask("status")["warnings"], "the warning to clear", pause=0.2)
    return figures | tally(site)


def read_only(site: Site, alerts: int) -> Figures:
    """The device is killed with a backlog, and comes back to a card that cannot be written."""
    site.configure()
    site.broker.stop()
    await_alerts(first := site.launch(NOISY), 2)
    first.stop(signal.SIGKILL)
    site.broker.start()
    await_alerts(site.launch(NOISY, _mounted("--bind", "-o", "ro", site.folder, site.folder)), alerts)
    refusal = site.cable.ask("set", values={"outbox.quota_mb": 5}).get("error", "")
    return {"says_so": _says_so(site) and "Read-only" in refusal, **tally(site)}
