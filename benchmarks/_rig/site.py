"""One device's surroundings: a broker, a subscriber, a cable and a config."""

import shutil
import signal
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from benchmarks._rig.broker import DEVICE, Listener, Mosquitto
from benchmarks._rig.process import Cable, DeviceProcess
from edge.errors import InputError

NOISY = "benchmarks._rig.noisy"
Figures = dict[str, Any]


def faketime() -> dict[str, str]:
    """The environment that gives a process another wall clock, as set by FAKETIME or FAKETIME_TIMESTAMP_FILE."""
    library = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None)
    if not (library and shutil.which("faketime")):
        raise InputError("This needs faketime, which `make tools` installs.")
    return {"LD_PRELOAD": str(library), "FAKETIME_DONT_FAKE_MONOTONIC": "1", "FAKETIME_FORCE_MONOTONIC_FIX": "0"}


class Site:
    def __init__(self, folder: Path, film: Path) -> None:
        self.folder, self.film, self.config = folder, film, folder / "table.toml"
        self.broker = Mosquitto(folder / "broker")
        self.listener = Listener(self.broker)
        self.cable = Cable()
        self.devices: list[DeviceProcess] = []

    def configure(self, more: str = "", **mqtt: object) -> None:
        text = f'[device]\nid = "{DEVICE}"  # kept\n[camera]\nsource = "{self.film}"\n'
        self.config.write_text(f'{text}[serial]\nport = "{self.cable.port}"\n{self.broker.section(**mqtt)}{more}')

    def launch(self, launcher: str = "edge.cli", prefix: Sequence[str] = (), **environment: object) -> DeviceProcess:
        settings = {name: str(value) for name, value in environment.items()}
        self.devices.append(DeviceProcess(self.config, launcher=launcher, prefix=prefix, environment=settings))
        return self.devices[-1]

    def close(self) -> None:
        for device in self.devices:
            device.stop(signal.SIGKILL)
        self.listener.close()
        self.cable.close()
        self.broker.stop()
