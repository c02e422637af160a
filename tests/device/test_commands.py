import base64
import hashlib
import json
import time
import tomllib
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from benchmarks._rig.broker import DEVICE, free_port
from benchmarks._rig.waiting import until
from edge.formats.stored_files import StoredFiles
from edge.knowledge import READERS
from edge.link.commands import COMMANDS, Restart
from edge.link.repeats import REMEMBERED_S, Repeats

ZONE = {"role": "cup", "polygon": [[0.1, 0.1], [0.4, 0.1], [0.4, 0.4]]}


def test_everyday_commands(online, admin):
    assert len(admin.ask("help")["commands"]) == len(COMMANDS)
    assert admin.ask("get", key="camera.fps")["value"] == 30
    assert "Did you mean source" in admin.ask("get", key="camera.sorce")["error"]
    picture = np.frombuffer(base64.b64decode(admin.ask("snapshot", width=80)["data"]), np.uint8)
    assert cv2.imdecode(picture, cv2.IMREAD_COLOR).shape == (60, 80, 3)
    analysis = online.parts.watch._appliance.analysis
    skin = analysis.extractor.skin
    assert admin.ask("relearn")["ok"]
    assert analysis.extractor.skin is not skin
    assert admin.ask("confirm")["ok"]


def test_a_change_is_applied_live_written_and_audited(online, admin):
    assert admin.ask("zones", zones=[ZONE])["outcome"] == "applied"
    assert admin.ask("zones")["zones"] == [ZONE]
    assert [zone.role for zone in online.parts.watch._appliance.settings.zones] == ["cup"]
    assert tomllib.loads(online.path.read_text())["scene"]["zones"] == [ZONE]
    assert "# by the door" in online.path.read_text()
    audit = until(lambda: admin.of_type("config"), "the audit event")[0]
    assert (audit["by"], list(audit["changes"])) == ("mqtt", ["scene.zones"])


def test_a_change_is_validated_whole(online, admin):
    before = online.path.read_text()
    assert "camera.fps" in admin.ask("set", values={"outbox.quota_mb": 5, "camera.fps": -1})["error"]
    assert "line 2: scene.domian: unknown key" in admin.ask("set", toml='[scene]\ndomian = "desk"')["error"]
    assert online.path.read_text() == before
    assert online.parts.outbox.quota == 64_000_000


@pytest.mark.parametrize(
    ("values", "why"),
    [
        ({"mqtt.password": "not-the-password"}, "refused the login"),
        ({"device.id": "table-08", "mqtt.username": DEVICE}, "refuses catwalk/table-08"),
        ({"camera.source": "/dev/v4l/by-id/no-such-camera"}, "no-such-camera"),
    ],
)
def test_a_change_that_cuts_something_off_rolls_back(online, admin, values, why, monkeypatch):
    monkeypatch.setattr("edge.device.changes.TRIAL_S", 60)
    before = online.path.read_text()
    assert admin.ask("set", values=values)["outcome"] == "trial"
    assert why in online.outcome("rolled_back").why
    until(lambda: [event for event in admin.of_type("config") if event["outcome"] == "rolled_back"], "the audit")
    frames = online.parts.watch.frames
    until(lambda: online.parts.watch.frames > frames, "the camera")
    assert admin.ask("status")["config"]["last_change"]["outcome"] == "rolled_back"
    assert online.path.read_text() == before
    assert b"not-the-password" not in b"".join(heard.payload for heard in admin.heard)


def test_a_change_that_works_is_kept(online, admin):
    assert admin.ask("set", values={"device.id": "table-08", "mqtt.password": "secret-of-table-08"})["ok"]
    online.outcome("kept")
    assert 'id = "table-08"' in online.path.read_text()
    until(lambda: (admin.statuses()[-1:], admin.statuses("table-08")) == (["offline"], ["online"]), "the move")


def test_the_reply_leaves_before_the_broker_is_left(online, admin):
    nowhere = {"mqtt.url": f"mqtts://127.0.0.1:{free_port()}", "mqtt.password": None}
    assert admin.ask("set", values=nowhere)["outcome"] == "trial"
    assert "cannot reach" in online.outcome("rolled_back").why


def test_retained_commands_are_not_run(broker, admin, configure, start):
    admin.send('{"id": "old", "command": "restart"}', retain=True)
    running = start(configure(broker.section()))
    admin.await_online()
    admin.send('{"id": "new", "command": "restart"}', retain=True)
    assert admin.ask("status")["ok"]
    assert [(reply["id"], reply["ok"]) for reply in admin.replies[:-1]] == [("new", False)]
    assert running.parts.ending is None


def test_a_repeated_command_is_answered_but_not_run(online, admin):
    first = json.dumps({"id": 1, "command": "set", "values": {"outbox.quota_mb": 5}})
    admin.send(first)
    admin.ask("set", values={"outbox.quota_mb": 6})
    admin.send(first)
    admin.send('{"command": "restart"}')
    assert admin.ask("get", key="outbox.quota_mb")["value"] == 6
    assert admin.replies[2] == {**admin.replies[0], "repeated": True}
    assert "id: is missing" in admin.replies[3]["error"]


def test_a_step_of_the_clock_does_not_let_a_repeat_run(configure, start, cable, monkeypatch, tmp_path):
    def is_repeat():
        said = cable.type('{"id": "once", "command": "relearn"}\n', "}\r\n")
        return json.loads(said).get("repeated", False)

    wall, monotonic = time.time, time.monotonic
    monkeypatch.setattr("edge.device.upkeep.REPEATS_S", 0)
    running = start(configure(), cable)
    assert not is_repeat()
    monkeypatch.setattr(time, "time", lambda: wall() + 86_400)
    assert is_repeat()
    running.stop()
    monkeypatch.setattr(time, "time", lambda: 86_400.0)
    start(running.path, cable)
    assert is_repeat()
    monkeypatch.setattr("edge.link.repeats.time", SimpleNamespace(monotonic=lambda: monotonic() + REMEMBERED_S))
    until(lambda: "once" not in (tmp_path / "state" / "commands.json").read_text(), "it to be forgotten for good")
    assert not is_repeat()


def test_commands_that_the_first_release_noted_are_remembered_as_long(tmp_path):
    ages, digest = {"young": 5, "old": 86_400}, hashlib.sha256(b"request").hexdigest()
    ids = {name: [digest, time.time() - age, {"ok": True}] for name, age in ages.items()}
    (file := tmp_path / "commands.json").write_text(json.dumps({"version": 1, "ids": ids}))
    repeats = Repeats(file, StoredFiles())
    assert [name for name in ages if repeats.earlier(Restart(id=name), b"request")] == ["young"]


def test_a_model_is_checked_before_it_is_installed(online, admin, monkeypatch):
    def reader(data):
        return online.parts.store.check(data.decode())

    monkeypatch.setitem(READERS, "sample.toml", reader)
    file = online.parts.models.folder / "sample.toml"
    assert not admin.ask("install", name="sample.toml", data=base64.b64encode(b"[").decode())["ok"]
    assert not admin.ask("install", name="../sample.toml", data="")["ok"]
    assert not file.exists()
    assert admin.ask("install", name="sample.toml", data=base64.b64encode(b"# sound").decode())["ok"]
    assert online.parts.models.knowledge.models["sample.toml"].text == "# sound"
    assert admin.ask("status")["models"]["sample.toml"] == "own"
    assert admin.ask("uninstall", name="sample.toml")["ok"]
    assert "sample.toml" not in online.parts.models.knowledge.models


def test_a_fault_in_the_analysis_is_reported_and_survived(online, admin):
    online.parts.watch._appliance.step = lambda frame: 1 / 0
    assert "ZeroDivisionError" in until(lambda: admin.of_type("warning"), "the warning")[0]["why"]
    frames = online.parts.watch.frames
    until(lambda: online.parts.watch.frames > frames + 1, "more frames")


def test_safe_mode_answers_and_can_be_left(broker, admin, configure, start):
    running = start(configure(broker.section(), '[scene]\ndomian = "desk"\n'))
    admin.await_online()
    status = admin.ask("status")
    assert (status["config"]["mode"], status["health"]) == ("safe", "off")
    assert "Did you mean domain" in until(lambda: admin.of_type("warning"), "the warning")[0]["why"]
    assert admin.ask("set", values={"scene.domain": "desk"})["ok"]
    until(lambda: running.parts.watch.frames, "the camera")
    assert admin.ask("status")["config"]["mode"] == "normal"


def test_a_factory_reset_leaves_no_secret_and_no_record(broker, admin, cable, configure, start, tmp_path):
    running = start(configure(broker.section(), f'[serial]\nport = "{cable.port}"\n'))
    admin.await_online()
    running.alert()
    (tmp_path / "state" / "mine.txt").write_text("not Catwalk's")
    assert f"factory-reset {DEVICE}" in admin.ask("factory-reset")["error"]
    assert admin.ask("factory-reset", confirm=DEVICE)["ok"]
    assert until(lambda: running.ending, "the end") == "reset"
    assert tomllib.loads(running.path.read_text()) == {"version": 1, "serial": {"port": cable.port}}
    left = [file for file in [*tmp_path.glob("*"), *tmp_path.glob("state/**/*")] if file.is_file()]
    assert not any(word in file.read_bytes() for file in left for word in (b"secret-of", b"bet_touched"))
    assert tmp_path / "state" / "mine.txt" in left
