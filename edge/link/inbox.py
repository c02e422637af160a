"""Commands from the broker, waiting their turn. A flood costs neither memory nor frames."""

import queue
import threading
import time
from collections.abc import Callable

from edge.link.dispatcher import MAX_REQUEST_BYTES
from edge.pause import pause

MAX_WAITING = 1000
MAX_WAITING_BYTES = 4 * MAX_REQUEST_BYTES
REST_FOR_WORK = 1.0
"""The worker rests as long as it has computed, which leaves the loop its share of the interpreter."""


class Inbox:
    def __init__(self) -> None:
        self.dropped = 0
        self._waiting: queue.SimpleQueue[tuple[bytes, bool]] = queue.SimpleQueue()
        self._bytes_in = self._bytes_out = 0

    def start(self, handle: Callable[[bytes, bool], None]) -> None:
        """`handle` gets each payload and its retain flag."""
        threading.Thread(target=self._work, args=[handle], name="commands", daemon=True).start()

    def offer(self, request: bytes, retained: bool) -> None:
        """Never waits. An empty message is how people clear a retained one, and is no command."""
        size = self._bytes_in - self._bytes_out + len(request)
        if self._waiting.qsize() >= MAX_WAITING or size > MAX_WAITING_BYTES:
            self.dropped += 1
        elif request or not retained:
            self._bytes_in += len(request)
            self._waiting.put((request, retained))

    def _work(self, handle: Callable[[bytes, bool], None]) -> None:
        while True:
            request, retained = self._waiting.get()
            started = time.thread_time()
            handle(request, retained)
            self._bytes_out += len(request)
            pause(min((time.thread_time() - started) * REST_FOR_WORK, 1))
