"""Capture that outlives its camera: it reconnects for ever, and always offers the newest frame."""

import logging
import threading
import time
from dataclasses import replace

from edge.camera.frame import Frame
from edge.camera.health import NO_FRAMES_S
from edge.camera.settings import CameraSettings, source_name
from edge.camera.source import Footage, open_source
from edge.errors import InputError

log = logging.getLogger(__name__)

FIRST_RETRY_S, LAST_RETRY_S = 0.25, 4.0
HUNG_S = 15.0
"""Longer than any time-out in opening or reading a source."""
MAX_HUNG = 4
LATE_S = 1.0
"""A camera's frame that is further behind the clock than this was held up on its way, and shows the past."""
CATCH_UP_S = 0.5
"""A backlog is read within this. If frames stay late for longer, the camera's own clock has stood still."""


class LiveCamera:
    """Reads a source on a thread of its own. A file plays once, at its own pace.

    `t` and `index` go on counting across stalls and reconnections.
    """

    CLOSE_S: float | None = 1.0
    """How long `close` waits for the thread, which may hang in a driver."""

    def __init__(self, settings: CameraSettings) -> None:
        self.frames = 0
        self.fps = settings.fps
        """What the source says that it sends."""
        self.skipped = 0
        """Frames that came too late, or were replaced by a newer one before they were read."""
        self.error: str | None = None
        """Why no frames come, if that is known."""
        self._settings = settings
        self._changed = threading.Condition()
        self._newest: Frame | None = None
        self._played = False
        self._t = 0.0
        self._offset = 0.0
        """From the present connection's clock to the frames'."""
        self._late_since: float | None = None
        self._arrived = self._alive = time.monotonic()
        self._threads: list[threading.Thread] = []
        self._start()

    @property
    def ended(self) -> bool:
        """A file has played out, and its last frame has been read."""
        return self._played and self._newest is None

    @property
    def stuck(self) -> bool:
        """So many captures hang in the driver that no more are started. Only a new process can free them."""
        return sum(thread.is_alive() for thread in self._threads) > MAX_HUNG

    def now(self) -> float:
        """The present on the frames' clock, which runs on while none come."""
        with self._changed:
            return self._t + time.monotonic() - self._arrived

    def read(self, timeout: float) -> Frame | None:
        """The newest frame not yet read, or None if there is none within `timeout` seconds."""
        with self._changed:
            self._changed.wait_for(lambda: self._newest, timeout)
            frame, self._newest = self._newest, None
        if frame is None and time.monotonic() - self._alive > HUNG_S and not self._played and not self._stop.is_set():
            self._replace_hung()
        return frame

    def close(self) -> None:
        self._stop.set()
        self._threads[-1].join(self.CLOSE_S)

    def _start(self) -> None:
        self._stop = threading.Event()
        thread = threading.Thread(target=self._capture, args=[self._stop], name="capture", daemon=True)
        self._threads = [*filter(threading.Thread.is_alive, self._threads), thread]
        self._alive = time.monotonic()
        thread.start()

    def _replace_hung(self) -> None:
        """A read that blocks in a driver cannot be interrupted, so its thread is left to end when it can."""
        self._fail(f"{source_name(self._settings.source)} has stopped answering.")
        if not self.stuck:
            self._stop.set()
            self._start()

    def _capture(self, stop: threading.Event) -> None:
        pause = FIRST_RETRY_S
        while not stop.is_set():
            began = self._alive = time.monotonic()
            if self._connect(stop):
                self._played = True
                return
            # A camera that gives one frame and drops must not be redialled at full speed either.
            pause = FIRST_RETRY_S if time.monotonic() - began > HUNG_S else min(2 * pause, LAST_RETRY_S)
            self._alive = time.monotonic()
            stop.wait(pause)

    def _connect(self, stop: threading.Event) -> bool:
        """Delivers frames until the source ends or fails. Returns whether it was a recording that has now played."""
        before, recording = self.frames, False
        try:
            with open_source(self._settings.source, self._settings) as footage:
                recording, self.fps = not footage.live, footage.fps
                self._deliver(footage, stop)
        except InputError as error:
            self._fail(str(error))
        except Exception as error:
            # The text of an unforeseen error could hold the address, and its password.
            self._fail(f"{source_name(self._settings.source)} failed: {type(error).__name__}.")
        return recording and self.frames > before and not stop.is_set()

    def _deliver(self, footage: Footage, stop: threading.Event) -> None:
        for frame in footage:
            if frame.index == 0:
                began, self._offset = time.monotonic(), self.now() if self.frames else 0.0
            if not footage.live:
                self._alive = max(began + frame.t, time.monotonic())
                stop.wait(min(self._alive - time.monotonic(), threading.TIMEOUT_MAX))
            if stop.is_set():
                return
            with self._changed:
                if not footage.live or frame.index == 0 or self._is_current(frame):
                    self._offer(replace(frame, t=self._offset + frame.t, index=self.frames))
        if footage.live:
            self._fail(f"{footage.name} has closed the stream.")

    def _is_current(self, frame: Frame) -> bool:
        """After a silence that may have been reported, no frame is older than that report."""
        now = self.now()
        lag = now - self._offset - frame.t
        if lag <= (LATE_S if now - self._t < NO_FRAMES_S else 0):
            return True
        if self._late_since is None:
            self._late_since = now
        if now - self._late_since < CATCH_UP_S:
            self.skipped += 1
            return False
        self._offset += lag
        return True

    def _offer(self, frame: Frame) -> None:
        with self._changed:
            self.frames += 1
            self.skipped += self._newest is not None
            self._newest, self._t, self.error, self._late_since = frame, frame.t, None, None
            self._arrived = self._alive = time.monotonic()
            self._changed.notify()

    def _fail(self, error: str) -> None:
        if error != self.error:
            log.warning("%s", error)
        self.error = error
