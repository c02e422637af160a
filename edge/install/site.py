"""A site: the accounts and configs of its tables, from which the broker's files and each card's are written."""

import secrets
import shutil
import tomllib
from pathlib import Path
from typing import Any, Literal, Self

import tomlkit
from pydantic import BaseModel, Field, ValidationError

from edge.config import edits
from edge.config.masks import behind_masks, masked_keys, refuse_masks
from edge.config.schema import Config
from edge.errors import InputError
from edge.formats.stored import parse_stored, read_stored
from edge.formats.toml import parse_settings
from edge.install.accounts import BrokerFiles
from edge.install.network import Network
from edge.install.roster import LOGIN, ROLES, Row
from edge.link.settings import MqttSettings
from edge.mistakes import mistakes
from edge.storage import write_atomically

MAX_BYTES = 256 << 20
"""Room for the most tables that a list may have, each with 50 kB of config."""


def new_password() -> str:
    return secrets.token_hex(16)


def config_of(text: str) -> Config:
    return parse_settings(text, Config, "its config")


class Table(BaseModel):
    password: str = Field(default_factory=new_password)
    config: str = ""
    """As last enrolled or backed up."""
    address: str | None = None
    listed: dict[str, Any] = {}
    """The values in its row of the list, which a backup does not undo."""


class Site(BaseModel):
    version: Literal[1, 2] = 2
    """Version 1 lacks `listed` and `removed`."""
    broker: str = ""
    ca: str | None = None
    network: str | None = None
    accounts: dict[str, str] = Field(default_factory=lambda: {role: new_password() for role in ROLES})
    tables: dict[str, Table] = {}
    removed: list[str] = []
    """Tables that were taken away, whose lines in a password file are therefore not somebody else's."""

    @classmethod
    def load(cls, folder: Path) -> Self:
        file = folder / "site.json"
        if not file.exists() and (folder / "cards").exists():
            raise InputError(f"{file} is missing, and a new one would lock every table out. Put your copy back.")
        return read_stored(file, lambda data: parse_stored(data, cls, "site"), MAX_BYTES) if file.exists() else cls()

    @property
    def passwords(self) -> dict[str, str]:
        return self.accounts | {name: table.password for name, table in self.tables.items()}

    def login(self) -> MqttSettings:
        """As admin. Raises InputError."""
        # A site has an mqtt:// address only if its tables' configs allow that.
        admin = {"username": "admin", "password": self.accounts["admin"], "allow_cleartext": True}
        try:
            return MqttSettings.model_validate({"url": self.broker, "ca": self.ca, **admin})
        except ValidationError as error:
            raise InputError(f"--broker: {mistakes(error, MqttSettings)[0].problem}.") from None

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
            table.address, table.listed = row.address or table.address, row.values
            self.removed = [name for name in self.removed if name != row.id]
            refuse_masks(config_of(self._card(row.id)["catwalk.toml"]))
        except InputError as error:
            raise InputError(f"{row.place}: {error}") from None

    def adopted(self, name: str, text: str, values: dict[str, Any]) -> str:
        """A config whose secrets are masked, made whole as this table's, with `values` set. Raises InputError."""
        saved = self.table(name).config
        kept = behind_masks(config_of(text), saved, config_of(saved))
        text = edits.edit(text, {**kept, **values, "device.state_dir": None, **self._identity(name)})
        if masked_keys(config_of(text)):
            raise InputError("its camera's address is secret: put it in the list, in a column camera.source")
        return text

    def remove(self, name: str) -> None:
        self.table(name)
        del self.tables[name]
        self.removed.append(name)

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

    def broker_files(self, folder: Path) -> BrokerFiles:
        """With whatever has been added to them in the site's folder. Raises InputError."""
        return BrokerFiles.of(self.passwords).over(BrokerFiles.read(folder / "broker"), self.passwords, self.removed)

    def _files(self, folder: Path) -> dict[str, str]:
        files = {"site.json": self.model_copy(update={"version": 2}).model_dump_json(indent=1)}
        files |= {f"broker/{name}": text for name, text in self.broker_files(folder)._asdict().items()}
        files |= {f"cards/{name}/{file}": text for name in self.tables for file, text in self._card(name).items()}
        return files | {f"{role}.password": password + "\n" for role, password in self.accounts.items()}

    def save(self, folder: Path, earlier: dict[str, str]) -> None:
        """`earlier` are more files, which are written first. Raises InputError before any is, or OSError."""
        for name, text in (earlier | self._files(folder)).items():
            write_atomically(folder / name, text.encode())
        for name in self.removed:
            shutil.rmtree(folder / "cards" / name, ignore_errors=True)
