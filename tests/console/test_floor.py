import time

import pytest

from edge.console import floor
from edge.console.incidents import Search
from edge.errors import InputError

STATUS = "catwalk/table-07/status"


@pytest.fixture(autouse=True)
def no_grace(monkeypatch):
    monkeypatch.setattr(floor, "GRACE_S", 0)


def states(room):
    room.keep_house()
    room.keep_house()
    return [(incident["rule"], incident["state"]) for incident in reversed(room.incidents.search(Search()))]


def test_an_offline_table_is_queued_once_until_it_returns(room, reopen):
    room.hear(STATUS, b"offline")
    assert states(room) == [("offline", "open")]
    room = reopen()
    assert states(room) == [("offline", "open")]
    room.hear(STATUS, b"online")
    assert states(room) == [("offline", "cleared")]


def test_a_lost_broker_is_no_fault_of_the_tables(room):
    room.hear(STATUS, b"offline")
    room.link.connected_at, room.link.fault = None, "cannot reach the broker"
    assert states(room) == []
    assert "cannot reach the broker" in room.pulse()["fault"]


def test_blind_and_mostly_unseen_tables_are_queued(room, say):
    for seq, verdict in enumerate(["unseen", "clean", "unseen"], 1):
        say(room, "round", seq, verdict=verdict)
    assert states(room) == []
    say(room, "round", 4, verdict="unseen")
    assert states(room) == [("unseen", "open")]
    say(room, "health", 5, state="covered", why="Something covers the lens.")
    assert states(room) == [("unseen", "cleared"), ("blind", "open")]


def test_a_blackjack_table_without_zones_is_not_called_watched(room):
    room.hear(STATUS, b"online")
    table = room.floor.tables["table-07"]
    for domain, state in (("desk", "ok"), ("blackjack", "unzoned")):
        table.see_backdrop({"domain": domain, "zones": []})
        assert table.summary()["state"] == state


def test_a_retired_table_stays_away_until_it_is_online(room, reopen):
    room.hear(STATUS, b"offline")
    room.floor.retire(room.floor.tables["table-07"])
    room = reopen()
    room.hear(STATUS, b"offline")
    assert not room.floor.tables
    room.hear(STATUS, b"online")
    assert room.floor.tables["table-07"].state == "ok"


def test_a_snooze_records_without_queueing_and_expires(room, say, monkeypatch):
    room.snoozes.add("ann", "table-07", None, 15, "refelting")
    room.snoozes.add("ann", None, "late_bet", 60, "")
    say(room, "alert", 1)
    say(room, "alert", 1, device="pit-2", rule="late_bet")
    say(room, "alert", 2, device="pit-2")
    room.hear(STATUS, b"offline")
    before = [("bet_touched", "snoozed"), ("late_bet", "snoozed"), ("bet_touched", "open")]
    assert states(room) == [*before, ("offline", "snoozed")]
    later = time.time() + 16 * 60
    monkeypatch.setattr(time, "time", lambda: later)
    assert states(room) == [*before, ("offline", "open")]
    assert [(entry["author"], entry["kind"]) for entry in room.record.audit(100)] == [
        ("(console)", "wake"),
        ("ann", "snooze"),
        ("ann", "snooze"),
    ]
    with pytest.raises(InputError, match="whole floor"):
        room.snoozes.add("ann", None, None, 15, "")


def test_the_felt_follows_cards_and_forgets_them_after_a_gap(room, say):
    card = {"face_up": True, "rank": "K", "suit": "H", "confidence": 1, "x": 0.5, "y": 0.25, "at": 9}
    say(room, "card", 1, change="placed", card=1, **card)
    say(room, "card", 2, change="placed", card=2, **card)
    say(room, "card", 3, change="removed", card=1, **card)
    assert room.floor.tables["table-07"].felt()["cards"] == [(0.5, 0.25, "K", "H", True)]
    say(room, "contact", 9)
    assert room.floor.tables["table-07"].felt()["cards"] == []


def test_a_desk_shows_what_is_being_done_until_it_is_over(room, say):
    say(room, "activity", 1, person=1, name="taking_medicine", chance=0.95)
    say(room, "sub_activity", 2, person=1, name="reaching", start=0, object="object-1")
    say(room, "affordance", 3, person=1, name="reachable", start=0, object="object-1", kind=None)
    say(room, "anticipation", 4, person=1, name="drinking", object="object-1", kind=None, chance=0.8)
    felt = room.floor.tables["table-07"].felt
    assert [each.name for each in felt()["outlook"]] == ["taking_medicine", "drinking"]
    say(room, "sub_activity", 5, person=1, name=None, start=1)
    say(room, "activity", 6, person=1, name=None)
    assert (felt()["outlook"], felt()["uses"]) == ([], {"object-1": "reachable"})
    assert [each.name for each in felt()["doings"]] == ["reaching"]


def test_what_was_foreseen_of_people_long_gone_does_not_pile_up(room, say):
    for person in (1, 2, 3):
        say(room, "anticipation", person, t=60 * person, person=person, name="moving", object=None, kind=None, chance=1)
    assert [each.person for each in room.floor.tables["table-07"].felt()["outlook"]] == [3]


def test_a_desk_keeps_its_objects_until_they_go_or_the_device_restarts(room, say):
    thing = {
        "origin": "found",
        "box": [0, 0, 1, 1],
        "kind": None,
        "beliefs": {"cup": 0.4},
        "evidence": None,
        "events": 1,
    }
    for seq, (name, present) in enumerate([("object-1", True), ("object-2", True), ("object-1", False)], 1):
        say(room, "object", seq, object=name, present=present, **thing)
    say(room, "plan", 9, plan="tea", state="ready", steps=[], next=[])
    table = room.floor.tables["table-07"]
    assert ([thing.object for thing in table.felt()["objects"]], table.summary()["plan"].plan) == (["object-2"], "tea")
    say(room, "contact", 1, boot="b2")
    assert (table.felt()["objects"], table.summary()["plan"]) == ([], None)


def test_charts_sum_pace_occupancy_and_errors_by_hour(room, say):
    earlier = time.time() // 3600 * 3600 - 1800
    say(room, "contact", 1)
    room.floor.tables["table-07"].see_backdrop({"zones": [{"role": "bet"}] * 4})
    split = [{"seat": 2, "cards": ["8", "K"], "outcome": "lose"}] * 2
    say(room, "round", 2, start=0, end=50, hands=split, time=earlier)
    say(room, "round", 3, start=70, end=120, hands=split, time=earlier)
    say(room, "alert", 4, time=earlier)
    say(room, "alert", 5, time=earlier)
    room.incidents.decide("ann", 1, "dismissed", "")
    charts = room.history.charts(["table-07"], 4)
    hour = charts["hours"].index(earlier - 1800)
    for series in (charts["floor"], charts["tables"][0]):
        assert [series[name][hour] for name in ("pace", "occupancy", "errors")] == [60, 0.25, 1]
        assert series["pace"][hour - 1] is None
    assert charts["rules"] == [("bet_touched", 1)]
