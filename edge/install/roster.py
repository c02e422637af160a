"""A list of tables, as a spreadsheet saves it: a column `id`, and a column for each config key that differs."""

import csv
import io
import re
from pathlib import Path
from typing import Any, NamedTuple

from edge.config.edits import is_text
from edge.config.load import read_config_text
from edge.errors import InputError
from edge.formats.toml import MAX_BYTES
from edge.link import words

MAX_TABLES = 5000
ID_COLUMNS = ("id", "table", "device.id")
HEADER = re.compile(rf'^(.*[,;\t])?[ "]*({"|".join(ID_COLUMNS)})[ "]*([,;\t]|$)', re.IGNORECASE | re.MULTILINE)
ROLES = ("admin", "console", "viewer")
LOGIN = tuple(f"mqtt.{key}" for key in ("url", "username", "password", "ca", "certificate", "key"))
"""What enrolment sets itself."""
CONFIG_KEY = re.compile(r"[a-z]{3,}\.\w.*")
"""Not a column for people, such as "No." or "Notes, e.g. the door"."""


class Row(NamedTuple):
    place: str
    id: str
    values: dict[str, Any]
    address: str | None


class Roster(NamedTuple):
    rows: list[Row]
    ignored: list[str]
    """Columns that are for people only."""


def read_roster(path: Path) -> Roster:
    text = read_config_text(path)
    if len(text) > MAX_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_BYTES >> 20} MB.")
    (_, header), *lines = _lines(text, path) or [(0, [])]
    columns = ["id" if name.lower() in ID_COLUMNS else name.lower() for name in header]
    if "id" not in columns or len(named := list(filter(None, columns))) != len(set(named)):
        raise InputError(f"{path} needs a header row that names each column once, and one of them id.")
    if taken := [name for name in named if name in LOGIN]:
        raise InputError(f"{path} cannot set {taken[0]}: enrolment makes each table's login, from --broker and --ca.")
    if not 0 < len(lines) <= MAX_TABLES:
        raise InputError(f"{path} should list 1 to {MAX_TABLES} tables.")
    rows = [_row(f"{path}, line {number}", columns, cells) for number, cells in lines]
    _check_unique(rows)
    return Roster(rows, [name for name in named if name not in ("id", "address") and not CONFIG_KEY.match(name)])


def _lines(text: str, path: Path) -> list[tuple[int, list[str]]]:
    """From the header on, since a title may stand above it."""
    header = HEADER.search(text)
    text = "\n" * text.count("\n", 0, header.start()) + text[header.start() :] if header else ""
    separator = max(",;\t", key=text.lstrip().partition("\n")[0].count)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        lines = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: {error}.") from None
    return [(number, cells) for number, cells in lines if any(cells) and not cells[0].startswith("#")]


def _row(place: str, columns: list[str], cells: list[str]) -> Row:
    given = {name: cell for name, cell in zip(columns, cells, strict=False) if cell}
    if any(cells[len(columns) :]):
        raise InputError(f"{place} has more cells than there are columns.")
    if "id" not in given or given["id"].lower() in ROLES:
        raise InputError(f"{place} needs an id, other than {', '.join(ROLES)}.")
    if given["id"].lower() in ("total", "totals", "sum"):
        raise InputError(f"{place} looks like a row of totals, not a table. Delete it.")
    settings = [f"{name}={cell}" for name, cell in given.items() if CONFIG_KEY.match(name)]
    return Row(
        place, given["id"], words.parse(["set", *settings], is_text)["values"] if settings else {}, given.get("address")
    )


def _check_unique(rows: list[Row]) -> None:
    first: dict[str, Row] = {}
    for row in rows:
        for name in filter(None, (f"id {row.id.lower()}", row.address and f"address {row.address.split('/')[0]}")):
            if (other := first.setdefault(name, row)) is not row:
                raise InputError(f"{row.place}: the {name} is also on line {other.place.rpartition(' ')[2]}.")
