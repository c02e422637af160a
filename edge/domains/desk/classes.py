"""The tree of Article classes, and the generalised model that each class inherits."""

import math
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Annotated, Literal, NamedTuple, get_args

from pydantic import Field

from edge.domains.desk.files import ANY_CASE, Name, read_toml
from edge.domains.desk.looks import Colour, Look, Shape
from edge.errors import InputError
from edge.settings import Settings

FILE = "classes.toml"
SHIPPED = ("office.toml", "kitchen.toml")
UNKNOWN = "unknown"
MAX_CLASSES = 256
MAX_DEPTH = 16
MEASURING_ERROR = 0.13  # as a share; palms differ in size
ODD = 0.05
"""How often a member of a class looks unlike its model, or is badly measured."""
Range = tuple[Annotated[float, Field(ge=1, le=1e4)], Annotated[float, Field(ge=1, le=1e4)]]
Names = Annotated[tuple[Name, ...], Field(max_length=64)]


class Entry(Settings):
    parent: Name | None = None
    size: Range | None = None
    elongation: Range | None = None
    shape: Annotated[Shape, ANY_CASE] | None = None
    colours: list[Annotated[Colour, ANY_CASE]] | None = None
    actions: Names = ()
    neighbours: Names = ()


class ClassFile(Settings):
    version: Literal[1] = 1
    classes: dict[Name, Entry] = Field(default_factory=dict, max_length=MAX_CLASSES)
    activities: dict[Name, Names] = Field(default_factory=dict, max_length=MAX_CLASSES)


class ClassModel(NamedTuple):
    """The defaults are those of Article itself, which any object fits loosely."""

    lineage: tuple[str, ...] = ()
    """The class, then its ancestors."""
    size: tuple[float, float] = (25, 700)
    elongation: tuple[float, float] = (1, 4)
    shape: Shape | None = None
    colours: tuple[Colour, ...] = ()
    actions: frozenset[str] = frozenset()
    neighbours: frozenset[str] = frozenset()

    def child(self, name: str, entry: Entry) -> "ClassModel":
        return ClassModel(
            (name, *self.lineage),
            entry.size or self.size,
            entry.elongation or self.elongation,
            entry.shape or self.shape,
            self.colours if entry.colours is None else tuple(entry.colours),
            self.actions.union(entry.actions),
            self.neighbours.union(entry.neighbours),
        )

    def log_likelihood(self, look: Look, millimetres: float) -> float:
        """`millimetres` is the picture's width."""
        pairs = zip(self._fits(look, millimetres), ARTICLE._fits(look, millimetres), strict=True)
        return sum(math.log((1 - ODD) * own + ODD * anything + 1e-9) for own, anything in pairs)

    def _fits(self, look: Look, millimetres: float) -> tuple[float, float, float, float]:
        colours = self.colours or get_args(Colour)
        return (
            _density(look.size * millimetres, self.size),
            _density(look.elongation, self.elongation),
            0.5 if self.shape is None else 0.85 if look.shape == self.shape else 0.15,
            (look.colour in colours) / len(colours),
        )


ARTICLE = ClassModel()


def _density(value: float, bounds: tuple[float, float]) -> float:
    """Log-normal, with most of its mass between the bounds."""
    low, high = map(math.log, bounds)
    spread = math.hypot((high - low) / 3, MEASURING_ERROR)
    return math.exp(-0.5 * ((math.log(value) - (low + high) / 2) / spread) ** 2) / spread


class ClassTree:
    def __init__(self, shipped: Iterable[ClassFile], own: ClassFile) -> None:
        """A site's `own` class or activity takes the place of a shipped one with its name."""
        self.own = own
        entries: dict[str, Entry] = {}
        self.activities: dict[str, tuple[str, ...]] = {}
        for each in (*shipped, own):
            entries |= each.classes
            self.activities |= each.activities
        if UNKNOWN in entries:
            raise InputError(f"no class may be called {UNKNOWN}")
        self.models = {name: _inherited(name, entries) for name in entries}
        self._check_names()
        parents = {entry.parent for entry in entries.values()}
        self.leaves = {name: model for name, model in self.models.items() if name not in parents}
        self.actions = frozenset(action for model in self.models.values() for action in model.actions)

    def lineage(self, kind: str | None) -> tuple[str, ...]:
        return self.models[kind].lineage if kind in self.models else (kind,) if kind else ()

    def _check_names(self) -> None:
        uses = [*((name, model.neighbours) for name, model in self.models.items()), *self.activities.items()]
        for user, names in uses:
            if missing := sorted(set(names) - self.models.keys()):
                raise InputError(f"{user} names {missing[0]}, which is not a class")


def _inherited(name: str, entries: dict[str, Entry]) -> ClassModel:
    lineage = [name]
    while parent := entries[lineage[-1]].parent:
        if parent not in entries:
            raise InputError(f"the parent of {lineage[-1]} is {parent}, which is not a class")
        if len(lineage) > MAX_DEPTH:
            raise InputError(f"the parents of {name} go round in a circle, or more than {MAX_DEPTH} deep")
        lineage.append(parent)
    model = ARTICLE
    for each in reversed(lineage):
        model = model.child(each, entries[each])
    return model


@cache
def _shipped_sets() -> list[ClassFile]:
    return [read_toml((files(__package__) / "class_sets" / name).read_bytes(), ClassFile) for name in SHIPPED]


def shipped_classes() -> ClassTree:
    return ClassTree(_shipped_sets(), ClassFile())


def read_classes(data: bytes) -> ClassTree:
    """The shipped tree, extended by a user's file."""
    return ClassTree(_shipped_sets(), read_toml(data, ClassFile))
