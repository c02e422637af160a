import json

import pytest

from benchmarks._desk.plans import chess
from edge.simulator.desk_scripts import Bench, any_desk
from edge.simulator.saving import save_film
from tests.cli.running import catwalk


def film(folder, *steps):
    bench = Bench(any_desk(3), 3)
    bench.run(steps)
    return save_film(folder, bench.desk.frames(), bench.desk.truth())


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_learned_plan_is_read_back_followed_and_not_overwritten(tmp_path):
    lesson, slip = film(tmp_path / "lesson", "block", "ball"), film(tmp_path / "slip", "ball")
    learned = catwalk("plan", "learn", lesson, "--name", "packing").stdout
    assert [line[:18] for line in learned.splitlines()] == [
        "Plan for packing:",
        "1. Move the object",
        "2. Move the object",
    ]
    (tmp_path / "desk.toml").write_text('[scene]\nguesses = ["colours"]')
    assert "1. Move the green" in catwalk("plan", "learn", lesson, "--config", "desk.toml", "--out", "other").stdout
    assert catwalk("plan", "show").stdout == learned
    events = map(json.loads, catwalk("replay", slip).stdout.splitlines())
    assert [event["rule"] for event in events if event["type"] == "alert"] == ["step_skipped"]
    again = catwalk("plan", "learn", slip)
    assert (again.exit_code, "--replace" in again.stderr) == (2, True)


def test_a_clip_in_which_nothing_happens_makes_no_plan(tmp_path):
    result = catwalk("plan", "learn", film(tmp_path))
    assert (result.exit_code, "nothing is moved" in result.stderr, (tmp_path / "state").exists()) == (2, True, False)


def test_show_checks_a_plan_against_the_config(tmp_path):
    (tmp_path / "mine.toml").write_bytes(Bench.plan().dump())
    result = catwalk("plan", "show", "mine.toml")
    assert (result.exit_code, "step 1 names button" in result.stderr) == (2, True)


@pytest.mark.usefixtures("data")
def test_the_chess_game_is_learned_and_a_missing_move_is_noticed():
    figures = chess()
    assert figures["chess_moves_listed"] == 7
    assert figures["chess_alerts_whole"] == 0
    assert figures["chess_alerts_cut"]
