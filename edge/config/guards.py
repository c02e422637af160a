"""What a command may not do to the config."""

import re
from collections.abc import Collection
from pathlib import Path

from edge.config.edits import SECRETS, differences, settings_of
from edge.config.masks import mask_fault, masked_keys
from edge.config.schema import Config
from edge.errors import InputError
from edge.link.settings import PEM_KEYS
from edge.link.tls import is_pem, reveal

CAMERA_DEVICE = re.compile(r"/dev/(video\d+|v4l/by-(id|path)/\w[^/]*)")
SERIAL_DEVICE = re.compile(r"/dev/(tty(GS|AMA|THS|USB|ACM|S)\d+|serial\d|serial/by-(id|path)/\w[^/]*)")


def guard(old: Config, new: Config, given: Collection[str], *, remote: bool) -> None:
    """`given` are the keys whose values came with the command. Raises InputError."""
    changed, values = differences(old, new), dict(settings_of(new))
    if fault := mask_fault(key for key in masked_keys(new) if key in changed):
        raise InputError(fault)
    if "device.state_dir" in changed:
        raise InputError("device.state_dir: can be changed only in the file, while Catwalk is stopped.")
    if old.mqtt and new.mqtt and ("mqtt.url" in changed or (remote and "mqtt.ca" in changed)):
        _keep_secrets([key for key in SECRETS if key in values and not _supplied(key, values, given, changed)])
    if remote and not new.mqtt:
        raise InputError("mqtt: cannot be removed over MQTT, which would cut the device off.")
    if remote:
        for key in changed.keys() & values.keys():
            _keep_files(key, values[key])


def _supplied(key: str, values: dict[str, object], given: Collection[str], changed: Collection[str]) -> bool:
    """Naming the file of the stored key again does not show that one knows it."""
    return key in given and (key not in PEM_KEYS or key in changed or is_pem(reveal(values[key])))


def _keep_secrets(inherited: list[str]) -> None:
    if inherited:
        raise InputError(
            f"Stored credentials are not handed to a new broker. Give {' and '.join(inherited)} again in the same "
            "command (set mqtt.url=... mqtt.password=...), or unset them."
        )


def _keep_files(key: str, value: object) -> None:
    if key in PEM_KEYS and not is_pem(reveal(value)):
        raise InputError(f"{key}: over MQTT, send the PEM text itself, not the name of a file.")
    if key == "serial.port" and not SERIAL_DEVICE.fullmatch(str(value)):
        raise InputError(f"{key}: over MQTT, only a serial device such as /dev/ttyGS0 can be named.")
    if isinstance(value, Path) and not (key == "camera.source" and CAMERA_DEVICE.fullmatch(str(value))):
        raise InputError(f"{key}: a file cannot be named over MQTT. Use the serial port or edit the config file.")
