"""What a device does by the clock rather than by the frame. All intervals are on the monotonic clock."""

import ctypes
import logging
import math
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime

from edge.boards.profile import this_board
from edge.boards.sensors import strain
from edge.config.masks import mask_fault, masked_keys
from edge.device.changes import Changes
from edge.device.parts import Parts, discoverable
from edge.device.vitals import Gauges, free_mb
from edge.errors import InputError
from edge.link.events import DroppedEvent, HeartbeatEvent, Trouble, WarningEvent
from edge.link.home_assistant import discovery
from edge.link.repeats import Repeats
from edge.link.session import Post

TICK_S = 0.2
DAY_S = 86_400
LEARNED_S = 600
VIEW_S = 2
DROPS_S = 5
REPEATS_S = 30
TRIM_S = 2
FLOOR_S = 3600
STRAIN_S = 600
EXPIRY_NOTICE_S = 30 * DAY_S
LOW_DISK_MB = 20

log = logging.getLogger(__name__)
_libc = ctypes.CDLL(None)


def _trim_heap() -> None:
    """Glibc keeps freed pages in the middle of its heap, and over a night they add up to 20 MB."""
    getattr(_libc, "malloc_trim", lambda pad: 0)(0)


class Upkeep:
    def __init__(self, parts: Parts, changes: Changes, repeats: Repeats) -> None:
        self.gauges = Gauges(parts)
        self.warnings: dict[Trouble, str] = {}
        self._parts, self._changes, self._repeats = parts, changes, repeats
        self._done: dict[str, float] = dict.fromkeys(["learned", "heartbeat"], time.monotonic())
        self._last: dict[str, object] = {}
        self._strained = -math.inf, ""
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="upkeep", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self._thread.join(5)

    def save_all(self) -> None:
        for save in (self._parts.watch.save_view, self._parts.watch.save_learned, self._parts.floor.save):
            self._try(save)

    def _run(self) -> None:
        while not self._closing.is_set():
            with self._parts.lock, suppress(InputError):
                self._changes.review()
                self._save()
            self._follow_broker()
            if self._due("second", 1):
                self.gauges.sample()
                self._warn()
            if self._due("repeats", REPEATS_S):
                self._repeats.forget_old()
            if self._due("trim", TRIM_S):
                _trim_heap()
            self._closing.wait(TICK_S)

    def _due(self, job: str, interval: float) -> bool:
        due = time.monotonic() - self._done.get(job, -math.inf) >= interval
        if due:
            self._done[job] = time.monotonic()
        return due

    def _differs(self, subject: str, state: object) -> bool:
        differs, self._last[subject] = self._last.get(subject) != state, state
        return differs

    def _save(self) -> None:
        watch = self._parts.watch
        jobs = (("view", VIEW_S, watch.save_view), ("learned", LEARNED_S, watch.save_learned))
        for job, interval, save in (*jobs, ("floor", FLOOR_S, self._parts.floor.save)):
            if self._due(job, interval):
                self._try(save)

    def _try(self, save: Callable[[], None]) -> None:
        """It is tried again next time, and the disk's state is reported through the outbox."""
        with suppress(OSError, InputError):
            save()

    def _follow_broker(self) -> None:
        parts = self._parts
        mqtt, session = parts.config.mqtt, parts.courier.state.session
        if self._differs("discovery", (session, discoverable(parts.config))) and session and discoverable(parts.config):
            parts.courier.post(Post(parts.topics.discovery, discovery(parts.topics), retain=True))
        if mqtt and self._differs("link", parts.courier.fault or bool(session)):
            parts.notify(f"Broker: {parts.courier.fault or ('connected' if session else 'connecting')}")
        news = self._differs("heartbeat", (session, parts.watch.health)) and session
        if mqtt and self._due("heartbeat", 0 if news else mqtt.heartbeat_s):
            parts.announcer.announce(HeartbeatEvent(t=parts.watch.now(), **self.gauges.read().model_dump()))
        if session and self._due("drops", DROPS_S) and any(drops := parts.outbox.take_drops()):
            parts.announcer.announce(DroppedEvent(t=parts.watch.now(), events=drops[0], alerts=drops[1]))

    def _warn(self) -> None:
        parts = self._parts
        disk = parts.outbox.fault or self._low_disk(), parts.outbox.loss, parts.files.fault
        troubles: dict[Trouble, str | None] = {
            "disk": "; ".join(filter(None, disk)) or None,
            "config": parts.store.fault or mask_fault(masked_keys(parts.config)),
            "certificate": self._expiring(),
            "models": parts.models.files.fault,
            "analysis": parts.watch.crash,
            "board": self._board_strain(),
            "identity": parts.courier.rivals.warning,
        }
        for about, why in troubles.items():
            changed = self._differs(about, why)
            if (changed or why) and self._due(about, 0 if changed else DAY_S):
                log.warning("%s", (event := WarningEvent(t=parts.watch.now(), about=about, why=why)).describe())
                parts.announcer.announce(event)
        self.warnings = {about: why for about, why in troubles.items() if why}

    def _board_strain(self) -> str | None:
        """It comes and goes by the second, so it counts as over only after a while without."""
        if found := strain(this_board()):
            self._strained = time.monotonic(), found
        return self._strained[1] if time.monotonic() - self._strained[0] < STRAIN_S else None

    def _low_disk(self) -> str | None:
        free = free_mb(self._parts.folder)
        limit = LOW_DISK_MB * (2 if "disk" in self.warnings else 1)  # So that it does not flicker.
        return "the disk is nearly full" if free is not None and free < limit else None

    def _expiring(self) -> str | None:
        broker, now = self._parts.courier.state.broker, self._parts.floor.now()
        expiries = dict(broker.tls.expiries) if broker and broker.tls else {}
        notices = [
            f"{whose} {'expires' if ends > now else 'expired'} on {datetime.fromtimestamp(ends, UTC):%Y-%m-%d}"
            for whose, ends in expiries.items()
            if ends - now < EXPIRY_NOTICE_S
        ]
        return "; ".join(notices) or None
