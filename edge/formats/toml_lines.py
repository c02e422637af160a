"""Where things stand in a TOML text, which tomllib does not tell."""

import re
import tomllib
from collections.abc import Iterator
from typing import Any

from edge.mistakes import Key

MAX_NESTING = 16
# Strings and comments are matched only to be stepped over. Unclosed ones match too, which keeps the scan linear.
TOKEN = re.compile(
    r'''"""(?:\\.|[^\\])*?(?:"{3,5}|\\?\Z)|\'\'\'.*?(?:'{3,5}|\Z)|"(?:\\.|[^"\n])*"?|'[^'\n]*'?|#[^\n]*|[][{}\n.,=]''',
    re.DOTALL,
)


def too_deep(text: str) -> int | None:
    """The first line on which brackets or dotted keys nest beyond the limit."""
    depth = dots = 0
    for match in TOKEN.finditer(text):
        token = match[0]
        depth += (token in "[{") - (token in "]}")
        dots = 0 if token in ",=\n" else dots + (token == ".")
        if max(depth, dots) > MAX_NESTING:
            return text.count("\n", 0, match.start()) + 1
    return None


def key_lines(text: str) -> dict[Key, int]:
    """The line of each section and key in a valid text."""
    lines: dict[Key, int] = {}
    last_item: dict[Key, int] = {}
    section: Key = ()
    for line, statement in _statements(text):
        header = statement.startswith("[")
        key = () if header else section
        for name in _names(tomllib.loads(statement)):
            key += (last_item[key], name) if key in last_item else (name,)
            lines.setdefault(key, line)
        if statement.startswith("[["):
            last_item[key] = last_item.get(key, -1) + 1
            key += (last_item[key],)
            lines[key] = line
        section = key if header else section
    return lines


def line_of(key: Key, lines: dict[Key, int]) -> int | None:
    """The key's own line, or that of the nearest section around it."""
    return next((lines[key[:length]] for length in range(len(key), 0, -1) if key[:length] in lines), None)


def _statements(text: str) -> Iterator[tuple[int, str]]:
    depth, start, line = 0, 0, 1
    for match in TOKEN.finditer(text + "\n"):
        depth += (match[0] in "[{") - (match[0] in "]}")
        if match[0] == "\n" and depth == 0:
            statement = text[start : match.end()]
            yield line, statement.strip()
            start, line = match.end(), line + statement.count("\n")


def _names(table: Any) -> Iterator[str]:
    while isinstance(table, dict) and len(table) == 1:
        ((name, table),) = table.items()
        yield name
