"""Mosquitto on loopback, and a client that listens to it."""

import getpass
import json
import os
import re
import secrets
import shutil
import signal
import socket
import subprocess
import time
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from paho.mqtt.client import Client, MQTTv5
from paho.mqtt.enums import CallbackAPIVersion

from benchmarks._rig.waiting import until
from edge.errors import InputError
from edge.link.connection import connect_properties

SHIPPED = Path(__file__).resolve().parents[2] / "config" / "mosquitto"
DEVICE = "table-07"
USERS = (DEVICE, "table-08", "admin", "viewer", "console")


def password_of(user: str) -> str:
    return f"secret-of-{user}"


PORTS = range(12000, 32000)
"""Below those that Linux gives out itself, which it may give twice, or to a client while a broker is stopped."""
_turns = count(os.getpid() * 1009)  # Processes that run side by side start far apart.


def free_port() -> int:
    while True:
        with socket.socket() as probe, suppress(OSError):
            probe.bind(("127.0.0.1", port := PORTS[next(_turns) % len(PORTS)]))
            return port


def issue(folder: Path, name: str, days: int = 365, signer: str | None = "ca", host: str = "127.0.0.1") -> None:
    """Makes NAME.pem and NAME.key. Without a signer it is an authority."""
    command = f"openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days {days} -subj /CN={name}"
    command += f" -keyout {name}.key -out {name}.pem"
    if signer:
        command += f" -CA {signer}.pem -CAkey {signer}.key -addext subjectAltName=IP:{host}"
        command += " -addext basicConstraints=CA:FALSE"
    folder.mkdir(parents=True, exist_ok=True)
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)


class Mosquitto:
    """The shipped config, with its paths and ports moved. `open_port` also takes logins without TLS."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.certs = folder, folder / "certs"
        self.port, self.certificate_port, self.open_port = free_port(), free_port(), free_port()
        self.url = f"mqtts://127.0.0.1:{self.port}"
        self._process: subprocess.Popen[bytes] | None = None
        issue(self.certs, "ca", 3650, signer=None)
        issue(self.certs, "broker")
        self.set_acl()
        self.set_passwords()
        self._write_config()
        self.start()

    def _write_config(self) -> None:
        text = re.sub(r"/(etc|var/lib)/mosquitto", str(self.folder), (SHIPPED / "mosquitto.conf").read_text())
        for shipped, port in ((8883, self.port), (8884, self.certificate_port)):
            text = text.replace(f"listener {shipped}", f"listener {port} 127.0.0.1")
        text += f"listener {self.open_port} 127.0.0.1\nuser {getpass.getuser()}\n"
        (self.folder / "mosquitto.conf").write_text(text)

    def set_acl(self, without: str | None = None, extra: str = "") -> None:
        lines = (SHIPPED / "acl").read_text().splitlines(keepends=True)
        (self.folder / "acl").write_text("".join(line for line in lines if not (without and without in line)) + extra)
        self.send(signal.SIGHUP)

    def set_passwords(self, **others: str) -> None:
        passwords = {user: password_of(user) for user in USERS} | others
        (self.folder / "passwords").write_text("".join(f"{user}:{word}\n" for user, word in passwords.items()))
        subprocess.run(["mosquitto_passwd", "-U", self.folder / "passwords"], check=True, capture_output=True)
        self.send(signal.SIGHUP)

    def start(self) -> None:
        program = shutil.which("mosquitto", path=f"{os.environ['PATH']}:/usr/sbin")
        if not program:
            raise InputError("This needs mosquitto, which `make tools` installs.")
        with (self.folder / "log").open("ab") as log:
            self._process = subprocess.Popen([program, "-c", self.folder / "mosquitto.conf"], stderr=log)
        until(self._listens, "mosquitto to listen")

    def _listens(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.open_port)) == 0

    def send(self, number: int) -> None:
        if self._process:
            self._process.send_signal(number)

    def stop(self, number: int = signal.SIGTERM) -> None:
        if self._process:
            self.send(number)
            self.send(signal.SIGCONT)
            self._process.wait()
        self._process = None

    def section(self, **more: object) -> str:
        """A device's [mqtt] section for this broker. None leaves a key out."""
        values = {"url": self.url, "password": password_of(DEVICE), "ca": str(self.certs / "ca.pem")} | more
        return "[mqtt]\n" + "".join(f"{key} = {json.dumps(v)}\n" for key, v in values.items() if v is not None)


class Heard(NamedTuple):
    topic: str
    payload: bytes
    at: float
    """By the monotonic clock, which all processes share."""


class Listener:
    """Subscribes to everything, in a session that lasts through outages, and sends commands."""

    def __init__(self, broker: Mosquitto, user: str = "admin") -> None:
        self.heard: list[Heard] = []
        self.events: list[dict[str, Any]] = []
        self.replies: list[dict[str, Any]] = []
        self.subscribed = False
        self.client = client = Client(CallbackAPIVersion.VERSION2, f"listener-{secrets.token_hex(4)}", protocol=MQTTv5)
        client.username_pw_set(user, password_of(user))
        client.reconnect_delay_set(1, 1)
        client.on_connect = self._subscribe
        client.on_subscribe = lambda *_: setattr(self, "subscribed", True)
        client.on_disconnect = lambda *_: setattr(self, "subscribed", False)
        client.on_message = lambda _client, _data, message: self._hear(message.topic, bytes(message.payload))
        lasting = connect_properties(SessionExpiryInterval=86_400)
        client.connect("127.0.0.1", broker.open_port, clean_start=False, properties=lasting)
        client.loop_start()
        until(lambda: self.subscribed, "the subscription")

    def _subscribe(self, *_: object) -> None:
        topics = ("catwalk/+/status", "catwalk/+/event/#", "catwalk/+/reply", "homeassistant/#")
        self.client.subscribe([(topic, 1) for topic in topics])

    def _hear(self, topic: str, payload: bytes) -> None:
        self.heard.append(Heard(topic, payload, time.monotonic()))
        if "/event/" in topic or topic.endswith("/reply"):
            (self.replies if topic.endswith("/reply") else self.events).append(json.loads(payload))

    def of_type(self, kind: str) -> list[dict[str, Any]]:
        return [event for event in self.events if event["type"] == kind]

    def statuses(self, device: str = DEVICE) -> list[str]:
        return [heard.payload.decode() for heard in self.heard if heard.topic == f"catwalk/{device}/status"]

    def await_online(self) -> None:
        until(lambda: self.statuses()[-1:] == ["online"], "the device to come online")

    def send(self, payload: bytes | str, retain: bool = False) -> None:
        self.client.publish(f"catwalk/{DEVICE}/command", payload, qos=1, retain=retain)

    def ask(self, command: str, timeout: float = 60, **fields: object) -> dict[str, Any]:
        request, known = {"id": secrets.token_hex(4), "command": command, **fields}, len(self.replies)
        self.send(json.dumps(request))
        return until(lambda: [r for r in self.replies[known:] if r["id"] == request["id"]], command, timeout)[0]

    def close(self) -> None:
        self.client.disconnect()
        self.client.loop_stop()
