"""The guest dressed as each board in turn, until its next power cut. The package's own script picks the drop-in."""

import re

from edge.boards.profile import boards
from edge.camera.csi import PROGRAMS
from release.tools import ROOT
from tests.boot.guest.limits import ATTEMPTS
from tests.boot.machine import GUEST, PYTHON
from tests.camera import sensor_listings

LIMITS = set(ATTEMPTS)
LIFTED = {"jetson-orin-nano": {"DevicePolicy", "MemoryDenyWriteExecute", "PrivateTmp"}}
LISTINGS = {"rpicam": sensor_listings.rpicam(sensor_listings.MODULE_2), "argus": sensor_listings.MODULE_2_ON_JETSON}
COMPATIBLE = "/sys/firmware/devicetree/base/compatible"
DROP_INS = "/run/systemd/system/catwalk.service.d"
REPORT = "/var/lib/catwalk/limits"
TRY_LIMITS = f"{PYTHON} /run/test/limits.py {REPORT}"
ARGUS_DAEMON = """
import os, socket
os.umask(0)
daemon = socket.socket(socket.AF_UNIX)
daemon.bind("/tmp/argus_socket")
daemon.listen()
while True:
    daemon.accept()
"""
PREPARE = (
    "modprobe -a overlay af_alg",
    *(
        f"mkdir -p /run/test{path}/new /run/test{path}/work && mount -t overlay overlay {path} "
        f"-o lowerdir={path},upperdir=/run/test{path}/new,workdir=/run/test{path}/work"
        for path in ("/etc", "/usr/bin")
    ),
    "cp /var/machine-id /etc/machine-id",
    f"cat {COMPATIBLE} > /run/test/compatible && mount --bind /run/test/compatible {COMPATIBLE}",
    "readlink /proc/self/ns/uts > /run/test/uts",
    # The numbers of /dev/fuse: a device that the plain unit does not allow.
    "mknod -m 660 /dev/nvmap c 10 229 && chgrp render /dev/nvmap",
    f"systemd-run --quiet --unit=nvargus-daemon {PYTHON} /run/test/argus_daemon.py",
    "until [ -e /tmp/argus_socket ]; do sleep 1; done",
)


class Boards:
    def __init__(self, machine):
        self.machine = machine

    def prepare(self):
        machine = self.machine
        machine.upload("/run/test/limits.py", (GUEST / "limits.py").read_text())
        machine.upload("/run/test/argus_daemon.py", ARGUS_DAEMON)
        machine.upload("/run/test/postinst", (ROOT / "release/package/postinst").read_text())
        machine.upload(f"{DROP_INS}/limits.conf", f"[Service]\nExecStartPre={TRY_LIMITS}\n")
        for command in (*PREPARE, "chmod 777 /run/test"):
            machine.must(command)
        for kind, program in PROGRAMS.items():
            machine.upload(f"/usr/bin/{program}", f"#!{PYTHON}S\n{(GUEST / 'capture.py').read_text()}")
            machine.upload(f"/usr/bin/{program}.modes", LISTINGS[kind])
            machine.must(f"chmod 755 /usr/bin/{program}")

    def install_on(self, name):
        """The one UART gets the name that the board's has. The service starts again."""
        board = boards()[name]
        self.machine.must(f"printf '%s\\0' {board.compatible[0]} > /run/test/compatible")
        self.machine.must(f"[ -e {board.serial.uart[0]} ] || cp -a /dev/ttyAMA0 {board.serial.uart[0]}")
        self.machine.must("rm -f /etc/systemd/system/catwalk.service.d/board.conf; sh /run/test/postinst configure")

    def limits_that_held(self):
        """For the last process to start from the unit, or from a copy of it."""
        return set(self.machine.must(f"cat {REPORT} && rm {REPORT}").split())

    def limits_outside_the_service(self):
        self.machine.must(f"setpriv --reuid=catwalk --regid=catwalk --groups=render {TRY_LIMITS}")
        return self.limits_that_held()

    def doctor(self, drop_in="", options=""):
        """What `catwalk doctor` has found, for each check that fails."""
        self.machine.upload(f"{DROP_INS}/more.conf", f"[Service]\n{drop_in}")
        self.machine.must(f"systemctl daemon-reload && systemctl stop catwalk && rm -f {REPORT}")
        output = self.machine.shell(f"catwalk doctor {options} 2>&1 | cat")
        assert re.search("^ok +disk", output, re.MULTILINE), output
        return dict(re.findall(r"^FAULT (\w+) +(.*)", output, re.MULTILINE))
