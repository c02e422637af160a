"""The certificates and the key that a config holds or names."""

import tomllib
from collections.abc import Callable
from pathlib import Path

from edge.config import edits
from edge.config.schema import Config
from edge.link.settings import PEM_KEYS
from edge.link.time_floor import TimeFloor
from edge.link.tls import Tls, is_pem


def check_certificates(config: Config, folder: Path) -> None:
    """Raises InputError."""
    if (mqtt := config.mqtt) and (mqtt.ca or mqtt.certificate):
        Tls.of(mqtt, folder, TimeFloor())


def named_files(text: str) -> dict[str, str]:
    values = {key: edits.look_up(tomllib.loads(text), key) for key in PEM_KEYS}
    given = {key: value for key, value in values.items() if isinstance(value, str) and value not in ("", edits.HIDDEN)}
    return {key: value for key, value in given.items() if not is_pem(value)}


def with_certificates(text: str, read: Callable[[str, str], str]) -> str:
    """A valid config, made to stand alone. `read` turns a key and its file's name into PEM text."""
    return edits.edit(text, {key: read(key, name) for key, name in named_files(text).items()})
