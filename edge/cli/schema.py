"""`catwalk schema`."""

import json

import click

from edge.errors import InputError
from edge.schemas import Schema, command_schemas, config_schema, event_schemas

PARTS = {"events": event_schemas, "commands": command_schemas, "config": config_schema}


@click.command()
@click.argument("part", type=click.Choice(list(PARTS)), required=False)
@click.argument("name", required=False)
def command(part: str | None, name: str | None) -> None:
    """Print the JSON Schemas: all of them, one part, or one event or command, as in `catwalk schema events alert`."""
    schemas: Schema = PARTS[part]() if part else {part: gather() for part, gather in PARTS.items()}
    if name and part == "config":
        raise InputError("The config has one schema, so it takes no name.")
    if name and name not in schemas:
        raise InputError(f"The {part} are: {', '.join(schemas)}.")
    click.echo(json.dumps(schemas[name] if name else schemas, indent=2))
