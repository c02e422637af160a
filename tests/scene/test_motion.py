"""The keys of [scene.motion], from pixels to events."""

import cmath
import subprocess
import sys
from dataclasses import replace
from itertools import islice
from random import Random

import pytest

from benchmarks._dynamics import gaps as real_gaps
from benchmarks.motion import analysis, ids_used, signing, with_gaps
from edge.config.load import parse_config
from edge.errors import InputError
from edge.extraction.sight import Hand
from edge.knowledge import Knowledge
from edge.objects.actions.library import FILE, SHAPES_FILE
from edge.objects.actions.training import Recording, learn
from edge.objects.dynamics.continuous import Heirs, Moment
from edge.objects.shapes.library import Shapes
from edge.objects.shapes.training import learn_shapes
from edge.scene.motion_jobs import describer
from edge.simulator.desk import Desk
from edge.simulator.flowing import in_a_row
from edge.simulator.render.hand import RELAXED

SMALL = {"size": (400, 300), "surface": "white", "fps": 20}


def events_of(watcher, frames, kind):
    return [
        each for each in [e for frame in frames for e in watcher.step(frame)] + watcher.finish() if each.type == kind
    ]


def working(seed, names, rest):
    desk = Desk(seed, **SMALL)
    desk.right.go(0.8, 0, RELAXED)
    desk.right.stay(1.4)
    return desk, in_a_row(desk, desk.right, -1j, names, rest, Random(seed))


def test_actions_with_no_rests_are_found():
    (desk, spans), watcher, recording = (
        working(1, ["stir", "wipe", "flip", "stir", "wipe"], 0.6),
        analysis(),
        Recording(),
    )
    for frame in desk.frames():
        watcher.step(frame)
        recording.add(frame.t, watcher.scene.sight.hands, {})
    knowledge, (desk, spans) = Knowledge({FILE: learn(recording, spans)}), working(2, ["wipe", "flip", "stir"], 0)
    found = events_of(analysis(knowledge, continuous=True), desk.frames(), "action")
    assert [event.name for event in found] == ["wipe", "flip", "stir"]
    assert [event.start for event in found] == pytest.approx([span.start for span in spans], abs=0.6)


def test_a_new_id_carries_on_a_trail_only_where_and_when_one_ended():
    def ids(t, **places):
        hands = [Hand(int(name[1:]), (x, 0), (x, 0), 10, (x, 99), (0, 0)) for name, x in places.items()]
        return [hand.id for hand in heirs.renamed(Moment(t, hands, {})).hands]

    heirs = Heirs()
    seen = [ids(0, h1=0), ids(0.1, h1=0, h2=10), ids(0.2, h3=5, h2=10), ids(0.3, h4=200), ids(2, h5=200)]
    assert seen == [[1], [1, 2], [1, 2], [4], [5]]


def test_signs_with_both_hands_are_told_from_another_side_of_the_table():
    (desk, spans), watcher, segments = signing(0, rounds=2), analysis(), []
    arms = describer("arms", watcher.scene)
    for frame in desk.frames():
        watcher.step(frame)
        segments += arms.step(watcher.scene.sight)
    knowledge = Knowledge({SHAPES_FILE: learn_shapes(segments, spans, "arms", Shapes())})
    desk, spans = signing(2, rounds=1)
    found = [e for e in events_of(analysis(knowledge, shapes="arms"), desk.frames(), "action") if e.object is None]
    assert [event.name for event in found] == ["clear_hands", "push"]
    assert all(span.holds(event.start, event.end) for span, event in zip(spans, found, strict=True))


def test_a_hidden_hand_keeps_its_id_more_often_with_prediction():
    frames = [replace(frame, y=frame.y.copy(), u=frame.u.copy(), v=frame.v.copy()) for frame in with_gaps(1, 6)]
    assert ids_used(frames, predict=True) < ids_used(frames, predict=False)


def test_real_hands_are_predicted_better_than_at_constant_velocity(data):
    gaps = real_gaps.windows()[::5]
    assert real_gaps.switching(gaps).mean() < real_gaps.tuned_kalman(gaps).mean()


def test_phases_follow_the_work():
    desk, _ = working(3, ["wipe"], 1)
    desk.right.go(desk.clock + 0.6, -250j, RELAXED)
    desk.right.stay(desk.clock + 1.4)
    desk.right.go(desk.clock + 2, 250j, RELAXED)
    phases = [event.phase for event in events_of(analysis(phases=True), desk.frames(), "phase")]
    assert phases[phases.index("rest") :][:6] == ["rest", "work", "rest", "reach", "rest", "retract"]


def test_joints_lie_on_the_arm():
    desk, _ = working(4, ["wipe"], 0)
    events = events_of(analysis(joints=True), islice(desk.frames(), 60), "joints")
    assert len(events) > 30
    for event in events[::5]:
        (arm,), true = event.arms, desk.stage.figures[0].postures(event.t)[0]
        elbow, wrist = map(desk.stage.view.place, (arm.elbow, arm.wrist))
        assert abs(wrist - true.wrist) < true.radius
        assert abs(cmath.phase((wrist - elbow) / (true.wrist - true.elbow))) < 0.25


def test_bodies_rule_out_the_keys_for_hands(tmp_path):
    with pytest.raises(InputError, match="hands are not followed"):
        parse_config('[scene.motion]\nshapes = "bodies"\nphases = true\n', tmp_path)


def test_nothing_is_imported_while_every_key_is_off():
    script = (
        "import sys; from edge.analysis import *; Analysis(SceneSettings(), Knowledge());"
        "print([name for name in sys.modules if name.endswith(('slds', 'covariance', 'tunnel', 'models.figure'))])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"
