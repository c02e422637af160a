import tomllib

import pytest

from edge.config import edits
from edge.config.guards import guard
from edge.config.store import ConfigStore
from edge.errors import InputError
from tests.cli.running import catwalk

TEXT = """\
# Pit 2
[device]
id = "table-07"  # on the label

[camera]
source = "rtsp://eye:camera-secret@camera.example/main"

[mqtt]
url = "mqtts://broker.example"  # ask the night shift
password = "broker-secret"

[[scene.zones]]
role = "cup"  # the blue one
polygon = [[0.1, 0.1], [0.2, 0.1], [0.2, 0.2]]

[[scene.zones]]
role = "pen"
polygon = [[0.5, 0.5], [0.6, 0.5], [0.6, 0.6]]

[serial]
port = "/dev/ttyGS0"
"""
TRIANGLE = [[0.3, 0.3], [0.4, 0.3], [0.4, 0.4]]


@pytest.fixture
def path(tmp_path):
    (tmp_path / "table.toml").write_text(TEXT)
    return tmp_path / "table.toml"


def changed(store, values, remote=True):
    text, config = store.current
    assigned = edits.assignments(values, config)
    version = store.check(edits.edit(text, assigned))
    guard(config, version.config, assigned, remote=remote)
    return version


def test_an_edit_keeps_comments_and_layout():
    assert edits.edit(TEXT, {"device.id": "table-08"}) == TEXT.replace("table-07", "table-08")
    zones = [{"role": "key", "polygon": TRIANGLE}, {"role": "cup", "polygon": TRIANGLE}]
    text = edits.edit(TEXT, {"scene.zones": zones, "scene.domain": "desk", "serial": None, "outbox.quota_mb": 5})
    assert [line.split("#")[1] for line in text.splitlines() if "#" in line] == [
        line.split("#")[1] for line in TEXT.splitlines() if "#" in line
    ]
    table = tomllib.loads(text)
    assert (table["scene"], table["outbox"]) == ({"domain": "desk", "zones": zones}, {"quota_mb": 5})
    assert "serial" not in table


@pytest.mark.parametrize(
    "text",
    [
        "",
        'device.id = "a"\nscene.domain = "desk"',
        'device = {id = "a"}\nscene = {zones = []}',
        '[scene.rules]\n[device]\nid = "a"\n[scene]\ndomain = "desk"',
        '[[scene.zones]]\nrole = "a"\npolygon = [[0, 0], [1, 0], [1, 1]]\n[device]\n[scene.rules]\n'
        '[[scene.zones]]\nrole = "b"\npolygon = [[0, 0], [1, 0], [1, 1]]',
    ],
)
def test_every_way_of_writing_toml_can_be_edited(text):
    zones = [{"role": "cup", "polygon": TRIANGLE}]
    values = {"device.id": "b", "scene.zones": zones, "scene.rules.dealer_hits_soft_17": True, "camera.fps": 5}
    table = tomllib.loads(edits.edit(text, values))
    assert {key: edits.look_up(table, key) for key in values} == values


def test_a_misspelt_key_is_explained():
    for value in (1, None):
        with pytest.raises(InputError, match=r"mqtt.pasword: unknown key. Did you mean password"):
            edits.edit(TEXT, {"mqtt.pasword": value})


def test_what_get_shows_holds_no_secret_and_can_be_sent_back(path):
    store = ConfigStore(path)
    shown = edits.shown(store.current.config)
    assert "secret" not in str(shown)
    assert changed(store, shown).text == TEXT


@pytest.mark.parametrize(
    "values",
    [
        {"mqtt.url": "mqtts://other.example"},
        {"mqtt": {"url": "mqtts://other.example", "password": edits.HIDDEN}},
        {"mqtt.url": "mqtt://broker.example", "mqtt.allow_cleartext": True},
        {"mqtt.ca": "-----BEGIN CERTIFICATE-----"},
    ],
)
def test_stored_credentials_do_not_follow_to_a_new_broker(path, values):
    with pytest.raises(InputError, match="not handed to a new broker"):
        changed(ConfigStore(path), values)


def test_a_new_broker_takes_new_credentials_or_none(path):
    for password in ("broker-secret", None):
        version = changed(ConfigStore(path), {"mqtt.url": "mqtts://other.example", "mqtt.password": password})
        assert version.config.mqtt.host == "other.example"


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("camera.source", "private.png"),
        ("camera.source", "/dev/v4l/by-id/../../../private.png"),
        ("serial.port", "private.txt"),
        ("mqtt.ca", "private.pem"),
        ("mqtt", None),
    ],
)
def test_only_the_cable_may_name_files_or_remove_the_broker(path, key, value):
    values = {key: value} | ({"mqtt.password": "new"} if key == "mqtt.ca" else {})
    with pytest.raises(InputError, match="over MQTT"):
        changed(ConfigStore(path), values)
    assert changed(ConfigStore(path), values, remote=False).text != TEXT


def test_cleartext_and_the_state_folder_are_guarded(path):
    with pytest.raises(InputError, match="allow_cleartext"):
        changed(ConfigStore(path), {"mqtt.url": "mqtt://broker.example", "mqtt.password": "new"})
    with pytest.raises(InputError, match="only in the file"):
        changed(ConfigStore(path), {"device.state_dir": "elsewhere"}, remote=False)


def test_a_power_cut_during_a_trial_is_a_rollback(path):
    store = ConfigStore(path)
    store.begin(changed(store, {"mqtt.password": "wrong"}))
    again = ConfigStore(path)
    assert again.current.text == path.read_text() == TEXT
    assert list(edits.differences(again.current.config, again.interrupted)) == ["mqtt.password"]
    assert ConfigStore(path).interrupted is None


def test_edits_made_by_hand_are_not_overwritten(path):
    store = ConfigStore(path)
    path.write_text(TEXT + "# mine\n")
    with pytest.raises(InputError, match="Restart first"):
        store.begin(changed(store, {"camera.fps": 5}))


@pytest.mark.parametrize("damage", [b"", b"\0" * 300, b"\xff\xfe", TEXT[:100].encode(), None])
def test_a_damaged_file_starts_the_last_good_config(path, damage):
    ConfigStore(path)
    path.unlink() if damage is None else path.write_bytes(damage)
    store = ConfigStore(path)
    assert (store.mode, store.current.text) == ("last_good", TEXT)


def test_a_file_cut_anywhere_starts_the_last_good_config_and_leaves_it(path):
    ConfigStore(path)
    for end in range(0, len(TEXT) - 1, 3):
        path.write_text(TEXT[:end])
        assert (ConfigStore(path).mode, ConfigStore(path).current.text) == ("last_good", TEXT), end
    path.write_text(TEXT[: TEXT.index("[[scene")])
    assert "cut short" in ConfigStore(path).fault
    checked = catwalk("check", "--config", path)
    assert (checked.exit_code, "cut short" in checked.stderr) == (2, True)


def test_an_end_that_was_removed_on_purpose(path):
    ConfigStore(path)
    path.write_text(shorter := TEXT[: TEXT.index("[serial]")] + "# No cable here.\n")
    assert ConfigStore(path).current.text == shorter
    assert path.with_name(".table.toml.previous").read_text() == TEXT


def test_a_change_that_removes_the_end_is_no_cut_even_if_the_disk_then_fails(path, monkeypatch):
    store = ConfigStore(path)
    store.begin(store.check(shorter := TEXT[: TEXT.index("[serial]")]))
    monkeypatch.setattr(store, "_copy_as_last_good", lambda: None)
    store.keep()
    assert ConfigStore(path).current.text == shorter


def test_safe_mode_keeps_what_it_can_and_the_damaged_file(path):
    damaged = TEXT.replace('password = "broker-secret"', 'password = "broker-secret"\nkeepalive = 5')
    path.write_text(damaged)
    store = ConfigStore(path)
    assert (store.mode, store.current.text) == ("safe", TEXT)
    assert "line 11: mqtt.keepalive: unknown key. Did you mean keepalive_s?" in store.fault
    store.begin(store.current)
    store.keep()
    assert ConfigStore(path).mode == "normal"
    assert path.with_name(".table.toml.damaged").read_text() == damaged


def test_safe_mode_never_trusts_more_brokers(path):
    path.write_text(TEXT.replace("[mqtt]", '[mqtt]\nca = "missing.pem"'))
    store = ConfigStore(path)
    assert (store.current.config.mqtt, store.current.config.serial.port) == (None, "/dev/ttyGS0")


def test_a_config_that_nobody_could_repair_or_from_a_newer_version_is_an_error(path):
    path.write_text("[devise]")
    with pytest.raises(InputError, match="Did you mean device"):
        ConfigStore(path)
    assert ConfigStore(path, may_be_blank=True).mode == "safe"
    path.write_text("version = 2\n" + TEXT)
    with pytest.raises(InputError, match="newer format"):
        ConfigStore(path)
