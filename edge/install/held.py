"""Takes the secrets out of a file that must stay on the boot partition, and puts them back when it is read again.

Each is swapped for a mark such as <held-1a2b3c4d>, within its line and its quotes, so that the installer can still
correct the mistake around it. The file may be no TOML at all, so whatever is not known to be public is held.
"""

import json
import os
import re
import secrets
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from edge.config.schema import Config
from edge.errors import InputError
from edge.formats.stored import parse_stored, read_stored
from edge.formats.toml import MAX_BYTES
from edge.install.network import Network
from edge.mistakes import sections
from edge.storage import write_atomically


def _names(model: type[BaseModel]) -> set[str]:
    inner = (section for field in model.model_fields.values() for section in sections(field.annotation))
    return set(model.model_fields).union(*map(_names, inner))


NAMES = _names(Config) | _names(Network)
MARK = re.compile(r"<held-[0-9a-f]{8}>")
TELLING = re.compile(r"[=@]|rtsp|pass|private", re.IGNORECASE)
QUOTES = "[\"'\u2018\u2019\u201c\u201d]{0,3}"
LINE = re.compile(
    rf"[\s#;]*(?:(?P<key>[\w.-]+)\s*[=:]|(?P<bare>{'|'.join(NAMES)})\s)?\s*{QUOTES}"
    rf"(?P<value>.*?){QUOTES}(?:(?<=[\"'\u2019\u201d])\s+#(?!.*(?:{TELLING.pattern})).*)?",
    re.IGNORECASE,
)
"""A key if there is one, then the value, without its quotes or a harmless comment."""
PLAIN = re.compile(r"\s*(#.*|\[[\w.,\s\[\]]*|\].?|```\w*)")
"""A comment, the name of a section, or corners."""
KEY_FILE = re.compile(r"[\w .-]+\.(pem|key)", re.IGNORECASE)


class Stored(BaseModel):
    version: Literal[1] = 1
    marks: dict[str, str] = {}


class Held:
    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            self._stored = read_stored(path, lambda data: parse_stored(data, Stored, "file of held secrets"))
        except InputError:  # `restore` then asks for each value again.
            self._stored = Stored()

    def restore(self, text: str) -> str:
        """Raises InputError."""

        def secret(mark: re.Match[str]) -> str:
            if "\ufffd" in (value := self._stored.marks.get(mark[0], "\ufffd")):
                raise InputError(f"This device does not know what {mark[0]} stands for. Put the value in again.")
            return value

        return MARK.sub(secret, text)

    def hide(self, file: Path) -> None:
        """The file keeps its encoding, which may be the very mistake. Raises OSError or UnicodeError."""
        if file.stat().st_size > MAX_BYTES:
            return
        encoding = json.detect_encoding(data := file.read_bytes())
        text = data.decode(encoding, "surrogateescape")
        if (hidden := re.sub(r"\S(?:[^\r\n]*\S)?", self._hide_line, text)) != text:
            write_atomically(self._path, self._stored.model_dump_json().encode())
            _overwrite(file, hidden.encode(encoding, "surrogateescape"))

    def forget(self) -> None:
        self._path.unlink(missing_ok=True)

    def _hide_line(self, found: re.Match[str]) -> str:
        line = LINE.fullmatch(found[0])
        assert line
        if not line["value"] or MARK.search(line["value"]) or _is_public(line):
            return line[0]
        mark = f"<held-{secrets.token_hex(4)}>"
        self._stored.marks[mark] = line["value"].encode(errors="surrogateescape").decode(errors="replace")
        return line[0][: line.start("value")] + mark + line[0][line.end("value") :]


def _is_public(line: re.Match[str]) -> bool:
    name = (line["key"] or line["bare"] or "").lower().rpartition(".")[2]
    if TELLING.search(line["value"]) or name == "password":
        return False
    if name == "key":
        return bool(KEY_FILE.fullmatch(line["value"]))
    return name in NAMES if name else bool(PLAIN.fullmatch(line[0]))


def _overwrite(file: Path, data: bytes) -> None:
    """In place, since a new file would leave the old text for any undelete program."""
    with file.open("r+b") as stream:
        stream.write(data.ljust(file.stat().st_size))
        stream.flush()
        os.fsync(stream.fileno())
        stream.truncate(len(data))
