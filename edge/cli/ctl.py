"""`catwalk ctl`."""

import base64
import json
import re
import secrets
import sys
import time
import tomllib
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import click
from pydantic_core import from_json

from edge.cli.broker_options import broker_options, to_broker
from edge.config.certificates import with_certificates
from edge.config.edits import is_text
from edge.config.load import parse_config, read_config_text
from edge.config.partial import as_values
from edge.errors import InputError
from edge.link import words
from edge.link.connection import LinkDownError
from edge.link.dispatcher import MAX_REQUEST_BYTES, Reply
from edge.link.remote import MqttRemote, NoReplyError, Remote, SerialRemote
from edge.link.settings import PEM_KEYS, SerialSettings
from edge.link.tls import read_pem
from edge.storage import why_unreadable, write_atomically
from edge.text import printable

TRIAL_PATIENCE_S = 45
LOCAL_HELP = {
    "push FILE": "Send a config in TOML, or a saved reply to get. Sections that it leaves out stay.",
    "install FILE [NAME]": "Install a model or a grammar from this machine.",
    "set KEY": "Be asked for the value, unseen: for a password.",
}


@click.command(
    epilog="\b\nCommands:\n" + "\n".join(f"  {line}" for line in words.help_lines(LOCAL_HELP) if "BASE64" not in line),
    context_settings={"ignore_unknown_options": True},
)
@click.option("--serial", metavar="PORT", help="The serial port that the device is on.")
@click.option("--baud", default=115_200, show_default=True, type=click.IntRange(1200, 4_000_000))
@broker_options
@click.option("--device", metavar="ID", help="The device's id at the broker.")
@click.option("--output", "-o", type=click.Path(path_type=Path), help="The file for snapshot, or the folder for fetch.")
@click.option("--timeout", default=15.0, show_default=True, help="Seconds to wait for a reply.")
@click.argument("typed", metavar="COMMAND...", nargs=-1, required=True)
def command(typed: tuple[str, ...], output: Path | None, timeout: float, **route: Any) -> None:
    """Command a device over MQTT or serial.

    The reply is JSON when piped. Exit status 2 means that the device refused, and 1 that it could not be reached.
    """
    request = _request(list(typed))
    if output and request["command"] not in ("snapshot", "fetch"):
        raise click.UsageError("--output is for snapshot and fetch. Save any other reply with > FILE.")
    try:
        with closing(_connect(timeout, **route)) as remote:
            reply = _carry_out(remote, request, output)
    except NoReplyError as error:
        raise click.ClickException(printable(f"{error}. Whether it got the command is not known.")) from None
    except LinkDownError as error:
        raise click.ClickException(printable(str(error))) from None
    except OSError as error:
        raise InputError(f"Cannot write {error.filename}: {error.strerror}.") from None
    click.echo("\n".join(words.render(reply)) if sys.stdout.isatty() else json.dumps(reply))


def _request(typed: list[str]) -> words.Request:
    """As on the serial console, except that names of files are read here and their contents sent."""
    match typed:
        case ["push", file]:
            return _push(Path(file))
        case ["install", file, *name] if len(name) < 2:
            data = base64.b64encode(_read(Path(file))).decode()
            return {"command": "install", "name": name[0] if name else Path(file).name, "data": data}
        case ["zones", file] if not file.lstrip().startswith("["):
            return {"command": "zones", "zones": _zones(Path(file))}
        case ["set", key] if "=" not in key:
            typed = ["set", key, click.prompt(key, hide_input=True, err=True)]
    request = words.parse(typed, is_text)
    for key in PEM_KEYS:
        if value := request.get("values", {}).get(key):
            request["values"][key] = read_pem(key, value, Path.cwd())
    return request


def _push(path: Path) -> words.Request:
    text = read_config_text(path)
    if text.lstrip().startswith("{"):
        saved = _json(path)
        if not isinstance(config := saved.get("config", None if "ok" in saved else saved), dict):
            raise InputError(f"{path} does not hold a config. Save one with get, without a key.")
        return {"command": "push", "config": config}
    parse_config(text, path.parent, str(path))
    if not tomllib.loads(text):
        raise InputError(f"{path} is empty.")
    text = with_certificates(text, lambda key, name: read_pem(key, name, path.parent))
    return {"command": "set", "toml": text, "partial": True}


def _zones(path: Path) -> object:
    """A list, or a saved reply to `zones`."""
    zones = _json(path)
    return zones.get("zones", zones) if isinstance(zones, dict) else zones


def _json(path: Path) -> Any:
    try:
        return from_json(read_config_text(path))
    except ValueError as error:
        raise InputError(f"{path} is not valid JSON: {error}. A config in TOML goes with push.") from None


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_REQUEST_BYTES)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {why_unreadable(path, error)}.") from None


def _connect(timeout: float, serial: str | None, baud: int, device: str | None, **mqtt: Any) -> Remote:
    broker_typed = click.get_current_context().get_parameter_source("url") is click.core.ParameterSource.COMMANDLINE
    if serial and (device or broker_typed):
        raise click.UsageError("Give --serial, or --broker with --device, not both.")
    if serial:
        return SerialRemote(SerialSettings(port=serial, baud=baud), timeout)
    if not (mqtt["url"] and device and re.fullmatch(r"[^/+#\s]+", device)):
        raise click.UsageError("Give --serial PORT, or --broker URL with --device ID.")
    return MqttRemote(to_broker(f"ctl-{secrets.token_hex(6)}", **mqtt), device, timeout)


def _carry_out(remote: Remote, request: words.Request, output: Path | None) -> Reply:
    if request["command"] == "fetch":
        return _fetch(remote, request, output)
    if request["command"] == "push":
        present = remote.demand({"command": "get"})["config"]
        request = {"command": "set", "values": as_values(request["config"], present)}
    reply = remote.demand(request)
    if request["command"] == "snapshot":
        file = output or Path(f"snapshot-{time.strftime('%Y%m%d-%H%M%S')}.jpg")
        write_atomically(file, base64.b64decode(reply.pop("data")))
        return {**reply, "saved": str(file)}
    return _await_trial(remote, reply) if reply.get("outcome") == "trial" else reply


def _fetch(remote: Remote, request: words.Request, output: Path | None) -> Reply:
    evidence, only = request.get("evidence", ""), request.get("name")
    reply = remote.demand({"command": "fetch", "evidence": evidence})
    files = [file for file in reply["evidence"]["files"] if only in (None, file["name"])]
    if not files:
        raise InputError("The evidence has no such file.")
    # Only the last part of a name is used, so that a device cannot choose where on this machine to write.
    paths = [(output or Path(Path(evidence).name)) / Path(file["name"]).name for file in files]
    for file, path in zip(files, paths, strict=True):
        write_atomically(path, remote.download(evidence, file))
    if not only:
        remote.demand({"command": "copied", "evidence": evidence})
    return {"id": reply["id"], "ok": True, "saved": list(map(str, paths))}


def _await_trial(remote: Remote, reply: Reply) -> Reply:
    click.echo("Waiting to see whether the change works...", err=True)
    deadline, remote.timeout = time.monotonic() + TRIAL_PATIENCE_S, 2
    while time.monotonic() < deadline:
        time.sleep(0.5)
        with suppress(LinkDownError):
            config = remote.demand({"command": "status"})["config"]
            # A device that has started again has no trials, and its last change says what became of this one.
            trials = config.get("trials") or [{**(config["last_change"] or {}), "id": reply.get("trial")}]
            change: Reply = next((trial for trial in trials if trial["id"] == reply.get("trial")), {})
            if change.get("outcome") == "rolled_back":
                raise InputError(f"The change was rolled back: {change['why']}")
            if change.get("outcome") == "kept":
                return {"id": reply["id"], "ok": True, "outcome": "kept", "changes": reply["changes"]}
    if not any(key.startswith(("mqtt.", "device.", "serial.")) for key in reply["changes"]):
        raise LinkDownError("the change went on trial, and the device has not said how that ended. See status")
    return {**reply, "note": "The device has not come back here, so it has probably moved to its new broker or id."}
