"""The other end: sends commands to one device, over MQTT or a serial cable, and waits for its replies."""

import base64
import hashlib
import secrets
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from pydantic_core import from_json, to_json

from edge.errors import InputError
from edge.link.commands import CHUNK_BYTES
from edge.link.connection import Broker, Connection, LinkDownError
from edge.link.dispatcher import MAX_REQUEST_BYTES, Reply
from edge.link.line_editor import CTRL_C
from edge.link.serial_port import PORT_ERRORS, open_port, send
from edge.link.settings import SerialSettings
from edge.link.topics import Topics
from edge.link.words import Request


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
                        return reply
        raise LinkDownError(f"no reply from the device in {self.timeout:g} s")

    def demand(self, request: Request) -> Reply:
        """Like `ask`, but a refusal is an InputError."""
        reply = self.ask(request)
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
    def __init__(self, broker: Broker, device: str, timeout: float) -> None:
        super().__init__(timeout)
        self._topics = Topics(device)
        self._connection = Connection(broker)
        self._connection.subscribe(self._topics.reply)

    def _send(self, payload: bytes) -> None:
        self._connection.publish(self._topics.command, payload)

    def _receive(self) -> Iterator[bytes]:
        self._connection.pump(0.2)
        while self._connection.acks:
            if (reason := self._connection.acks.popleft()[1]).is_failure:
                raise LinkDownError(f"the broker does not let this command through: {str(reason).lower()}")
        while self._connection.messages:
            yield bytes(self._connection.messages.popleft().payload)

    def close(self) -> None:
        self._connection.close(gracefully=True)


class SerialRemote(Remote):
    chunk_bytes = 16 << 10

    def __init__(self, settings: SerialSettings, timeout: float) -> None:
        super().__init__(timeout)
        self._line = b""
        with _failing_as_link():
            self._port = open_port(settings)
            self._port.write(CTRL_C)  # Whatever someone has left half typed.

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
