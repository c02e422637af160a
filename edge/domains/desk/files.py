"""Reads the TOML files that people edit: classes and plans."""

import io
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator

from edge.errors import InputError
from edge.formats.toml import Parsed, parse_settings
from edge.objects.actions.library import check_name

MAX_BYTES = 256 << 10
ANY_CASE = BeforeValidator(lambda word: word.casefold() if isinstance(word, str) else word)
Name = Annotated[str, AfterValidator(lambda name: check_name(name.strip().casefold()))]
"""Of a class, an action or a zone. Letter case means nothing."""


def read_toml(data: bytes, model: type[Parsed]) -> Parsed:
    if len(data) > MAX_BYTES:
        raise InputError(f"it is over the limit of {MAX_BYTES >> 10} kB")
    try:
        return parse_settings(io.TextIOWrapper(io.BytesIO(data), "utf-8-sig").read(), model)
    except UnicodeDecodeError:
        raise InputError("it is not UTF-8 text. Save it again with the encoding UTF-8") from None
