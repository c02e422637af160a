"""The domain on video, through the whole appliance."""

from pathlib import Path

import pytest

from edge.appliance import Appliance
from edge.config.load import parse_config
from edge.simulator.scoring import score_film
from edge.simulator.table.film import Film, Wish


@pytest.fixture(scope="module")
def film():
    return Film(7, [Wish(move="split"), Wish(cheat="loser_paid")], seats=3, quarter_turns=2, fps=15)


def watch(film, frames):
    return [event for _, events in Appliance(parse_config(film.config, Path()).scene).watch(frames) for event in events]


def test_an_upside_down_table_is_followed_and_its_one_error_is_caught(film):
    score = score_film(film.truth(), watch(film, film.frames()))
    for name in ("rounds", "honest rounds right", "violations"):
        assert (score[name].missed, score[name].false) == ([], []), name


def test_after_dropped_frames_the_round_is_unseen_and_the_next_is_followed():
    film = Film(8, [Wish(), Wish()], seats=3, fps=15)
    gap = film.rounds[0].start + 4
    events = watch(film, (frame for frame in film.frames() if not gap < frame.t < gap + 6))
    assert [event.verdict == "unseen" for event in events if event.type == "round"] == [True, False]
    assert not [event for event in events if event.type == "alert"]
