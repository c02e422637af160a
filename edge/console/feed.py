"""News for every open page, as server-sent events."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

from pydantic_core import to_json

from edge.errors import InputError

MAX_PAGES = 200
MAX_BEHIND = 5000
"""A page that falls this many messages behind is cut off. It then connects again, and starts afresh."""


def message(kind: str, content: object) -> bytes:
    return b"event: %b\ndata: %b\n\n" % (kind.encode(), to_json(content))


class Reader:
    def __init__(self) -> None:
        self.waiting: list[bytes] = []
        self.news = asyncio.Event()
        self.ended = False

    def end(self) -> None:
        self.ended, self.waiting = True, []
        self.news.set()

    async def take(self) -> bytes:
        await self.news.wait()
        self.news.clear()
        taken, self.waiting = self.waiting, []
        return b"".join(taken)


class Feed:
    def __init__(self) -> None:
        self._readers: set[Reader] = set()

    @contextmanager
    def reader(self) -> Iterator[Reader]:
        if len(self._readers) >= MAX_PAGES:
            raise InputError(f"{MAX_PAGES} pages are open already, which is the limit.")
        self._readers.add(reader := Reader())
        try:
            yield reader
        finally:
            self._readers.remove(reader)

    def publish(self, kind: str, content: object) -> None:
        text = message(kind, content)
        for reader in self._readers:
            reader.waiting.append(text)
            reader.news.set()
            if len(reader.waiting) > MAX_BEHIND:
                reader.end()

    def close(self) -> None:
        for reader in self._readers:
            reader.end()
