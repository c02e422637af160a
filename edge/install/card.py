"""Takes the files that an installer has left on the boot partition, and wipes them there.

A file is renamed to NAME.taken once its settings are safe on the device, so a power cut at any point is made good
at the next start. A file with a mistake is left for correction, and the device keeps the settings that it had.

usage: python -m edge.install.card BOOT CONFIG [NETWORK-FOLDER]
"""

import os
import sys
import tomllib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from edge.boards.profile import this_board
from edge.config import edits
from edge.config.load import parse_config, parse_settings, read_config_text
from edge.errors import InputError
from edge.install.defaults import with_defaults
from edge.install.network import Network
from edge.link.settings import PEM_KEYS
from edge.link.time_floor import TimeFloor
from edge.link.tls import Tls, is_pem, read_pem
from edge.storage import sync_folder, write_atomically
from edge.text import printable

REPORT = "catwalk-status.txt"


def take_all(boot: Path, config: Path, network: Path | None = None) -> list[str]:
    """A report for each file."""
    reports = [
        _take(boot, "catwalk", lambda file: _install_config(file, config)),
        _take(boot, "network", lambda file: _install_network(file, network)),
    ]
    return [report for report in reports if report]


def _take(boot: Path, name: str, install: Callable[[Path], str]) -> str | None:
    taken = boot / f"{name}.taken"
    files = [file for file in boot.iterdir() if file.name.lower() in (f"{name}.toml", f"{name}.toml.txt")]
    if not files:
        _clear_away(taken)
        return None
    try:
        if len(files) > 1:
            raise InputError(f"There are both {files[0].name} and {files[1].name}. Delete the one that is out of date.")
        if not read_config_text(files[0]).strip():
            raise InputError(f"{files[0].name} is empty.")
        report = install(files[0])
    except InputError as error:
        return f"{files[0].name} was NOT taken, and is still here to be corrected.\n{error}"
    files[0].replace(taken)
    sync_folder(boot)
    _clear_away(taken)
    return f"{files[0].name} was taken, and wiped from this partition. {report}"


def _install_config(file: Path, target: Path) -> str:
    """Certificates go into the config itself, which makes it one write."""
    text = read_config_text(file)
    parse_config(text, target.parent, file.name)
    pems = {key: read_pem(key, str(_beside(file, key, name)), Path()) for key, name in _named_files(text).items()}
    text = with_defaults(edits.edit(text, {**pems, "device.state_dir": None}), this_board())
    config = parse_config(text, target.parent, file.name)
    if config.mqtt and config.mqtt.tls:
        Tls.of(config.mqtt, target.parent, TimeFloor())
    write_atomically(target, text.encode())
    return f"This device is {config.device.id}."


def _install_network(file: Path, folder: Path | None) -> str:
    if not folder:
        raise InputError("Only Catwalk's own image reads it. Set the network up with this system's tools.")
    network = parse_settings(read_config_text(file), Network, file.name)
    network.save(folder)
    return f"The device uses {'Wi-Fi' if network.wifi else 'Ethernet'}, with {network.address or 'DHCP'}."


def _named_files(text: str) -> dict[str, str]:
    values = {key: edits.look_up(tomllib.loads(text), key) for key in PEM_KEYS}
    return {key: value for key, value in values.items() if isinstance(value, str) and not is_pem(value)}


def _beside(file: Path, key: str, name: str) -> Path:
    """Nothing outside the boot partition is read or wiped."""
    if "\0" in name or not (path := (file.parent / name).resolve()).is_relative_to(file.parent.resolve()):
        raise InputError(f"{key} should be the name of a file beside {file.name}.")
    return path


def _clear_away(taken: Path) -> None:
    with suppress(InputError, tomllib.TOMLDecodeError):  # It is gone, or was half wiped.
        for key, name in _named_files(read_config_text(taken)).items():
            _wipe(_beside(taken, key, name))
    _wipe(taken)


def _wipe(path: Path) -> None:
    """Deleting alone would leave the text for any undelete program."""
    if path.is_file():
        with path.open("r+b") as file:
            file.write(bytes(path.stat().st_size))
            file.flush()
            os.fsync(file.fileno())
        path.unlink()
        sync_folder(path.parent)


def main(boot: Path, config: Path, network: Path | None = None) -> None:
    lines = [printable(line) for report in take_all(boot, config, network) for line in report.split("\n")]
    if lines:
        print(*lines, sep="\n", file=sys.stderr)
        (boot / REPORT).write_text("\n".join([*lines, ""]), encoding="utf-8", newline="\r\n")
        os.sync()


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
