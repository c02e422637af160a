"""The table of keys in docs/config.md is made from the schema. `python -m tests.config.test_reference` rewrites it."""

import json
import re
from pathlib import Path
from typing import get_origin

from edge.config.schema import Config
from edge.mistakes import sections

PAGE = Path(__file__).parents[2] / "docs" / "config.md"
TABLE = re.compile(r"\| Key \| Default \| Meaning \|\n(\|.*\n)+")


def rows(model, prefix=""):
    for name, field in model.model_fields.items():
        if section := next(sections(field.annotation), None):
            yield from rows(section, f"{prefix}{name}{'[]' if get_origin(field.annotation) is list else ''}.")
            continue
        default = "unset" if field.default is None else f"`{json.dumps(field.default, default=str)}`"
        meaning = " ".join((field.description or "").split())
        yield f"| `{prefix}{name}` | {'required' if field.is_required() else default} | {meaning} |\n"


def table():
    return "".join(["| Key | Default | Meaning |\n|---|---|---|\n", *rows(Config)])


def test_the_reference_matches_the_schema():
    assert TABLE.search(PAGE.read_text())[0] == table(), __doc__


def test_every_key_is_explained():
    assert [row for row in rows(Config) if row.endswith("|  |\n")] == []


if __name__ == "__main__":
    PAGE.write_text(TABLE.sub(lambda _: table(), PAGE.read_text()))
