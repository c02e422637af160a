"""`catwalk doctor`."""

from pathlib import Path

import click

from edge.boards.profile import this_board
from edge.config.load import load_config, parse_config
from edge.errors import InputError
from edge.install.probe import examine
from edge.text import printable

SERVICE_STATE = Path("/var/lib/catwalk")
SERVICE_RUNNING = Path("/run/catwalk")


@click.command()
@click.option("--config", "path", type=click.Path(path_type=Path), metavar="FILE", help="The default is the service's.")
def command(path: Path | None) -> None:
    """Check the board, camera, light, focus, frame rate, serial port, broker, clock and disk.

    Exit status 1 means that something needs fixing. For a device that is running, use `catwalk ctl doctor`.
    """
    if SERVICE_RUNNING.exists():
        raise InputError(
            "The service is using the camera and the broker's account. Ask it with `catwalk ctl doctor`, "
            "or stop it first with `sudo systemctl stop catwalk`."
        )
    path = path or (SERVICE_STATE / "catwalk.toml" if SERVICE_STATE.exists() else None)
    config = load_config(path) if path else parse_config("", Path.cwd())
    findings = examine(config, path.absolute().parent if path else Path.cwd(), this_board())
    for name, finding in findings.items():
        verdict = click.style("FAULT", fg="red", bold=True) if finding.fix else click.style("ok   ", fg="green")
        click.echo(
            f"{verdict} {name:<11} {printable(finding.found)}" + (f"\n{'':18}{finding.fix}" if finding.fix else "")
        )
    if any(finding.fix for finding in findings.values()):
        raise SystemExit(1)
