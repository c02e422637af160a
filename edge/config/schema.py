"""The whole config. Each section is declared by the layer that it sets."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field, field_validator

from edge.camera.settings import CameraSettings
from edge.domains.settings import SceneSettings
from edge.link.evidence.settings import EvidenceSettings
from edge.link.settings import MqttSettings, OutboxSettings, SerialSettings
from edge.link.topics import device_id
from edge.settings import Settings

VERSION = 1


class DeviceSettings(Settings):
    id: Annotated[str, AfterValidator(device_id)] = "catwalk"
    """The device's name in events and MQTT topics. Give each device its own."""
    state_dir: Path = Path("state")
    """The folder for the outbox, evidence and what is learned, relative to the config file."""

    @field_validator("state_dir")
    @classmethod
    def _can_exist(cls, folder: Path) -> Path:
        if "\\" in str(folder) or not str(folder).isprintable():
            raise ValueError("has a backslash or a control character. Write paths with /")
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
