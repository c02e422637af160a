"""Keeps the pre-roll, and turns it into evidence after an alert, off the loop."""

import ctypes
import io
import logging
import queue
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import av
import cv2
import numpy as np

from edge.camera.frame import Frame
from edge.camera.writer import write_clip
from edge.envelope import Message
from edge.events import Alert, Event
from edge.geometry import Box
from edge.link.evidence.reel import FPS, Reel
from edge.link.evidence.store import EvidenceFile, EvidenceStore, evidence_id

log = logging.getLogger(__name__)

PRE_ROLL_S, POST_ROLL_S = 3.0, 1.5
BEFORE_S = 1.5
"""How long before the act the first picture is taken, so that the hand is not yet over the place."""
MAX_WAITING = 32
MAX_FULL_FRAMES = 2
"""Alerts further back in line take their second picture from the pre-roll, which costs no memory."""
CLOSING_S = 10.0
BAND = 128
M_MMAP_THRESHOLD = -3


class EvidenceEvent(Event):
    """The evidence for an alert is ready to fetch, or could not be kept."""

    type: str = "evidence"
    id: str
    """The alert's `boot` and `seq`, joined by a dash."""
    files: tuple[EvidenceFile, ...] = ()
    evicted: int = 0
    """How many older items that nobody had copied were deleted to keep to the quota."""
    error: str | None = None

    def describe(self) -> str:
        return f"{self.id}: {self.error or ', '.join(file.name for file in self.files)}"


class Job(NamedTuple):
    message: Message
    alert: Alert
    reel: Reel
    proof: Frame | None
    due: float
    """When the post-roll is over, by the monotonic clock."""


class Recorder:
    def __init__(self, store: EvidenceStore, announce: Callable[[Event], None]) -> None:
        """`announce` is mostly called from the recorder's own thread."""
        self._store, self._announce = store, announce
        self._reel: Reel | None = None
        self._frame: Frame | None = None
        self._jobs: queue.SimpleQueue[Job | None] = queue.SimpleQueue()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._work, name="evidence", daemon=True)
        self._thread.start()

    def add(self, frame: Frame) -> None:
        """Call it with every frame, before `capture` for that frame's alerts."""
        self._frame = frame
        if not self._store.settings.quota_mb:
            self._reel = None
        elif self._reel is None or not self._reel.continues_with(frame):
            self._reel = Reel(frame)
        elif frame.t - self._reel.t > 0.95 / FPS:
            self._reel.add(frame)

    def capture(self, message: Message) -> None:
        """Starts on the evidence for an alert, and returns at once."""
        if not (self._reel and self._frame and isinstance(message.event, Alert)):
            return
        if self._jobs.qsize() >= MAX_WAITING:
            self._announce(_failure(message, "too many alerts are waiting for evidence"))
            return
        self._reel.add(self._frame, pinned=True)
        proof = self._frame if self._jobs.qsize() < MAX_FULL_FRAMES else None
        self._jobs.put(Job(message, message.event, self._reel, proof, time.monotonic() + POST_ROLL_S))

    def close(self) -> None:
        """Finishes the evidence that is waiting, without its post-roll."""
        self._closing.set()
        self._jobs.put(None)
        self._thread.join(CLOSING_S)

    def _work(self) -> None:
        while job := self._jobs.get():
            self._closing.wait(job.due - time.monotonic())
            try:
                self._announce(self._keep(job))
            except Exception:
                log.exception("Evidence %s failed.", evidence_id(job.message))
            del job  # It would hold a frame and a reel until the next alert.

    def _keep(self, job: Job) -> EvidenceEvent:
        try:
            item, evicted = self._store.save(job.message, *_render(job))
        except (OSError, av.FFmpegError) as error:
            return _failure(job.message, error.strerror or "unknown fault")
        return EvidenceEvent(t=job.alert.t, id=item.id, files=tuple(item.files), evicted=evicted)


@contextmanager
def _returning_memory() -> Iterator[None]:
    """Has glibc map large blocks one by one. In its heap, the encoder's would scatter and add 14 MB to the peak."""
    mallopt = getattr(ctypes.CDLL(None), "mallopt", lambda option, value: 0)
    mallopt(M_MMAP_THRESHOLD, 256 << 10)
    try:
        yield
    finally:
        mallopt(M_MMAP_THRESHOLD, 8 << 20)


def _failure(message: Message, cause: str) -> EvidenceEvent:
    return EvidenceEvent(t=message.event.t, id=evidence_id(message), error=f"Not kept: {cause}.")


@_returning_memory()
def _render(job: Job) -> tuple[float, dict[str, bytes]]:
    """When the clip starts, and the files. The encoder's memory is free again before the pictures are made."""
    start, clip, (before, after) = _film(job)
    return start, {"before.jpg": jpeg(before), "after.jpg": jpeg(job.proof or after), "clip.mp4": clip}


def _film(job: Job) -> tuple[float, bytes, list[Frame]]:
    """The clip runs unbroken from before the act until after the proof. Two of its frames are kept as stills."""
    act, proved = min(job.alert.at, job.alert.t), job.alert.t
    clip, times = io.BytesIO(), []
    stills: list[Frame] = []
    with write_clip(clip, FPS) as write:
        for frame in job.reel.play(act - PRE_ROLL_S, proved + POST_ROLL_S):
            write(frame)
            times.append(frame.t)
            if not stills or frame.t <= act - BEFORE_S:
                stills = [frame, frame]
            elif round(frame.t, 3) <= proved:
                stills[1] = frame
    return times[0], clip.getvalue(), stills


def jpeg(frame: Frame) -> bytes:
    """Converts in bands, since a whole frame at once would take 16 MB at 1080p."""
    picture = np.empty((frame.height, frame.width, 3), np.uint8)
    for top in range(0, frame.height, BAND):
        picture[top : top + BAND] = frame.bgr(Box(0, top, frame.width, top + BAND))
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()
