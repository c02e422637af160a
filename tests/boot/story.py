"""The life of one card. Each check starts where the one before it ended."""

import base64
import itertools
import json
import re
import threading
import time
from contextlib import suppress

import cv2
import numpy as np

from benchmarks._rig.broker import DEVICE, password_of
from benchmarks._rig.waiting import until
from edge.boards.profile import boards
from edge.camera.csi import PROGRAMS
from release import image
from tests.boot.boards import LIFTED, LIMITS, Boards
from tests.boot.guest.capture import BARS
from tests.boot.machine import BROKER_HOST, BROKER_PORT, CARD_BYTES, DHCP_DOMAIN, GUEST, PATIENCE_S, PYTHON

URL = f"mqtts://{BROKER_HOST}:{BROKER_PORT}"
ADDRESS = "10.0.2.77"
NETWORK = f'address = "{ADDRESS}/24"\ndns = "{ADDRESS}"\ndomain = "corp.local"\nntp = "dc1"\n'
VIVID = "/sys/bus/platform/drivers/vivid"
CUTS_WHILE_BOOTING = (0, 4, 7)
STORED_WITHIN_S = 3
# Stops the main thread alone, as a hang in the loop would, and stays until systemd has killed it.
HANG = """
import ctypes, os
for request in (0x4206, 0x4207):  # PTRACE_SEIZE, PTRACE_INTERRUPT
    ctypes.CDLL(None).ptrace(request, {}, 0, 0)
while os.WIFSTOPPED(os.wait()[1]):
    pass
"""
READ_FORMATS = """
from pathlib import Path
from edge.camera import settings, usb
for name in usb.FORMATS[:3]:
    usb.FORMATS = [name]
    with usb.open_usb(Path("/dev/video1"), settings.CameraSettings(width=640, height=360)) as camera:
        print([camera.mode.layout.fourcc == name, next(iter(camera)).bgr()[300, 40::80].tolist()])
"""


def python(script):
    return f"echo {base64.b64encode(script.encode()).decode()} | base64 -d | {PYTHON} -"


def are_bars(colours):
    return np.abs(np.array(colours) - np.array(BARS) * 191).max() <= 12


class Story:
    def __init__(self, machine, broker, admin, chance):
        self.machine, self.broker, self.admin, self.chance = machine, broker, admin, chance
        self.authority = (broker.certs / "ca.pem").read_text()
        self.quotas, self.possible, self.stored = itertools.count(1000), {999}, set()
        self.boards = Boards(machine)

    def checks(self):
        yield from (self.a_blank_card_boots_and_answers_on_the_uart, self.the_data_partition_has_grown)
        yield from (self.the_root_is_read_only_with_a_spare_slot, self.it_is_set_up_over_the_uart_and_publishes)
        yield from (self.it_reads_v4l2_frames, self.every_raw_format_gives_the_same_colours)
        yield from (self.nothing_listens_and_nobody_can_log_in, self.the_hardware_watchdog_is_armed)
        yield from (self.the_doctor_answers, self.the_usb_gadget_takes_commands, self.no_unit_has_failed)
        yield self.dhcp_gives_the_search_domain
        yield from (self.it_comes_back_from_an_unplugged_camera, self.it_comes_back_from_a_hung_loop)
        yield from (self.it_comes_back_from_ten_power_cuts, self.notepads_files_were_taken_and_wiped)
        yield from (self.the_outbox_is_whole, self.a_ruined_superblock_is_repaired)
        yield from (self.a_domain_controller_sets_the_clock, self.every_limit_of_the_service_is_enforced)
        yield from (self._on_board(name) for name, board in boards().items() if board.camera.csi)
        yield from (self.the_doctor_has_the_limits_of_the_service, self.names_that_only_mdns_has_are_explained)
        yield from (self.a_rejected_file_keeps_no_secret, self.the_hardware_watchdog_resets_a_hung_system)

    def _watching(self, condition=bool):
        return self.machine.status(lambda status: status["frames"] and condition(status), "frames")

    def _quota(self):
        return self.machine.uart.ask("get", PATIENCE_S, key="outbox.quota_mb")["value"]

    def a_blank_card_boots_and_answers_on_the_uart(self):
        start = time.monotonic()
        self.machine.power_on()
        assert re.fullmatch(r"catwalk-[0-9a-f]{8}", self.machine.status()["device"])
        self.boot_s, self.machine_id = time.monotonic() - start, self.machine.shell("cat /etc/machine-id")

    def the_data_partition_has_grown(self):
        assert int(self.machine.shell("df -B1 --output=size /var").split()[-1]) > 0.9 * (
            CARD_BYTES - image.DATA[0] * image.MIB
        )

    def the_root_is_read_only_with_a_spare_slot(self):
        assert "Read-only" in self.machine.shell("touch /etc/new")
        assert len(set(self.machine.shell("cat /sys/class/block/vda[23]/size").split())) == 1

    def it_is_set_up_over_the_uart_and_publishes(self):
        answers = {
            "setup": "Device id",
            DEVICE: "Camera",
            "auto": "Game",
            "desk": "Broker",
            URL: "User",
            "": "Password",
        }
        self.machine.uart.type("\r")
        for keys, question in {**answers, password_of(DEVICE): "Paste"}.items():
            self.machine.uart.type(f"{keys}\r", question)
        self.machine.uart.type(self.authority.replace("\n", "\r") + "\r", "client certificate")
        self.machine.uart.type("\r", "outcome: applied")
        self.machine.status(lambda status: status["broker"]["connected"], "the broker")
        self.admin.await_online()
        assert until(lambda: self.admin.of_type("heartbeat"), "a heartbeat")[0]["device"] == DEVICE

    def it_reads_v4l2_frames(self):
        assert self._watching()["camera"]["size"] == [640, 360]
        assert are_bars(self._colours())

    def _colours(self):
        jpeg = np.frombuffer(base64.b64decode(self.admin.ask("snapshot", PATIENCE_S)["data"]), np.uint8)
        return cv2.imdecode(jpeg, cv2.IMREAD_COLOR)[300, 40::80]

    def every_raw_format_gives_the_same_colours(self):
        lines = self.machine.shell(python(READ_FORMATS)).replace("True", "true").splitlines()
        assert len(lines) == 3, lines
        assert all(chosen and are_bars(colours) for chosen, colours in map(json.loads, lines)), lines

    def nothing_listens_and_nobody_can_log_in(self):
        sockets = [
            line.split()
            for line in self.machine.shell("grep -h : /proc/net/tcp* /proc/net/udp /proc/net/udp6").splitlines()
        ]
        unconnected = {int(words[1].split(":")[1], 16) for words in sockets if words[2].endswith(":0000")}
        assert sockets
        assert not {port for port in unconnected if port not in (68, 546) and port < 32768}, (
            "Only DHCP may have a port."
        )
        assert not [words for words in sockets if words[3] == "0A"], "A TCP socket is listening."
        assert set(self.machine.shell("cut -d: -f2 /etc/passwd /etc/shadow").split()) <= {"x", "*", "!*"}
        assert self.machine.shell("stat -c %U /proc/$(systemctl show -P MainPID catwalk)") == "catwalk"

    def the_hardware_watchdog_is_armed(self):
        assert self.machine.shell("cd /sys/class/watchdog/watchdog0; cat state timeout; cd /").split() == [
            "active",
            "15",
        ]

    def the_doctor_answers(self):
        checks = self.admin.ask("doctor", PATIENCE_S)["checks"]
        assert not [name for name in ("board", "camera", "light", "serial", "broker", "disk") if checks[name]["fix"]], (
            checks
        )
        assert checks["clock"]["fix"], "The guest can reach no time server."

    def the_usb_gadget_takes_commands(self):
        self.machine.shell("modprobe dummy_hcd; until [ -e /dev/ttyACM0 ]; do sleep 1; done; sleep 3")
        talk = """stty raw -echo; printf '\\3{"id":"usb","command":"status"}\\n' >&0; timeout 60 grep -am1 usb"""
        assert f'"device":"{DEVICE}"' in self.machine.shell(f"({talk}) <>/dev/ttyACM0")

    def no_unit_has_failed(self):
        assert (failed := self.machine.shell("systemctl --failed --no-legend --plain")) == "", failed

    def dhcp_gives_the_search_domain(self):
        assert f"search {DHCP_DOMAIN}" in self.machine.shell("cat /etc/resolv.conf").splitlines()

    def it_comes_back_from_an_unplugged_camera(self):
        before = self._watching()
        self.machine.shell(f"echo vivid.0 > {VIVID}/unbind")
        lost = self.machine.status(lambda status: status["health"] == "no_frames", "the loss to be noticed")
        self.machine.shell(f"echo vivid.0 > {VIVID}/bind")
        after = self._watching(lambda status: status["frames"] > lost["frames"] and status["health"] != "no_frames")
        assert after["boot"] == before["boot"]
        until(lambda: [event for event in self.admin.of_type("health") if event["state"] == "no_frames"], "its event")

    def it_comes_back_from_a_hung_loop(self):
        before, process = self._watching(), self.machine.shell("systemctl show -P MainPID catwalk")
        self.machine.shell(python(HANG.format(process)))
        self._watching(lambda status: status["boot"] != before["boot"] and status["broker"]["connected"])
        assert self.machine.shell("journalctl -u catwalk | grep -c 'Watchdog timeout'") == "1"

    def it_comes_back_from_ten_power_cuts(self):
        """The broker is down, so the outbox fills. The first cut comes while there are files to take."""
        self.machine.cut_power()
        self.broker.stop()
        self._leave_files()
        for cut in range(10):
            print(f"     cut {cut + 1}", flush=True)
            self.machine.power_on()
            if cut in CUTS_WHILE_BOOTING:
                time.sleep(self.chance.uniform(0.3, 1) * self.boot_s)
                self.machine.cut_power()
            else:
                self._check_config()
                self._change_config_until_cut(self.chance.uniform(STORED_WITHIN_S + 1, 10))
        self.machine.power_on()
        self._check_config()
        self._watching()

    def _leave_files(self):
        config = f'[device]\nid = "{DEVICE}"\n[outbox]\nquota_mb = 999\n[mqtt]\nurl = "{URL}"\nca = "CA.pem"\n'
        config += f'password = "{password_of(DEVICE)}"\n'
        files = {"catwalk.toml.txt": config, "ca.pem": self.authority, "network.toml": NETWORK}
        for name, text in files.items():
            self.machine.put(name, text.replace("\n", "\r\n").encode("utf-8-sig"))

    def _check_config(self):
        status = self.machine.status()
        assert (status["device"], status["config"]["mode"], status["warnings"]) == (DEVICE, "normal", {}), status
        quota = self._quota()
        assert quota in self.possible, (quota, self.possible)
        self.possible = {quota}

    def _change_config_until_cut(self, seconds):
        cut, deadline = threading.Timer(seconds, self.machine.cut_power), time.monotonic() + seconds
        cut.start()
        while cut.is_alive():
            self.possible.add(quota := next(self.quotas))
            with suppress(TimeoutError):
                assert self.machine.uart.ask("set", 2, values={"outbox.quota_mb": quota})["ok"]
                self.possible = {quota}
                if time.monotonic() < deadline - STORED_WITHIN_S:
                    self.stored.add(quota)

    def notepads_files_were_taken_and_wiped(self):
        assert not re.search(r"toml|taken|pem", self.machine.shell("ls /boot/firmware"))
        assert password_of(DEVICE).encode() not in self.machine.partition(image.BOOT)
        assert ADDRESS in self.machine.shell("cat /proc/net/fib_trie")

    def the_outbox_is_whole(self):
        self.broker.start()
        self.machine.status(lambda status: status["broker"]["connected"] and not status["outbox"], "the backlog")

        def missing():
            return self.stored - {event["changes"].get("outbox.quota_mb") for event in self.admin.of_type("config")}

        assert self.stored
        until(lambda: not missing(), "every change's event", PATIENCE_S / 10)
        assert "damaged" not in self.machine.shell("ls -a /var/lib/catwalk /var/lib/catwalk/state")
        print(f"     {len(self.stored)} stored events delivered")

    def a_ruined_superblock_is_repaired(self):
        self.machine.cut_power()
        with self.machine.card.open("r+b") as card:
            card.seek(image.DATA[0] * image.MIB)
            card.write(bytes(4096))
        self.machine.power_on()
        self._check_config()
        assert self.machine.shell("cat /etc/machine-id") == self.machine_id

    def a_domain_controller_sets_the_clock(self):
        """network.toml has named it by its short name, in a domain that ends in .local."""
        self.machine.upload("/run/test/dc.py", (GUEST / "domain_controller.py").read_text())
        self.machine.must(f"systemd-run --quiet --unit=dc {PYTHON} /run/test/dc.py {ADDRESS} dc1.corp.local")
        self.machine.must("until grep -q :007B /proc/net/udp; do sleep 1; done; systemctl restart systemd-timesyncd")

        def synchronised():
            return not self.machine.uart.ask("doctor", PATIENCE_S)["checks"]["clock"]["fix"]

        until(synchronised, "the clock to be set", PATIENCE_S / 4, pause=3)

    def every_limit_of_the_service_is_enforced(self):
        self.boards.prepare()
        assert (held := self.boards.limits_outside_the_service()) == set(), held
        self._install_on("qemu")

    def _install_on(self, board):
        before = self.machine.status()["boot"]
        self.boards.install_on(board)
        self.machine.must("systemctl start catwalk")  # Joins the restart, which the package does not wait for.
        self._watching(lambda status: status["boot"] != before and status["broker"]["connected"])
        self._check_limits(board)

    def _check_limits(self, board):
        assert (lifted := LIMITS - self.boards.limits_that_held()) == LIFTED.get(board, set()), lifted

    def _on_board(self, board):
        def check():
            self._install_on(board)
            checks = self.admin.ask("doctor", PATIENCE_S)["checks"]
            assert (checks["board"]["found"], checks["serial"]["fix"]) == (boards()[board].name, None), checks
            assert PROGRAMS[boards()[board].camera.csi] in self.machine.shell("cat /proc/[0-9]*/comm").split()
            assert are_bars(colours := self._colours()), colours

        check.__name__ = f"{board}_sees_the_whole_table_through_csi_and_reaches_the_broker"
        return check

    def the_doctor_has_the_limits_of_the_service(self):
        self.boards.install_on("jetson-orin-nano")
        assert not (faults := self.boards.doctor()).keys() & {"camera", "serial", "broker"}, faults
        self._check_limits("jetson-orin-nano")
        faults = self.boards.doctor("SocketBindDeny=any\nReadWritePaths=\n")
        assert "not permitted" in faults.get("broker", ""), faults
        assert "Read-only file system" in faults.get("camera", ""), faults
        assert self.machine.shell("ls -d /run/systemd/system/catwalk-* 2>/dev/null") == ""

    def names_that_only_mdns_has_are_explained(self):
        config = '[camera]\nsource = "rtsp://camera.local/1"\n[mqtt]\nurl = "mqtts://broker.local"\n'
        self.machine.upload("/run/test/other.toml", config + '[device]\nstate_dir = "/var/lib/catwalk/state"\n')
        faults = self.boards.doctor(options="--config /run/test/other.toml")
        for check in ("camera", "broker"):
            assert re.search(f"{check}.local cannot be looked up: DNS does not have it.* mDNS", faults[check]), faults

    def a_rejected_file_keeps_no_secret(self):
        self.machine.cut_power()
        self.machine.put("catwalk.toml", f'[mqtt]\nulr = "{URL}"\npassword = "not-for-the-card"\n'.encode())
        self.machine.power_on()
        self._check_config()
        assert "line 2: mqtt.ulr" in self.machine.shell("cat /boot/firmware/catwalk-status.txt")
        assert b"not-for-the-card" not in self.machine.partition(image.BOOT)
        self.machine.shell("mount -o remount,rw /boot/firmware; sed -i s/ulr/url/ /boot/firmware/catwalk.toml")
        assert "not-for-the-card" in self.machine.shell("systemctl start catwalk-card; cat /var/lib/catwalk/*.toml")

    def the_hardware_watchdog_resets_a_hung_system(self):
        self.machine.start(python(HANG.format(1)))
        self.machine.await_watchdog()
