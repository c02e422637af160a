"""The TOML that people write. Errors give the line and the key, and never a value, which could be a secret."""

import re
import tomllib
from typing import Any, TypeVar

from pydantic import ValidationError

from edge.errors import InputError
from edge.formats.toml_lines import MAX_NESTING, key_lines, line_of, too_deep
from edge.mistakes import mistakes
from edge.settings import Settings

Parsed = TypeVar("Parsed", bound=Settings)
MAX_BYTES = 1 << 20
SYNTAX_HINTS = {
    "\0": "Save the file again with the encoding UTF-8.",
    "^```": "Delete the lines of backticks.",
    "[\u2018\u2019\u201c\u201d]": 'Use straight quotes ("), not curly ones.',
    "[\u00a0\u200b\ufeff]": "The line has an invisible character; type it again.",
    r"\\": "Put text that has a backslash in 'single quotes'.",
    r"=\s*(True|False|TRUE|FALSE|yes|no|on|off)\b": "Write true or false, in lower case.",
    r"=\s*[A-Za-z/]": "Text needs quotes.",
    r"[\s\[,=]\.\d": "Write 0.5, not .5.",
    r"=\s*\d+,\d": "Write 0.5, not 0,5.",
    r"^\s*\w+\s*:": "Write key = value.",
    r"^\s*(;|//)": "A comment starts with #.",
}


def parse_settings(text: str, model: type[Parsed], name: str = "") -> Parsed:
    """`name` is the file's, for messages. The model's `version`, if it has one, defaults to the newest."""
    text = text.removeprefix("\ufeff")
    table = _parse_toml(text, name)
    version, known = table.get("version"), model.model_fields.get("version")
    if known and isinstance(version, int) and version > known.default:
        newer = f"is in a newer format than version {known.default}, which this Catwalk reads. Upgrade it."
        raise InputError(f"{name or 'It'} {newer}")
    try:
        return model.model_validate(table)
    except ValidationError as error:
        lines = key_lines(text)
        found = (f"{_place(name, line_of(mistake.key, lines))}{mistake}" for mistake in mistakes(error, model))
        raise InputError("\n".join(found)) from None


def _parse_toml(text: str, name: str) -> dict[str, Any]:
    if len(text) > MAX_BYTES:
        raise InputError(f"{name or 'It'} is over the limit of {MAX_BYTES >> 20} MB.")
    if line := too_deep(text):
        raise InputError(f"{_place(name, line)}nested more than {MAX_NESTING} deep. Is a closing bracket missing?")
    try:
        return tomllib.loads(text)
    except ValueError as error:
        raise InputError(_syntax_error(str(error), text, name)) from None


def _syntax_error(message: str, text: str, name: str) -> str:
    where = re.search(r" \(at line (\d+), column \d+\)$", message)
    line = int(where[1]) if where else text.rstrip().count("\n") + 1
    written = text.split("\n")[line - 1][:1000]
    hint = next((hint for pattern, hint in SYNTAX_HINTS.items() if re.search(pattern, written)), "")
    return f"{_place(name, line)}not valid TOML: {message[: where.start() if where else None][:200]}. {hint}".strip()


def _place(name: str, line: int | None) -> str:
    place = ", ".join(filter(None, (name, f"line {line}" if line else "")))
    return place and f"{place}: "
