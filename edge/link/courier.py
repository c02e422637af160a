"""The thread that keeps a connection to the broker, for ever."""

import logging
import queue
import random
import select
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from edge.link.connection import Broker, Connection, LinkDownError
from edge.link.outbox import Outbox
from edge.link.rivals import Rivals
from edge.link.session import Post, Session
from edge.link.topics import Topics

FIRST_RETRY_S = 0.2
LAST_RETRY_S = 5.0
STEADY_S = 10.0
"""A connection that has lasted this long earns a prompt retry."""
FAREWELL_S = 2.0
MAX_POSTS = 8

log = logging.getLogger(__name__)


class LinkState(NamedTuple):
    broker: Broker | None = None
    session: Session | None = None
    """None while there is no connection."""
    failure: str | None = None


class Courier:
    def __init__(self, outbox: Outbox, on_command: Callable[[bytes, bool], None]) -> None:
        """`on_command` gets the payload and its retain flag, and must not wait."""
        self._outbox, self._on_command = outbox, on_command
        self._posts: queue.Queue[Post] = queue.Queue(MAX_POSTS)
        self._bell, self._ringer = socket.socketpair()
        self._bell.setblocking(False)
        self._ringer.setblocking(False)
        self.rivals = Rivals()
        self._wanted: Broker | None = None
        self._state = LinkState()
        self._closing = False
        self._thread = threading.Thread(target=self._run, name="courier", daemon=True)
        self._thread.start()

    @property
    def state(self) -> LinkState:
        """How things stand with the broker that was last asked for."""
        state = self._state
        return state if state.broker is self._wanted else LinkState(self._wanted)

    @property
    def fault(self) -> str | None:
        """Why events or commands do not get through, if that is known."""
        broker, session, failure = self.state
        if not (broker and session):
            return failure
        vital = {topic: why for topic, why in session.refusals.items() if topic.startswith(Topics(broker.name).root)}
        return next((f"the broker refuses {topic}: {why}" for topic, why in vital.items()), None)

    @property
    def delivering(self) -> bool:
        session = self.state.session
        return bool(session and session.has_delivered and not self.fault)

    def use(self, broker: Broker | None) -> None:
        """What has been posted so far still goes to the old broker."""
        if broker and broker.tls and self._wanted and self._wanted.tls:
            broker.tls.inherit(self._wanted.tls)
        self._wanted = broker
        self.wake()

    def post(self, post: Post, patience: float = 0) -> None:
        with suppress(queue.Full):
            self._posts.put(post, timeout=patience)
        self.wake()

    def wake(self) -> None:
        with suppress(OSError):
            self._ringer.send(b"!")

    def close(self) -> None:
        self._closing = True
        self.use(None)
        self._thread.join(FAREWELL_S + 1 if self._state.session else 0)

    def _run(self) -> None:
        while not self._closing:
            if broker := self._wanted:
                self._keep_connected(broker)
            else:
                self._doze(60)

    def _keep_connected(self, broker: Broker) -> None:
        delay, said = FIRST_RETRY_S, None
        while self._wanted is broker:
            started = time.monotonic()
            try:
                self._serve(broker)
            except LinkDownError as error:
                if self._state.session and time.monotonic() - started > STEADY_S:
                    delay, said = FIRST_RETRY_S, None
                self._state = LinkState(broker, None, str(error))
                if str(error) != said:
                    log.warning("%s: %s. Events wait in the outbox.", broker.settings.url, said := str(error))
                # The spread keeps a floor of devices from all dialling a restarted broker at once.
                self._rest(broker, time.monotonic() + delay * random.uniform(0.5, 1))
                delay = min(2 * delay, LAST_RETRY_S)

    def _serve(self, broker: Broker) -> None:
        topics = Topics(broker.name)
        connection = Connection(broker, will_topic=topics.status, mark=self.rivals.mark)
        if self._wanted is not broker:
            connection.close()
            return
        session = Session(connection, topics, self._outbox, self._posts)
        self._state = LinkState(broker, session)
        log.info("Connected to %s as %s.", broker.settings.url, broker.name)
        while self._wanted is broker:
            self._turn(connection, session, 0.25)
        self._part(connection, session)

    def _turn(self, connection: Connection, session: Session, timeout: float) -> None:
        session.advance()
        connection.pump(timeout, [self._bell])
        self._doze(0)
        while connection.messages:
            message = connection.messages.popleft()
            if message.topic.endswith("/status"):
                self.rivals.note(message)
            else:
                self._on_command(bytes(message.payload), message.retain)

    def _part(self, connection: Connection, session: Session) -> None:
        """Sends what it can in a moment, then `offline`."""
        self._drain(connection, session)
        session.set_status(b"offline")
        self._drain(connection, session)
        connection.close(gracefully=session.idle)

    def _drain(self, connection: Connection, session: Session) -> None:
        deadline = time.monotonic() + FAREWELL_S / 2
        session.advance()
        while not session.idle and time.monotonic() < deadline:
            connection.pump(0.05)
            session.advance()

    def _rest(self, broker: Broker, until: float) -> None:
        while self._wanted is broker and (left := until - time.monotonic()) > 0:
            self._doze(left)

    def _doze(self, timeout: float) -> None:
        if select.select([self._bell], [], [], timeout)[0]:
            self._bell.recv(4096)
