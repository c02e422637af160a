import shutil
import signal
import tomllib

import pytest
from click.testing import CliRunner

from benchmarks._rig.broker import Mosquitto
from benchmarks._rig.waiting import until
from edge.cli import main
from edge.config.load import load_config
from edge.install import card
from edge.install.probe import _broker_fault
from edge.link.connection import LinkDownError
from tests.device.conftest import Running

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
        ("id,camera.fps\na,15\nTotal,15\n", "row of totals"),
    ],
)
def test_a_bad_list_writes_nothing(enrol, tmp_path, tables, cause):
    result = enrol("--broker", "mqtts://broker", tables=tables)
    assert (result.exit_code, cause in result.stderr, (tmp_path / "site").exists()) == (2, True, False), result.stderr


def test_a_site_without_tls_can_be_backed_up(enrol, tmp_path, monkeypatch):
    def unplugged(broker, device, timeout):
        raise LinkDownError(f"dialled {broker.settings.url}")

    monkeypatch.setattr("edge.cli.enrol.MqttRemote", unplugged)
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
