"""What a device has learned and stored: kept through every change, and never lost or replaced in silence."""

import base64
import json
import shutil

import numpy as np
import pytest

from benchmarks._faults.damage import DAMAGES
from benchmarks._rig.waiting import until
from edge.camera import health
from edge.camera.source import open_source
from edge.device import watch
from edge.simulator.desk import Desk
from edge.simulator.saving import save_film
from tests.footage import write_video
from tests.released.test_released import RELEASED

KEPT = RELEASED / "device" / "kept"
ZONE = '[[scene.zones]]\nrole = "button"\npolygon = [[0.85, 0.57], [0.91, 0.57], [0.91, 0.67], [0.85, 0.67]]\n'
"""The one that the released view was stored with."""


@pytest.fixture
def state(tmp_path, monkeypatch):
    monkeypatch.setattr(health, "CHECK_S", 0.1)
    monkeypatch.setattr(watch, "RECOVERY_S", 0)
    return tmp_path / "state"


def ask(running, command, **fields):
    replies = []
    running.device.dispatcher.handle(json.dumps({"command": command, **fields}).encode(), "serial", replies.append)
    assert replies[0]["ok"], replies
    return replies[0]


def more_frames(running):
    frames = running.parts.watch.frames
    until(lambda: running.parts.watch.frames > frames + 1, "frames")


def warning(running, about):
    return until(lambda: [event.why for event in running.events("warning") if event.about == about], "a warning")[0]


def learn_something(running):
    """As if a hand had shown its colour, and five objects had been found."""
    more_frames(running)
    with running.parts.watch._between_frames():
        analysis = running.parts.watch._appliance.analysis
        analysis.extractor.skin.on_hands[7] = 100
        analysis.scene.inventory.found = 5


def test_what_is_learned_outlasts_every_restart_of_the_analysis(state, configure, start):
    running = start(configure())
    learn_something(running)
    ask(running, "set", values={"camera.fps": 9})
    running.outcome("kept")
    more_frames(running)
    running.parts.watch._appliance.step = lambda frame: 1 / 0
    until(lambda: running.parts.watch.crash, "the crash")
    more_frames(running)
    ask(running, "set", values={"scene.zones": [{"role": "cup", "polygon": [[0, 0], [1, 0], [1, 1]]}]})
    ask(running, "install", name="plan.toml", data=base64.b64encode((KEPT / "models/plan.toml").read_bytes()).decode())
    more_frames(running)
    running.stop()
    assert json.loads((state / "models" / "desk.json").read_text())["found"] == 5
    assert json.loads((state / "models" / "skin.json").read_text())["counts"] == {"7": 100}


def test_objects_that_a_process_has_found_outlast_a_new_camera(state, configure, launch, cable, film, tmp_path):
    desk = Desk(1, (384, 288), surface="gray", fps=10)
    desk.move(desk.thing("block", (0.3, 0.5)), (0.6, 0.5), desk.right)
    desk.wait(2)
    config = configure(source=save_film(tmp_path / "desk", desk.frames(), desk.truth()))
    device = launch(config, "--serial", cable.port, launcher="benchmarks._rig.looped")
    cable.await_device()
    until(lambda: device.of_type("object"), "an object")
    assert cable.ask("set", values={"camera.source": str(film)})["ok"]
    until(lambda: cable.ask("status")["camera"]["size"] == [160, 120], "the other camera")
    assert device.stop() == 0
    assert json.loads((state / "models" / "desk.json").read_text())["found"] > 0


def test_a_person_can_replace_and_forget_what_is_learned(state, configure, start):
    running = start(configure())
    learn_something(running)
    ask(running, "install", name="desk.json", data=base64.b64encode(b'{"version": 1, "found": 70}').decode())
    ask(running, "relearn")
    ask(running, "set", values={"camera.fps": 9})
    running.stop()
    assert json.loads((state / "models" / "desk.json").read_text())["found"] == 70
    assert json.loads((state / "models" / "skin.json").read_text())["counts"] == {}


def test_newer_files_are_reported_and_left_as_they_are(state, configure, start):
    names, newer = ("models/desk.json", "models/skin.json", "view.json", "clock.json"), '{"version": 2}'
    (state / "models").mkdir(parents=True)
    for name in names:
        (state / name).write_text(newer)
    running = start(configure(ZONE))
    assert warning(running, "models").count("newer format") == warning(running, "disk").count("newer format") == 2
    more_frames(running)
    running.stop()
    assert {(state / name).read_text() for name in names} == {newer}


def test_damaged_models_give_way_to_their_last_good_copies(state, configure, start):
    shutil.copytree(KEPT / "models", state / "models")
    start(configure()).stop()
    plan = state / "models" / "plan.toml"
    plan.write_text(plan.read_text().rpartition("[[steps]]")[0])
    for name in ("desk.json", "actions.json"):
        DAMAGES["zeroed"](state / "models" / name)
    (state / "models" / "shapes.json").unlink()
    running = start(configure())
    assert warning(running, "models").count("last good copy") == 3
    models = running.parts.models.knowledge.models
    assert (len(models["plan.toml"].steps), models["desk.json"].found) == (2, 2)
    assert ("actions.json" in models, "shapes.json" in models) == (True, False)
    running.stop()
    assert set((state / "models" / ".desk.json.damaged").read_bytes()) == {0}


@pytest.fixture(scope="module")
def moved(film, tmp_path_factory):
    """The film, from a camera that has turned by a tenth."""
    with open_source(film) as footage:
        pictures = [np.roll(frame.bgr(), 16, axis=1) for frame, _ in zip(footage, range(300), strict=False)]
    return write_video(tmp_path_factory.mktemp("moved") / "moved.mp4", pictures)


def test_a_move_is_noticed_though_the_view_was_zeroed(state, configure, start, moved):
    state.mkdir()
    shutil.copy(KEPT / "view.json", state)
    start(configure(ZONE)).stop()
    DAMAGES["zeroed"](state / "view.json")
    running = start(configure(ZONE, source=moved))
    assert "view.json" in warning(running, "disk")
    assert until(lambda: running.events("health"), "the move")[0].why == health.WHY["moved"]
    running.stop()
    assert json.loads((state / "view.json").read_text()) == json.loads((KEPT / "view.json").read_text())


def test_with_no_view_left_nothing_is_judged_until_the_zones_are_confirmed(state, configure, start):
    state.mkdir()
    (state / "view.json").write_bytes(bytes(1000))
    start(configure(ZONE)).stop()
    running = start(configure(ZONE))
    ask(running, "set", values={"camera.fps": 9})
    assert until(lambda: running.events("health"), "the doubt")[-1].why == health.UNCONFIRMED
    until(lambda: running.parts.watch.health == "moved", "the doubt to outlast the change")
    ask(running, "confirm")
    until(lambda: running.parts.watch.health == "ok", "judging")
    running.stop()
    assert not start(configure(ZONE)).parts.watch._appliance.health.unconfirmed
    assert (state / ".view.json.damaged").read_bytes() == bytes(1000)


def test_a_factory_reset_leaves_no_copy_behind(state, configure, start):
    shutil.copytree(KEPT, state)
    running = start(configure(ZONE))
    ask(running, "factory-reset", confirm="table-07")
    running.stop()
    assert {file.name for file in state.rglob("*") if file.is_file()} <= {"clock.json", ".clock.json.last-good"}
