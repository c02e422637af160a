import asyncio
import csv
import io
import sqlite3
import time

import pytest

from edge.console import spreadsheet
from edge.console.database import open_database
from edge.console.incidents import Search
from edge.errors import InputError


def found(room, **search):
    return [incident["seq"] for incident in room.incidents.search(Search(**search))]


def gaps(room):
    return sorted((gap["boot"], gap["first"], gap["last"]) for gap in room.sequences.gaps())


@pytest.mark.parametrize("statement", ["UPDATE record SET summary = 'x' WHERE n = 2", "DELETE FROM record WHERE n = 2"])
def test_the_record_refuses_an_edit_and_shows_a_forced_one(room, say, statement):
    for seq in (1, 2, 3):
        say(room, "alert", seq)
    assert asyncio.run(room.record.verify()) == {"entries": 3, "head": room.record.head()[1], "broken": None}
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        room.db.execute(statement)
    room.db.executescript(f"DROP TRIGGER record_stays; DROP TRIGGER record_holds; {statement}")
    assert asyncio.run(room.record.verify())["broken"] == 2


def test_a_second_decision_keeps_the_first(room, say):
    say(room, "alert", 1)
    room.incidents.decide("ann", 1, "dismissed", "a tip")
    room.incidents.decide("bob", 1, "confirmed", "no, capping")
    assert [(e["author"], e["kind"]) for e in room.record.of_incident(1)[1:]] == [
        ("ann", "dismissed"),
        ("bob", "confirmed"),
    ]
    assert room.incidents.brief(1)["decision"]["summary"] == "no, capping"
    assert room.incidents.count_open() == 0


def test_duplicates_are_removed_and_gaps_shown_across_a_restart(room, reopen, say):
    for kind, seq in [("round", 5), ("alert", 6), ("round", 5), ("alert", 6), ("contact", 10)]:
        say(room, kind, seq)
    room = reopen()
    for kind, seq in [("alert", 6), ("round", 5), ("contact", 13), ("round", 8)]:
        say(room, kind, seq)
    say(room, "alert", 6, boot="b2")
    assert found(room) == [6, 6]
    assert sorted(game["seq"] for game in room.history.latest("table-07", ["round"], 10)) == [5, 8]
    assert gaps(room) == [("b1", 7, 7), ("b1", 9, 9), ("b1", 11, 12), ("b2", 1, 5)]


def test_an_unset_clock_does_not_date_an_alert_in_1970(room, say):
    say(room, "contact", 1, time=1000.0, synced=False)
    say(room, "alert", 2, time=700.0, synced=False)
    assert room.incidents.brief(1)["happened"] == pytest.approx(time.time() - 302, abs=60)


def test_search(room, say):
    say(room, "alert", 1, time=1000.0)
    say(room, "alert", 2, device="pit-2", rule="loser_paid", why="The dealer paid seat 2.")
    room.incidents.decide("ann", 1, "confirmed", "Called Zoë in the pit")
    assert found(room) == [2, 1]
    assert found(room, words="LOSER paid") == found(room, device="pit-2") == found(room, since=2000) == [2]
    assert found(room, words="zoe call") == found(room, words="table-07") == found(room, state="confirmed") == [1]
    assert found(room, before=2) == found(room, until=2000) == [1]
    assert found(room, words='paid" OR "ann') == found(room, words="paid", state="confirmed") == []


@pytest.mark.parametrize("text", ["=1+1", " +1", "-2", "@SUM(A1)", "\t=1", "ok;=1+1", "ok\n=1"])
def test_no_cell_of_the_export_is_a_formula(room, say, text):
    say(room, "alert", 1, why=text, rule=text)
    room.incidents.decide("ann", 1, "confirmed", text)
    export = (spreadsheet.heading() + spreadsheet.rows(room.incidents.search(Search()))).decode("utf-8-sig")
    assert next(csv.DictReader(io.StringIO(export)))["note"].replace("'", "") == text
    for separator in ",;\t":
        cells = [cell for row in csv.reader(io.StringIO(export), delimiter=separator) for cell in row]
        assert not [cell for cell in cells if cell.strip().startswith(tuple("=+-@"))]


@pytest.mark.parametrize(
    "fields", [{"v": 2}, {"boot": 7}, {"why": None}, {"at": float("nan")}, {"why": "x" * 70_000}, {"device": "a b"}]
)
def test_a_senseless_alert_is_counted_and_left_out(room, say, fields):
    say(room, "alert", 1, **fields)
    room.hear("catwalk/table-07/event/alert", b"[")
    say(room, "alert", 2)
    assert (found(room), room.messages["refused"]) == ([2], 2)


def test_a_full_disk_shows_and_leaves_the_alert_to_be_fetched_again(room, say):
    say(room, "contact", 1)
    room.floor.tables["table-07"].errands.clear()
    room.db.execute("PRAGMA max_page_count = 1")
    say(room, "alert", 2, why="long " * 5000)
    assert "cannot write" in room.pulse()["fault"]
    assert (found(room), room.floor.tables["table-07"].errands) == ([], {"alerts"})


def test_a_newer_database_is_refused(tmp_path):
    open_database(tmp_path).execute("PRAGMA user_version = 2")
    with pytest.raises(InputError, match="newer format"):
        open_database(tmp_path)
