"""The other end: sends commands to one device, over MQTT or a serial cable, and waits for its replies."""

import base64
import errno
import hashlib
import math
import random
import secrets
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from pydantic_core import from_json, to_json
from serial import Serial, SerialException

from edge.errors import InputError
from edge.link.commands import CHUNK_BYTES
from edge.link.connection import Broker, Connection, LinkDownError, ThrownOffError
from edge.link.dispatcher import MAX_REQUEST_BYTES, Reply
from edge.link.line_editor import CTRL_C
from edge.link.serial_port import PORT_ERRORS, open_port, send
from edge.link.settings import SerialSettings
from edge.link.topics import Topics
from edge.link.words import Request

RESEND_S = 3.0
FIRST_BACKOFF_S, LAST_BACKOFF_S = 0.2, 2.0


class NoReplyError(LinkDownError):
    """The command went out, so it may have been carried out."""


class Remote(ABC):
    """Raises LinkDownError when the device cannot be reached."""

    chunk_bytes = CHUNK_BYTES

    def __init__(self, timeout: float) -> None:
        self.timeout = timeout
        self._deadline = 0.0

    def ask(self, request: Request) -> Reply:
        request = {"id": secrets.token_hex(8), **request}
        payload = to_json(request)
        if len(payload) > MAX_REQUEST_BYTES:
            raise InputError(f"The command is over the limit of {MAX_REQUEST_BYTES >> 20} MB.")
        self._send(payload)
        self._wait_afresh()
        while time.monotonic() < self._deadline:
            for answer in self._receive():
                with suppress(ValueError):
                    if isinstance(reply := from_json(answer), dict) and reply.get("id") == request["id"]:
                        return {key: value for key, value in reply.items() if key != "repeated"}
        raise NoReplyError(f"no reply from the device in {self.timeout:g} s")

    def demand(self, request: Request) -> Reply:
        """Like `ask`, but a refusal is an InputError, and a device that is busy is waited for."""
        deadline = time.monotonic() + self.timeout
        while (reply := self.ask(request)).get("busy") and time.monotonic() < deadline:
            time.sleep(0.5)
        if not reply.get("ok"):
            raise InputError(str(reply.get("error")))
        return reply

    def download(self, evidence: str, file: dict[str, Any]) -> bytes:
        """One of the files that the evidence lists, checked against its hash."""
        request = {"command": "fetch", "evidence": evidence, "name": file["name"], "size": self.chunk_bytes}
        offsets = range(0, file["bytes"], self.chunk_bytes)
        data = b"".join(base64.b64decode(self.demand({**request, "offset": offset})["data"]) for offset in offsets)
        if hashlib.sha256(data).hexdigest() != file["sha256"]:
            raise InputError(f"{file['name']} does not match its hash.")
        return data

    def _wait_afresh(self) -> None:
        self._deadline = time.monotonic() + self.timeout

    @abstractmethod
    def _send(self, payload: bytes) -> None: ...

    @abstractmethod
    def _receive(self) -> Iterator[bytes]:
        """What arrives within a moment."""

    @abstractmethod
    def close(self) -> None: ...


class MqttRemote(Remote):
    """Sends a command again until it is answered, since the device does not run one twice.

    Programs that share an account throw each other off the broker, and a device that is dialling again hears nothing.
    """

    def __init__(self, broker: Broker, device: str, timeout: float) -> None:
        super().__init__(timeout)
        self._broker, self._topics = broker, Topics(device)
        self._connection: Connection | None = None
        self._payload, self._mid, self._sent = b"", 0, False
        self._send_at, self._backoff = math.inf, FIRST_BACKOFF_S

    def _send(self, payload: bytes) -> None:
        self._payload, self._send_at, self._sent = payload, 0, False

    def _receive(self) -> Iterator[bytes]:
        try:
            self._exchange()
        except ThrownOffError:
            yield from self._heard()
            self._connection, self._send_at = None, 0
            time.sleep(random.uniform(0, self._backoff))  # So that rivals take turns.
            self._backoff = min(2 * self._backoff, LAST_BACKOFF_S)
        else:
            yield from self._heard()

    def _dial(self) -> Connection:
        try:
            connection = Connection(self._broker)
        except ThrownOffError:
            raise
        except LinkDownError as error:
            raise (NoReplyError if self._sent else LinkDownError)(str(error)) from None
        connection.subscribe(self._topics.reply)
        return connection

    def _exchange(self) -> None:
        connection = self._connection = self._connection or self._dial()
        if time.monotonic() >= self._send_at:
            self._send_at, self._sent = math.inf, True
            self._mid = connection.publish(self._topics.command, self._payload)
        connection.pump(0.2)
        while connection.acks:
            mid, reason = connection.acks.popleft()
            if reason.is_failure:
                raise LinkDownError(f"the broker does not let this command through: {str(reason).lower()}")
            if mid == self._mid:
                self._send_at = time.monotonic() + RESEND_S

    def _heard(self) -> Iterator[bytes]:
        while self._connection and self._connection.messages:
            yield bytes(self._connection.messages.popleft().payload)

    def close(self) -> None:
        if self._connection:
            self._connection.close(gracefully=True)


class SerialRemote(Remote):
    chunk_bytes = 16 << 10

    def __init__(self, settings: SerialSettings, timeout: float) -> None:
        super().__init__(timeout)
        self._line = b""
        with _failing_as_link():
            self._port = self._await_port(settings)
            send(self._port, CTRL_C)  # Whatever someone has left half typed.

    def _await_port(self, settings: SerialSettings) -> Serial:
        """Two programs on one port would each read parts of both replies."""
        self._wait_afresh()
        while time.monotonic() < self._deadline:
            try:
                return open_port(settings, exclusive=True)
            except SerialException as error:
                if error.errno != errno.EWOULDBLOCK:
                    raise
            time.sleep(0.1)
        raise LinkDownError(f"another program is using {settings.port}")

    def _send(self, payload: bytes) -> None:
        with _failing_as_link():
            send(self._port, payload + b"\n")

    def _receive(self) -> Iterator[bytes]:
        with _failing_as_link():
            data = self._port.read(self._port.in_waiting or 1)
        *lines, self._line = (self._line + data).split(b"\n")
        if data and self._line.startswith(b'{"id"'):  # A long reply takes its time on a slow cable.
            self._wait_afresh()
        yield from lines

    def close(self) -> None:
        self._port.close()


@contextmanager
def _failing_as_link() -> Iterator[None]:
    try:
        yield
    except PORT_ERRORS as error:
        raise LinkDownError(getattr(error, "strerror", None) or str(error)) from None
