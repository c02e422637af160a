"""What the serial console echoes of a line as it is typed: stars for all that is not known to be public.

A line is masked before its end is known, so the rest of an address is starred from where a password could begin.
"""

import re
from collections.abc import Callable

from edge.link.commands import COMMANDS
from edge.link.words import SYNONYMS

IsPublic = Callable[[str], bool]
"""Whether a config key exists and holds no secret."""

NAME = re.compile(r"\s*(?:[\w.?-]*?password|[\w.?-]*)", re.IGNORECASE)
ADDRESS = re.compile(r"""["']?(?:\w+://[\w.-]*.|[\w.-]+:(?!/{1,2}$|//))""")
"""As far as it cannot hold a password. Some cameras take theirs in the path."""
ASSIGNMENT = re.compile(r"(\s*=\s*|\s+)(\[.*|\S*)")
OTHER_COMMANDS = {*COMMANDS, *SYNONYMS, "setup", "unset", "factory"} - {"set"}


def starred(text: str, shown: int = 0) -> str:
    return text[:shown] + "*" * len(text[shown:])


def echo_of_answer(text: str) -> str:
    address = ADDRESS.match(text, len(text) - len(text.lstrip()))
    return starred(text, address.end()) if address else text


def echo_of_command(line: str, is_public: IsPublic) -> str:
    name = _name_at(line, 0)
    if (command := name[0].strip().lower()) in OTHER_COMMANDS:
        return line
    return starred(line, _public_length(line, name.end(), is_public) if command == "set" else name.end() + 1)


def _public_length(line: str, start: int, is_public: IsPublic) -> int:
    """Of `set`, whose keys and values begin at `start`."""
    while True:
        key = _name_at(line, start)
        value = ASSIGNMENT.match(line, key.end())
        if not value:
            return key.end()
        if not is_public(key[0].strip().lower()):
            return value.start(2)
        if address := ADDRESS.match(line, value.start(2)):
            return address.end()
        start = value.end()


def _name_at(line: str, start: int) -> re.Match[str]:
    name = NAME.match(line, start)
    assert name
    return name
