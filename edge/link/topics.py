"""Every MQTT topic of one device."""

from typing import NamedTuple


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
