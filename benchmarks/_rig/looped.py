"""Runs `catwalk` on a film that repeats for ever, as fast as the loop takes it. All but the pacing is the product.

Decoding costs more than all the rest, so each decoded picture is given REPEAT times, as by a faster camera.
"""

import os
import threading
from dataclasses import replace

from edge.camera.frame import Frame
from edge.camera.live import LiveCamera
from edge.camera.settings import CameraSettings
from edge.camera.source import Footage
from edge.cli import main
from edge.device import watch

REPEAT = int(os.environ.get("REPEAT", 1))


class LoopedCamera(LiveCamera):
    def __init__(self, settings: CameraSettings) -> None:
        self._taken = threading.Semaphore()
        super().__init__(settings)

    def read(self, timeout: float) -> Frame | None:
        if frame := super().read(timeout):
            self._taken.release()
        return frame

    def now(self) -> float:
        return self._t

    def _connect(self, stop: threading.Event) -> bool:
        while super()._connect(stop) and not stop.is_set():
            pass
        return False

    def _deliver(self, footage: Footage, stop: threading.Event) -> None:
        for frame in footage:
            for _ in range(REPEAT):
                while not self._taken.acquire(timeout=0.1):
                    if stop.is_set():
                        return
                self._offer(replace(frame, t=self.frames / (REPEAT * footage.fps), index=self.frames))


if __name__ == "__main__":
    vars(watch)["LiveCamera"] = LoopedCamera
    main()
