"""`catwalk console`."""

import importlib.util
import secrets
from pathlib import Path
from typing import Any

import click

from edge.camera.settings import Source
from edge.camera.source import open_source
from edge.cli.broker_options import broker_options, to_broker
from edge.cli.options import to_source
from edge.config import edits
from edge.config.load import read_config_text
from edge.config.store import ConfigStore, check_whole
from edge.console.links import KEEPALIVE_S, BrokerLink, Link, LocalLink
from edge.device.device import Device
from edge.errors import InputError
from edge.formats.stored_files import replace_file
from edge.link.tls import reveal

PORT = 8470
HOME = Path("~/.local/share/catwalk")
NEEDED = ("aiohttp", "prometheus_client")
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def require_extra() -> None:
    if not all(map(importlib.util.find_spec, NEEDED)):
        raise InputError("The console needs its extra. In Catwalk's folder, run: pip install '.[console]'")


@click.command()
@broker_options
@click.option("--camera", metavar="SOURCE", callback=to_source, help="Or a camera of this machine's, such as auto.")
@click.option(
    "--state",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="FOLDER",
    help=f"Holds the record, the evidence and the accounts.  [default: {HOME}/console, or {HOME}/camera]",
)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", default=PORT, show_default=True, type=click.IntRange(0, 65535))
@click.option("--tls-certificate", type=FILE, help="The console's own certificate. Needed beyond loopback.")
@click.option("--tls-key", type=FILE, help="Its private key.")
@click.option("--reset-admin", is_flag=True, help="Give the account admin a new password.")
def command(
    camera: Source | None,
    state: Path | None,
    host: str,
    port: int,
    tls_certificate: Path | None,
    tls_key: Path | None,
    reset_admin: bool,
    **mqtt: Any,
) -> None:
    """Serve the control room: the wall, alerts with their evidence, the incident record and table set-up."""
    require_extra()
    from edge.console.server import Door, serve

    if not (camera or mqtt["url"]):
        raise click.UsageError("Give --broker URL, or --camera SOURCE.")
    if camera and click.get_current_context().get_parameter_source("url") is click.core.ParameterSource.COMMANDLINE:
        raise click.UsageError("Give --broker or --camera, not both.")
    folder = state or HOME.expanduser() / ("camera" if camera else "console")

    def link() -> Link:
        name = f"console-{secrets.token_hex(6)}"
        return _own_camera(camera, folder) if camera else BrokerLink(to_broker(name, keepalive_s=KEEPALIVE_S, **mqtt))

    serve(folder, link, Door(host, port, tls_certificate, tls_key), reset_admin=reset_admin)


def _own_camera(source: Source, folder: Path) -> LocalLink:
    """The zones that are drawn go to a config file, which `catwalk run` can use afterwards."""
    with open_source(source):
        pass
    path = folder / "table.toml"
    text = read_config_text(path) if path.exists() else '[device]\nid = "camera"\n'
    check_whole(path, text, str(path))
    named = reveal(source.absolute() if isinstance(source, Path) else source)
    try:
        replace_file(path, edits.edit(ConfigStore(None).check(text, str(path)).text, {"camera.source": named}).encode())
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
    click.echo(f"The camera's config is {path}", err=True)
    store = ConfigStore(path)
    return LocalLink(lambda show: Device(store, show))
