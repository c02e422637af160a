"""Questions that the serial console asks. Each dialogue yields questions, is sent answers, and returns values."""

from collections.abc import Callable, Generator
from typing import Any, NamedTuple, TypeVar, get_args
from urllib.parse import urlsplit

from edge.camera.settings import parse_source
from edge.domains.settings import DomainName
from edge.errors import InputError
from edge.link.settings import PEM_KEYS, broker_address, is_loopback
from edge.link.topics import device_id
from edge.text import printable

MAX_PEM_LINES = 1000
GAMES = sorted(get_args(DomainName))
CHECKS: dict[str, Callable[[str], object]] = {
    "device.id": device_id,
    "camera.source": parse_source,
    "mqtt.url": broker_address,
}


class Question(NamedTuple):
    prompt: str
    hidden: bool = False


Result = TypeVar("Result")
Dialogue = Generator[Question, str, Result]
Values = dict[str, Any]


def value_of(key: str, hidden: bool = False) -> Dialogue[str]:
    """For `set KEY` with no value."""
    if key in PEM_KEYS:
        return (yield from _pem(f"Paste the PEM text for {key}, then an empty line:", hidden))
    return (yield Question(f"{key}: ", hidden))


def _pem(prompt: str, hidden: bool = False) -> Dialogue[str]:
    lines = [(yield Question(f"{prompt}\r\n", hidden)).strip()]
    # Some terminals double the line ends of pasted text, so an empty line counts only outside a block.
    while lines[-1] or _within_block(lines):
        if len(lines) > MAX_PEM_LINES:
            raise InputError(f"That is more than {MAX_PEM_LINES} lines.")
        lines.append((yield Question("", hidden)).strip())
    return "\n".join(filter(None, lines))


def _within_block(lines: list[str]) -> bool:
    return next((line.startswith("-----BEGIN") for line in reversed(lines) if line.startswith("-----")), False)


def setup(config: Values) -> Dialogue[Values]:
    """From a blank device to a working one. `config` is as `get` shows it."""
    values: Values = {}
    intro = "Enter keeps what is in brackets, and Ctrl-C leaves without a change.\r\n"
    name = yield from _ask(values, "device.id", "Device id", config["device"]["id"], intro)
    yield from _ask(values, "camera.source", "Camera (auto, /dev/video0 or rtsp://...)", config["camera"]["source"])
    yield from _game(values, config["scene"])
    mqtt = config.get("mqtt", {})
    url = yield from _broker(values, mqtt)
    if url != mqtt.get("url", url):  # The old broker's credentials are never sent to a new one.
        values |= dict.fromkeys(["mqtt.password", "mqtt.certificate", "mqtt.key"])
        mqtt.pop("password", None)
    if url:
        yield from _login(values, mqtt, name)
        if urlsplit(url).scheme == "mqtts":
            yield from _certificates(values)
        else:
            values |= dict.fromkeys(PEM_KEYS)
    return values


def _game(values: Values, scene: Values) -> Dialogue[None]:
    game = yield from _choose(f"Game ({' or '.join(GAMES)})", GAMES, scene["domain"])
    if game == scene["domain"]:
        return
    if scene["zones"] and not (yield from _agrees(f"Delete the {len(scene['zones'])} {scene['domain']} zones?")):
        yield from _game(values, scene)
    else:
        values |= {"scene.domain": game, "scene.zones": None, "scene.zones_later": game == "blackjack" or None}


def _broker(values: Values, mqtt: Values) -> Dialogue[str]:
    while True:
        url = yield from _ask(values, "mqtt.url", "Broker (mqtts://host:8883)", mqtt.get("url", ""))
        address = urlsplit(url)
        if address.scheme != "mqtt" or is_loopback(address.hostname or "") or url == mqtt.get("url"):
            return url
        if (yield from _agrees("mqtt:// is not encrypted. Allow that across the network?")):
            values["mqtt.allow_cleartext"] = True
            return url
        del values["mqtt.url"]


def _ask(values: Values, key: str, label: str, present: str, preface: str = "") -> Dialogue[str]:
    """Asks again after a mistake, which would otherwise show only when everything has been typed."""
    while answer := (yield Question(f"{preface}{label} [{present or 'none'}]: ")).strip():
        try:
            CHECKS.get(key, str)(answer)
        except ValueError as error:
            preface = f"Error: {key}: {printable(str(error))}\r\n"
        else:
            values[key] = answer
            return answer
    return present


def _login(values: Values, mqtt: Values, name: str) -> Dialogue[None]:
    yield from _ask(values, "mqtt.username", "User name", mqtt.get("username", name))
    if password := (yield Question(f"Password [{'unchanged' if 'password' in mqtt else 'none'}]: ", hidden=True)):
        values["mqtt.password"] = password


def _choose(question: str, choices: list[str], default: str) -> Dialogue[str]:
    """Takes the start of a choice, and asks again after anything else."""
    preface = ""
    while answer := (yield Question(f"{preface}{question} [{default}]: ")).strip().lower():
        if len(meant := [choice for choice in choices if choice.startswith(answer)]) == 1:
            return meant[0]
        preface = f"Error: type {' or '.join(choices)}.\r\n"
    return default


def _agrees(question: str) -> Dialogue[bool]:
    return (yield from _choose(question, ["yes", "no"], "no")) == "yes"


def _certificates(values: Values) -> Dialogue[None]:
    if authority := (yield from _pem("Paste the broker's CA certificate, then an empty line (or just Enter to skip):")):
        values["mqtt.ca"] = authority
    if (yield from _agrees("Give this device a client certificate?")):
        values["mqtt.certificate"] = yield from value_of("mqtt.certificate")
        values["mqtt.key"] = yield from value_of("mqtt.key", hidden=True)
