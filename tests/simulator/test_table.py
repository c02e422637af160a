import math
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
import pytest

from edge.config.load import parse_config
from edge.simulator.game.acts import MOVES, RULES
from edge.simulator.table.film import Film, Wish

EVERYTHING = [Wish(cheat=rule) for rule in RULES] + [Wish(move=move) for move in MOVES if move != "several_spots"]


@pytest.mark.parametrize("seats", [3, 7])
def test_every_move_and_violation_is_acted_out_and_cleared_away(seats):
    film = Film(seats, EVERYTHING, seats=seats, fps=0.05)
    left = [prop for prop in film.stage.props if prop.appears > 0 and prop.vanishes == math.inf]
    assert len(left) <= 6  # wagers that ride, and a cut card
    assert sum(1 for _ in film.frames()) == film.truth()["frames"]
    assert [violation["rule"] for violation in film.truth()["violations"]] == list(RULES)


@pytest.mark.parametrize("quarter_turns", range(4))
def test_hands_work_in_the_clicked_zones_at_any_camera_angle(quarter_turns):
    film = Film(quarter_turns, [Wish("bet_capped"), Wish("tray_touched")], quarter_turns=quarter_turns)
    zones = {zone.label: zone.pixels(*film.stage.view.size) for zone in parse_config(film.config, Path()).scene.zones}
    for act in (act for played in film.rounds for act in played.acts):
        label = {"cap": f"bet-{act.seat}", "bet": f"bet-{act.seat}", "touch_tray": "tray"}.get(act.kind)
        if label:
            tips = film.hand_paths(act, margin=0)[:, -1, 2:4]
            assert max(cv2.pointPolygonTest(zones[label], tuple(tip), False) for tip in tips) > 0


def test_a_seed_gives_the_same_pixels():
    one, other = (next(islice(Film(5, [Wish()], seats=3, fps=2).frames(), 25, None)) for _ in range(2))
    assert (one.width, one.height) == (720, 1280) or (one.width, one.height) == (1280, 720)
    assert all(np.array_equal(getattr(one, plane), getattr(other, plane)) for plane in "yuv")


def test_a_bet_for_the_dealer_outlasts_an_early_payout():
    film = Film(1, [Wish(move="dealer_bet")] * 60, seats=3)
    assert any(move.name == "natural" for played in film.rounds for move in played.moves)
