import socket

import pytest

from edge.boards.profile import PROFILES, boards, detect, own_id
from edge.boards.sensors import celsius, strain
from edge.boards.supervisor import Supervisor


def lay(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root


@pytest.mark.parametrize(
    ("compatible", "board"),
    [
        ("raspberrypi,4-model-b\0brcm,bcm2711\0", "pi4"),
        ("raspberrypi,5-model-b\0brcm,bcm2712\0", "pi5"),
        ("raspberrypi,model-zero-2-w\0brcm,bcm2837\0", "pi-zero-2w"),
        ("nvidia,p3768-0000+p3767-0005-super\0nvidia,p3767-0005\0nvidia,tegra234\0", "jetson-orin-nano"),
        ("radxa,rock-5b\0rockchip,rk3588\0", "generic"),
    ],
)
def test_boards_are_told_by_their_device_tree(tmp_path, compatible, board):
    assert detect(tmp_path) == "generic"
    assert detect(lay(tmp_path, {"sys/firmware/devicetree/base/compatible": compatible})) == board


def test_no_two_profiles_claim_one_board_and_each_image_has_boot_settings():
    claims = [name for board in boards().values() for name in board.compatible]
    assert len(claims) == len(set(claims))
    assert all((PROFILES / name / "config.txt").exists() for name, board in boards().items() if board.image)


def test_a_port_with_the_kernels_console_is_left_alone(tmp_path):
    lay(tmp_path, {"dev/ttyS0": ""})
    (tmp_path / "dev/serial0").symlink_to("ttyS0")
    assert boards()["pi4"].ports(tmp_path) == ["/dev/serial0", "/dev/ttyGS0"]
    lay(tmp_path, {"sys/class/tty/console/active": "tty1 ttyS0\n"})
    assert boards()["pi4"].ports(tmp_path) == ["/dev/ttyGS0"]


def test_each_machine_has_its_own_lasting_id(tmp_path):
    first, again, other = (own_id(lay(tmp_path, {"etc/machine-id": digit * 32})) for digit in "aab")
    assert first == again != other


def test_heat_and_undervoltage(tmp_path):
    pi, zones = boards()["pi4"], {"thermal/thermal_zone0/type": "cpu-thermal", "thermal/thermal_zone1/temp": "91000"}
    assert (celsius(pi, tmp_path), strain(pi, 0, tmp_path)) == (None, None)
    lay(tmp_path, {**zones, "thermal/thermal_zone0/temp": "77500\n"})
    assert (celsius(pi, tmp_path), celsius(boards()["generic"], tmp_path)) == (77.5, 91)
    assert strain(pi, 0, tmp_path) is None
    assert "fan" in strain(pi, 5, tmp_path)
    lay(tmp_path, {"hwmon/hwmon1/name": "rpi_volt\n", "hwmon/hwmon1/in0_lcrit_alarm": "1\n"})
    assert "power supply" in strain(pi, 0, tmp_path)


@pytest.mark.parametrize("abstract", [False, True])
def test_the_watchdog_is_fed_by_turns_and_not_at_every_one(tmp_path, monkeypatch, abstract):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM | socket.SOCK_NONBLOCK) as systemd:
        systemd.bind("\0" * abstract + f"{tmp_path}/n")
        monkeypatch.setenv("NOTIFY_SOCKET", "@" * abstract + f"{tmp_path}/n")
        monkeypatch.setenv("WATCHDOG_USEC", str(10**10))
        supervisor = Supervisor()
        for _ in range(3):
            supervisor.turned()
        assert systemd.recv(99) == b"READY=1\nWATCHDOG=1"
        with pytest.raises(BlockingIOError):
            systemd.recv(99)
