"""The one reader of the files that Catwalk stores, and the JSON format of those that it writes for itself."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from edge.errors import InputError
from edge.mistakes import mistakes

MAX_FILE_BYTES = 8 << 20


class NewerFormatError(InputError):
    """A later Catwalk wrote the file. It is not damaged, and nothing may change it unasked."""


class Stored(BaseModel):
    """A file, or a part of one. A whole file has a `version`, whose default is the newest."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False, defer_build=True)

    def dump(self) -> bytes:
        return self.model_dump_json().encode() + b"\n"


class _Header(BaseModel):
    model_config = ConfigDict(defer_build=True)

    version: int


File = TypeVar("File", bound=BaseModel)
Parsed = TypeVar("Parsed")


def check_version(found: int, newest: int, subject: str) -> None:
    if found > newest:
        raise NewerFormatError(f"{subject} is in a newer format than version {newest}. Upgrade Catwalk.")


def parse_stored(data: bytes, kind: type[File], what: str) -> File:
    """`what` names the kind in messages, as in "action file". Raises only InputError."""
    text = data.decode("utf-8-sig", errors="replace")
    try:
        check_version(_Header.model_validate_json(text).version, kind.model_fields["version"].default, f"This {what}")
        return kind.model_validate_json(text)
    except ValidationError as error:
        raise InputError(f"Not a valid {what}: {mistakes(error, kind)[0]}") from None


def read_stored(path: Path, parse: Callable[[bytes], Parsed], limit: int = MAX_FILE_BYTES) -> Parsed:
    """Raises only InputError, which names the file."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
        if len(data) > limit:
            raise InputError(f"it is larger than {limit >> 20} MB")
        return parse(data)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except InputError as error:
        raise type(error)(f"{path}: {error}") from error
