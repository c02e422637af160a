import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from benchmarks._rig.noisy import made_up
from edge.cli import main
from edge.envelope import Envelope, Stamper
from edge.link.commands import COMMANDS
from edge.schemas import event_types

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def schemas():
    return json.loads(CliRunner().invoke(main, ["schema"]).stdout)


def test_every_event_in_the_source_has_a_schema(schemas):
    source = "".join(file.read_text() for file in (ROOT / "edge").rglob("*.py"))
    assert set(re.findall(r'^    type: .+ = "(\w+)"', source, re.MULTILINE)) == set(schemas["events"])
    assert set(schemas["commands"]) == set(COMMANDS)
    assert "mqtt" in schemas["config"]["properties"]


def test_a_schema_lists_the_fields_that_are_published(schemas):
    published = json.loads(Stamper("table-07").stamp(made_up(0, 1.0)).json())
    assert set(schemas["events"]["alert"]["required"]) == set(published)


def test_no_event_overwrites_its_envelope():
    assert [name for name, kind in event_types().items() if kind.model_fields.keys() & Envelope.model_fields] == []


@pytest.mark.parametrize(("page", "part"), [("events.md", "events"), ("control.md", "commands")])
def test_the_manual_lists_them_all(schemas, page, part):
    listed = re.findall(r"^\| `([\w-]+)", (ROOT / "docs" / page).read_text(), re.MULTILINE)
    assert set(schemas[part]) - set(listed) == set()
