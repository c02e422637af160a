"""network.toml, and the files for systemd-networkd and wpa_supplicant that it becomes."""

import hashlib
import re
import unicodedata
from ipaddress import IPv4Address
from pathlib import Path
from typing import Annotated, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    IPvAnyAddress,
    IPvAnyInterface,
    SecretStr,
    field_validator,
    model_validator,
)

from edge.settings import Settings
from edge.storage import write_atomically

Host = Annotated[str, Field(pattern=r"^[A-Za-z0-9.:-]+$", max_length=253)]
Domain = Annotated[str, Field(pattern=r"^([A-Za-z0-9_-]{1,63}\.)*[A-Za-z0-9_-]{1,63}\.?$", max_length=253)]
OneOrMore = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)


def _country(code: str) -> str:
    if not re.fullmatch("[A-Za-z]{2}", code):
        raise ValueError('should be two letters, such as "GB"')
    return {"UK": "GB"}.get(code.upper(), code.upper())


class Wifi(Settings):
    name: str
    password: Annotated[SecretStr, Field(min_length=8, max_length=63)] | None = None
    country: Annotated[str, AfterValidator(_country)]

    @field_validator("name", "password", mode="before")
    @classmethod
    def _as_typed(cls, text: object) -> object:
        """The radio compares bytes, so what merely looks the same would never connect."""
        if isinstance(text, str) and re.search("[\0-\x1f\u00a0\u200b\ufeff]", text):
            raise ValueError("has an invisible character. Type it again, in 'single quotes' if it has a backslash")
        return unicodedata.normalize("NFC", text) if isinstance(text, str) else text

    @field_validator("name")
    @classmethod
    def _is_an_ssid(cls, name: str) -> str:
        if not 0 < len(name.encode()) <= 32:
            raise ValueError("should be 1 to 32 bytes long")
        return name

    def supplicant(self) -> str:
        """In hexadecimal, so that no character of a name or a password can mean anything else."""
        name, login = self.name.encode(), "key_mgmt=NONE"
        if self.password:
            key = hashlib.pbkdf2_hmac("sha1", self.password.get_secret_value().encode(), name, 4096, 32)
            login = f"psk={key.hex()}"
        return f"country={self.country}\nnetwork={{\n\tssid={name.hex()}\n\tscan_ssid=1\n\t{login}\n}}\n"


class Network(Settings):
    version: Annotated[int, Field(ge=1, le=1)] = 1
    address: IPvAnyInterface | None = None
    gateway: IPvAnyAddress | None = None
    dns: Annotated[tuple[IPvAnyAddress, ...], OneOrMore] = ()
    domain: Annotated[tuple[Domain, ...], OneOrMore] = ()
    """Where short names are looked up."""
    ntp: Annotated[tuple[Host, ...], OneOrMore] = ()
    wifi: Wifi | None = None

    @model_validator(mode="after")
    def _can_reach_others(self) -> Self:
        if self.address and self.address.network.num_addresses == 1:
            raise ValueError('address needs the size of the network, as in "10.0.0.7/24"')
        if isinstance(self.gateway, IPv4Address) and self.address and self.gateway not in self.address.network:
            raise ValueError("gateway is outside the network of address")
        return self

    def networkd(self) -> str:
        values = {
            "Address": (self.address,),
            "Gateway": (self.gateway,),
            "DNS": self.dns,
            "Domains": self.domain,
            "NTP": self.ntp,
        }
        lines = [f"{key}={value}" for key, given in values.items() for value in given if value]
        match, dhcp = "wlan" if self.wifi else "ether", "no" if self.address else "ipv4"
        return "\n".join(["[Match]", f"Type={match}", "[Network]", f"DHCP={dhcp}", *lines, ""])

    def save(self, folder: Path) -> None:
        write_atomically(folder / "10-site.network", self.networkd().encode())
        (folder / "10-site.network").chmod(0o644)  # networkd is a user of its own.
        if self.wifi:
            write_atomically(folder / "wifi.conf", self.wifi.supplicant().encode())
        else:
            (folder / "wifi.conf").unlink(missing_ok=True)
