"""Learned actions, and the file that holds them. docs/actions.md describes the format."""

import math
from collections.abc import Iterable
from functools import cached_property
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import AfterValidator, Field, model_validator

from edge.errors import InputError
from edge.formats.stored import Stored, parse_stored
from edge.models.hmm import Hmm
from edge.models.hmm_bank import GREATEST_FEATURE, LEAST_VARIANCE, Bank
from edge.models.hmm_shapes import STEPS
from edge.objects.actions.motion import Motion, View
from native.forward import FEATURES, STATES
from native.trails import MAX_SECONDS

FILE = "actions.json"
SHAPES_FILE = "shapes.json"
MAX_ACTIONS = 64
MAX_BYTES = 1 << 20
TURNS = np.array([-0.35, 0.0, 0.35])
"""Radians. An arm gives only a rough idea of which way its owner faces, so each of these is tried."""


def check_name(name: str) -> str:
    if not (0 < len(name) <= 64 and name[0].isalnum() and name.isprintable()):
        raise ValueError("should be 1 to 64 printable characters, starting with a letter or digit")
    return name


def _sums_to_one(values: list[float]) -> list[float]:
    if not math.isclose(sum(values), 1, abs_tol=1e-3):
        raise ValueError("should add up to 1")
    return values


def _ordered(bounds: tuple[float, float]) -> tuple[float, float]:
    if bounds[0] > bounds[1]:
        raise ValueError("should be the least value, then the greatest")
    return bounds


_EACH_STATE = Field(min_length=STATES, max_length=STATES)
_EACH_FEATURE = Field(min_length=FEATURES, max_length=FEATURES)
Chances = Annotated[list[Annotated[float, Field(ge=0)]], _EACH_STATE, AfterValidator(_sums_to_one)]
Means = Annotated[list[Annotated[float, Field(ge=-GREATEST_FEATURE, le=GREATEST_FEATURE)]], _EACH_FEATURE]
Variances = Annotated[list[Annotated[float, Field(ge=LEAST_VARIANCE, le=100)]], _EACH_FEATURE]
Range = Annotated[tuple[float, float], AfterValidator(_ordered)]
Interval = Annotated[float, Field(ge=0, le=MAX_SECONDS)]


class Model(Stored):
    """The fields of an Hmm."""

    start: Chances
    transitions: Annotated[list[Chances], _EACH_STATE]
    end: Chances
    means: Annotated[list[Means], _EACH_STATE]
    variances: Annotated[list[Variances], _EACH_STATE]

    @classmethod
    def of(cls, hmm: Hmm) -> Self:
        return cls(**{name: values.tolist() for name, values in hmm._asdict().items()})

    def hmm(self) -> Hmm:
        return Hmm(*(np.array(getattr(self, name)) for name in Hmm._fields))


class Action(Stored):
    name: Annotated[str, AfterValidator(check_name)]
    place: tuple[Range, Range] | None
    """Where on an article the motion is centred, along its two axes. None for a gesture, which needs no article."""
    spread: Range
    winding: Range
    seconds: Range
    rest: Interval
    """The least stillness before and after."""
    pause: Interval
    """The most stillness within."""
    threshold: float
    """The least log likelihood a step."""
    model: Model

    def view(self, motion: Motion) -> View | None:
        """The motion as this action sees it, unless its timing, size or place rules it out."""
        timely = motion.rest_before >= self.rest and motion.longest_pause <= self.pause
        if not (timely and _within(motion.seconds, self.seconds) and _within(motion.shape.winding, self.winding)):
            return None
        view = motion.from_article if self.place else motion.from_person
        if not (view and _within(view.spread, self.spread)):
            return None
        return view if all(map(_within, (view.place.real, view.place.imag), self.place or ())) else None


class Library(Stored):
    version: Literal[1] = 1
    actions: Annotated[tuple[Action, ...], Field(max_length=MAX_ACTIONS)] = ()

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        if len({action.name.casefold() for action in self.actions}) < len(self.actions):
            raise ValueError("two actions have the same name")
        return self

    def without(self, names: Iterable[str]) -> "Library":
        gone = {name.casefold() for name in names}
        return Library(actions=tuple(action for action in self.actions if action.name.casefold() not in gone))

    def updated(self, actions: Iterable[Action]) -> "Library":
        """With these added, each in place of any that has its name."""
        newer = tuple(actions)
        actions = self.without([action.name for action in newer]).actions + newer
        if len(actions) > MAX_ACTIONS:
            raise InputError(f"That would make {len(actions)} actions, and the limit is {MAX_ACTIONS}.")
        return Library(actions=actions)


class Judge:
    """Scores motions against all the actions of a library at once."""

    def __init__(self, library: Library) -> None:
        self.actions = library.actions

    @cached_property
    def _bank(self) -> Bank:
        return Bank([action.model.hmm() for action in self.actions])

    def scores(self, motion: Motion) -> list[tuple[Action, float]]:
        """The log likelihood a step, for each action that the motion could be."""
        views = {index: view for index, action in enumerate(self.actions) if (view := action.view(motion))}
        if not views:
            return []
        angles = {view.angle for view in views.values()}
        at = {angle: self._bank.best(motion.shape.features(angle + TURNS)) for angle in angles}
        return [(self.actions[index], at[view.angle][index] / STEPS) for index, view in views.items()]


def parse_library(data: bytes) -> Library:
    if len(data) > MAX_BYTES:
        raise InputError(f"An action file may have at most {MAX_BYTES >> 20} MB.")
    return parse_stored(data, Library, "action file")


def _within(value: float, bounds: tuple[float, float]) -> bool:
    return bounds[0] <= value <= bounds[1]
