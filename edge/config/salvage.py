"""What can be saved of a damaged config, so that a device in safe mode can still be reached."""

import re
from collections.abc import Callable, Iterator

from edge.errors import InputError

HEADER = re.compile(r"^[ \t]*\[\[?[ \t]*(\w*)", re.MULTILINE)
AUTHORITY = re.compile(r"\s*ca", re.IGNORECASE)
"""Without this line, however it is spelt, the password would go to any broker that a public authority vouches for."""
MAX_REPAIRS = 50
MAX_SECTIONS = 32


def salvage(text: str, check: Callable[[str], object]) -> str:
    """Each section that passes the check as it is, or with one line taken out."""
    kept = ""
    for section in _sections(text):
        for attempt in _attempts(section):
            try:
                check(kept + attempt)
            except InputError:
                continue
            kept += attempt
            break
    return kept


def _sections(text: str) -> list[str]:
    """The text of each top-level section, with its subsections."""
    headers = [match for match in HEADER.finditer(text) if match[1][:1].isalpha()]
    sections: dict[str, str] = {"": text[: headers[0].start()] if headers else text}
    for header, following in zip(headers, [*headers[1:], None], strict=False):
        body = text[header.start() : following.start() if following else None]
        sections[header[1]] = sections.get(header[1], "") + body
    return [section.removesuffix("\n") + "\n" for section in sections.values() if section][:MAX_SECTIONS]


def _attempts(section: str) -> Iterator[str]:
    yield section
    lines = section.splitlines(keepends=True)
    for index in range(1, min(len(lines), MAX_REPAIRS)):
        if not AUTHORITY.match(lines[index]):
            yield "".join(lines[:index] + lines[index + 1 :])
