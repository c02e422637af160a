"""Commands as people type them, and replies as people read them. The serial console and `catwalk ctl` share both."""

import json
import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from pydantic_core import from_json

from edge.errors import InputError
from edge.link.commands import Command, summaries
from edge.link.dispatcher import Reply, command_named
from edge.text import printable

Request = dict[str, Any]
IsText = Callable[[str], bool]
"""Whether a config key takes text, so that a password of digits does not become a number."""

SYNONYMS = {"?": "help", "config": "get", "show": "get", "reboot": "restart"}
UNSET_HELP = {"unset KEY": "Put a key back to its default, or remove a section."}
YES_OR_NO = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def split(line: str) -> list[str]:
    """Words, with quotes as in a shell. The value of `set KEY VALUE` and of `zones` is the rest of the line."""
    if match := re.fullmatch(r"\s*(set)\s+([^\s=]+)\s+(?:=\s+)?(\S.*?)\s*", line, re.IGNORECASE):
        value = match[3]
        quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "'\""
        return [match[1], match[2], value[1:-1] if quoted else value]
    if match := re.fullmatch(r"\s*(zones)\s+(\[.*)", line, re.IGNORECASE):
        return [match[1], match[2]]
    try:
        return shlex.split(line)
    except ValueError:
        raise InputError("A quote is not closed, or the line ends in a backslash.") from None


def parse(words: Sequence[str], is_text: IsText) -> Request:
    name, *arguments = words
    name = SYNONYMS.get(name.lower(), name.lower())
    if name == "factory" and arguments[:1] == ["reset"]:
        name, arguments = "factory-reset", arguments[1:]
    if name == "unset" and arguments:
        return {"command": "set", "values": dict.fromkeys(key.lower() for key in arguments)}
    if name in ("set", "unset"):
        return {"command": "set", "values": _values(_pairs(arguments), is_text)}
    return _positional(command_named(name), [] if name == "help" else arguments)


def _values(pairs: list[tuple[str, str]], is_text: IsText) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for key, text in ((key.lower(), text) for key, text in pairs):
        # Either slip would make a secret part of something that the reply quotes.
        if re.search(r"password.", key):
            raise InputError("Put a space or = between mqtt.password and its value.")
        if re.search(r"\smqtt\.\w+[\s=]", text, re.IGNORECASE):
            raise InputError("For several keys, type set KEY=VALUE KEY=VALUE.")
        if key in values:
            raise InputError(f"{key}: is given twice.")
        values[key] = text if is_text(key) else _value(text)
    return values


def _pairs(arguments: Sequence[str]) -> list[tuple[str, str]]:
    if len(arguments) == 2 and "=" not in arguments[0]:
        return [(arguments[0], arguments[1])]
    if not arguments or not all("=" in argument for argument in arguments):
        raise InputError("Type set KEY VALUE, set KEY=VALUE KEY=VALUE, or unset KEY.")
    return [(key, value) for key, _, value in (argument.partition("=") for argument in arguments)]


def _value(text: str) -> Any:
    try:
        return YES_OR_NO[text.lower()] if text.lower() in YES_OR_NO else from_json(text)
    except ValueError:
        return text


def _positional(kind: type[Command], arguments: Sequence[str]) -> Request:
    name = kind.model_fields["command"].default
    fields = [field for field in kind.model_fields if field not in Command.model_fields]
    if len(arguments) > len(fields):
        raise InputError(f"Too many words. Type {name} {kind.usage}".strip() + ".")
    values = [_value(word) if name == "zones" else word for word in arguments]
    return {"command": name, **dict(zip(fields, values, strict=False))}


def help_lines(extra: dict[str, str]) -> list[str]:
    entries = sorted({**summaries(), **UNSET_HELP, **extra}.items())
    return [f"{usage:<24} {summary}" for usage, summary in entries]


def render(reply: Reply) -> list[str]:
    """Lines that are safe to show on a terminal."""
    if not reply.get("ok"):
        lines = f"Error: {reply.get('error')}".split("\n")
    else:
        lines = list(_outline({key: value for key, value in reply.items() if key not in ("id", "ok")}, "")) or ["OK"]
    return [printable(line) for line in lines]


def _outline(table: dict[str, Any], indent: str) -> Iterator[str]:
    for key, value in table.items():
        if isinstance(value, dict) and value:
            yield f"{indent}{key}:"
            yield from _outline(value, indent + "  ")
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            yield f"{indent}{key}:"
            yield from (f"{indent}  {json.dumps(item, ensure_ascii=False)}" for item in value)
        else:
            yield f"{indent}{key}: {_brief(key, value)}"


def _brief(key: str, value: Any) -> str:
    if key == "data":
        return "(binary: catwalk ctl saves it as a file)"
    if value is None or value in ([], {}):
        return "none"
    if isinstance(value, str):
        return "(PEM text)" if "-----BEGIN " in value else value
    return json.dumps(value, ensure_ascii=False)
