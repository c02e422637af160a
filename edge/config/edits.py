"""Changes to a config's text that leave its comments and layout alone, and views of a config without secrets."""

import copy
import tomllib
from collections.abc import Iterator, MutableMapping
from contextlib import suppress
from typing import Any, get_args, get_origin

import tomlkit
from pydantic import BaseModel, SecretStr, ValidationError
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import AoT

from edge.config.schema import Config
from edge.errors import InputError
from edge.formats.toml_lines import MAX_NESTING
from edge.mistakes import mistakes, sections

HIDDEN = "**********"
"""As pydantic shows a secret."""
SECRETS = ("mqtt.password", "mqtt.key")
MAX_AUDITED_LENGTH = 80
Table = dict[str, Any]


def shown(config: Config) -> Table:
    """Every setting, defaults included, as JSON values with no secret among them."""
    table = config.model_dump(mode="json", exclude_none=True)
    for key, value in table.get("mqtt", {}).items():
        if "PRIVATE KEY" in str(value):  # People keep a certificate and its key in one file.
            table["mqtt"][key] = HIDDEN
    return table


def look_up(table: Table, key: str) -> Any:
    """The value at a dotted key, or None."""
    found: Any = table
    for name in key.split("."):
        found = found.get(name) if isinstance(found, dict) else None
    return found


def settings_of(section: BaseModel, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each dotted key with its real value."""
    for name, value in section:
        if isinstance(value, BaseModel):
            yield from settings_of(value, f"{prefix}{name}.")
        elif value is not None:
            yield prefix + name, value


def differences(old: Config, new: Config) -> dict[str, Any]:
    """The keys that differ, each with a short public form of its new value."""
    before, after, public = dict(settings_of(old)), dict(settings_of(new)), shown(new)
    return {key: _brief(look_up(public, key)) for key in before | after if before.get(key) != after.get(key)}


def _brief(value: Any) -> Any:
    if isinstance(value, list | dict):
        return f"({len(value)} items)"
    return f"({len(value)} characters)" if isinstance(value, str) and len(value) > MAX_AUDITED_LENGTH else value


def annotation_of(key: str) -> object:
    """The type of a dotted key, or None if there is no such key."""
    annotation: object = Config
    for name in key.split("."):
        fields = next((section.model_fields for section in sections(annotation)), {})
        annotation = fields[name].annotation if name in fields else None
    return annotation


def is_text(key: str) -> bool:
    return _takes_text(annotation_of(key))


def is_public(key: str) -> bool:
    """Whether it is a single key whose value may be shown as it is typed. A misspelt key may have meant a secret."""
    annotation = annotation_of(key)
    is_section = any(sections(annotation)) and get_origin(annotation) is not list
    return annotation is not None and not is_section and key not in SECRETS


def _takes_text(annotation: Any) -> bool:
    if getattr(annotation, "__origin__", None) in (list, dict, tuple):
        return False
    return annotation in (str, SecretStr) or any(map(_takes_text, get_args(annotation)))


def assignments(values: Table, config: Config) -> Table:
    """Dotted keys with their values. What merely repeats `shown` is left out, so a hidden secret stays as it is."""
    public = shown(config)
    flat = dotted(values)
    return {key: value for key, value in flat.items() if value is None or repr(value) != repr(look_up(public, key))}


def dotted(values: Table) -> Table:
    """With the keys of each section spelt out, as in `camera.fps`. Raises InputError."""
    flat: Table = {}
    for key, value in _flattened(values, ""):
        if key in flat:
            raise InputError(f"{key}: is given twice.")
        flat[key] = value
    return flat


def _flattened(values: Table, prefix: str) -> Iterator[tuple[str, Any]]:
    for name, value in values.items():
        key = prefix + name
        if key.count(".") > MAX_NESTING:
            raise InputError(f"A key is nested more than {MAX_NESTING} deep.")
        if isinstance(value, dict) and any(sections(annotation_of(key))):
            yield from _flattened(value, f"{key}.")
        else:
            yield key, _without_nulls(value)


def _without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _without_nulls(inner) for name, inner in value.items() if inner is not None}
    return list(map(_without_nulls, value)) if isinstance(value, list) else value


def edit(text: str, changes: Table) -> str:
    """Sets each dotted key, or removes it for None. Raises InputError unless the result is valid as a whole."""
    old = tomllib.loads(text)
    new = copy.deepcopy(old)
    for key, value in changes.items():
        _assign(new, key, value)
    try:
        Config.model_validate(new)
    except ValidationError as error:
        raise InputError("\n".join(map(str, mistakes(error, Config)))) from None
    return _rewritten(text, old, new)


def _rewritten(text: str, old: Table, new: Table) -> str:
    """Tomlkit loses edits to a section that is scattered through the file. Such a one is written anew."""
    for kept in (old, {name: value for name, value in old.items() if value == new.get(name)}):
        with suppress(TOMLKitError, ValueError, LookupError):
            document = tomlkit.parse(text)
            _make_equal(document, old, kept)
            _make_equal(document, kept, new)
            if tomllib.loads(result := document.as_string()) == new:
                return result
    raise InputError("The config file is laid out in a way that cannot be edited. Replace it whole.")


def _assign(table: Table, key: str, value: Any) -> None:
    *path, name = key.split(".")
    parent = look_up(table, ".".join(path)) if path else table
    if value is None and isinstance(parent, dict) and name in parent:
        del parent[name]
    elif value is not None or annotation_of(key) is None:  # Validation then names the unknown key.
        for section in path:
            if not isinstance(table.setdefault(section, {}), dict):
                table[section] = {}
            table = table[section]
        table[name] = value


def _make_equal(document: MutableMapping[str, Any], old: Table, new: Table) -> None:
    for name in old.keys() - new.keys():
        del document[name]
    for name, value in new.items():
        if isinstance(value, dict) and isinstance(old.get(name), dict):
            _make_equal(document[name], old[name], value)
        elif value != old.get(name) and value and isinstance(document.get(name), AoT):
            _make_items_equal(document[name], old[name], value)
        elif value != old.get(name):
            document[name] = tomlkit.string(value, multiline=True) if _is_lines(value) else value


def _is_lines(value: Any) -> bool:
    return isinstance(value, str) and "\n" in value.strip() and not value.startswith("\n") and "\r" not in value


def _make_items_equal(tables: AoT, old: list[Table], new: list[Table]) -> None:
    """A zone that has only been redrawn keeps its comments."""
    unused = {_identity(item): (table, item) for table, item in zip(tables, old, strict=True)}
    del tables[:]
    for item in new:
        table, before = unused.pop(_identity(item), (tomlkit.table(), {}))
        _make_equal(table, before, item)
        tables.append(table)


def _identity(item: Table) -> str:
    return repr(sorted((name, value) for name, value in item.items() if not isinstance(value, list)))
