"""`catwalk run` as a child process, a film for it to watch, and a cable to it."""

import json
import os
import re
import secrets
import select
import signal
import subprocess
import sys
import threading
import tty
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from benchmarks._rig.waiting import until
from edge.camera.frame import Frame
from edge.camera.writer import write_clip

ROOT = Path(__file__).resolve().parents[2]


def small_film(path: Path, seconds: float, fps: int = 10) -> Path:
    """A patterned table that is cheap to decode, with a dot that moves so that it is not a frozen picture."""
    tiles = np.random.default_rng(0).integers(40, 200, (12, 16, 3), np.uint8)
    table = np.repeat(np.repeat(tiles, 10, axis=0), 10, axis=1)
    with path.open("wb") as file, write_clip(file, fps) as write:
        for index in range(round(seconds * fps)):
            picture = table.copy()
            cv2.circle(picture, (40 + index % 80, 60), 4, (255, 255, 255), -1)
            write(Frame.from_bgr(picture, index / fps, index))
    return path


class DeviceProcess:
    """`launcher` is the module that is run: `edge.cli`, or one that replaces a part and then calls it."""

    def __init__(
        self,
        config: Path,
        *options: str,
        launcher: str = "edge.cli",
        prefix: Sequence[str] = (),
        environment: Mapping[str, str] = {},
    ) -> None:
        self.events: list[dict[str, Any]] = []
        self._log = config.parent / f"log-{secrets.token_hex(4)}"
        command = [*prefix, sys.executable, "-m", launcher, "run", "--config", str(config), *options]
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                command, stdout=subprocess.PIPE, stderr=log, cwd=ROOT, env={**os.environ, **environment}
            )
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self) -> None:
        for line in self.process.stdout or ():
            if line.endswith(b"\n"):
                self.events.append(json.loads(line))

    @property
    def log(self) -> str:
        return self._log.read_text()

    def of_type(self, kind: str) -> list[dict[str, Any]]:
        return [event for event in self.events if event["type"] == kind]

    def rss_mb(self, field: str = "VmRSS") -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.findall(rf"{field}:\s*(\d+)", status)[0]) / 1024

    def stop(self, number: int = signal.SIGTERM) -> int:
        self.process.send_signal(number)
        status = self.process.wait(60)
        self._reader.join()
        return status


class Cable:
    """A pseudo-terminal. The device opens `port`, and this end collects all that it says."""

    def __init__(self) -> None:
        self._near, self._far = os.openpty()
        tty.setraw(self._far)
        self.port = os.ttyname(self._far)
        self.output = bytearray()
        self._open = True
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self) -> None:
        while self._open:
            if select.select([self._near], [], [], 0.05)[0]:
                self.output += os.read(self._near, 1 << 16)

    def send(self, data: bytes) -> None:
        view = memoryview(data)
        while view:
            view = view[os.write(self._near, view) :]

    def type(self, keys: str, expect: str = "catwalk> ") -> str:
        """All that comes back, up to the expected text."""
        start = len(self.output)
        self.send(keys.encode())
        until(lambda: expect.encode() in self.output[start:], f"{expect!r} after {keys!r}")
        return self.output[start:].decode()

    def ask(self, command: str, timeout: float = 60, **fields: object) -> dict[str, Any]:
        name, start = secrets.token_hex(4), len(self.output)
        self.send(json.dumps({"id": name, "command": command, **fields}).encode() + b"\n")
        pattern = re.compile(rb'^\{"id":"%b".*\n' % name.encode(), re.MULTILINE)
        reply: dict[str, Any] = json.loads(until(lambda: pattern.search(self.output[start:]), command, timeout)[0])
        return reply

    def await_device(self) -> None:
        """Opening a port discards what was sent before, so this asks until it is answered."""
        until(self._answers, "the serial console")

    def _answers(self) -> bool:
        try:
            return bool(self.ask("status", timeout=0.5))
        except TimeoutError:
            return False

    def close(self) -> None:
        self._open = False
        self._reader.join()
        os.close(self._near)
        os.close(self._far)
