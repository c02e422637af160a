"""The whole config. Each section is declared by the layer that it sets."""

import re
from pathlib import Path
from typing import Annotated

from pydantic import Field, field_validator

from edge.camera.settings import CameraSettings
from edge.domains.settings import SceneSettings
from edge.link.evidence.settings import EvidenceSettings
from edge.link.settings import MqttSettings, OutboxSettings, SerialSettings
from edge.settings import Settings

VERSION = 1


class DeviceSettings(Settings):
    id: str = "catwalk"
    """The device's name in events and MQTT topics. Give each device its own."""
    state_dir: Path = Path("state")
    """The folder for the outbox, evidence and what is learned, relative to the config file."""

    @field_validator("id")
    @classmethod
    def _fits_a_topic(cls, name: str) -> str:
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}", name):
            raise ValueError("should be 1 to 64 letters, digits, dots, dashes or underscores, such as table-07")
        return name

    @field_validator("state_dir")
    @classmethod
    def _can_exist(cls, folder: Path) -> Path:
        if not str(folder).isprintable():
            raise ValueError("has a control character. Write paths with /, not \\")
        return folder


class Config(Settings):
    version: Annotated[int, Field(ge=1, le=VERSION)] = VERSION
    """The version of this file's format."""
    device: DeviceSettings = DeviceSettings()
    camera: CameraSettings = CameraSettings()
    scene: SceneSettings = SceneSettings()
    mqtt: MqttSettings | None = None
    """Without this section there is no broker."""
    serial: SerialSettings | None = None
    """Without this section no serial port is opened."""
    outbox: OutboxSettings = OutboxSettings()
    evidence: EvidenceSettings = EvidenceSettings()
