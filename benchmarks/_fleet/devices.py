"""Stand-ins for devices, cheap enough for one thread to run a thousand.

Each has its own connection, account and last will, holds events until the broker acknowledges them, and answers
`status`, `get`, `resend` and `fetch` as a device does.
"""

import base64
import hashlib
import heapq
import json
import random
import secrets
import selectors
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from typing import Any

from paho.mqtt.client import Client, MQTTMessage, MQTTv5
from paho.mqtt.enums import CallbackAPIVersion, MQTTErrorCode
from pydantic_core import to_json

from benchmarks._fleet.tape import Tape
from benchmarks._rig.broker import password_of
from edge.link.connection import WINDOW
from edge.link.courier import LAST_RETRY_S
from edge.link.topics import Topics

Fields = dict[str, Any]
HEARTBEAT_S = 60
TICK_S = 0.02
VITALS = {"health": "ok", "fps": 15, "skipped": 0, "cpu": 0.1, "rss_mb": 140, "celsius": 50, "free_mb": 9000}
VITALS |= {"outbox": 0, "dropped": 0}
PICTURE = random.Random(0).randbytes(50_000)
FILES = [
    {"name": name, "bytes": len(PICTURE), "sha256": hashlib.sha256(PICTURE).hexdigest()}
    for name in ("before.jpg", "after.jpg", "clip.mp4")
]


def device_name(number: int) -> str:
    return f"table-{number + 1:02d}"


class StandIn:
    def __init__(self, name: str, tape: Tape, port: int, selector: selectors.BaseSelector) -> None:
        self.name, self.tape, self.boot, self.seq = name, tape, secrets.token_hex(6), 0
        self.alerts: list[Fields] = []
        self.client: Client | None = None
        self._port, self._selector, self._topics = port, selector, Topics(name)
        self._waiting: deque[tuple[str, bytes]] = deque()
        self._flying: dict[int, tuple[str, bytes]] = {}
        self._dial_at = time.monotonic() + random.uniform(0, LAST_RETRY_S)

    def say(self, event: Fields) -> None:
        self.seq += 1
        stamp = {"v": 1, "device": self.name, "boot": self.boot, "seq": self.seq, "time": time.time(), "synced": True}
        self._waiting.append((self._topics.event(event["type"]), to_json(event | stamp)))
        self._send()
        if event["type"] == "alert":
            self.alerts.append(event | stamp)
            self.say({"type": "evidence", "t": event["t"], "id": f"{self.boot}-{self.seq}", "files": FILES})

    def tend(self) -> None:
        if self.client and self.client.want_write():
            self.client.loop_write()
        elif not self.client and time.monotonic() > self._dial_at:
            self._dial_at = time.monotonic() + LAST_RETRY_S * random.uniform(0.5, 1)
            with suppress(OSError):
                self._dial()

    def read(self) -> None:
        if self.client and self.client.loop_read() == MQTTErrorCode.MQTT_ERR_SUCCESS:
            self._send()

    def _dial(self) -> None:
        client = Client(CallbackAPIVersion.VERSION2, self.name, protocol=MQTTv5)
        client.username_pw_set(self.name, password_of(self.name))
        client.will_set(self._topics.status, "offline", qos=1, retain=True)
        client.connect("127.0.0.1", self._port, keepalive=600, clean_start=True)
        client.on_connect, client.on_socket_close = self._greet, self._hang_up
        client.on_publish = lambda _client, _data, mid, *_: self._acknowledged(mid)
        client.on_message = lambda client, _data, message: self._obey(client, message)
        self.client, link = client, client.socket()
        assert link
        self._selector.register(link, selectors.EVENT_READ, self)

    def _greet(self, client: Client, *_: object) -> None:
        client.subscribe(self._topics.command, 1)
        client.publish(self._topics.status, "online", qos=1, retain=True)

    def _hang_up(self, client: Client, data: object, link: Any) -> None:
        self._selector.unregister(link)
        self._waiting.extendleft(reversed(self._flying.values()))
        self.client, self._flying = None, {}
        self._dial_at = time.monotonic() + random.uniform(0, LAST_RETRY_S)

    def _acknowledged(self, mid: int) -> None:
        self._flying.pop(mid, None)

    def _send(self) -> None:
        while self._waiting and len(self._flying) < WINDOW and self.client and self.client.is_connected():
            mid = self.client.publish(*self._waiting[0], qos=1).mid
            if self.client:
                self._flying[mid] = self._waiting.popleft()

    def _obey(self, client: Client, message: MQTTMessage) -> None:
        command = json.loads(message.payload)
        client.publish(self._topics.reply, to_json({"id": command["id"], "ok": True, **self._answer(command)}), qos=1)

    def _answer(self, command: Fields) -> Fields:
        match command:
            case {"command": "status"}:
                return VITALS | {"domain": "blackjack", "camera": {"size": [1920, 1080]}, "warnings": {}}
            case {"command": "get"}:
                return {"value": self.tape.zones}
            case {"command": "resend", "boot": boot, "seq": seq, "limit": limit}:
                later = [alert for alert in self.alerts if boot != self.boot or alert["seq"] > seq]
                return {"alerts": later[:limit], "more": len(later) > limit}
            case {"command": "fetch", "name": None, "evidence": name}:
                return {"evidence": self.alerts[-1] | {"id": name, "number": 1, "start": 0, "files": FILES}}
            case {"command": "fetch"}:
                return {"data": base64.b64encode(PICTURE).decode()}
        return {}


def _script(tape: Tape, start: float) -> Iterator[tuple[float, Fields]]:
    """The tape with heartbeats, round and round from any point, and when each event is due."""
    beats = [{"type": "heartbeat", "t": t, **VITALS} for t in range(0, int(tape.seconds), HEARTBEAT_S)]
    events, offset = sorted(tape.events + beats, key=lambda event: event["t"]), random.uniform(0, tape.seconds)
    for lap in count():
        dues = ((start + lap * tape.seconds + event["t"] - offset, event) for event in events)
        yield from (pair for pair in dues if pair[0] >= start)


class Fleet:
    def __init__(self, tapes: list[Tape], port: int) -> None:
        """One device for each tape, on a thread."""
        self._selector = selectors.DefaultSelector()
        self.devices = [StandIn(device_name(n), tape, port, self._selector) for n, tape in enumerate(tapes)]
        self.playing = self._running = True
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._running = False
        self._thread.join()

    def _run(self) -> None:
        scripts = [_script(device.tape, time.monotonic() + LAST_RETRY_S) for device in self.devices]
        agenda = sorted((due, number, event) for number, (due, event) in enumerate(map(next, scripts)))
        for tick in count():
            while self.playing and agenda[0][0] <= time.monotonic():
                _, number, event = agenda[0]
                self.devices[number].say(event)
                due, event = next(scripts[number])
                heapq.heapreplace(agenda, (due, number, event))
            for device in self.devices[tick % 5 :: 5]:
                device.tend()
            while ready := self._selector.select(0):
                for key, _ in ready:
                    key.data.read()
            if not self._running:
                return
            time.sleep(TICK_S)
