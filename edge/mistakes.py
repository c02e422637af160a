"""Says what is wrong with a config or a command in its writer's terms, without quoting any value."""

from collections.abc import Iterator
from difflib import get_close_matches
from typing import NamedTuple, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

Key = tuple[str | int, ...]
MAX_KEY_LENGTH = 80
PLAIN_WORDS = {
    "missing": "is missing",
    "model_type": "should be a section of keys",
    "list_type": "should be a list",
    "tuple_type": "should be a list",
    "string_type": "should be text in quotes",
    "path_type": "should be a path in quotes",
    "float_parsing": "should be a number, such as 12.5",
    "float_type": "should be a number, such as 12.5",
    "int_parsing": "should be a whole number",
    "int_type": "should be a whole number",
    "int_from_float": "should be a whole number",
    "bool_parsing": "should be true or false",
    "bool_type": "should be true or false",
}


class Mistake(NamedTuple):
    key: Key
    problem: str

    def __str__(self) -> str:
        """As in `scene.zones[2].role: is missing`, where items count from 0."""
        name = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in self.key)[1:MAX_KEY_LENGTH]
        return f"{name}: {self.problem}" if name else self.problem


def mistakes(error: ValidationError, model: type[BaseModel], most: int = 10) -> list[Mistake]:
    """Unknown keys come first, because a misspelt key is also a missing one."""
    details = sorted(error.errors(include_url=False), key=lambda detail: detail["type"] != "extra_forbidden")
    return [Mistake(detail["loc"], _problem(detail, model)) for detail in details[:most]]


def sections(annotation: object) -> Iterator[type[BaseModel]]:
    """The models inside a type such as `list[Zone] | None`."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from sections(argument)


def _keys(model: type[BaseModel]) -> Iterator[tuple[str, ...]]:
    for name, field in model.model_fields.items():
        yield (field.alias or name,)
        for section in sections(field.annotation):
            yield from ((name, *key) for key in _keys(section))


def _problem(detail: ErrorDetails, model: type[BaseModel]) -> str:
    if detail["type"] == "extra_forbidden":
        return "unknown key" + _likely_key([part for part in detail["loc"] if isinstance(part, str)], model)
    if detail["type"] == "literal_error":
        return f"should be {detail['ctx']['expected']}" + _likely_choice(detail["input"], detail["ctx"]["expected"])
    return PLAIN_WORDS.get(detail["type"], detail["msg"].removeprefix("Value error, ").removeprefix("Input "))


def _likely_choice(given: object, expected: str) -> str:
    """`expected` is pydantic's list, as in `'on' or 'off'` and `50 or 60`."""
    if isinstance(given, str) and "'" not in expected:
        return ", without quotes"
    likely = _nearest(str(given), expected.split("'")[1::2])
    return f". Did you mean '{likely}'?" if likely else ""


def _likely_key(key: list[str], model: type[BaseModel]) -> str:
    *section, name = key
    known = list(_keys(model))
    here = [other[-1] for other in known if list(other[:-1]) == section]
    elsewhere = [".".join(other) for other in known if other[-1] == name.lower() and other[-1] not in here]
    likely = " or ".join(elsewhere) or _nearest(name, here)
    return f". Did you mean {likely}?" if likely else f". The keys here are {', '.join(here)}"


def _nearest(word: str, choices: list[str]) -> str | None:
    return next(iter(get_close_matches(word[:MAX_KEY_LENGTH].lower(), choices, 1)), None)
