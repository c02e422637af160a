"""Takes events from any thread without waiting, and passes them to the outbox, the broker and the screen, in order."""

import logging
import queue
import threading
from collections import Counter
from collections.abc import Callable

from edge.envelope import Message, Stamper
from edge.events import Alert, Event
from edge.link.outbox import Outbox, QueuedEvent

MAX_WAITING = 5000
"""Events held for a disk, or a reader of standard output, that has stalled. Alerts get twice the room."""
TICK_S = 0.25

log = logging.getLogger(__name__)


class Announcer:
    def __init__(self, device: str, outbox: Outbox, wake: Callable[[], None], show: Callable[[Message], None]) -> None:
        self.stamper = Stamper(device)
        self.has_broker = True
        """Without one, only alerts are stored."""
        self._outbox, self._wake, self._show = outbox, wake, show
        self._changed = threading.Condition()
        self._waiting: list[Message] = []
        self._dropped: Counter[bool] = Counter()
        self._closing = self._hiding = False
        self._to_show: queue.SimpleQueue[Message | None] = queue.SimpleQueue()
        self._threads = [threading.Thread(target=work, daemon=True) for work in (self._store, self._display)]
        for thread in self._threads:
            thread.start()

    def announce(self, event: Event) -> Message:
        with self._changed:
            message = self.stamper.stamp(event)
            if _has_room(len(self._waiting), event):
                self._waiting.append(message)
                self._changed.notify()
            else:
                self._dropped[isinstance(event, Alert)] += 1
        return message

    def stop_storing(self) -> None:
        """Returns when all that was announced is in the outbox."""
        with self._changed:
            self._closing = True
            self._changed.notify()
        self._threads[0].join()

    def close(self, last: Event | None = None) -> None:
        """`last` is only shown."""
        if last:
            self._to_show.put(self.stamper.stamp(last))
        self._to_show.put(None)
        self._threads[1].join(1)

    def _store(self) -> None:
        closing = False
        while not closing:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self._closing, TICK_S)
                batch, self._waiting, closing = self._waiting, [], self._closing
                dropped, self._dropped = self._dropped, Counter()
            if dropped:
                self._outbox.count_drops(dropped[False], dropped[True])
            self._pass_on(batch)

    def _pass_on(self, batch: list[Message]) -> None:
        bound = (message for message in batch if self.has_broker or isinstance(message.event, Alert))
        self._outbox.add(
            [
                QueuedEvent(message.event.type, message.envelope.boot, message.envelope.seq, message.json())
                for message in bound
                if message.envelope.seq
            ]
        )
        if batch:
            self._wake()
        for message in batch:
            self._offer(message)

    def _offer(self, message: Message) -> None:
        if _has_room(self._to_show.qsize(), message.event):
            self._to_show.put(message)
        elif not self._hiding:
            self._hiding = True
            log.warning("Standard output is not being read, so events are left out of it. The broker still gets them.")

    def _display(self) -> None:
        while message := self._to_show.get():
            self._show(message)


def _has_room(waiting: int, event: Event) -> bool:
    return waiting < (2 * MAX_WAITING if isinstance(event, Alert) else MAX_WAITING)
