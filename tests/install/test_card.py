import contextlib
import re

import pytest

from benchmarks._rig.broker import issue
from edge.config.load import load_config
from edge.config.store import ConfigStore
from edge.install import card
from edge.install.network import Wifi

CONFIG = '[mqtt]\nurl = "mqtts://broker"  # ours\npassword = "hunter2"\ncertificate = "me.pem"\nkey = "me.key"\n'
NETWORK = 'address = "10.0.0.7/24"\ndns = "10.0.0.1"\n[wifi]\nname = "IEEE"\npassword = "password"\ncountry = "gb"\n'


@pytest.fixture
def boot(tmp_path):
    issue(tmp_path / "boot", "me", signer=None)
    (tmp_path / "boot/Catwalk.toml.txt").write_bytes(CONFIG.replace("\n", "\r\n").encode("utf-8-sig"))
    return tmp_path / "boot"


def start(boot):
    card.main(boot, boot.parent / "catwalk.toml", boot.parent / "network")
    return sorted(file.name for file in boot.iterdir())


def on_card(boot):
    return b"".join(file.read_bytes() for file in boot.iterdir()).replace(b"\0", b"")


def test_notepads_file_and_its_certificates_are_taken_and_wiped(boot, tmp_path):
    (tmp_path / "same-blocks").hardlink_to(boot / "me.key")
    assert start(boot) == [card.REPORT]
    config = load_config(tmp_path / "catwalk.toml")
    assert "PRIVATE KEY" in config.mqtt.key.get_secret_value()
    assert config.device.id.startswith("catwalk-")
    assert config.device.id in (boot / card.REPORT).read_text()
    assert "# ours" in (tmp_path / "catwalk.toml").read_text()
    assert set((tmp_path / "same-blocks").read_bytes()) == {0}


@pytest.mark.parametrize("syncs", range(10))
def test_a_power_cut_at_any_step_is_made_good(boot, tmp_path, monkeypatch, syncs):
    left = iter(range(syncs))
    with monkeypatch.context() as patch, contextlib.suppress(StopIteration):
        patch.setattr("os.fsync", lambda descriptor: next(left))
        start(boot)
    assert set(start(boot)) <= {card.REPORT}
    assert load_config(tmp_path / "catwalk.toml").mqtt.password.get_secret_value() == "hunter2"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CONFIG.replace("url", "ulr").encode(), "line 2: mqtt.ulr"),
        (CONFIG.replace("me.key", "other.key").encode(), "mqtt.key"),
        (CONFIG.replace("me.key", "../catwalk.toml").encode(), "a file beside"),
        (CONFIG.encode("utf-16"), "encoding UTF-8"),
        (b"", "is empty"),
    ],
)
def test_a_mistake_is_explained_and_nothing_is_lost(boot, tmp_path, text, cause):
    (tmp_path / "catwalk.toml").write_text("# before")
    (boot / "Catwalk.toml.txt").write_bytes(text)
    assert start(boot) == ["Catwalk.toml.txt", card.REPORT, "me.key", "me.pem"]
    assert cause in (boot / card.REPORT).read_text()
    assert b"hunter2" not in on_card(boot)
    assert (tmp_path / "catwalk.toml").read_text() == "# before"


@pytest.mark.parametrize(
    ("typed", "wrong", "right"),
    [
        ('ulr = "mqtts://broker"', "ulr", "url"),
        ('pasword = "hunter2"  # new', "pasword", "password"),
        ("password = \u201chunter2\u201d", "[\u201c\u201d]", '"'),
        ("password: hunter2", "password: (\\S+)", r'password = "\1"'),
        ("password hunter2", "password (\\S+)", r'password = "\1"'),
        ('password =\n"hunter2"', r"password =\s+", "password = "),
    ],
)
def test_a_rejected_file_keeps_no_secret_and_needs_only_its_mistake_put_right(boot, tmp_path, typed, wrong, right):
    file, key = boot / "Catwalk.toml.txt", (boot / "me.key").read_text()
    replaced = 'url = "mqtts://broker"' if "ulr" in typed else 'password = "hunter2"'
    text = CONFIG.replace(replaced, typed) + '# password = "hunter1"\n[camera]\nsource = "rtsp://me:hunter3@cam/1"\n'
    file.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    (tmp_path / "same-blocks").hardlink_to(file)
    for _ in range(2):
        assert file.name in start(boot)
        assert b"hunter" not in on_card(boot) + (tmp_path / "same-blocks").read_bytes()
        assert key.splitlines()[1].encode() not in on_card(boot)
    left = file.read_text("utf-8-sig")
    assert 'key = "me.key"' in left
    file.write_text(re.sub(wrong, right, left))
    assert start(boot) == [card.REPORT]
    config = load_config(tmp_path / "catwalk.toml")
    secrets = [secret.get_secret_value() for secret in (config.mqtt.password, config.mqtt.key, config.camera.source)]
    assert secrets == ["hunter2", key, "rtsp://me:hunter3@cam/1"]
    assert not list(tmp_path.glob(".*"))


def test_a_file_in_another_encoding_needs_only_to_be_saved_again(boot, tmp_path):
    (file := boot / "network.toml").write_text(NETWORK.replace('"password"', '"hunter22"'), "utf-16")
    assert file.name in start(boot)
    assert b"hunter" not in on_card(boot)
    file.write_text(file.read_text("utf-16"))
    assert start(boot) == [card.REPORT]
    assert (tmp_path / "network/wifi.conf").read_text() == Wifi(
        name="IEEE", password="hunter22", country="GB"
    ).supplicant()


def test_a_mark_from_another_device_is_never_taken_for_the_password(boot):
    (boot / "Catwalk.toml.txt").write_text(CONFIG.replace("hunter2", "<held-0123abcd>"))
    start(boot)
    assert "Put the value in again" in (boot / card.REPORT).read_text()


def test_a_factory_reset_forgets_what_is_held(boot, tmp_path):
    (boot / "Catwalk.toml.txt").write_text(CONFIG.replace("url", "ulr"))
    start(boot)
    assert any(b"hunter2" in file.read_bytes() for file in tmp_path.glob(".*"))
    ConfigStore(tmp_path / "catwalk.toml", may_be_blank=True).forget_the_past()
    assert not list(tmp_path.glob(".*"))


def test_a_device_that_cannot_hold_the_secrets_leaves_the_file_whole(boot, tmp_path):
    before = (boot / "Catwalk.toml.txt").read_bytes()
    (tmp_path / "broken").touch()
    card.main(boot, tmp_path / "broken/catwalk.toml")
    assert "still here too" in (boot / card.REPORT).read_text()
    assert (boot / "Catwalk.toml.txt").read_bytes() == before


def test_a_wifi_name_that_only_looks_right():
    assert Wifi(name="Cafe\u0301", country="uk") == Wifi(name="Caf\u00e9", country="GB")
    with pytest.raises(ValueError, match="invisible"):
        Wifi(name="Pit\u00a0one", country="GB")


def test_wifi_and_a_fixed_address(boot, tmp_path):
    (boot / "network.toml").write_text(NETWORK)
    assert start(boot) == [card.REPORT]
    # The key is the example in IEEE 802.11i.
    assert (
        "psk=f42c6fc52df0ebef9ebb4b90b38a5f902e83fe1b135a70e23aed762e9710a12e"
        in (tmp_path / "network/wifi.conf").read_text()
    )
    assert (tmp_path / "network/10-site.network").read_text().split()[1:] == [
        "Type=wlan",
        "[Network]",
        "DHCP=no",
        "Address=10.0.0.7/24",
        "DNS=10.0.0.1",
    ]
    (boot / "network.toml").write_text(NETWORK.replace("/24", ""))
    assert "network.toml" in start(boot)
    assert "size of the network" in (boot / card.REPORT).read_text()


def test_a_fixed_address_can_have_search_domains(boot, tmp_path):
    (boot / "network.toml").write_text(f'domain = ["corp.local", "site.example"]\n{NETWORK}')
    start(boot)
    assert "Domains=corp.local\nDomains=site.example\n" in (tmp_path / "network/10-site.network").read_text()
    (boot / "network.toml").write_text(f'domain = "corp local"\n{NETWORK}')
    assert "network.toml" in start(boot)


def test_the_image_says_that_it_does_not_find_local_names_by_mdns(boot):
    camera = '[camera]\nsource = "rtsp://user:hunter2@cam.local/stream"\n'
    (boot / "Catwalk.toml.txt").write_text(camera + CONFIG.replace("//broker", "//Broker.Local"))
    (boot / "network.toml").write_text('ntp = ["clock.local", "clock.example"]')
    assert start(boot) == [card.REPORT]
    notes = [line for line in (boot / card.REPORT).read_text().splitlines() if "mDNS" in line]
    assert [note.split()[0] for note in notes] == ["broker.local", "cam.local", "clock.local"]


def test_a_card_with_a_shorter_config_is_not_taken_for_a_cut_one(tmp_path):
    (boot := tmp_path / "card").mkdir()
    target, head = tmp_path / "catwalk.toml", '[device]\nid = "table-07"\n'
    (boot / "catwalk.toml").write_text(head)
    start(boot)
    target.write_text(target.read_text() + "[outbox]\nquota_mb = 5\n")
    ConfigStore(target)
    (boot / "catwalk.toml").write_text(head)
    start(boot)
    assert ConfigStore(target).mode == "normal"
