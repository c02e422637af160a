"""`catwalk check`."""

from pathlib import Path

import click

from edge.camera.settings import source_name
from edge.config.certificates import check_certificates
from edge.config.load import load_config, read_config_text
from edge.config.masks import refuse_masks
from edge.config.store import check_whole
from edge.text import printable


@click.command()
@click.option(
    "--config", "path", type=click.Path(path_type=Path), metavar="FILE", required=True, help="The config file."
)
def command(path: Path) -> None:
    """Validate a config, without touching a camera or a broker."""
    config = load_config(path)
    check_whole(path, read_config_text(path), str(path))
    refuse_masks(config)
    check_certificates(config, path.absolute().parent)
    summary = {
        "device": config.device.id,
        "camera": source_name(config.camera.source),
        "scene": f"{config.scene.domain}, {len(config.scene.zones)} zones",
        "broker": config.mqtt.url if config.mqtt else "none",
        "serial": config.serial.port if config.serial else "none",
        "state": config.device.state_dir,
    }
    for line in [f"{path} is valid.", *(f"  {name:<7} {value}" for name, value in summary.items())]:
        click.echo(printable(line))
