"""What the device says over one connection: its status, the outbox in order, and replies."""

import logging
import queue
import time
from collections.abc import Iterator
from typing import NamedTuple

from edge.link.connection import Connection
from edge.link.event_table import Entry, Rank
from edge.link.outbox import Outbox
from edge.link.topics import Topics

PROBE_S = 1.0

log = logging.getLogger(__name__)


class Post(NamedTuple):
    """A message that is not worth keeping through an outage."""

    topic: str
    payload: bytes
    retain: bool = False


class Session:
    """After a refusal, events are offered one at a time from the oldest, which keeps their order.

    Only alerts may pass an event that the broker goes on refusing.
    """

    def __init__(self, connection: Connection, topics: Topics, outbox: Outbox, posts: queue.Queue[Post]) -> None:
        self.refusals: dict[str, str] = {}
        """The broker's reason for each topic whose last message it refused."""
        self.has_delivered = False
        self._connection, self._topics, self._outbox, self._posts = connection, topics, outbox, posts
        self._flying: dict[int, tuple[str, Entry | None]] = {}
        self._cursor, self._generation = 0, outbox.generation
        self._probe_at: float | None = None
        self._probe: Entry | None = None
        self._alerts_may_pass = False
        self._passed = 0
        """The last alert that has passed, which a failing disk may still list as waiting."""
        self._flying[connection.subscribe(topics.command)] = topics.command, None
        connection.recall(topics.status)  # A broker may refuse this, and then only a rival goes unnoticed.
        self.set_status(b"online")

    @property
    def idle(self) -> bool:
        return not self._flying

    def fits(self, post: Post) -> bool:
        return self._connection.fits(post.topic, post.payload)

    def set_status(self, status: bytes) -> None:
        self._publish(Post(self._topics.status, status, retain=True))

    def advance(self) -> None:
        """Takes in acknowledgements, and sends what there is room for."""
        while self._connection.acks:
            mid, reason = self._connection.acks.popleft()
            if mid in self._flying:
                self._acknowledged(*self._flying.pop(mid), str(reason).lower() if reason.is_failure else None)
        while self._room() and not self._posts.empty():
            self._publish(self._posts.get())
        for entry in self._due():
            self._publish(Post(self._topics.event(entry.type), entry.payload), entry)

    def _room(self) -> int:
        return max(self._connection.window - len(self._flying), 0)

    def _publish(self, post: Post, entry: Entry | None = None) -> None:
        self._flying[self._connection.publish(*post)] = post.topic, entry

    def _due(self) -> Iterator[Entry]:
        restart = self._probe_at is not None or self._generation != self._outbox.generation
        if restart and self._flying:
            return
        if restart:
            self._cursor, self._generation = 0, self._outbox.generation
        if self._probe_at is None:
            for entry in self._outbox.waiting(self._cursor, self._room()):
                self._cursor = entry.id
                yield entry
        elif time.monotonic() >= self._probe_at:
            oldest = self._outbox.waiting(0, 1)
            self._probe_at = time.monotonic() + PROBE_S
            self._probe = oldest[0] if oldest else None
            yield from oldest
        elif self._alerts_may_pass:
            yield from self._outbox.waiting_alerts(self._passed, 1)

    def _acknowledged(self, topic: str, entry: Entry | None, refusal: str | None) -> None:
        if refusal and topic not in self.refusals:
            log.warning("The broker refuses %s: %s.", topic, refusal)
            self.refusals = {**self.refusals, topic: refusal}
        elif topic in self.refusals and not refusal:
            self.refusals = {other: why for other, why in self.refusals.items() if other != topic}
        if entry and refusal:
            self._probe_at = self._probe_at or time.monotonic() + PROBE_S
            self._alerts_may_pass = entry.rank == Rank.ROUTINE
        elif entry:
            self._delivered(entry)

    def _delivered(self, entry: Entry) -> None:
        self._outbox.settle(entry)
        self.has_delivered = True
        if self._probe_at is not None and entry == self._probe:
            self._probe_at = self._probe = None
            self._cursor = self._passed = 0
            if self._topics.status in self.refusals:
                self.set_status(b"online")
        elif self._probe and entry.rank == Rank.ALERT:
            self._passed = entry.id
