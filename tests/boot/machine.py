"""A card in an emulated arm64 machine, with a cable to its UART and, for the test alone, a root shell."""

import base64
import os
import re
import secrets
import subprocess
import textwrap
from pathlib import Path

from benchmarks._rig.process import Cable
from benchmarks._rig.waiting import until
from release import image
from release.tools import run

BROKER_HOST, BROKER_PORT = "10.0.2.100", 8883
"""As the guest sees it. QEMU hands this one port to the test's broker on loopback, and drops everything else."""
DHCP_DOMAIN = "site.test"
GUEST = Path(__file__).with_name("guest")
"""Programs that the test runs inside the machine."""
PYTHON = "/opt/catwalk/bin/python -I"
CARD_BYTES = 4 << 30
PATIENCE_S = 1800
"""With a quarter of a core, one boot can take over ten minutes."""
SHELL = base64.b64encode(
    b"[Service]\nExecStart=\nExecStart=/bin/sh\nEnvironment=SYSTEMD_PAGER= SYSTEMD_COLORS=0\n"
).decode()
TEST_ONLY = (
    f"systemd.set_credential_binary=systemd.unit-dropin.debug-shell.service:{SHELL} "
    "console=ttyS1 systemd.debug_shell=ttyS0 systemd.show_status=0 quiet norandmaps "
    "systemd.journald.forward_to_console=1 systemd.journald.max_level_console=notice "
    "modules_load=vivid vivid.n_devs=2 vivid.node_types=1,1 vivid.num_inputs=1,1 vivid.input_types=0,0"
)


class Machine:
    def __init__(self, card, folder, broker_port):
        self.card, self.folder, self.uart, self._shell = card, folder, Cable(), Cable()
        self._boot, self._port, self._process = f"{card}@@{image.BOOT[0]}M", broker_port, None
        os.truncate(card, CARD_BYTES)
        run("mcopy", "-n", "-i", self._boot, "::vmlinuz", "::initrd.img", folder)

    def put(self, name, data):
        (self.folder / name).write_bytes(data)
        run("mcopy", "-o", "-i", self._boot, self.folder / name, "::")

    def read(self, name):
        return run("mtype", "-i", self._boot, f"::{name}")

    def partition(self, place):
        with self.card.open("rb") as card:
            card.seek(place[0] * image.MIB)
            return card.read(place[1] * image.MIB)

    def power_on(self):
        """QEMU does the part of the Pi's firmware: it loads the card's kernel, initramfs and command line."""
        options = f"""
            -machine virt -cpu cortex-a53 -m 512 -accel tcg -nodefaults -display none -no-reboot
            -kernel vmlinuz -initrd initrd.img -drive file={self.card.name},format=raw,if=none,id=card,cache=unsafe
            -device virtio-blk-pci,drive=card -device virtio-net-pci,netdev=net,romfile= -device i6300esb
            -action watchdog=none -monitor stdio
            -chardev serial,id=uart,path={self.uart.port} -serial chardev:uart
            -chardev serial,id=shell,path={self._shell.port} -chardev file,id=log,path=console.log,append=on
            -device pci-serial-2x,chardev1=shell,chardev2=log
        """
        network = (
            f"user,id=net,restrict=on,domainname={DHCP_DOMAIN},"
            f"guestfwd=tcp:{BROKER_HOST}:{BROKER_PORT}-cmd:nc.openbsd -N 127.0.0.1 {self._port}"
        )
        arguments = f"{self.read('cmdline.txt').strip()} {TEST_ONLY}"
        command = ["qemu-system-aarch64", *options.split(), "-netdev", network, "-append", arguments]
        self._process = subprocess.Popen(command, cwd=self.folder, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)

    def await_watchdog(self):
        """Until now it could not reset the machine, since a busy host can stall the guest for as long as a hang."""
        self._process.stdin.write(b"watchdog_action reset\n")
        self._process.stdin.flush()
        assert self._process.wait(PATIENCE_S / 5) == 0

    def cut_power(self):
        if self._process:
            self._process.kill()
            self._process.wait()

    def status(self, condition=bool, what="the device"):
        """The first status on the UART that meets the condition."""

        start = len(self.uart.output)

        def heard():
            assert self._process.poll() is None, "The machine has reset itself."
            self.uart.send(b"\x03\r")
            return b"catwalk> " in self.uart.output[start:]

        def answer():
            return condition(status := self.uart.ask("status", PATIENCE_S)) and status

        # What is sent before the port is open is lost, and a slow guest must not be buried in questions.
        until(heard, "the prompt", PATIENCE_S, pause=1)
        return until(answer, what, PATIENCE_S, pause=1)

    def start(self, command):
        self._shell.send(f"{command}\n".encode())

    def shell(self, command):
        mark, start = secrets.token_hex(4), len(self._shell.output)
        self.start(f'echo "<"{mark}; {command}; echo {mark}">"')
        pattern = re.compile(f"<{mark}(.*){mark}>".encode(), re.DOTALL)
        output = until(lambda: pattern.search(self._shell.output[start:]), command, PATIENCE_S)[1]
        return output.decode().replace("\r", "").strip()

    def must(self, command):
        output, _, status = self.shell(f"{{ {command}; }} 2>&1; echo status $?").rpartition("status ")
        assert status == "0", (command, output)
        return output.strip()

    def upload(self, path, text):
        """In pieces, since a terminal takes 4096 characters a line."""
        self.must(f"mkdir -p {Path(path).parent}; : > {path}")
        for piece in textwrap.wrap(base64.b64encode(text.encode()).decode(), 3000):
            self.must(f"echo {piece} | base64 -d >> {path}")
