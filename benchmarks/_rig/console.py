"""The console as a child process, and a client that is logged in to it."""

import json
import os
import re
import signal
import ssl
import subprocess
import sys
from collections.abc import Iterator, Mapping
from http.client import HTTPConnection, HTTPResponse, HTTPSConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit

from benchmarks._rig.broker import Mosquitto, free_port, password_of
from benchmarks._rig.process import ROOT
from benchmarks._rig.waiting import until


class Client:
    """It follows no redirects."""

    def __init__(self, url: str, ca: Path | None = None) -> None:
        self.cookie = ""
        self._address, self._ca = urlsplit(url).netloc, ca

    def request(self, method: str, path: str, body: str | None = None, headers: Mapping[str, str] = {}) -> HTTPResponse:
        connection = (
            HTTPSConnection(self._address, timeout=60, context=ssl.create_default_context(cafile=self._ca))
            if self._ca
            else HTTPConnection(self._address, timeout=60)
        )
        connection.request(method, path, body, {"Cookie": self.cookie, "Connection": "close", **headers})
        response = connection.getresponse()
        self.cookie = response.getheader("Set-Cookie", self.cookie).partition(";")[0]
        return response

    def log_in(self, name: str, password: str) -> HTTPResponse:
        form = urlencode({"name": name, "password": password})
        return self.request("POST", "/login", form, {"Content-Type": "application/x-www-form-urlencoded"})

    def api(self, path: str, method: str = "GET", **fields: object) -> Any:
        response = self.request(method, f"/api/{path}", json.dumps(fields) if fields else None)
        if response.status != 200:
            raise RuntimeError(f"{method} {path}: {response.status} {response.read().decode()}")
        return json.load(response)

    def feed(self) -> Iterator[tuple[str, Any]]:
        """What a page is told, until the console hangs up."""
        with self.request("GET", "/api/feed") as response:
            for line in response:
                if line.startswith(b"event: "):
                    yield line[7:].strip().decode(), json.loads(response.readline()[6:])


class ConsoleProcess:
    """Keeps its port and its folder from one start to the next."""

    def __init__(self, folder: Path, *options: str | Path, password: str = "") -> None:
        self.folder, self.url, self._log = folder, "", folder.with_suffix(".log")
        place: list[str | Path] = ["--state", folder, "--port", str(free_port())]
        self._command = [sys.executable, "-m", "edge.cli", "console", *place, *options]
        self._environment = {**os.environ, "CATWALK_PASSWORD": password}
        self.start()

    @classmethod
    def at(cls, broker: Mosquitto, folder: Path) -> "ConsoleProcess":
        login = "--broker", broker.url, "--ca", str(broker.certs / "ca.pem"), "--username", "console"
        return cls(folder, *login, password=password_of("console"))

    @property
    def log(self) -> str:
        return self._log.read_text()

    @property
    def password(self) -> str:
        return (self.folder / "first-password").read_text().strip()

    def start(self) -> None:
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(self._command, stderr=log, cwd=ROOT, env=self._environment)
        until(lambda: "is at" in self.log or self.process.poll() is not None, "the console to listen")
        if not (found := re.search(r"is at (\S+)/", self.log)):
            raise RuntimeError(self.log)
        self.url = found[1]

    def admin(self) -> Client:
        client = Client(self.url)
        client.log_in("admin", self.password)
        return client

    def stop(self, number: int = signal.SIGTERM) -> int:
        self.process.send_signal(number)
        return self.process.wait(60)
