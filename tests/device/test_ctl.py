import hashlib
import json
import os
import re
import select
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner

from benchmarks._rig.broker import DEVICE, password_of
from benchmarks._rig.waiting import until
from edge.cli import main
from edge.config.load import load_config
from edge.device.changes import Changes
from edge.link.remote import SerialRemote
from edge.link.settings import SerialSettings
from tests.device.test_security import connect

SAMPLE = Path(__file__).parents[2] / "config" / "blackjack.toml"


def ctl(*arguments, user="admin"):
    return CliRunner().invoke(main, ["ctl", *map(str, arguments)], env={"CATWALK_PASSWORD": password_of(user)})


@pytest.fixture
def by_mqtt(online, broker):
    def run(*words, user="admin", device=DEVICE):
        route = ["--broker", broker.url, "--ca", broker.certs / "ca.pem", "--username", user, "--device", device]
        return ctl(*route, *words, user=user)

    return run


@pytest.fixture
def null_modem():
    """Two ports, joined."""
    (one, near), (other, far) = os.openpty(), os.openpty()
    unplugged = threading.Event()

    def carry():
        while not unplugged.is_set():
            for end in select.select([one, other], [], [], 0.05)[0]:
                os.write(one + other - end, os.read(end, 1024))

    (thread := threading.Thread(target=carry)).start()
    yield os.ttyname(near), os.ttyname(far)
    unplugged.set()
    thread.join()
    for end in (one, near, other, far):
        os.close(end)


def test_replies_and_exit_statuses(by_mqtt):
    assert json.loads(by_mqtt("status").stdout)["device"] == DEVICE
    refused = by_mqtt("set", "camera.fps", "-3")
    assert (refused.exit_code, "camera.fps" in refused.stderr) == (2, True)
    forbidden = by_mqtt("restart", user="viewer")
    assert (forbidden.exit_code, "does not let" in forbidden.stderr) == (1, True)
    assert "no reply" in by_mqtt("--timeout", "0.2", "status", device="table-08").stderr
    assert "--allow-cleartext" in ctl("--broker", "mqtt://broker.example", "--device", "x", "status").stderr


def test_it_waits_for_the_end_of_a_trial(by_mqtt, broker):
    certificate = broker.certs / "ca.pem"
    kept = by_mqtt("set", f"mqtt.ca={certificate}", f"mqtt.password={password_of(DEVICE)}")
    assert json.loads(kept.stdout)["outcome"] == "kept"
    undone = by_mqtt("set", "camera.source", "/dev/v4l/by-id/no-such-camera")
    assert (undone.exit_code, "rolled back" in undone.stderr) == (2, True)


def test_files_are_sent_as_they_stand_on_the_installers_machine(online, by_mqtt, broker):
    text = online.path.read_text().replace(f"{broker.certs}/", "")
    (pushed := broker.certs / "t.toml").write_text(
        text + '[[scene.zones]]\nrole = "cup"\npolygon = [[0,0],[1,0],[1,1]]'
    )
    assert json.loads(by_mqtt("push", pushed).stdout)["outcome"] == "kept"
    (zones := broker.folder / "zones.json").write_text(by_mqtt("zones").stdout.replace("cup", "mug"))
    assert by_mqtt("zones", zones).exit_code == 0
    assert online.parts.store.current.config.scene.zones[0].role == "mug"
    assert "not valid JSON" in by_mqtt("zones", pushed).stderr


def test_evidence_is_fetched_checked_and_marked(online, by_mqtt, tmp_path, monkeypatch):
    monkeypatch.setattr("edge.link.remote.Remote.chunk_bytes", 1000)
    files = {"before.jpg": b"before" * 500, "after.jpg": b"after", "clip.mp4": b"clip" * 250}
    item, _ = online.parts.evidence.save(online.alert(), 0, files)
    listed = json.loads(by_mqtt("evidence").stdout)["evidence"][0]
    assert listed["files"][1]["sha256"] == hashlib.sha256(b"after").hexdigest()
    saved = json.loads(by_mqtt("fetch", item.id, "-o", tmp_path / "copy").stdout)["saved"]
    assert {Path(path).name: Path(path).read_bytes() for path in saved} == files
    assert online.parts.evidence.list()[0].copied
    (online.parts.folder / "evidence" / item.id / "after.jpg").write_bytes(b"other")
    assert "does not match its hash" in by_mqtt("fetch", item.id, "-o", tmp_path / "second").stderr


def test_by_cable(null_modem, configure, start, tmp_path):
    running = start(configure(f'[serial]\nport = "{null_modem[0]}"\n'))
    until(lambda: running.parts.watch.frames, "a frame")
    port = ["--serial", null_modem[1], "--timeout", "5"]
    until(lambda: ctl(*port, "snapshot", "-o", tmp_path / "view.jpg").exit_code == 0, "a snapshot")
    assert (tmp_path / "view.jpg").read_bytes().startswith(b"\xff\xd8")
    (pushed := tmp_path / "new.toml").write_text(running.path.read_text() + "[outbox]\nquota_mb = 7\n")
    assert json.loads(ctl(*port, "push", pushed).stdout)["changes"] == {"outbox.quota_mb": 7}
    (tmp_path / "actions.json").write_text('{"version": 1}')
    assert ctl(*port, "install", tmp_path / "actions.json").exit_code == 0
    assert "actions.json" in running.parts.models.installed()


def test_calls_in_parallel_with_one_account_all_succeed(online, broker):
    route = ["--broker", broker.url, "--ca", broker.certs / "ca.pem", "--username", "admin", "--device", DEVICE]
    settings = ["outbox.quota_mb=7", "camera.fps=12", "mqtt.keepalive_s=20"]
    calls = [
        subprocess.Popen(
            [sys.executable, "-m", "edge.cli", "ctl", *route, "--timeout", "90", "set", setting],
            env={**os.environ, "CATWALK_PASSWORD": password_of("admin")},
            stdout=subprocess.PIPE,
        )
        for setting in settings
    ]
    replies = [json.loads(call.communicate()[0]) for call in calls]
    assert [f"{key}={value:g}" for reply in replies for key, value in reply["changes"].items()] == settings
    assert {reply["outcome"] for reply in replies} <= {"applied", "kept"}
    config = load_config(online.path)
    assert (config.outbox.quota_mb, config.camera.fps, config.mqtt.keepalive_s) == (7, 12, 20)


def test_a_reply_that_is_lost_with_the_connection_is_asked_for_again(online, by_mqtt, broker, monkeypatch):
    post, lost = online.parts.courier.post, []

    def throw_off(reply, patience):
        lost.append(reply)
        monkeypatch.setattr(online.parts.courier, "post", post)
        connect(broker, "admin").close()

    monkeypatch.setattr(online.parts.courier, "post", throw_off)
    monkeypatch.setattr("edge.link.remote.RESEND_S", 600)
    assert json.loads(by_mqtt("set", "outbox.quota_mb=7").stdout) == json.loads(lost[0].payload)


def test_a_trial_is_not_judged_by_a_later_change(online, by_mqtt, monkeypatch):
    conclude = Changes._conclude

    def then_change_again(changes, *outcome):
        conclude(changes, *outcome)
        changes.set_values({"outbox.quota_mb": 7}, "serial")

    monkeypatch.setattr(Changes, "_conclude", then_change_again)
    undone = by_mqtt("set", "camera.source", "/dev/v4l/by-id/no-such-camera")
    assert (undone.exit_code, "rolled back" in undone.stderr) == (2, True)


def test_the_sample_table_can_be_pushed_and_a_saved_config_sent_back(online, by_mqtt, tmp_path):
    before = load_config(online.path)
    assert set(json.loads(by_mqtt("push", SAMPLE).stdout)["changes"]) == {
        "scene.domain",
        "scene.zones",
        "scene.rules.dealer_hits_soft_17",
    }
    table = before.model_copy(update={"scene": load_config(SAMPLE).scene})
    assert load_config(online.path) == table
    (file := tmp_path / "saved").write_text(saved := by_mqtt("get").stdout)
    assert json.loads(by_mqtt("push", file).stdout)["outcome"] == "unchanged"
    file.write_text(re.sub(r'"dealer_hits_soft_17": false,?', "", saved))
    assert json.loads(by_mqtt("push", file).stdout)["changes"] == {"scene.rules.dealer_hits_soft_17": None}
    file.write_text("[scene.rules]\ndealer_hits_soft_17 = false\n")
    assert by_mqtt("push", file).exit_code == 0
    assert load_config(online.path) == table
    file.write_text(by_mqtt("get", "scene").stdout)
    assert "does not hold a config" in by_mqtt("push", file).stderr


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("ctl --device a --device b restart", "--device is given 2 times"),
        ("ctl --serial none snapshot -o a --output=b", "--output is given 2 times"),
        ("plan learn clip.mp4 --name a --name b", "--name is given 2 times"),
        ("check --config a --config b", "--config is given 2 times"),
        ("ctl --serial none --device a restart", "not both"),
        ("ctl --serial none get -o a", "--output is for"),
        ("ctl --serial none set camera.fps=5 Camera.fps=6", "camera.fps: is given twice"),
    ],
)
def test_nothing_on_a_command_line_is_silently_dropped(line, cause):
    result = CliRunner().invoke(main, line.split())
    assert (result.exit_code, cause in result.stderr) == (2, True), result.stderr


def test_a_port_that_another_call_has_is_left_alone(null_modem):
    with closing(SerialRemote(SerialSettings(port=null_modem[1]), 1)):
        assert "another program is using" in ctl("--serial", null_modem[1], "--timeout", "0.2", "status").stderr
