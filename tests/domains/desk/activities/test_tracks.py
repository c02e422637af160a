"""Segmentation, features and the tracks that they are taken from."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.domains.desk.activities.features import SIZES, measure
from edge.domains.desk.activities.history import History
from edge.domains.desk.activities.segmentation import LEAST_STEPS, WAYS, by_change, by_distance, uniform
from edge.domains.desk.activities.tracks import WINDOW, Signals, Tracks
from edge.extraction.sight import Hand
from edge.geometry import Box
from edge.scene.inventory import Inventory
from native import segments

PICTURE = Box(0, 0, 640, 480)


def travel(*speeds):
    return np.column_stack([speeds, np.zeros(len(speeds))]).astype(np.float32)


@given(st.lists(st.floats(0, 9, width=32), min_size=1, max_size=60), st.sampled_from(WAYS))
def test_segments_cover_the_window(speeds, way):
    bounds = way(travel(*speeds)).tolist()
    assert (bounds[0], bounds[-1]) == (0, len(speeds))
    assert min(np.diff(bounds)) >= (1 if way is uniform else min(LEAST_STEPS, len(speeds)))


def test_the_graph_cuts_where_the_joints_jump_or_their_speed_does():
    assert by_distance(travel(0, 0, 0, 0, 9, 0, 0, 0, 0, 0)).tolist() == [0, 4, 10]
    assert by_change(travel(0, 0, 0, 0, 0, 0, 9, 9, 9, 9)).tolist() == [0, 6, 10]


def test_the_statistics_match_plain_ones():
    signals, bounds = np.random.default_rng(0).random((20, 2, 5), np.float32), np.array([0, 4, 11, 20], np.int32)
    kinds = np.array(
        [getattr(segments, name) for name in ("MEAN", "CHANGE", "BEFORE", "AFTER", "FIRST", "SINCE")], "u1"
    )
    segments.summarise(signals, bounds, kinds, 6, out := np.empty((3, 2, 18), np.float32))
    some, before = signals[:, :, :3], 0
    for row, (start, end) in zip(out, pairwise(bounds), strict=True):
        mean, around = some[start:end].mean(0), (some[max(start - 6, 0) : start + 1], some[end - 1 : end + 6])
        plain = [mean, some[end - 1] - some[start], *(part.mean(0) for part in around), some[start], mean - before]
        assert row == pytest.approx(np.hstack(plain), abs=1e-5)
        before = mean


def wandering(things=2):
    random = np.random.default_rng(1)
    arms, boxes = (random.normal(0, 9, shape).cumsum(0).astype("f4") for shape in ((30, 2, 10), (30, things, 6)))
    arms[:, :, 2::3] = boxes[:, :, 2] = 0
    arms[:, :, 9], boxes[:, :, 3:] = 1, (20, 20, 1)
    return Tracks(0, arms, np.full((30, 3), (5, -90, 0), "f4"), boxes, list("abc"[:things]), 20, (0, 1))


def features(tracks):
    signals = Signals.of(tracks)
    return measure(signals, uniform(signals.travel)).features


def moved(tracks, matrix):
    arms, head, things = tracks.arms.copy(), tracks.head.copy(), tracks.things.copy()
    for points in (arms[:, :, 0:2], arms[:, :, 3:5], arms[:, :, 6:8], head[:, :2], things[:, :, :2]):
        points[:] = points @ np.array(matrix)
    return tracks._replace(arms=arms, head=head, things=things)


def test_features_are_the_same_from_another_side_and_in_a_mirror():
    tracks = wandering()
    turned = moved(tracks, [[0, -1], [1, 0]])._replace(facing=(1, 0))
    mirrored = moved(tracks, [[-1, 0], [0, 1]])
    for other in (turned, mirrored._replace(arms=mirrored.arms[:, ::-1].copy())):
        for ours, theirs in zip(features(tracks), features(other), strict=True):
            assert theirs == pytest.approx(ours, abs=1e-4)


def test_depth_counts_when_there_is_any():
    deep = wandering()
    deep.arms[:, :, 2] = np.arange(30)[:, None] * 40
    assert features(deep).person[:, 0].min() > features(wandering()).person[:, 0].max()


@pytest.mark.parametrize("things", [0, 1, 3])
def test_any_number_of_things_gives_features_of_one_size(things):
    terms = features(wandering(things))
    assert tuple(term.shape[-1] for term in terms) == SIZES
    assert all(np.isfinite(term).all() for term in terms)


def hand_at(x):
    return Hand(7, (x, 300), (x, 260), 20, (300, 480), (0, 0))


def test_a_thing_rides_on_the_fingertip_from_its_pickup_to_its_putdown():
    history = History(100, hand_at(100), person=1)
    for step in range(100, 130):
        history.see(step, [hand_at(100 + 10 * (step - 100))])
    history.pick_up("cup", 105, Box.around((150, 250), 20), hand=7)
    history.put_down("cup", 120, Box.around((305, 250), 20), hand=7)
    tracks = history.tracks(PICTURE, Inventory(()), last=False)
    across = dict(enumerate(tracks.things[:, 0, 0].tolist(), tracks.first))
    assert (tracks.names, tracks.facing) == (["cup"], (0, -1))
    assert [across[step] for step in (95, 104, 110, 119, 120, 129)] == [150, 150, 200, 290, 305, 305]


def test_a_hand_that_stays_is_not_forgotten_however_often_the_other_comes_and_goes():
    history = History(0, hand_at(100), person=1)
    for step in range(100):
        history.see(step, [hand_at(100), Hand(8 + step, (400, 300), (400, 260), 20, (340, 480), (0, 0))])
    assert [history.has(hand) for hand in (7, 8, 107)] == [True, False, True]


def test_a_thing_that_is_carried_off_is_let_go_and_a_long_gap_costs_one_window():
    history, hand = History(0, hand_at(100), person=1), hand_at(100)
    history.see(0, [hand])
    history.pick_up("cup", 0, Box.around((100, 250), 20), hand=7)
    history.see(10**7, [])
    tracks = history.tracks(PICTURE, Inventory(()), last=False)
    assert (tracks.names, len(tracks.arms), tracks.end) == ([], WINDOW, 10**7 + 1)
