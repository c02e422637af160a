"""`catwalk enrol`."""

from pathlib import Path
from typing import Any

import click

from edge.config.load import read_config_text
from edge.config.schema import Config
from edge.errors import InputError
from edge.formats.toml import parse_settings
from edge.install.accounts import BrokerFiles
from edge.install.backup import back_up
from edge.install.network import Network
from edge.install.revisions import revisions
from edge.install.roster import read_roster
from edge.install.site import Site, new_password
from edge.link.connection import LinkDownError
from edge.link.tls import read_pem
from edge.settings import Settings
from edge.text import printable

FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command()
@click.argument("tables", type=FILE, required=False)
@click.option("--site", "folder", type=FOLDER, default="site", show_default=True)
@click.option("--broker", metavar="URL", help="The address that devices dial: mqtts://HOST:8883.")
@click.option("--ca", type=FILE, help="Who signed the broker's certificate.")
@click.option("--config", type=FILE, help="The config that new tables start from.")
@click.option("--network", type=FILE, help="The network.toml for every card.")
@click.option("--backup", is_flag=True, help="Fetch each device's present config, zones included.")
@click.option("--overwrite", metavar="ID", multiple=True, help="With --backup: even if this table loses its set-up.")
@click.option("--restore", type=FILE, multiple=True, help="Go back to a config from the site's folder `earlier`.")
@click.option("--replace", metavar="ID", multiple=True, help="Make the card for a new unit, and lock the old one out.")
@click.option("--remove", metavar="ID", multiple=True, help="Take a table's account away.")
@click.option("--install", type=FOLDER, help="Add the site's accounts to the passwords and acl in this folder.")
def command(folder: Path, install: Path | None, **asked: Any) -> None:
    """Turn TABLES, a CSV list, into the broker's passwords and ACL and the files for each card.

    TABLES has a column `id`, and may have `address` and any config key. Run it again to add tables: known ones keep
    their passwords.
    """
    _check_usage(install, asked)
    site = Site.load(folder)
    if install:
        _install(site, folder, install)
        return
    before = site.model_copy(deep=True)
    _update(site, asked)
    if asked["tables"]:
        _enrol(site, asked["tables"], _checked(asked["config"], Config) or "")
    missed = _back_up(site, folder, asked["overwrite"]) if asked["backup"] else []
    for file in asked["restore"]:
        _restore(site, file)
    for name in asked["replace"]:
        site.table(name).password = new_password()
    for name in asked["remove"]:
        site.remove(name)
    _save(before, site, folder)
    if missed:
        raise click.ClickException(f"Not backed up: {', '.join(missed)}. Their earlier configs are kept.")


def _check_usage(install: Path | None, asked: dict[str, Any]) -> None:
    if install and any(asked.values()):
        raise click.UsageError("--install goes alone, with --site if need be. Make the other changes first.")
    if not (install or any(asked[job] for job in ("tables", "backup", "restore", "replace", "remove"))):
        raise click.UsageError("Give a list of tables, --backup, --restore, --replace, --remove or --install.")
    if asked["config"] and not asked["tables"]:
        raise click.UsageError("--config is for the new tables in a list. Give the list too.")
    if asked["overwrite"] and not asked["backup"]:
        raise click.UsageError("--overwrite goes with --backup.")


def _note(text: str) -> None:
    click.echo(printable(text), err=True)


def _checked(path: Path | None, model: type[Settings]) -> str | None:
    if not path:
        return None
    parse_settings(text := read_config_text(path), model, str(path))
    return text


def _update(site: Site, asked: dict[str, Any]) -> None:
    if not (asked["broker"] or site.broker):
        raise click.UsageError("This is a new site, so give --broker. For one that exists, give its folder as --site.")
    site.ca = read_pem("--ca", str(asked["ca"]), Path.cwd()) if asked["ca"] else site.ca
    site.broker = asked["broker"] or site.broker
    site.network = _checked(asked["network"], Network) or site.network
    if site.network and parse_settings(site.network, Network, "--network").address:
        raise InputError("--network would give every card one address. Put the addresses in a column of the list.")
    site.login()


def _enrol(site: Site, path: Path, template: str) -> None:
    roster = read_roster(path)
    if template and (known := sum(row.id in site.tables for row in roster.rows)):
        _note(f"--config is only for new tables. Those that are known keep their own: {known}.")
    for row in roster.rows:
        site.enrol(row, template)
    if roster.ignored:
        _note(f"Columns that set nothing: {', '.join(roster.ignored)}.")


def _back_up(site: Site, folder: Path, overwrite: tuple[str, ...]) -> list[str]:
    """Returns the tables that were missed."""
    missed = []
    for name in overwrite:
        site.table(name)
    for name in site.tables:
        try:
            if pending := back_up(site, name, folder, overwrite=name in overwrite):
                _note(f"{name}: the device differs from the list, whose values are kept: {'; '.join(pending)}.")
        except (LinkDownError, InputError) as error:
            _note(f"{name}: {error}")
            missed.append(name)
    return missed


def _restore(site: Site, file: Path) -> None:
    name = parse_settings(text := read_config_text(file), Config, str(file)).device.id
    if name not in site.tables:
        raise InputError(f"{file} is the config of {name}, which is not enrolled. Enrol it first.")
    site.tables[name].config, site.tables[name].listed = site.adopted(name, text, {}), {}


def _save(before: Site, site: Site, folder: Path) -> None:
    revised = list(revisions(before, site, folder))
    try:
        site.save(folder, {name: text for revision in revised for name, text in revision.earlier.items()})
    except OSError as error:
        raise InputError(f"Cannot write in {folder}: {error.strerror}.") from None
    for name, news, earlier in revised:
        click.echo(printable(f"{name}: {news}." + "".join(f" It was as in {folder / file}." for file in earlier)))
    shared = [name for name in ("broker", "ca", "network") if getattr(before, name) != getattr(site, name)]
    if before.tables and shared:
        click.echo(f"Every card has the new --{' and --'.join(shared)}.")
    click.echo(f"Tables: {len(site.tables)}. Copy {folder}/cards/ID/* to the boot partition of each card.")
    if site.passwords != before.passwords:
        click.echo(f"For the broker: catwalk enrol --site {folder} --install /etc/mosquitto, as root, and reload it.")


def _install(site: Site, folder: Path, target: Path) -> None:
    if not site.broker:
        raise InputError(f"There is no site in {folder}. Give its folder as --site.")
    present = BrokerFiles.read(target)
    merged = site.broker_files(folder).over(present, site.passwords, site.removed)
    try:
        merged.install(target)
    except OSError as error:
        raise InputError(f"Cannot update {error.filename}: {error.strerror}.") from None
    old, new = present.accounts, merged.accounts
    outcomes = {
        "Added": [name for name in new if name not in old],
        "Given the site's password": [name for name in old if new.get(name, old[name]) != old[name]],
        "Removed": [name for name in old if name not in new],
        "Not the site's, and kept": sorted(old.keys() & new.keys() - site.passwords.keys()),
    }
    for outcome, names in outcomes.items():
        if names:
            click.echo(printable(f"{outcome}: {', '.join(names)}."))
    click.echo("Now reload the broker: systemctl reload mosquitto")
