"""Actions that are told by shape, and the file that holds them. docs/shapes.md describes the format."""

from collections.abc import Iterable
from typing import Annotated, Literal

import numpy as np
from pydantic import AfterValidator, Field

from edge.errors import InputError
from edge.formats.stored import Stored
from edge.models.covariance import SIZE
from edge.models.covariance_gallery import Gallery
from edge.objects.actions.library import check_name
from edge.objects.shapes import Subjects

MAX_SEGMENTS = 8000
"""In all. It keeps the file under the limit for models, and a match under a millisecond."""
OTHER = ""
"""The name of whatever was done outside the spans."""
Descriptor = Annotated[list[Annotated[float, Field(ge=-1000, le=1000)]], Field(min_length=SIZE, max_length=SIZE)]


class Example(Stored):
    name: Annotated[str, AfterValidator(lambda name: name and check_name(name))]
    subjects: Subjects
    seconds: Annotated[float, Field(gt=0)]
    segments: Annotated[list[Descriptor], Field(min_length=1)]


class Shapes(Stored):
    version: Literal[1] = 1
    examples: Annotated[tuple[Example, ...], Field(max_length=MAX_SEGMENTS)] = ()

    @property
    def names(self) -> list[str]:
        return sorted({example.name for example in self.examples} - {OTHER})

    def of(self, subjects: str) -> "Shapes":
        return Shapes(examples=tuple(example for example in self.examples if example.subjects == subjects))

    def without(self, names: Iterable[str]) -> "Shapes":
        gone = {name.casefold() for name in names}
        return Shapes(examples=tuple(example for example in self.examples if example.name.casefold() not in gone))

    def updated(self, newer: "Shapes") -> "Shapes":
        """With these in place of any of the same names. Other motion is replaced too: it may hold a new action."""
        examples = self.without([OTHER, *newer.names]).examples + newer.examples
        if (total := sum(len(example.segments) for example in examples)) > MAX_SEGMENTS:
            raise InputError(f"That would make {total} segments, and the limit is {MAX_SEGMENTS}. Give fewer spans.")
        return Shapes(examples=examples)

    def gallery(self) -> Gallery:
        return Gallery([each.name for each in self.examples], [np.array(each.segments) for each in self.examples])
