"""The colours of hands, as a device keeps them between starts."""

from typing import Annotated

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from edge.errors import InputError
from edge.extraction.skin import BINS, MEMORY
from edge.geometry import Array
from edge.mistakes import mistakes

FILE = "skin.json"
VERSION = 1


class Stored(BaseModel):
    version: Annotated[int, Field(ge=1, le=VERSION)]
    counts: dict[Annotated[int, Field(ge=0, lt=BINS)], Annotated[int, Field(ge=0, le=100 * MEMORY)]]
    """How often each colour bin was seen on a palm."""


def write_skin(counts: Array) -> bytes:
    seen = np.flatnonzero(counts)
    stored = Stored(version=VERSION, counts=dict(zip(seen.tolist(), counts[seen].tolist(), strict=True)))
    return stored.model_dump_json().encode()


def read_skin(data: bytes) -> Array:
    try:
        stored = Stored.model_validate_json(data)
    except ValidationError as error:
        raise InputError(f"Not a skin file of version {VERSION}: {mistakes(error, Stored)[0]}") from None
    counts = np.zeros(BINS, np.int32)
    counts[list(stored.counts)] = list(stored.counts.values())
    return counts
