"""The JSON Schemas of the events, the commands and the config, gathered from the models themselves."""

import importlib
import pkgutil
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from edge.config.schema import Config
from edge.envelope import Envelope
from edge.events import Event
from edge.link.commands import COMMANDS

DIALECT = "https://json-schema.org/draft/2020-12/schema"
EMITTERS = ("edge.camera", "edge.objects", "edge.scene", "edge.domains", "edge.link")
Schema = dict[str, Any]


def event_types() -> dict[str, type[Event]]:
    importlib.import_module("edge.stats")
    for layer in EMITTERS:
        for module in pkgutil.walk_packages(importlib.import_module(layer).__path__, f"{layer}."):
            importlib.import_module(module.name)
    types: dict[str, type[Event]] = {}
    for kind in _descendants(Event):
        if kind.__module__.startswith("edge.") and not kind.model_fields["type"].is_required():
            types.setdefault(kind.model_fields["type"].default, kind)
    return dict(sorted(types.items()))


def _descendants(kind: type[Event]) -> Iterator[type[Event]]:
    for child in kind.__subclasses__():
        yield child
        yield from _descendants(child)


def event_schemas() -> dict[str, Schema]:
    """Of each event as it is published: in its envelope, with every field present."""
    envelope = Envelope.model_json_schema()["properties"]
    schemas = {name: _fixed(kind, "type", name) for name, kind in event_types().items()}
    for schema in schemas.values():
        schema["properties"] |= envelope
        schema["required"] = list(schema["properties"])
    return schemas


def command_schemas() -> dict[str, Schema]:
    return {name: _fixed(kind, "command", name) for name, kind in COMMANDS.items()}


def config_schema() -> Schema:
    return {"$schema": DIALECT, **Config.model_json_schema()}


def _fixed(model: type[BaseModel], field: str, value: str) -> Schema:
    schema = {"$schema": DIALECT, **model.model_json_schema(), "title": value}
    schema["properties"][field] = {"const": value}
    schema["required"] = [field, *schema.get("required", [])]
    return schema
