import json
import time

import pytest

from edge.cli import demo
from edge.events import Alert
from tests.cli.running import with_events as run


def of_type(events, kind):
    return [event for event in events if event["type"] == kind]


def test_a_cheat_is_caught_from_pixels():
    result, events = run("demo", "--rounds", 1, "--fast")
    (alert,), (played,) = of_type(events, "alert"), of_type(events, "round")
    assert alert["rule"] in ("bet_capped", "bet_touched")
    assert played["verdict"] == "violation"
    assert played["start"] < alert["at"] <= alert["t"] < played["end"]
    assert "Rounds followed: 1 of 1. Caught: 1 of 1. False alerts: 0." in result.stderr


def test_the_desk_keeps_to_the_clock_and_names_a_notebook_and_follows_a_plan(monkeypatch):
    slept = []
    monkeypatch.setattr(time, "sleep", slept.append)
    monkeypatch.setattr(time, "monotonic", lambda: sum(slept))
    result, events = run("demo", "--domain", "desk", "--rounds", 1)
    assert events[-1]["t"] - 0.001 <= sum(slept) < 80
    assert [event["name"] for event in of_type(events, "activity")] == ["taking_medicine", None]
    assert all(of_type(events, kind) for kind in ("sub_activity", "affordance", "anticipation"))
    assert "notebook" in {event["kind"] for event in of_type(events, "object")}
    assert [step["state"] for step in of_type(events, "plan")[-1]["steps"]] == ["done"] * 5
    assert "Caught: 0 of 0. Other alerts: 0." in result.stderr


def test_a_slip_at_the_desk_is_caught_only_by_an_alert_of_its_own_rule():
    show = demo._desk(seed=1, rounds=2)
    t = show.truth()["frames"] / show.truth()["fps"]
    right, wrong = (Alert(t=t, at=t, rule=rule, why="") for rule in ("step_skipped", "step_extra"))
    assert show.summary([right]).endswith("Caught: 1 of 1. Other alerts: 0.")
    assert show.summary([wrong]).endswith("Caught: 0 of 1. Other alerts: 1.")


def test_a_saved_film_can_be_replayed_and_is_never_overwritten(tmp_path):
    save = ("demo", "--domain", "desk", "--rounds", 1, "--save", tmp_path)
    assert run(*save)[0].exit_code == 0
    _, events = run("replay", tmp_path / "film.mp4", "--config", tmp_path / "table.toml", "--stats")
    assert events[-1]["frames"] == json.loads((tmp_path / "truth.json").read_text())["frames"]
    again, _ = run(*save)
    assert (again.exit_code, "already holds film.mp4" in again.stderr) == (2, True)


@pytest.mark.parametrize("option", [("--rounds", 0), ("--rounds", 1001), ("--seed", -1), ("--domain", "poker")])
def test_a_bad_option_is_named(option):
    result, _ = run("demo", *option)
    assert (result.exit_code, option[0] in result.stderr) == (2, True)
