import shutil
import signal
import subprocess
import tomllib
from contextlib import closing

import pytest
from click.testing import CliRunner

from benchmarks._rig.broker import Mosquitto, password_of
from benchmarks._rig.waiting import until
from edge.cli import main
from edge.config.load import load_config
from edge.install import card
from edge.install.probe import _broker_fault
from edge.link.connection import LinkDownError
from tests.device.conftest import Running
from tests.device.test_ctl import SAMPLE
from tests.device.test_security import allowed, connect

LIST = "id,camera.fps,address,Serial no.\ntable-1,15,10.0.0.1/24,door\npit.2,,,\n"


@pytest.fixture
def enrol(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def enrol(*options, tables=None):
        if tables is not None:
            (tmp_path / "tables.csv").write_bytes(tables.encode())
        return CliRunner().invoke(main, ["enrol", *["tables.csv"] * (tables is not None), *map(str, options)])

    return enrol


def cards(folder):
    return {str(file.relative_to(folder)): file.read_text() for file in folder.glob("site/cards/*/*")}


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + LIST.replace("\n", "\r\n"),
        LIST.replace(",", ";") + ";;;\n",
        "Our tables\n\nID" + LIST[2:].replace(",", " \t"),
    ],
)
def test_a_second_run_changes_nothing_however_the_list_was_saved(enrol, tmp_path, saved):
    assert enrol("--broker", "mqtts://broker", tables=LIST).exit_code == 0
    first = cards(tmp_path)
    assert tomllib.loads(first["site/cards/table-1/catwalk.toml"])["camera"] == {"fps": 15}
    assert len(first) == 3
    assert enrol(tables=saved).exit_code == 0
    assert cards(tmp_path) == first
    assert {file.stat().st_mode & 0o77 for file in (tmp_path / "site").rglob("*") if file.is_file()} == {0}


@pytest.mark.parametrize(
    ("tables", "cause"),
    [
        ("id\na\nb\nA\n", "line 4: the id a is also on line 2"),
        ("id,address\na,10.0.0.1/24\nb,10.0.0.1/24\n", "address 10.0.0.1 is also"),
        ("id\nadmin\n", "other than admin"),
        ("id\n../up\n", "line 2: device.id"),
        ("id,camera.pfs\na,3\n", "Did you mean fps"),
        ("a\nb\n", "header row"),
        ("id,mqtt.password\na,mine\n", "cannot set mqtt.password"),
        ("id,camera.source\na,rtsp://camera.example/...\n", "line 2: camera.source: is masked"),
        ("id,camera.fps\na,15\nTotal,15\n", "row of totals"),
    ],
)
def test_a_bad_list_writes_nothing(enrol, tmp_path, tables, cause):
    result = enrol("--broker", "mqtts://broker", tables=tables)
    assert (result.exit_code, cause in result.stderr, (tmp_path / "site").exists()) == (2, True, False), result.stderr


def test_a_site_without_tls_can_be_backed_up(enrol, tmp_path, monkeypatch):
    def unplugged(broker, device, timeout):
        raise LinkDownError(f"dialled {broker.settings.url}")

    monkeypatch.setattr("edge.install.backup.MqttRemote", unplugged)
    (tmp_path / "t.toml").write_text('[mqtt]\nurl = "mqtt://broker.example"\nallow_cleartext = true\n')
    assert enrol("--broker", "mqtt://broker.example", "--config", "t.toml", tables="id\na\n").exit_code == 0
    assert "a: dialled mqtt://broker.example" in enrol("--backup").stderr


def test_a_replaced_unit_gets_the_zones_and_the_old_one_is_locked_out(enrol, tmp_path, request):
    broker, old, new = Mosquitto(tmp_path / "broker"), tmp_path / "old/c.toml", tmp_path / "new/c.toml"
    request.addfinalizer(broker.stop)

    def put_up(config):
        shutil.copytree(tmp_path / "site/broker", broker.folder, dirs_exist_ok=True)
        broker.send(signal.SIGHUP)
        card.main(shutil.copytree(tmp_path / "site/cards/t1", config.parent / "boot"), config)
        until(lambda: not _broker_fault(load_config(config), config.parent), "the new account", pause=0.2)

    enrol("--broker", broker.url, "--ca", broker.certs / "ca.pem", tables="id,camera.source\nt1,/dev/v4l/by-id/none\n")
    put_up(old)
    old.write_text(old.read_text() + '[[scene.zones]]\nrole = "phone"\npolygon = [[0, 0], [1, 0], [1, 1]]\n')
    device = Running(old, None)
    request.addfinalizer(device.stop)
    until(lambda: device.parts.courier.delivering, "the device")
    assert enrol("--backup").exit_code == 0
    device.stop()
    assert enrol("--replace", "t1").exit_code == 0
    put_up(new)
    assert load_config(new).scene == load_config(old).scene != load_config(new).scene.__class__()
    assert "refused the login" in _broker_fault(load_config(old), old.parent)


@pytest.fixture
def broker(tmp_path):
    broker = Mosquitto(tmp_path / "broker")
    yield broker
    broker.stop()


def test_a_backup_loses_no_set_up_and_no_column_unasked(enrol, broker, tmp_path, request):
    site = ["--broker", broker.url, "--ca", broker.certs / "ca.pem", "--config", SAMPLE]
    assert "t1: new, blackjack with 17 zones" in enrol(*site, tables="id,camera.fps\nt1,15\n").stdout
    assert "t1: new password" in enrol("--replace", "t1").stdout
    assert enrol("--install", broker.folder).exit_code == 0
    broker.send(signal.SIGHUP)
    saved = load_config(path := tmp_path / "site/cards/t1/catwalk.toml")
    login = broker.section(password=saved.mqtt.password.get_secret_value())
    (config := tmp_path / "by-cable.toml").write_text(f'device.id = "t1"\ncamera.source = "none.mp4"\n{login}')
    device = Running(config, None)
    request.addfinalizer(device.stop)
    until(lambda: device.parts.courier.delivering, "the device")

    refused = enrol("--backup")
    assert (refused.exit_code, load_config(path)) == (1, saved)
    assert "is desk with 0 zones, but the saved config is blackjack with 17 zones" in refused.stderr

    taken = enrol("--backup", "--overwrite", "t1")
    assert "scene.zones (17 items) -> (0 items)" in taken.stdout
    assert "whose values are kept: camera.fps 30.0 -> 15.0" in taken.stderr
    assert (load_config(path).scene.zones, load_config(path).camera.fps) == ([], 15)
    assert "t1:" not in enrol("--backup").stdout

    assert enrol("--restore", "site/earlier/t1/1.toml").exit_code == 0
    assert load_config(path) == saved
    assert "earlier/t1/3.toml" in enrol("--remove", "t1").stdout
    assert load_config(tmp_path / "site/earlier/t1/3.toml").scene == saved.scene


def test_accounts_that_were_added_by_hand_outlast_enrolment(enrol, broker, tmp_path):
    def add(folder, user):
        subprocess.run(["mosquitto_passwd", "-b", folder / "passwords", user, password_of(user)], check=True)
        with (folder / "acl").open("a") as acl:
            acl.write(f"\n# The night shift\nuser {user}\ntopic write catwalk/+/command\n")

    enrol("--broker", broker.url, tables="id\na\nb\nc\n")
    enrol("--install", broker.folder)
    add(broker.folder, "at-the-broker")
    add(tmp_path / "site/broker", "in-the-site")
    (broker.folder / "acl").chmod(0o640)
    assert enrol("--remove", "a", "--remove", "b", tables="id\npit.2\n").exit_code == 0
    assert enrol("--install", broker.folder).stdout.splitlines()[:3] == [
        "Added: pit.2, in-the-site.",
        "Removed: a, b.",
        "Not the site's, and kept: at-the-broker, table-07, table-08.",
    ]
    assert (broker.folder / "acl").stat().st_mode & 0o777 == 0o640
    broker.stop()
    broker.start()
    for user in ("at-the-broker", "in-the-site"):
        with closing(connect(broker, user)) as connection:
            assert allowed(connection, "catwalk/c/command")
    password = load_config(tmp_path / "site/cards/pit.2/catwalk.toml").mqtt.password
    with closing(connect(broker, "pit.2", password=password)) as connection:
        assert allowed(connection, "homeassistant/device/pit_2/config")


def test_a_site_that_has_lost_its_record_is_not_started_afresh(enrol, tmp_path):
    enrol("--broker", "mqtts://broker", tables=LIST)
    first = cards(tmp_path)
    (tmp_path / "site/site.json").unlink()
    assert "site.json is missing" in enrol("--broker", "mqtts://broker", tables=LIST).stderr
    assert cards(tmp_path) == first
