import socket

from benchmarks._rig.waiting import until
from edge.boards.profile import boards
from edge.config.load import load_config
from edge.config.store import ConfigStore
from edge.device import upkeep
from edge.device.vitals import Gauges, Sample
from edge.install import defaults
from edge.link import courier


def warnings(listener, about):
    return [event for event in listener.of_type("warning") if event["about"] == about]


def test_two_devices_with_one_id_are_reported(online, broker, admin, start, tmp_path, monkeypatch):
    monkeypatch.setattr(courier, "LAST_RETRY_S", 0.3)
    (twin := tmp_path / "twin" / "table.toml").parent.mkdir()
    twin.write_text(online.path.read_text())
    start(twin)
    assert "using this id" in until(lambda: warnings(admin, "identity"), "the warning")[0]["why"]


def test_a_broker_that_keeps_restarting_is_no_rival(online, broker, monkeypatch):
    monkeypatch.setattr(courier, "LAST_RETRY_S", 0.3)
    for _ in range(4):
        session = online.parts.courier.state.session
        broker.stop()
        broker.start()
        until(lambda old=session: online.parts.courier.state.session not in (None, old), "a new connection")
    assert online.parts.courier.rivals.warning is None


def test_a_strained_board_warns_and_the_doctor_answers(online, admin, monkeypatch):
    monkeypatch.setattr(upkeep, "strain", lambda board: "too hot")
    assert until(lambda: warnings(admin, "board"), "the warning")[0]["why"] == "too hot"
    checks = admin.ask("doctor")["checks"]
    assert (checks["camera"], checks["broker"]["fix"]) == ({"found": "160x120", "fix": None}, None)


def test_the_wait_for_a_camera_does_not_count_against_its_rate(monkeypatch):
    readings = iter(Sample(second, 0, 30 * max(second - 6, 0)) for second in range(10))
    monkeypatch.setattr(Gauges, "_now", lambda self: next(readings))
    gauges = Gauges(None)
    for _ in range(8):
        gauges.sample()
    assert gauges.fps() == 30


def test_a_config_that_is_copied_or_pushed_to_a_board_gets_its_picture_size(configure, cable, start, monkeypatch):
    monkeypatch.setattr(defaults, "this_board", lambda: boards()["pi-zero-2w"])
    text = (path := configure()).read_text()
    defaults.follow_board(ConfigStore(path))
    assert load_config(path).camera.width == 1280
    running = start(path, cable)
    defaults.follow_board(running.parts.store)
    assert cable.ask("set", toml=text + "[outbox]\nquota_mb = 7")["changes"] == {"outbox.quota_mb": 7}


def test_a_blank_board_names_itself_and_reports_to_systemd(launch, cable, tmp_path):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(address := f"\0{tmp_path}")
        systemd.settimeout(60)
        settings = {"NOTIFY_SOCKET": f"@{address[1:]}", "WATCHDOG_USEC": "1000000"}
        launch(tmp_path / "new.toml", "--board", "--serial", cable.port, environment=settings)
        assert [systemd.recv(99) for _ in range(3)] == [b"READY=1\nWATCHDOG=1"] * 3
    assert load_config(tmp_path / "new.toml").device.id.startswith("catwalk-")
