"""Takes the files that an installer has left on the boot partition, and wipes them there.

A file is renamed to NAME.taken once its settings are safe on the device, so a power cut at any point is made good
at the next start. A file with a mistake is left for correction, without its secrets, and the device keeps the
settings that it had.

usage: python -m edge.install.card BOOT CONFIG [NETWORK-FOLDER]
"""

import os
import sys
import tomllib
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from pydantic import SecretStr

from edge.boards.profile import this_board
from edge.camera.settings import source_name
from edge.config import edits
from edge.config.certificates import check_certificates, named_files, with_certificates
from edge.config.load import parse_config, read_config_text
from edge.config.masks import refuse_masks
from edge.config.schema import Config
from edge.config.store import HELD
from edge.errors import InputError
from edge.formats.stored_files import replace_file
from edge.formats.toml import MAX_BYTES, parse_settings
from edge.hostnames import NO_MDNS, is_local
from edge.install.defaults import with_defaults
from edge.install.held import Held
from edge.install.network import Network
from edge.link.tls import is_pem, read_pem
from edge.storage import sync_folder
from edge.text import printable

REPORT = "catwalk-status.txt"


def take_all(boot: Path, config: Path, network: Path | None = None) -> list[str]:
    """A report for each file."""
    reports = [
        _take(boot, "catwalk", config.parent, lambda file, held: _install_config(file, held, config, bool(network))),
        _take(boot, "network", network or config.parent, lambda file, held: _install_network(file, held, network)),
    ]
    return [report for report in reports if report]


def _take(boot: Path, name: str, home: Path, install: Callable[[Path, Held], str]) -> str | None:
    taken, held = boot / f"{name}.taken", Held(home / f".{name}{HELD}")
    files = [file for file in boot.iterdir() if file.name.lower() in (f"{name}.toml", f"{name}.toml.txt")]
    if not files:
        _clear_away(taken, held)
        return None
    try:
        report = install(_only(files), held)
    except (InputError, OSError) as error:
        return f"{files[0].name} was NOT taken, and is still here to be corrected.\n{error}\n{_hide(files, held)}"
    files[0].replace(taken)
    sync_folder(boot)
    _clear_away(taken, held)
    return f"{files[0].name} was taken, and wiped from this partition. {report}"


def _only(files: list[Path]) -> Path:
    if len(files) > 1:
        raise InputError(f"There are both {files[0].name} and {files[1].name}. Delete the one that is out of date.")
    if not read_config_text(files[0]).strip():
        raise InputError(f"{files[0].name} is empty.")
    return files[0]


def _hide(files: list[Path], held: Held) -> str:
    try:
        for file in files:
            for secretive in (*_key_files(file), file):
                held.hide(secretive)
    except (OSError, UnicodeError):
        return "Its secrets could not be moved into the device, so they are still here too."
    return "The device holds its secrets meanwhile. Leave each <held-...> as it is, or type a new value in its place."


def _key_files(file: Path) -> list[Path]:
    """The private keys beside a file that mentions them, however broken it is. Other programs' are left alone."""
    text = _head(file).replace(b"\0", b"").lower()
    named = (other for other in file.parent.iterdir() if os.fsencode(other.name.lower().removesuffix(".txt")) in text)
    return [other for other in named if other.is_file() and b"PRIVATE KEY-----" in _head(other).replace(b"\0", b"")]


def _head(file: Path) -> bytes:
    with file.open("rb") as stream:
        return stream.read(MAX_BYTES)


def _install_config(file: Path, held: Held, target: Path, on_image: bool) -> str:
    """Certificates go into the config itself, which makes it one write."""

    def read(key: str, name: str) -> str:
        path = _beside(file, key, name)
        restored = held.restore(_head(path).decode(errors="replace")) if path.is_file() else ""
        return read_pem(key, restored if is_pem(restored) else str(path), Path())

    refuse_masks(parse_config(text := held.restore(read_config_text(file)), target.parent, file.name))
    text = with_defaults(edits.edit(with_certificates(text, read), {"device.state_dir": None}), this_board())
    check_certificates(config := parse_config(text, target.parent, file.name), target.parent)
    replace_file(target, text.encode())
    return f"This device is {config.device.id}." + (_about_local_names(_hosts(config)) if on_image else "")


def _hosts(config: Config) -> list[str]:
    source = config.camera.source
    camera = urlsplit(source_name(source)).hostname if isinstance(source, SecretStr) else None
    return [host for host in (config.mqtt.host if config.mqtt else None, camera) if host]


def _about_local_names(hosts: Iterable[str]) -> str:
    """They are not refused, since the DNS server of many a Windows domain has them."""
    return "".join(f"\n{host} is found only if the DNS server has it. {NO_MDNS}." for host in hosts if is_local(host))


def _install_network(file: Path, held: Held, folder: Path | None) -> str:
    if not folder:
        raise InputError("Only Catwalk's own image reads it. Set the network up with this system's tools.")
    network = parse_settings(held.restore(read_config_text(file)), Network, file.name)
    network.save(folder)
    report = f"The device uses {'Wi-Fi' if network.wifi else 'Ethernet'}, with {network.address or 'DHCP'}."
    return report + _about_local_names(network.ntp)


def _beside(file: Path, key: str, name: str) -> Path:
    """Nothing outside the boot partition is read or wiped."""
    if "\0" in name or not (path := (file.parent / name).resolve()).is_relative_to(file.parent.resolve()):
        raise InputError(f"{key} should be the name of a file beside {file.name}.")
    return path


def _clear_away(taken: Path, held: Held) -> None:
    if not taken.exists():
        return
    with suppress(InputError, tomllib.TOMLDecodeError):  # It was half wiped.
        for key, name in named_files(held.restore(read_config_text(taken))).items():
            _wipe(_beside(taken, key, name))
    held.forget()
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
