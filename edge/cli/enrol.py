"""`catwalk enrol`."""

import secrets
from contextlib import closing
from pathlib import Path

import click

from edge.config.load import read_config_text
from edge.config.schema import Config
from edge.errors import InputError
from edge.formats.toml import parse_settings
from edge.install.network import Network
from edge.install.roster import read_roster
from edge.install.site import Site, new_password
from edge.link.connection import Broker, LinkDownError
from edge.link.remote import MqttRemote
from edge.link.settings import MqttSettings
from edge.link.tls import read_pem
from edge.settings import Settings
from edge.text import printable

FILE = click.Path(dir_okay=False, path_type=Path)
REPLY_S = 5.0


@click.command()
@click.argument("tables", type=FILE, required=False)
@click.option("--site", "folder", type=click.Path(file_okay=False, path_type=Path), default="site", show_default=True)
@click.option("--broker", metavar="URL", help="The address that devices dial: mqtts://HOST:8883.")
@click.option("--ca", type=FILE, help="Who signed the broker's certificate.")
@click.option("--config", type=FILE, help="The config that new tables start from.")
@click.option("--network", type=FILE, help="The network.toml for every card.")
@click.option("--backup", is_flag=True, help="Fetch each device's present config, zones included.")
@click.option("--replace", metavar="ID", help="Make the card for a unit that replaces this one, and lock the old out.")
@click.option("--remove", metavar="ID", help="Take a table's account away.")
def command(
    tables: Path | None, folder: Path, backup: bool, replace: str | None, remove: str | None, **given: Path | str | None
) -> None:
    """Turn TABLES, a CSV list, into the broker's passwords and ACL and the files for each card.

    TABLES has a column `id`, and may have `address` and any config key. Run it again to add tables: known ones keep
    their passwords.
    """
    if not (tables or backup or replace or remove):
        raise click.UsageError("Give a list of tables, --backup, --replace or --remove.")
    site = Site.load(folder)
    _update(site, given)
    if tables:
        _enrol(site, tables, _checked(given["config"], Config) or "")
    missed = [name for name in site.tables if not _back_up(site, name)] if backup else []
    if replace:
        site.table(replace).password = new_password()
    if remove:
        site.remove(remove, folder)
    _save(site, folder, accounts_changed=bool(tables or replace or remove))
    if missed:
        raise click.ClickException(f"Not backed up: {', '.join(missed)}. Their earlier configs are kept.")


def _checked(path: Path | str | None, model: type[Settings]) -> str | None:
    if not path:
        return None
    parse_settings(text := read_config_text(Path(path)), model, str(path))
    return text


def _update(site: Site, given: dict[str, Path | str | None]) -> None:
    site.broker = str(given["broker"] or site.broker)
    site.ca = read_pem("--ca", str(given["ca"]), Path.cwd()) if given["ca"] else site.ca
    site.network = _checked(given["network"], Network) or site.network
    if not site.broker:
        raise click.UsageError("This is a new site, so give --broker. For one that exists, give its folder as --site.")
    if site.network and parse_settings(site.network, Network, "--network").address:
        raise InputError("--network would give every card one address. Put the addresses in a column of the list.")


def _enrol(site: Site, path: Path, template: str) -> None:
    roster = read_roster(path)
    for row in roster.rows:
        site.enrol(row, template)
    if roster.ignored:
        click.echo(printable(f"Columns that set nothing: {', '.join(roster.ignored)}."), err=True)


def _back_up(site: Site, name: str) -> bool:
    # A site has an mqtt:// address only if its tables' configs allow that.
    admin = {"username": "admin", "password": site.accounts["admin"], "allow_cleartext": True}
    login = MqttSettings.model_validate({"url": site.broker, "ca": site.ca, **admin})
    broker = Broker.of(login, f"enrol-{secrets.token_hex(6)}")
    try:
        with closing(MqttRemote(broker, name, REPLY_S)) as remote:
            if remote.demand({"command": "status"})["config"]["mode"] == "safe":
                raise InputError("it is in safe mode, with only part of its config")
            site.remember(name, remote.demand({"command": "get"})["config"])
    except (LinkDownError, InputError) as error:
        click.echo(printable(f"{name}: {error}"), err=True)
        return False
    return True


def _save(site: Site, folder: Path, accounts_changed: bool) -> None:
    try:
        site.save(folder)
    except OSError as error:
        raise InputError(f"Cannot write in {folder}: {error.strerror}.") from None
    click.echo(f"Tables: {len(site.tables)}. Copy {folder}/cards/ID/* to the boot partition of each card.")
    if accounts_changed:
        click.echo(f"Install {folder}/broker/* in /etc/mosquitto, owned by mosquitto, and reload the broker.")
