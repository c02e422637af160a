"""The loop, around an analysis that only takes notes and raises the alerts it is told to."""

import cv2
import numpy as np
import pytest

from edge import appliance
from edge.appliance import Appliance
from edge.camera.frame import Frame
from edge.domains.settings import SceneSettings
from edge.errors import InputError
from edge.events import Alert, Event
from edge.scene.zones import Zone
from tests.footage import table, with_noise

TABLE = table()
BLACK = np.zeros_like(TABLE)
DESK = SceneSettings(zones=[Zone(role="mug", polygon=[(0.4, 0.4), (0.6, 0.4), (0.5, 0.6)])])


class Notes:
    def __init__(self, settings, knowledge):
        self.settings, self.times, self.alert_at = settings, [], None

    def step(self, frame):
        self.times.append(frame.t)
        return [Alert(t=frame.t, at=frame.t, rule="late_bet", why="Late.")] if frame.t == self.alert_at else []

    def suspend(self, t):
        return [Event(type="suspended", t=t)]

    def learned(self):
        return {}

    def finish(self):
        return [Event(type="finished", t=0)]


@pytest.fixture
def loop(monkeypatch):
    monkeypatch.setattr(appliance, "Analysis", Notes)
    loop = Appliance(DESK)
    assert show(loop, TABLE, 0, 3.5) == []
    return loop


def show(loop, picture, start, end):
    frame = Frame.from_bgr(picture)
    events = [event for t in np.arange(start, end, 0.5).tolist() for event in loop.step(with_noise(frame, t))]
    return [getattr(event, "state", event.type) for event in events]


def test_nothing_is_judged_while_the_picture_is_bad(loop):
    assert show(loop, BLACK, 3.5, 10) == ["dark", "suspended"]
    assert show(loop, TABLE, 10, 11) == ["ok"]
    assert [t for t in loop.analysis.times if t > 5] == [5.5, 10, 10.5]


def test_an_alert_on_a_good_picture_goes_out_at_once(loop):
    loop.analysis.alert_at = 3.5
    assert show(loop, TABLE, 3.5, 4) == ["alert"]


def test_an_alert_caused_by_a_camera_fault_never_goes_out(loop):
    loop.analysis.alert_at = 3.5
    assert show(loop, np.roll(TABLE, 40, 1), 3.5, 9) + show(loop, TABLE, 9, 12) == ["moved", "suspended", "ok"]


@pytest.mark.parametrize("then", ["clears", "ends", "stops"])
def test_an_alert_in_a_moment_of_doubt_is_only_delayed(loop, then):
    loop.analysis.alert_at = 3.5
    assert show(loop, BLACK, 3.5, 4.5) == []
    if then == "clears":
        assert show(loop, TABLE, 4.5, 6) == ["alert"]
    else:
        assert (loop.finish() if then == "ends" else loop.idle(9))[0].type == "alert"


def test_a_gap_or_a_lost_camera_suspends_once(loop):
    assert show(loop, TABLE, 6, 7) == ["suspended"]
    assert [event.type for t in (7, 11, 12) for event in loop.idle(t)] == ["health", "suspended"]
    assert show(loop, TABLE, 13, 14) == ["ok"]


def test_zones_follow_a_drift_and_keep_it_across_a_restart(loop):
    drifted = np.roll(TABLE, 6, 1)
    assert show(loop, drifted, 3.5, 9) == ["suspended", "finished"]
    for each in (loop, Appliance(DESK, view=loop.health.view)):
        assert each.analysis.settings.zones[0].polygon[0] == pytest.approx((0.4 + 6 / 640, 0.4), abs=0.001)
    loop.confirm_view()
    show(loop, drifted, 9, 12)
    assert loop.analysis.settings == DESK


def test_a_new_size_starts_a_new_analysis(loop):
    assert show(loop, cv2.resize(TABLE, (960, 540)), 3.5, 9) == ["suspended", "finished"]
    assert loop.analysis.times[0] == 3.5


def test_a_source_that_breaks_off_is_still_finished(loop):
    def frames():
        yield Frame.from_bgr(TABLE, 3.5)
        raise InputError("cut")

    seen = []
    with pytest.raises(InputError, match="cut"):
        seen.extend(event.type for _, events in loop.watch(frames()) for event in events)
    assert seen == ["finished"]
