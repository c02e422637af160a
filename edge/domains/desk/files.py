"""Reads the TOML files that people edit: classes and plans."""

import tomllib
from typing import Annotated, TypeVar

from pydantic import AfterValidator, ValidationError

from edge.errors import InputError
from edge.mistakes import mistakes
from edge.objects.actions.library import check_name
from edge.settings import Settings

VERSION = 1
MAX_BYTES = 256 << 10
Parsed = TypeVar("Parsed", bound=Settings)
Name = Annotated[str, AfterValidator(lambda name: check_name(name.strip().casefold()))]
"""Of a class, an action or a zone. Letter case means nothing."""


def read_toml(data: bytes, model: type[Parsed]) -> Parsed:
    if len(data) > MAX_BYTES:
        raise InputError(f"it is over the limit of {MAX_BYTES >> 10} kB")
    try:
        table = tomllib.loads(data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError("it is not UTF-8 text. Save it again with the encoding UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is not valid TOML: {error}") from None
    if isinstance(table.get("version"), int) and table["version"] > VERSION:
        raise InputError(f"it is in a newer format than version {VERSION}. Upgrade Catwalk")
    try:
        return model.model_validate(table)
    except ValidationError as error:
        raise InputError("; ".join(map(str, mistakes(error, model)))) from None
