"""The config sections of the link: broker, serial port and outbox."""

import ipaddress
from typing import Annotated, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, SecretStr, model_validator

from edge.settings import Settings

DEFAULT_PORTS = {"mqtt": 1883, "mqtts": 8883}
PEM_KEYS = ("mqtt.ca", "mqtt.certificate", "mqtt.key")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def broker_address(url: str) -> str:
    """Raises ValueError."""
    if "@" in url:
        raise ValueError("put the user and the password in mqtt.username and mqtt.password, not in the address")
    address = urlsplit(url)
    extras = address.path.strip("/") or address.query or address.fragment or any(map(str.isspace, url))
    if address.scheme not in DEFAULT_PORTS or not address.hostname or address.port == 0 or extras:
        raise ValueError("should look like mqtts://broker.example:8883")
    address.hostname.encode("idna")  # Raises what the socket would raise later.
    return url


class MqttSettings(Settings):
    url: Annotated[str, Field(max_length=300), AfterValidator(broker_address)]
    """The broker: `mqtts://host[:port]`, or `mqtt://host[:port]` without TLS."""
    username: Annotated[str, Field(min_length=1, max_length=256)] | None = None
    """The default is the device's id, when there is a password."""
    password: Annotated[SecretStr, Field(max_length=4096)] | None = None
    """Never shown in a reply, an event or a log."""
    ca: str | None = None
    """Who signed the broker's certificate: a PEM file, or the PEM text itself. The default is the system's list."""
    certificate: str | None = None
    """The device's own certificate: a PEM file, or the PEM text itself."""
    key: SecretStr | None = None
    """The unencrypted private key of `certificate`: a PEM file, or the PEM text itself."""
    allow_cleartext: bool = False
    """Allows `mqtt://` to a broker on another machine, where anyone on the network can read the password."""
    keepalive_s: Annotated[int, Field(ge=1, le=600)] = 15
    """A broker that has gone silent is noticed after twice this time."""
    heartbeat_s: Annotated[float, Field(ge=1, le=86_400)] = 60
    """Seconds between `heartbeat` events."""
    home_assistant: bool = False
    """Announces the device to Home Assistant."""

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""

    @property
    def port(self) -> int:
        address = urlsplit(self.url)
        return address.port or DEFAULT_PORTS[address.scheme]

    @property
    def tls(self) -> bool:
        return urlsplit(self.url).scheme == "mqtts"

    @model_validator(mode="after")
    def _is_safe(self) -> Self:
        if not (self.tls or self.allow_cleartext or is_loopback(self.host)):
            raise ValueError("mqtt:// to another machine is not encrypted: use mqtts://, or set mqtt.allow_cleartext")
        if (self.certificate is None) != (self.key is None):
            raise ValueError("mqtt.certificate and mqtt.key go together")
        if not self.tls and (self.ca or self.certificate):
            raise ValueError("certificates need an mqtts:// address")
        return self


class SerialSettings(Settings):
    port: Annotated[str, Field(min_length=1, max_length=256)]
    """The port that takes commands, such as `/dev/ttyGS0`."""
    baud: Annotated[int, Field(ge=1200, le=4_000_000)] = 115_200
    """With 8 data bits, no parity and 1 stop bit."""


class OutboxSettings(Settings):
    quota_mb: Annotated[float, Field(ge=0.01, le=100_000)] = 64
    """Room for events that wait for the broker, and for delivered alerts that may be asked for again."""
