"""`catwalk doctor`."""

from pathlib import Path

import click

from edge.boards.profile import this_board
from edge.config.load import load_config, parse_config
from edge.device.checks import Finding
from edge.errors import InputError
from edge.install import service
from edge.install.probe import examine, examine_as_service
from edge.text import printable


@click.command()
@click.option("--config", "path", type=click.Path(path_type=Path), metavar="FILE", help="The default is the service's.")
def command(path: Path | None) -> None:
    """Check the board, camera, light, focus, frame rate, serial port, broker, clock and disk.

    The service's config is tried as the service's user and within its limits.

    Exit status 1 means that something needs fixing. For a device that is running, use `catwalk ctl doctor`.
    """
    if service.RUNNING.exists():
        raise InputError(
            "The service is using the camera and the broker's account. Ask it with `catwalk ctl doctor`, "
            "or stop it first with `sudo systemctl stop catwalk`."
        )
    findings = _examine(path or (service.CONFIG if service.CONFIG.parent.exists() else None))
    for name, finding in findings.items():
        verdict = click.style("FAULT", fg="red", bold=True) if finding.fix else click.style("ok   ", fg="green")
        click.echo(
            f"{verdict} {name:<11} {printable(finding.found)}" + (f"\n{'':18}{finding.fix}" if finding.fix else "")
        )
    if any(finding.fix for finding in findings.values()):
        raise SystemExit(1)


def _examine(path: Path | None) -> dict[str, Finding]:
    if service.is_installed():
        if path and path.resolve() == service.CONFIG.resolve():
            return examine_as_service(service.CONFIG)
        click.echo(f"Only {service.CONFIG} is tried within the service's limits. This runs with your rights.", err=True)
    config = load_config(path) if path else parse_config("", Path.cwd())
    return examine(config, path.absolute().parent if path else Path.cwd(), this_board())
