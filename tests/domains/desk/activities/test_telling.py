"""The shipped model, from pixels."""

import json
from dataclasses import replace
from itertools import islice

import pytest

from edge.analysis import Analysis
from edge.camera.source import open_source
from edge.domains.desk.activities.events import EVENTS
from edge.domains.desk.activities.model import read_activities, shipped_activities
from edge.domains.settings import SceneSettings
from edge.errors import InputError
from edge.knowledge import Knowledge
from edge.simulator.desk_chores import pottering
from edge.simulator.desk_scripts import workshop

EVERYDAY = {None, "reaching", "moving", "placing", "reachable", "movable", "placeable"}


def watch(frames, **settings):
    analysis = Analysis(SceneSettings(guesses=["activities", "classes"], **settings), Knowledge())
    return [event for frame in frames for event in analysis.step(frame)] + analysis.finish()


def names(events, kind):
    return [event.name for event in events if event.type == kind]


@pytest.fixture(scope="module")
def medicine():
    """The demo's opening, cut off while the bottle is being cleared away."""
    return watch(islice(workshop(1, 1)[0].frames(), 15 * 22))


def test_the_parts_are_told_in_order_with_the_use_of_each_thing(medicine):
    told = [event for event in medicine if event.type == "sub_activity" and event.name not in EVERYDAY | {"eating"}]
    assert [(event.name, event.affordance) for event in told] == [("opening", "openable"), ("drinking", "drinkable")]
    assert told[0].object != told[1].object
    assert {"openable", "drinkable"} <= set(names(medicine, "affordance"))


def test_the_activity_is_told_before_the_drink_and_ended_with_the_source(medicine):
    assert names(medicine, "activity") == ["taking_medicine", None]
    assert [e.activity for e in medicine if e.type == "sub_activity" and e.name == "drinking"] == ["taking_medicine"]
    assert names(medicine, "sub_activity")[-1] is None


def test_most_of_what_is_foreseen_then_happens(medicine):
    parts = [event for event in medicine if event.type == "sub_activity" and event.name]
    foreseen = [event for event in medicine if event.type == "anticipation"]
    right = sum(any(part.name == each.name and -0.5 < part.start - each.t < 3 for part in parts) for each in foreseen)
    assert right > len(foreseen) / 2 > 1


def test_what_is_drunk_from_is_named_a_cup(medicine):
    assert [event.kind for event in medicine if event.type == "object" and event.evidence == "drinking"] == ["cup"]


def test_at_five_frames_a_second_it_is_told_no_later():
    told = watch(islice(workshop(1, 1)[0].frames(), 0, 15 * 22, 3))
    assert names(told, "activity") == ["taking_medicine", None]
    assert max(event.t - event.start for event in told if event.type == "sub_activity" and event.name) < 3.4


def test_other_work_is_no_activity_and_the_setting_silences_it_all():
    frames = pottering(200).desk.frames
    events = watch(islice(frames(), 400))
    assert "moving" in names(events, "sub_activity")
    assert not names(events, "activity")
    assert not any(isinstance(event, EVENTS) for event in watch(islice(frames(), 400), activities=False))


@pytest.mark.parametrize("clip", ["chess.avi", "blocks.mp4"])
def test_nothing_is_claimed_of_real_work_that_the_model_has_never_seen(data, clip):
    with open_source(data / "clips" / clip) as footage:
        assert {event.name for event in watch(footage) if isinstance(event, EVENTS)} <= EVERYDAY


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "newer format"),
        ({"usual": []}, "usual does not fit"),
        ({"names": {"sub_activities": ["one"], "affordances": [], "activities": []}}, "mrf does not fit"),
    ],
)
def test_a_file_that_does_not_fit_is_refused(change, message):
    with pytest.raises(InputError, match=message):
        read_activities(json.dumps(json.loads(shipped_activities().dump()) | change).encode())


def test_shares_that_would_overflow_a_vote_are_refused():
    with pytest.raises(ValueError, match="from 0 to 1"):
        replace(shipped_activities(), trust=shipped_activities().trust * 3e38).dump()
