import contextlib

import pytest

from benchmarks._rig.broker import issue
from edge.config.load import load_config
from edge.install import card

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
    assert cause in (report := (boot / card.REPORT).read_text())
    assert "hunter2" not in report
    assert (tmp_path / "catwalk.toml").read_text() == "# before"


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
