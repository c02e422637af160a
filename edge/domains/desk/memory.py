"""What a desk keeps from one start to the next."""

from typing import Annotated

from pydantic import Field

from edge.domains.desk.events import Origin
from edge.domains.desk.naming import Evidence
from edge.formats.stored import parse_stored
from edge.scene.zones import Coordinate
from edge.settings import Settings

FILE = "desk.json"
VERSION = 1
MAX_OBJECTS = 256


class Remembered(Settings):
    name: Annotated[str, Field(pattern=r"^object-[0-9]{1,12}$")]
    origin: Origin
    box: tuple[Coordinate, Coordinate, Coordinate, Coordinate]
    evidence: Evidence


class Memory(Settings):
    version: Annotated[int, Field(ge=1, le=VERSION)] = VERSION
    found: Annotated[int, Field(ge=0)] = 0
    """How many objects have been given a number, so that none is used twice."""
    millimetres: Annotated[float, Field(gt=0)] | None = None
    """How wide the picture is."""
    objects: list[Remembered] = Field(default_factory=list, max_length=MAX_OBJECTS)
    transitions: dict[str, dict[str, Annotated[int, Field(ge=0)]]] = Field(default_factory=dict)


def read_memory(data: bytes) -> Memory:
    return parse_stored(data, Memory, "memory of a desk")
