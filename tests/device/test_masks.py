import pytest
import tomlkit
from click.testing import CliRunner

from benchmarks._rig.broker import free_port
from benchmarks._rig.waiting import until
from edge.cli import main
from edge.config.load import load_config
from edge.install import card


@pytest.fixture
def device(configure, start, cable):
    """Nothing listens at either address, so no change goes on trial."""
    broker = f'[mqtt]\nurl = "mqtt://127.0.0.1:{free_port()}"\npassword = "broker-secret"\n'
    return start(configure(broker, source=f"rtsp://eye:camera-secret@127.0.0.1:{free_port()}/main"), cable)


def test_get_sent_back_as_toml_keeps_every_secret(device, cable):
    before, shown = load_config(device.path), cable.ask("get")["config"]
    shown["outbox"]["quota_mb"] = 7
    assert cable.ask("set", toml=tomlkit.dumps(shown))["changes"] == {"outbox.quota_mb": 7}
    for file in (device.path, device.path.with_name(".table.toml.last-good")):
        assert (load_config(file).mqtt, load_config(file).camera) == (before.mqtt, before.camera)

    shown["mqtt"]["url"] = f"mqtt://127.0.0.1:{free_port()}"
    assert "not handed to a new broker" in cable.ask("set", toml=tomlkit.dumps(shown))["error"]


def test_a_mask_that_stands_for_nothing_stored_is_refused(device, cable):
    assert cable.ask("set", values={"mqtt.password": None})["ok"]
    before, shown = device.path.read_text(), cable.ask("get")["config"]
    for section, key, mask in (("mqtt", "password", "**********"), ("camera", "source", "rtsp://127.0.0.1:1/...")):
        whole = shown | {section: shown[section] | {key: mask}}
        for form in ({"values": whole}, {"toml": tomlkit.dumps(whole)}):
            assert f"{section}.{key}: is masked" in cable.ask("set", **form)["error"]
    assert device.path.read_text() == before


def test_a_file_with_a_mask_is_not_valid(tmp_path, start, broker):
    text = 'camera.source = "none"\n' + broker.section(password="**********")
    (file := tmp_path / "catwalk.toml").write_text(text)
    assert "mqtt.password: is masked" in CliRunner().invoke(main, ["check", "--config", str(file)]).stderr
    assert "mqtt.password: is masked" in card.take_all(tmp_path, tmp_path / "device" / "table.toml")[0]
    file.write_text(text)
    running = start(file)
    whys = until(lambda: [event.why for event in running.events("warning") if event.about == "config"], "the warning")
    assert "mqtt.password: is masked" in whys[0]
