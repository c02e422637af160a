"""Options that several commands take."""

from pathlib import Path

import click

from edge.camera.settings import Source, parse_source
from edge.config.load import load_config, parse_config
from edge.config.schema import Config


def _config(ctx: click.Context, param: click.Parameter, path: Path | None) -> Config:
    return load_config(path) if path else parse_config("", Path.cwd())


def as_source(text: str) -> Source:
    try:
        return parse_source(text)
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


def to_source(ctx: click.Context, param: click.Parameter, text: str | None) -> Source | None:
    """A click callback."""
    return None if text is None else as_source(text)


config_option = click.option(
    "--config", type=click.Path(path_type=Path), metavar="FILE", callback=_config, help="The config file."
)
"""Gives the command a Config: the defaults, when no file is named."""
