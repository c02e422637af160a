"""Every MQTT topic of one device."""

import re
from typing import NamedTuple


def device_id(name: str) -> str:
    """Raises ValueError unless it fits a topic."""
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}", name):
        raise ValueError("should be 1 to 64 letters, digits, dots, dashes or underscores, such as table-07")
    return name


class Topics(NamedTuple):
    device: str

    @property
    def root(self) -> str:
        return f"catwalk/{self.device}/"

    @property
    def status(self) -> str:
        return self.root + "status"

    @property
    def command(self) -> str:
        return self.root + "command"

    @property
    def reply(self) -> str:
        return self.root + "reply"

    @property
    def discovery(self) -> str:
        """Home Assistant allows no dot here."""
        return f"homeassistant/device/{self.device.replace('.', '_')}/config"

    def event(self, kind: str) -> str:
        return f"{self.root}event/{kind}"
