import os
import select
import tty

from benchmarks._rig.broker import DEVICE, issue, password_of
from benchmarks._rig.process import Cable
from benchmarks._rig.waiting import until
from edge.config.load import load_config
from tests.device.test_ctl import SAMPLE


def test_a_person_takes_a_blank_device_to_a_working_one(tmp_path, film, broker, admin, cable, start):
    running = start(tmp_path / "new.toml", cable)
    assert "Type setup" in cable.type("\r")
    cable.type("setup\r", "Device id [catwalk]: ")
    assert "Error: device.id" in cable.type("table 7\r", "Device id")
    cable.type(f"{DEVICE}x\x7f\r", "Camera")
    cable.type(f"{film}\r", "Game (blackjack or desk) [desk]: ")
    assert "type blackjack or desk" in cable.type("poker\r", "Game")
    cable.type("Blackjack\r", "Broker")
    cable.type("mqtt://broker.example\r", "not encrypted")
    assert "type yes or no" in cable.type("yse\r", "not encrypted")
    cable.type("n\r", "Broker")
    cable.type(f"{broker.url}\r", f"User name [{DEVICE}]: ")
    cable.type("\r", "Password")
    cable.type(f"{password_of(DEVICE)}\r", "CA certificate")
    cable.type((broker.certs / "ca.pem").read_text().replace("\n", "\r") + "\r", "client certificate")
    said = cable.type("\r")
    assert ("outcome: applied" in said, "No game is watched" in said) == (True, True)
    admin.await_online()
    until(lambda: running.parts.watch.frames and b"Broker: connected" in cable.output, "the news")
    assert "connected: true" in cable.type("status\n", "warnings")
    assert "password: ***" in cable.type("get mqtt\r\n", "home_assistant")
    assert password_of(DEVICE).encode() not in cable.output
    assert (tmp_path / "new.toml").stat().st_mode & 0o077 == 0
    assert [notice["about"] for notice in until(lambda: admin.of_type("notice"), "the notice")] == ["zones"]
    assert (cable.ask("status")["domain"], bool(cable.ask("doctor")["checks"]["zones"]["fix"])) == ("blackjack", True)
    assert cable.ask("set", toml=SAMPLE.read_text(), partial=True)["ok"]
    assert "zones" not in cable.ask("doctor")["checks"]


def test_setup_asks_before_it_deletes_zones(configure, cable, start):
    running = start(configure(SAMPLE.read_text().partition("version = 1")[2]), cable)
    cable.type("setup\r\r\rdesk\r", "Delete the 17 blackjack zones? [no]: ")
    assert "unchanged" in cable.type("\r\r\r")
    cable.type("setup\r\r\rdesk\ryes\r\r")
    scene = load_config(running.path).scene
    assert (scene.domain, scene.zones) == ("desk", [])


def test_no_slip_brings_a_secret_back_over_the_cable(broker, configure, cable, start, tmp_path):
    start(configure(broker.section()), cable)
    issue(tmp_path, "own", signer=None)
    key = (tmp_path / "own.key").read_text()
    for keys in (
        "set mqtt.url mqtts://me:hunter2@127.0.0.1\r",
        "set mqtt.pasword\rhunter2\r",
        "set mqtt.passwordhunter2\r",
        "set mqtt.username me mqtt.password hunter2\r",
        "setup\r\r\r\rmqtts://me:hunter2@127.0.0.1\r\x03",
        f"set mqtt.certificate\r{(tmp_path / 'own.pem').read_text()}{key}\r",
        key,
    ):
        cable.type(keys)
    assert cable.ask("status")["ok"]
    assert [secret for secret in ("hunter2", *key.splitlines()[1:-1]) if secret.encode() in cable.output] == []


def test_setup_moves_a_device_to_a_broker_without_tls(broker, configure, cable, start):
    running = start(configure(broker.section()), cable)
    cable.type("setup\r\r\r\r", "Broker")
    assert "should look like" in cable.type("127.0.0.1\r", "[mqtts:")
    cable.type(f"mqtt://127.0.0.1:{broker.open_port}\r\r", "Password [none]")
    assert "mqtt.ca: none" in cable.type(f"{password_of(DEVICE)}\r")
    until(lambda: running.parts.courier.delivering and not running.parts.config.mqtt.tls, "the new broker")


def test_words_and_json_share_the_port(configure, cable, start):
    start(configure(), cable)
    assert "factory-reset" in cable.type("help\r")
    assert "Did you mean status" in cable.type("stats\r")
    cable.type("setup\r", "Device id")
    assert cable.ask("status")["device"] == DEVICE
    cable.type("set camera.fps\r", "camera.fps: ")
    cable.type("\x03")
    assert "value: 30" in cable.type("get camera.fps\r")


def test_a_bad_change_by_cable_is_rolled_back_in_plain_sight(broker, configure, cable, start):
    running = start(configure(broker.section()), cable)
    until(lambda: running.parts.courier.delivering, "the broker")
    cable.type("set mqtt.password\r", "mqtt.password: ")
    said = cable.type("not-the-password\r", "rolled back: mqtt.password (the broker refused the login")
    assert "not-the-password" not in said


def test_the_port_may_come_late_and_be_unplugged(tmp_path, configure, start):
    link = tmp_path / "port"
    running = start(configure(f'[serial]\nport = "{link}"\n'))
    for _ in range(2):
        until(lambda: running.parts.serial.fault, "the missing port to be noticed")
        cable = Cable()
        link.symlink_to(cable.port)
        cable.await_device()
        link.unlink()
        cable.close()


def test_a_port_that_nobody_reads_stalls_nothing(broker, admin, configure, start, monkeypatch):
    monkeypatch.setattr("edge.link.serial_port.WRITE_S", 0.2)
    near, far = os.openpty()
    tty.setraw(far)
    running = start(configure(broker.section(), f'[serial]\nport = "{os.ttyname(far)}"\n'))
    admin.await_online()
    until(lambda: select.select([near], [], [], 0.2)[0] or not os.write(near, b"\r"), "the prompt")
    os.write(near, b"help\r" * 100)
    until(lambda: running.parts.serial._unheard, "the port to fill")
    assert admin.ask("set", values={"outbox.quota_mb": 5})["ok"]
    running.stop()
    os.close(near)
    os.close(far)
