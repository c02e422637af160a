"""Hands from pixels, on rendered desks. The real clips are in test_clips.py."""

from dataclasses import replace
from math import dist

import numpy as np
import pytest

from benchmarks._speed.scaling import dim_and_noisy
from edge.camera.frame import Frame
from edge.errors import InputError
from edge.extraction.extractor import Extractor
from edge.extraction.grid import Grid
from edge.extraction.skin import Skin
from edge.extraction.skin_file import read_skin, write_skin
from edge.geometry import Box
from edge.scene.events import HandsEvent
from edge.simulator.desk import Desk
from edge.simulator.render.canvas import Light
from edge.simulator.render.looks import GLOVES, skin_tone
from edge.simulator.scoring import score_hands


def watch(desk, extractor=None):
    extractor = extractor or Extractor()
    return [HandsEvent.of(extractor.step(frame)) for frame in desk.frames()]


def assert_follows(desk):
    seen = watch(desk)
    tally = score_hands(desk.truth(), seen)
    assert tally.there >= 4
    assert tally.recall >= 0.9, tally.missed
    # Fingers may still show when the palm has left, and those of a very large hand reach well into the picture.
    leaving = {sample["t"] for sample in desk.truth()["hands"] if sample["ignore"]}
    assert not [hand for t, hand in tally.false if hand.y < (0.85 if t in leaving else 1)]
    return seen


def ids(seen):
    return {hand.id for event in seen for hand in event.hands}


@pytest.mark.parametrize(
    "scene",
    [
        {"surface": "pine", "skin": skin_tone(0.3), "sleeve": "short"},
        {"surface": "walnut", "skin": skin_tone(0), "sleeve": "long"},
        {"surface": "mat", "skin": skin_tone(1), "sleeve": "rolled", "watch": True},
        {"surface": "white", "skin": skin_tone(0.7), "sleeve": "short"},
        {"surface": "gray", "glove": GLOVES[1], "sleeve": "short"},
        {"surface": "pine", "glove": GLOVES[2], "sleeve": "long"},
    ],
    ids=lambda scene: f"{scene['surface']}-{'glove' if 'glove' in scene else 'skin'}-{scene['sleeve']}",
)
def test_a_hand_is_followed_whatever_its_colour(scene):
    desk = Desk(1, **scene)
    desk.move(desk.thing("mug", (0.3, 0.4)), (0.7, 0.35))
    assert len(ids(assert_follows(desk))) == 1


@pytest.mark.parametrize(("size", "span"), [((640, 360), 1500), ((1280, 720), 2600), ((1920, 1080), 420)])
def test_hands_from_40_to_500_pixels_across(size, span):
    desk = Desk(2, size, span, "mat", fps=10, sleeve="long")
    desk.rest((0.55, 0.6), 4)
    assert_follows(desk)


def test_a_hand_that_rests_from_the_first_frame_is_seen_and_leaves_no_ghost():
    desk = Desk(3, surface="mat", skin=skin_tone(0.4))
    desk.clock = 0
    desk.rest((0.55, 0.6), 3)
    desk.wait(1)
    seen = watch(desk)
    assert all(len(event.hands) == 1 for event in seen if 0.2 < event.t < 3)
    assert not any(event.hands for event in seen if event.t > 4)


@pytest.mark.parametrize(
    "scene", [{"surface": "pine", "skin": skin_tone(0.3)}, {"surface": "gray", "glove": GLOVES[0]}]
)
def test_a_hand_is_found_by_its_looks_in_a_picture_that_never_changes_and_is_given_up_in_the_end(scene):
    desk, extractor = Desk(3, fps=5, **scene), Extractor()
    desk.clock = 0
    desk.rest((0.55, 0.6), 1)
    still = next(iter(desk.frames()))
    counts = [len(extractor.step(replace(still, t=step / 2)).hands) for step in range(140)]
    assert counts[2:110] == [1] * 108
    assert counts[125:] == [0] * 15


@pytest.mark.parametrize("cells", [Box(0, 0, 160, 90), Box(7, 3, 30, 41), Box(151, 80, 160, 90)])
def test_the_finer_view_of_some_cells_shows_just_those_cells(cells):
    blocks = np.random.default_rng(0).integers(0, 256, (90, 160, 3), np.uint8)
    grid = Grid(Frame.from_bgr(blocks.repeat(8, axis=0).repeat(8, axis=1)))
    finer, (rows, columns) = grid.finer(cells), cells.slices()
    assert np.array_equal(finer, grid.now[:, rows, columns].repeat(2, axis=1).repeat(2, axis=2))


def test_a_hand_at_rest_does_not_fade_into_the_table():
    desk = Desk(4, fps=5)
    desk.rest((0.6, 0.5), 40)
    assert len(ids(assert_follows(desk))) == 1


def test_a_hand_is_found_after_jumps_of_light_and_is_still_followed_after_another():
    desk = Desk(5, surface="pine")
    desk.relight(Light((0.55, 0.6, 0.75)))
    desk.wait(1)
    desk.relight(Light((1.1, 1.05, 1)))
    desk.rest((0.6, 0.5), 5)
    desk.clock = 4.2
    desk.relight(Light((0.7, 0.7, 0.7)))
    assert len(ids(assert_follows(desk))) == 1


def test_a_leaning_head_is_no_hand():
    desk = Desk(5, surface="pine")
    desk.rest((0.6, 0.5), 1)
    leans_at = desk.clock
    desk.lean(3)
    assert not any(event.hands for event in assert_follows(desk) if event.t > leans_at)


def test_crossing_arms_keep_their_identities():
    desk = Desk(6, surface="gray", sleeve="short")
    desk.rest((0.4, 0.4), 2, desk.right)
    desk.clock = 1.3
    desk.rest((0.6, 0.4), 2, desk.left)
    seen = assert_follows(desk)
    crossed = next(event for event in seen if event.t >= 2.8)
    first_in = min(ids(seen))
    assert len(ids(seen)) == 2
    assert min(crossed.hands, key=lambda hand: hand.x).id == first_in


def test_the_arm_is_traced_to_where_it_enters():
    desk, extractor = Desk(7, surface="gray"), Extractor()
    desk.rest((0.5, 0.5), 1, desk.person("left")[0])
    entries = [hand.entry for frame in desk.frames() for hand in extractor.step(frame).hands if 2 < frame.t < 2.5]
    assert entries
    assert all(x == 0 for x, _ in entries)


def test_a_change_is_told_once_it_is_at_rest_and_a_still_table_tells_nothing():
    desk, extractor = Desk(8, surface="mat"), Extractor()
    desk.bring("phone", (0.4, 0.4))
    desk.wait(3)
    changes = [(frame.t, change) for frame in desk.frames() for change in extractor.step(frame).changes][1:]
    put_down = desk.truth()["moves"][0]["putdown"]
    assert any(t > put_down and dist(change.box.centre, (256, 144)) < 30 for t, change in changes)
    assert max(t for t, _ in changes) < put_down + 2.5


def test_what_rests_across_the_edge_is_held_back_for_seconds_and_then_settles():
    bare, extractor = np.full((360, 640, 3), 70, np.uint8), Extractor()
    laid = bare.copy()
    laid[:100, 200:280] = 230
    sights = [extractor.step(Frame.from_bgr(laid if n else bare, n / 10)) for n in range(60)]
    held, settled = (
        [n for n, sight in enumerate(sights) if n and getattr(sight, kind)] for kind in ("held_back", "changes")
    )
    assert held[0] <= 4
    assert held[-1] > 30
    assert settled == [held[-1] + 1]
    assert sights[held[0]].held_back[0].box == sights[settled[0]].changes[0].box == Box(200, 0, 280, 100)


def test_in_a_dim_and_noisy_picture_the_hand_is_followed_and_the_noise_is_no_change():
    desk, extractor = Desk(11, (1280, 720), surface="mat", skin=skin_tone(0.2)), Extractor()
    desk.rest((0.5, 0.5), 2)
    sights = list(map(extractor.step, dim_and_noisy(desk.frames())))
    assert score_hands(desk.truth(), list(map(HandsEvent.of, sights))).recall >= 0.9
    assert sum(len(sight.changes) for sight in sights[20:]) < 4 * len(sights)


@pytest.mark.parametrize("size", [(4, 4), (8, 4), (34, 18), (18, 640)])
def test_odd_and_tiny_pictures_are_survived(size):
    frames = list(Desk(9, (640, 640)).frames())[:3]
    (width, height), extractor = size, Extractor(things=True)
    for frame in frames:
        half = slice((height + 1) // 2), slice((width + 1) // 2)
        cut = replace(frame, y=frame.y[: height - 1, : width - 1], u=frame.u[half], v=frame.v[half])
        assert extractor.step(cut).hands == []


def test_a_glove_is_learned_and_survives_a_restart():
    desk, extractor = Desk(10, surface="pine", glove=GLOVES[1]), Extractor()
    desk.rest((0.5, 0.5), 1)
    watch(desk, extractor)
    restarted, fresh = Skin(read_skin(write_skin(extractor.skin.on_hands))), Skin()
    for skin in (restarted, fresh):
        skin.rebuild()
    glove = extractor.skin.on_hands.argmax()
    assert restarted.table[glove]
    assert not fresh.table[glove]


@pytest.mark.parametrize(
    "text", [b"", b"\xff", b'{"version": 2, "counts": {}}', b'{"version": 1, "counts": {"99999": 1}}']
)
def test_a_bad_skin_file_is_refused(text):
    with pytest.raises(InputError, match="skin file"):
        read_skin(text)
