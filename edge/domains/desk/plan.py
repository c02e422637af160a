"""An activity plan: its file, its plain English and its grammar. docs/plans.md describes the format."""

import json
from collections.abc import Collection, Iterator
from difflib import get_close_matches
from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, ValidationError, ValidatorFunctionWrapHandler, WrapValidator, model_validator

from edge.domains.desk.files import ANY_CASE, Name, read_toml
from edge.domains.desk.looks import Colour
from edge.geometry import Point
from edge.models.grammar import Grammar, parse_grammar
from edge.scene.zones import Coordinate
from edge.settings import Settings

FILE = "plan.toml"
MAX_STEPS = 100
MAX_STATES = 280
"""Sets of steps that can have been done. Eight steps in any order make 256."""
PLACES = {"move": {"from", "to"}, "pickup": {"from"}, "putdown": {"to"}}
VERBS = {"pickup": "pick up", "putdown": "put down", "write": "write on", "erase": "erase on", "type": "type on"}
VERBS |= {"flip_forward": "flip forward in", "flip_back": "flip back in", "cut": "cut on", "feed": "eat from"}
Words = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f\x7f]+$")]


def _place(value: object, validate: ValidatorFunctionWrapHandler) -> object:
    try:
        return validate(value)
    except ValidationError:
        raise ValueError("should be a zone's name in quotes, or [x, y] with each from 0 to 1") from None


Place = Annotated[tuple[Coordinate, Coordinate] | Name, WrapValidator(_place)]


class Step(Settings):
    model_config = ConfigDict(serialize_by_alias=True)

    id: int | None = None
    do: Name
    object: Name | None = None
    colour: Annotated[Colour, ANY_CASE] | None = None
    source: Place | None = Field(None, alias="from")
    to: Place | None = None
    at: Place | None = None
    after: list[int] | None = None
    optional: bool = False
    say: Words | None = None

    @model_validator(mode="after")
    def _places_suit(self) -> Self:
        allowed = PLACES.get(self.do, {"at"})
        given = {key for key, place in (("from", self.source), ("to", self.to), ("at", self.at)) if place}
        if given - allowed and self.do not in (*PLACES, "press"):
            only = f"only move, pickup and putdown take from or to, and do is {self.do}"
            raise ValueError(only + (_likely(self.do, PLACES) or ". Any other action takes at"))
        if given - allowed:
            raise ValueError(f"{self.do} takes {' and '.join(sorted(allowed))}, not {min(given - allowed)}")
        return self

    @property
    def words(self) -> str:
        """As an order, in lower case and with no full stop."""
        if self.say:
            return self.say.rstrip(".")
        thing = " ".join(filter(None, ("the", self.colour, self.object or "object")))
        places = (("from", self.source), ("to" if self.do == "move" else "at", self.to), ("at", self.at))
        where = [f"{word} {_place_words(place)}" for word, place in places if place]
        return " ".join([VERBS.get(self.do, self.do.replace("_", " ")), thing, *where])

    @property
    def sentence(self) -> str:
        return f"{self.words[:1].upper()}{self.words[1:]}."


def _likely(word: str, known: Collection[str]) -> str:
    return "".join(f" (did you mean {meant}?)" for meant in get_close_matches(word, known, 1))


def _place_words(place: Point | str) -> str:
    if isinstance(place, str):
        return f"the {place}"
    row, column = (min(int(3 * value), 2) for value in place[::-1])
    region = f"{('top', '', 'bottom')[row]} {('left', '', 'right')[column]}".strip() or "middle"
    return f"the {region} ({place[0]:.2f}, {place[1]:.2f})"


class Plan(Settings):
    version: Literal[1] = 1
    name: Words = "the task"
    within: Annotated[float, Field(gt=0, le=1)] = 0.06
    patience_s: Annotated[float, Field(ge=1, le=86_400)] = 60
    steps: Annotated[list[Step], Field(min_length=1, max_length=MAX_STEPS)]

    @model_validator(mode="after")
    def _compiles(self) -> Self:
        if all(step.optional for step in self.steps):
            raise ValueError("every step is optional")
        _ = self.grammar
        return self

    @cached_property
    def needs(self) -> list[frozenset[int]]:
        """For each step, the indexes of all that must come before it."""
        needs: list[frozenset[int]] = []
        indexes: dict[int, int] = {}
        for index, step in enumerate(self.steps):
            id_ = index + 1 if step.id is None else step.id
            if id_ in indexes:
                raise ValueError(f"two steps have the id {id_}")
            if missing := set(step.after or ()) - indexes.keys():
                raise ValueError(f"step {index + 1} comes after {min(missing)}, but no step above it has that id")
            direct = range(index)[-1:] if step.after is None else [indexes[each] for each in step.after]
            needs.append(frozenset(direct).union(*(needs[each] for each in direct)))
            indexes[id_] = index
        return needs

    @cached_property
    def grammar(self) -> Grammar:
        """One nonterminal for each set of steps that can have been done, so every allowed order is a sentence."""
        states, rules = [frozenset[int]()], []
        for number, done in enumerate(states):
            ready = [index for index, needs in enumerate(self.needs) if index not in done and needs <= done]
            states += [done | {index} for index in ready if done | {index} not in states]
            if len(states) > MAX_STATES:
                raise ValueError("too many steps may come in any order: fix the order of some with `after`")
            ways = [f"{terminal(index)} Done{states.index(done | {index})}" for index in ready]
            rules.append(f"Done{number} -> {' | '.join(ways) or 'nothing'}")
        return parse_grammar("\n".join(rules))

    def english(self) -> str:
        lines = [f"{index + 1}. {step.sentence}{self._remarks(index)}" for index, step in enumerate(self.steps)]
        return "\n".join([f"Plan for {self.name}:", *lines])

    def dump(self) -> bytes:
        lines = ["# An activity plan. Edit it freely, then read it back with `catwalk plan show`."]
        lines += _assignments(self.model_dump(exclude={"steps"}))
        for step in self.steps:
            lines += ["", "[[steps]]", *_assignments(step.model_dump(exclude_defaults=True))]
        return "\n".join([*lines, ""]).encode()

    def fault(self, zones: Collection[str], classes: Collection[str], actions: Collection[str]) -> str | None:
        """Why the plan could never be completed at a desk that knows only these names."""
        for number, step in enumerate(self.steps, 1):
            if step.do not in actions and step.do not in PLACES:
                return f"step {number} needs the action {step.do}, which has not been taught" + _likely(
                    step.do, {*actions, *PLACES}
                )
            if step.object and step.object not in zones and step.object not in classes:
                return f"step {number} names {step.object}, which is neither a zone nor a class" + _likely(
                    step.object, {*zones, *classes}
                )
            for place in (step.source, step.to, step.at):
                if isinstance(place, str) and place not in zones:
                    return f"step {number} names {place}, which is not a zone" + _likely(place, zones)
        return None

    def _remarks(self, index: int) -> str:
        free = [str(other + 1) for other in range(index) if other not in self.needs[index]]
        order = f" It may also come before step{'s' * (len(free) > 1)} {', '.join(free)}." if free else ""
        return " This is optional." * self.steps[index].optional + order


def terminal(index: int) -> str:
    return f"step{index + 1}"


def _assignments(table: dict[str, object]) -> Iterator[str]:
    return (f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in table.items())


def read_plan(data: bytes) -> Plan:
    return read_toml(data, Plan)
