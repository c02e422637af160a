"""Incidents as CSV in which nobody's text can become a formula."""

import codecs
import csv
import io
import re
from collections.abc import Iterable

from edge.console.database import Fields
from edge.console.record import iso

HEADERS = {"Content-Type": "text/csv; charset=utf-8", "Content-Disposition": 'attachment; filename="incidents.csv"'}
COLUMNS = (
    "incident", "happened", "recorded", "table", "seat", "rule", "summary", "recording",
    "state", "decided_by", "decided", "note", "boot", "seq", "hash",
)  # fmt: skip
FORMULA = re.compile(r'(^|[;\t\r\n])(?=[ "]*[=+\-@\uff1d\uff0b\uff0d\uff20])')
"""Also after a semicolon, a tab or a line end, where a spreadsheet set to another separator begins a cell."""


def heading() -> bytes:
    """Without the mark, Excel does not take the file for UTF-8."""
    return codecs.BOM_UTF8 + _lines([COLUMNS])


def rows(incidents: Iterable[Fields]) -> bytes:
    return _lines(map(_cells, incidents))


def _cells(incident: Fields) -> list[object]:
    decision, recording = incident["decision"] or {}, incident["recording"] or {}
    return [
        incident["n"],
        iso(incident["happened"]),
        *(incident[name] for name in ("recorded", "device", "seat", "rule", "why")),
        recording.get("summary"),
        incident["state"],
        *map(decision.get, ("author", "time", "summary")),
        *(incident[name] for name in ("boot", "seq", "hash")),
    ]


def _lines(lines: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([_inert(cell) if isinstance(cell, str) else cell for cell in line] for line in lines)
    return text.getvalue().encode()


def _inert(text: str) -> str:
    return FORMULA.sub(r"\1'", text.replace("\0", ""))
