"""The two ways to devices: a broker, or one device in this process. Both carry the same topics and bytes."""

import asyncio
import logging
import math
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Protocol

from paho.mqtt.subscribeoptions import SubscribeOptions
from pydantic_core import to_json

from edge.device.device import Device
from edge.envelope import Message
from edge.link.connection import Broker, Connection, LinkDownError
from edge.link.topics import Topics

Hear = Callable[[str, bytes], None]
"""Takes a topic and a payload, on the event loop."""
EVERY = Topics("+")
KEEPALIVE_S = 120
"""Long, since the answer to a ping waits behind any backlog. A dead broker is noticed by its silence instead."""
QUIET_S, ANSWER_S = 2.0, 5.0
RETRY_S = 1.0
GATHER_S = 0.02
"""Messages are read in batches this far apart, which costs far less than waking for each."""
BATCH_S = 0.004
"""After this long, pages have their turn."""

log = logging.getLogger(__name__)


class Link(Protocol):
    local: bool
    """Whether pictures cost the network nothing."""
    connected_at: float | None
    """By the monotonic clock, or None while the link is down."""
    fault: str | None
    survey_s: float
    """How old a device's vitals may get before it is asked for them."""

    async def run(self, hear: Hear) -> None:
        """Until it is cancelled."""

    def send(self, device: str, command: bytes) -> None:
        """Raises LinkDownError."""


class Tap(Connection):
    """Hears every device."""

    def __init__(self, broker: Broker) -> None:
        super().__init__(broker)
        self._heard_at, self._prodded_at = time.monotonic(), math.inf
        # QoS 0 spares the acknowledgements. Within one connection it loses no more, and `seq` shows what it does.
        self._client.subscribe(
            [(topic, SubscribeOptions(0)) for topic in (EVERY.reply, EVERY.event("+"), EVERY.status)]
        )

    def poll(self) -> bool:
        """Returns whether anything came. Raises LinkDownError, also for a broker that has gone silent."""
        self.pump(0)
        now = time.monotonic()
        if came := bool(self.messages or self.acks):
            self._heard_at, self._prodded_at = now, math.inf
        elif now - self._prodded_at > ANSWER_S:
            raise LinkDownError("the broker does not answer")
        elif now - self._heard_at > QUIET_S and self._prodded_at == math.inf:
            self._prodded_at = now
            self._client.subscribe(EVERY.reply, options=SubscribeOptions(0))  # It changes nothing, and is answered.
        return came


class BrokerLink:
    local = False
    survey_s = 150.0

    def __init__(self, broker: Broker) -> None:
        self.connected_at: float | None = None
        self.fault: str | None = "connecting to the broker"
        self._broker = broker
        self._tap: Tap | None = None
        self._last_sent = 0

    async def run(self, hear: Hear) -> None:
        while True:
            try:
                await self._serve(await asyncio.to_thread(Tap, self._broker), hear)
            except LinkDownError as error:
                self._fail(str(error))
            await asyncio.sleep(RETRY_S)

    def send(self, device: str, command: bytes) -> None:
        if not self._tap:
            raise LinkDownError(self.fault)
        self._last_sent = self._tap.publish(Topics(device).command, command)

    async def _serve(self, tap: Tap, hear: Hear) -> None:
        log.info("Connected to %s.", self._broker.settings.url)
        self._tap, self.connected_at, self.fault = tap, time.monotonic(), None
        try:
            while True:
                await asyncio.sleep(0 if self._read(tap, hear) else GATHER_S)
        finally:
            self._tap = self.connected_at = None
            tap.close(gracefully=True)

    def _read(self, tap: Tap, hear: Hear) -> bool:
        """Returns whether more is waiting."""
        deadline = time.monotonic() + BATCH_S
        while time.monotonic() < deadline:
            if not tap.poll():
                return False
            while tap.messages:
                message = tap.messages.popleft()
                hear(message.topic, bytes(message.payload))
            while tap.acks:
                number, reason = tap.acks.popleft()
                if reason.is_failure or number == self._last_sent:
                    self._fail("the broker does not let this account command devices" if reason.is_failure else None)
        return True

    def _fail(self, fault: str | None) -> None:
        if fault and fault != self.fault:
            log.warning("%s: %s.", self._broker.settings.url, fault)
        self.fault = fault


class LocalLink:
    local = True
    survey_s = 3.0

    def __init__(self, start: Callable[[Callable[[Message], None]], Device]) -> None:
        """`start` makes the device, given the function that is to get its events."""
        self.connected_at: float | None = None
        self.fault: str | None = "the device is starting"
        self._start = start
        self._stopping = False

    async def run(self, hear: Hear) -> None:
        self._loop, self._hear = asyncio.get_running_loop(), hear
        self._device = self._start(self._show)
        running = asyncio.ensure_future(asyncio.to_thread(self._device.run, lambda: self._stopping))
        self.connected_at, self.fault = time.monotonic(), None
        hear(self._device.parts.topics.status, b"online")
        try:
            await asyncio.shield(running)
            self.connected_at, self.fault = None, "the camera's driver hangs, so start the console again"
        finally:
            self._stopping = True
            await running

    def send(self, device: str, command: bytes) -> None:
        topics = self._device.parts.topics
        if device == topics.device:
            handle = self._device.dispatcher.handle
            self._loop.run_in_executor(None, handle, command, "console", lambda r: self._post(topics.reply, to_json(r)))

    def _show(self, message: Message) -> None:
        self._post(Topics(message.envelope.device).event(message.event.type), message.json())

    def _post(self, topic: str, payload: bytes) -> None:
        with suppress(RuntimeError):  # The loop has closed.
            self._loop.call_soon_threadsafe(self._hear, topic, payload)
