"""The colours of hands, as a device keeps them between starts."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from edge.extraction.skin import BINS, MEMORY
from edge.formats.stored import Stored, parse_stored
from edge.geometry import Array

FILE = "skin.json"


class SkinFile(Stored):
    version: Literal[1] = 1
    counts: dict[Annotated[int, Field(ge=0, lt=BINS)], Annotated[int, Field(ge=0, le=100 * MEMORY)]]
    """How often each colour bin was seen on a palm."""


def write_skin(counts: Array) -> bytes:
    seen = np.flatnonzero(counts)
    return SkinFile(counts=dict(zip(seen.tolist(), counts[seen].tolist(), strict=True))).dump()


def read_skin(data: bytes) -> Array:
    stored = parse_stored(data, SkinFile, "skin file")
    counts = np.zeros(BINS, np.int32)
    counts[list(stored.counts)] = list(stored.counts.values())
    return counts
