"""Saves a running device's config in its site."""

import secrets
from contextlib import closing
from pathlib import Path

import tomlkit

from edge.config import edits
from edge.errors import InputError
from edge.install.revisions import changes, loses_set_up, set_up
from edge.install.site import Site, config_of
from edge.link.connection import Broker
from edge.link.remote import MqttRemote

REPLY_S = 5.0


def back_up(site: Site, name: str, folder: Path, *, overwrite: bool) -> list[str]:
    """Returns what the device has yet to be given from the list. Raises LinkDownError or InputError."""
    table, shown = site.table(name), tomlkit.dumps(_fetch(site, name))
    saved, present = config_of(table.config), config_of(shown)
    if loses_set_up(saved, present) and not overwrite:
        raise InputError(
            f"the device is {set_up(present)}, but the saved config is {set_up(saved)}. "
            f"Give it to the device with catwalk ctl --device {name} push {folder}/cards/{name}/catwalk.toml, "
            f"or give it up with --overwrite {name}."
        )
    table.config = site.adopted(name, shown, table.listed)
    # Masked on both sides, since the device's secrets are not known.
    differing = changes(present, config_of(tomlkit.dumps(edits.shown(config_of(table.config)))))
    return [text for key, text in differing.items() if key in table.listed]


def _fetch(site: Site, name: str) -> edits.Table:
    with closing(MqttRemote(Broker.of(site.login(), f"enrol-{secrets.token_hex(6)}"), name, REPLY_S)) as remote:
        state = remote.demand({"command": "status"})["config"]
        if state["mode"] == "safe":
            raise InputError("it is in safe mode, with only part of its config")
        if (state["last_change"] or {}).get("outcome") == "trial":
            raise InputError("a change to its config is still on trial")
        config: edits.Table = remote.demand({"command": "get"})["config"]
    return config
