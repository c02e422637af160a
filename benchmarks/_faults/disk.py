"""A disk that is really full or read-only: a mount that only the device's process sees."""

import shlex
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

from benchmarks._faults.delivery import await_alerts, tally, unreported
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


def full_and_stopped(site: Site, alerts: int) -> Figures:
    """The device is stopped while the broker is away and the disk is full, which it still is at the next start."""
    site.configure("[evidence]\nquota_mb = 0\n")
    site.broker.stop()
    (state := site.folder / "state").mkdir()
    mount = _mounted("-t", "tmpfs", "-o", "size=8m", "card", state)
    # This process keeps the mount alive between the device's starts, until its input is closed.
    with subprocess.Popen([*mount, "sh", "-c", "echo; cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout
        holder.stdout.readline()
        inside = ["nsenter", f"--target={holder.pid}", "--user", "--mount", "--preserve-credentials", "--wd"]
        await_alerts(device := site.launch(NOISY, inside), 1)
        filler = Path(f"/proc/{holder.pid}/root{state}/filler")
        with suppress(OSError):
            filler.write_bytes(bytes(8 << 20))
        await_alerts(device, alerts)
        status = device.stop()
        site.broker.start()
        site.launch(NOISY, inside, EVENTS=0)
        return {"status": status, **tally(site), "drops_unreported": unreported(site, device)}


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
