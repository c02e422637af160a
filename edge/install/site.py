"""A site: the accounts and configs of its tables, from which the broker's files and each card's are written."""

import base64
import hashlib
import secrets
import shutil
import tomllib
from pathlib import Path
from typing import Any, Literal, Self

import tomlkit
from pydantic import BaseModel, Field, ValidationError

from edge.config import edits
from edge.config.schema import Config
from edge.errors import InputError
from edge.formats.toml import parse_settings
from edge.install.network import Network
from edge.install.roster import LOGIN, ROLES, Row
from edge.link.topics import Topics
from edge.storage import write_atomically

ACL = Path(__file__).with_name("acl")
HASH_ROUNDS = 101
"""Mosquitto's own number. These passwords are too long to guess, however fast the hash."""


def new_password() -> str:
    return secrets.token_hex(16)


def password_line(user: str, password: str) -> str:
    salt = secrets.token_bytes(12)
    parts = (salt, hashlib.pbkdf2_hmac("sha512", password.encode(), salt, HASH_ROUNDS))
    return f"{user}:$7${HASH_ROUNDS}${'$'.join(base64.b64encode(part).decode() for part in parts)}\n"


class Table(BaseModel):
    password: str = Field(default_factory=new_password)
    config: str = ""
    """As last enrolled or backed up."""
    address: str | None = None


class Site(BaseModel):
    version: Literal[1] = 1
    broker: str = ""
    ca: str | None = None
    network: str | None = None
    accounts: dict[str, str] = Field(default_factory=lambda: {role: new_password() for role in ROLES})
    tables: dict[str, Table] = {}

    @classmethod
    def load(cls, folder: Path) -> Self:
        file = folder / "site.json"
        try:
            return cls.model_validate_json(file.read_bytes()) if file.exists() else cls()
        except ValidationError:
            raise InputError(f"{file} is damaged, or was written by a newer Catwalk.") from None

    def table(self, name: str) -> Table:
        if name not in self.tables:
            raise InputError(f"No table called {name} is enrolled here.")
        return self.tables[name]

    def enrol(self, row: Row, template: str) -> None:
        """A table that is known keeps its password, and its config but for the row's keys."""
        try:
            if twin := next((name for name in self.tables if name != row.id and name.lower() == row.id.lower()), None):
                raise InputError(f"{row.id} is already enrolled as {twin}.")
            table = self.tables.setdefault(row.id, Table(config=template))
            table.config = edits.edit(table.config, {**row.values, **self._identity(row.id)})
            table.address = row.address or table.address
            self._card(row.id)
        except InputError as error:
            raise InputError(f"{row.place}: {error}") from None

    def remember(self, name: str, shown: dict[str, Any]) -> None:
        """`shown` is a device's answer to `get`, in which secrets are hidden."""
        table = self.table(name)
        kept = {"device.state_dir": None, **self._identity(name)}
        if str(edits.look_up(shown, "camera.source")).startswith("rtsp:"):
            kept["camera.source"] = _address_of_camera(table.config, shown["camera"]["source"])
        table.config = edits.edit(tomlkit.dumps(shown), kept)

    def _identity(self, name: str) -> dict[str, Any]:
        login = {"mqtt.url": self.broker, "mqtt.password": self.tables[name].password, "mqtt.ca": self.ca}
        return {"device.id": name, **dict.fromkeys(LOGIN), **login}

    def _card(self, name: str) -> dict[str, str]:
        table = self.tables[name]
        files = {"catwalk.toml": edits.edit(table.config, self._identity(name))}
        if self.network or table.address:
            network = tomllib.loads(self.network or "") | ({"address": table.address} if table.address else {})
            files["network.toml"] = tomlkit.dumps(network)
            parse_settings(files["network.toml"], Network, "its network.toml")
        return files

    def save(self, folder: Path) -> None:
        """Raises InputError before anything is written, or OSError."""
        files = {"site.json": self.model_dump_json(indent=1), **self._broker_files()}
        files |= {f"cards/{name}/{file}": text for name in self.tables for file, text in self._card(name).items()}
        files |= {f"{role}.password": password + "\n" for role, password in self.accounts.items()}
        for name, text in files.items():
            write_atomically(folder / name, text.encode())

    def remove(self, name: str, folder: Path) -> None:
        self.table(name)
        del self.tables[name]
        shutil.rmtree(folder / "cards" / name, ignore_errors=True)

    def _broker_files(self) -> dict[str, str]:
        passwords = self.accounts | {name: table.password for name, table in self.tables.items()}
        # Home Assistant allows no dot in an id, so the ACL's pattern misses such a device's discovery topic.
        dotted = (f"\nuser {name}\ntopic write {Topics(name).discovery}\n" for name in self.tables if "." in name)
        return {
            "broker/passwords": "".join(password_line(*account) for account in passwords.items()),
            "broker/acl": ACL.read_text() + "".join(dotted),
        }


def _address_of_camera(config: str, shown: str) -> str:
    """A device never gives away a network camera's whole address, so it has to be known here."""
    known = edits.look_up(edits.shown(parse_settings(config, Config, "config")), "camera.source")
    if known != shown:
        raise InputError("its camera's address is secret: put it in the list, in a column camera.source")
    return str(tomllib.loads(config)["camera"]["source"])
