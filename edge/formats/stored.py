"""The JSON files that Catwalk writes for itself."""

from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from edge.errors import InputError
from edge.mistakes import mistakes


class Stored(BaseModel):
    """A file, or a part of one. A whole file has a `version`, whose default is the newest."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False, defer_build=True)

    def dump(self) -> bytes:
        return self.model_dump_json().encode() + b"\n"


class _Header(BaseModel):
    model_config = ConfigDict(defer_build=True)

    version: int


File = TypeVar("File", bound=BaseModel)


def parse_stored(data: bytes, kind: type[File], what: str) -> File:
    """`what` names the kind in messages, as in "action file". Raises only InputError."""
    text, newest = data.decode("utf-8-sig", errors="replace"), kind.model_fields["version"].default
    try:
        if _Header.model_validate_json(text).version > newest:
            raise InputError(f"This {what} is in a newer format than version {newest}. Upgrade Catwalk.")
        return kind.model_validate_json(text)
    except ValidationError as error:
        raise InputError(f"Not a valid {what}: {mistakes(error, kind)[0]}") from None
