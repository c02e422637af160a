"""The installed systemd service, and running another program in its sandbox."""

import os
import shlex
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from edge.errors import InputError

UNIT = "catwalk.service"
CONFIG = Path("/var/lib/catwalk/catwalk.toml")
RUNNING = Path("/run/catwalk")
"""systemd keeps this folder for as long as the service runs."""
RUNTIME_UNITS = Path("/run/systemd/system")
"""Exists only on a system that systemd has started."""
ONCE = """
[Unit]
Description=Catwalk's doctor
CollectMode=inactive-or-failed

[Service]
Type=oneshot
ExecStart=
ExecStart={command}
Restart=no
WatchdogSec=0
RuntimeDirectory=
StandardOutput=file:{output}
StandardError=file:{errors}
"""


def is_installed() -> bool:
    return RUNTIME_UNITS.is_dir() and _systemctl("cat", UNIT).returncode == 0


def run_as_service(command: Sequence[str]) -> str:
    """What the command prints, when run by a copy of the unit with all its drop-ins. Raises InputError if it fails."""
    if not os.access(RUNTIME_UNITS, os.W_OK):
        raise InputError("Only root can try the service's config within the service's limits. Use sudo.")
    unit = RUNTIME_UNITS / f"catwalk-doctor-{os.getpid()}.service"
    with tempfile.TemporaryDirectory(dir=RUNNING.parent) as folder:
        output, errors = Path(folder, "output"), Path(folder, "errors")
        errors.touch()
        once = ONCE.format(command=shlex.join(command), output=output, errors=errors)
        unit.write_text(_systemctl("cat", UNIT).stdout + once)
        try:
            started = _systemctl("start", unit.name)
        finally:
            _systemctl("stop", unit.name)
            unit.unlink()
        if started.returncode:
            raise InputError(errors.read_text(errors="replace").strip() or started.stderr.strip())
        return output.read_text()


def _systemctl(*arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["systemctl", *arguments], capture_output=True, text=True, errors="replace")
