"""Reads the spans of time that `catwalk train` learns from: typed as arguments, or saved as CSV."""

import csv
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path

from edge.domains.desk.activities.spans import Labelled
from edge.errors import InputError
from edge.objects.actions.library import check_name

MAX_BYTES = 1 << 20
MAX_SPANS = 2000
MAX_HEADING = 80
ROUNDING_S = 0.1
HEADINGS = {
    "name": {"name", "action", "label", "gesture", "subactivity", "subactivities"},
    "start": {"start", "begin", "from"},
    "end": {"end", "stop", "to"},
    "activity": {"activity", "activities"},
    "affordance": {"affordance", "affordances"},
    "target": {"target", "targets"},
    "clip": {"clip", "video", "file", "filename"},
}
OPTIONAL = ("activity", "affordance", "target")
NAMED = ("name", *OPTIONAL)
_NOTHING = {"", "-", "\u2013", "na", "n/a", "nan", "none", "null"}
_FILLER = {"time", "s", "sec", "secs", "seconds", "in", "mm", "ss", "hh", "high", "level"}
_TIME = re.compile(r"(?:(?:(\d{1,3}):)?(\d{1,4}):)?(\d{1,6}(?:[.,]\d*)?|\.\d+)\s*s?")
_COMMENT = re.compile(r"# *[A-Za-z]")
_SUMMARY = re.compile(r"(?:(?:grand |sub[ -]?)?totals?|sum|average|mean)(?: time| seconds)?\W*", re.IGNORECASE)
_TYPED = re.compile(r"(?:(.+)=)?\s*([\d.,:]+s?)\s*[-\u2013]\s*([\d.,:]+s?)\s*")

Row = tuple[int, list[str]]


def read_spans(arguments: Sequence[str], name: str | None) -> list[Labelled]:
    """Each argument is a file or `[NAME=]START-END`. `name` is for the spans that have none of their own."""
    spans = [span for argument in arguments for span in _argument(argument, name)]
    if len(spans) > MAX_SPANS:
        raise InputError(f"There are {len(spans)} spans, and the limit is {MAX_SPANS}.")
    spellings: dict[str, str] = {}

    def respelled(span: Labelled) -> Labelled:
        words = (getattr(span, key) for key in NAMED)
        name, activity, affordance, target = (spellings.setdefault(word.casefold(), word) for word in words)
        return span._replace(name=name, activity=activity, affordance=affordance, target=target)

    return sorted(set(map(respelled, spans)), key=lambda span: (span.start, span.end, span))


def _argument(text: str, name: str | None) -> list[Labelled]:
    if typed := _TYPED.fullmatch(text):
        return [_span(text, {"name": typed[1], "start": typed[2], "end": typed[3]}, name)]
    try:
        with Path(text).open(encoding="utf-8-sig") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(
            f"Cannot read {text}: {error.strerror}. Give a CSV file, or a span such as wave=3.5-5."
        ) from None
    except UnicodeDecodeError:
        raise InputError(f"{text} is not UTF-8 text. Save it as CSV UTF-8.") from None
    if len(content) > MAX_BYTES:
        raise InputError(f"{text} is over the limit of {MAX_BYTES >> 20} MB.")
    return _table(text, content.splitlines(keepends=True), name)


def _table(file: str, lines: list[str], name: str | None) -> list[Labelled]:
    """The delimiter is the one that gives the most rows with two times or two headings in them."""
    try:
        tables = [list(_rows(lines, delimiter)) for delimiter in "\t;, "]
    except csv.Error as error:
        raise InputError(f"{file} is not CSV: {error}.") from None
    rows = max(tables, key=lambda rows: sum(len(_timed(cells) or _headings(cells)) >= 2 for _, cells in rows))
    columns, body = _layout(file, rows)
    if len(body) > 2 * MAX_SPANS:
        raise InputError(f"{file} has {len(body)} rows, and the limit is {MAX_SPANS} spans.")
    spans, width = list[Labelled](), len(body[0][1])
    words = Counter(cell.casefold() for _, cells in body for cell in cells)
    for line, cells in body:
        if _timed(cells[width:]):
            raise InputError(f"{file}, line {line}: the row has more cells than the first. Write 1.5, not 1,5.")
        values = {key: cells[index] if index < len(cells) else "" for key, index in columns.items()}
        if not any(values.values()) or _headings(cells) == columns:
            continue
        where, label = f"{file}, line {line}", values.get("name") or next(filter(None, cells))
        if _SUMMARY.fullmatch(label):
            if _sums_up(where, values, spans):
                continue
            if words[label.casefold()] == 1:
                raise InputError(
                    f"{where}: is {label!r} an action, or a summary of other rows? Delete the row, or give the action "
                    "more than one span."
                )
        spans.append(_span(where, values, name))
    if not spans:
        raise InputError(f"{file} has no spans.")
    return spans


def _sums_up(where: str, values: dict[str, str], above: list[Labelled]) -> bool:
    """Whether a row that is called a total is one. It may also be an action: a till has a key of that name."""
    if not (values.get("name") and _TIME.fullmatch(values["start"]) and _TIME.fullmatch(values["end"])):
        return True
    given, starts, ends = (_seconds(where, values["start"]), _seconds(where, values["end"])), 0.0, 0.0
    for count, span in enumerate(reversed(above), 1):
        starts, ends = starts + span.start, ends + span.end
        summaries = (starts, ends), (starts / count, ends / count), (span.start, above[-1].end)
        if any(math.dist(given, summary) < ROUNDING_S for summary in summaries):
            return True
    return False


def _rows(lines: list[str], delimiter: str) -> Iterator[Row]:
    reader = csv.reader(
        ("" if _COMMENT.match(line) else line for line in lines), delimiter=delimiter, skipinitialspace=True
    )
    for row in reader:
        cells = [cell.strip() for cell in row]
        if any(cells):
            yield reader.line_num, cells


def _timed(cells: list[str]) -> list[int]:
    return [index for index, cell in enumerate(cells) if _TIME.fullmatch(cell)]


def _headings(cells: list[str]) -> dict[str, int]:
    """The word "name" may be added to any heading."""
    return {
        key: index
        for index, found in reversed(list(enumerate(map(_words, cells))))
        for key, known in HEADINGS.items()
        if found & known and found <= known | {"name"}
    }


def _words(heading: str) -> set[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).lower()
    return set(re.findall(r"[a-z]+", re.sub(r"sub[^a-z]+", "sub", spaced))) - _FILLER


def _layout(file: str, rows: list[Row]) -> tuple[dict[str, int], list[Row]]:
    """Which column is which, and the rows from the headings on. Titles may stand above those."""
    for index, (_, cells) in enumerate(rows):
        if {"start", "end"} <= (columns := _headings(cells)).keys():
            _check_unread(file, cells, columns)
            return columns, rows[index:]
        if len(_timed(cells)) >= 2:
            break
    first = rows[0][1] if rows else []
    others = [index for index, cell in enumerate(first) if cell and index not in _timed(first)]
    if len(_timed(first)) != 2 or len(others) > 1:
        raise InputError(f"{file} needs a row of headings, `name,start,end`, with times in seconds or as m:ss.")
    return dict(zip(("start", "end", "name"), _timed(first) + others, strict=False)), rows


def _check_unread(file: str, headings: list[str], columns: dict[str, int]) -> None:
    """Other columns are ignored, so one that was meant to be read would be lost without a word."""
    missing = [key for key in OPTIONAL if key not in columns]
    for heading in (cell for index, cell in enumerate(headings) if index not in columns.values()):
        for word in sorted(_words(heading[:MAX_HEADING])):
            if meant := get_close_matches(word, missing, 1, 0.8):
                raise InputError(f"{file}: the heading {heading!r} is unclear. Write {meant[0]}, or remove the column.")


def _span(where: str, cells: dict[str, str], default: str | None) -> Labelled:
    cells = {key: cell for key, cell in cells.items() if key not in OPTIONAL or cell.casefold() not in _NOTHING}
    cells |= {"name": cells.get("name") or default or ""}
    if not cells["name"]:
        raise InputError(f"{where}: the span has no action name. Add one, or use --name.")
    names = {key: _name(where, key, cells[key]) for key in NAMED if cells.get(key)}
    start, end = _seconds(where, cells["start"]), _seconds(where, cells["end"])
    if end <= start:
        raise InputError(
            f"{where}: the span must end after it starts, not run from {cells['start']} to {cells['end']}."
        )
    return Labelled(start=start, end=end, clip=cells.get("clip", ""), **names)


def _name(where: str, column: str, text: str) -> str:
    try:
        return check_name(text.strip())
    except ValueError as error:
        raise InputError(f"{where}: the {column} {error}.") from None


def _seconds(where: str, text: str) -> float:
    if not (time := _TIME.fullmatch(text)):
        raise InputError(f"{where}: {text[:40]!r} is not a time. Write seconds (75.5) or m:ss (1:15.5).")
    hours, minutes, seconds = (float(part.replace(",", ".")) for part in time.groups("0"))
    return 3600 * hours + 60 * minutes + seconds
