"""Runs `catwalk`, and notes in the file ARRIVALS when the frame of each alert came from the camera.

A film has too few violations for a percentile, so every EXTRA_S seconds an alert is added to the real ones.
"""

import os
import time
from collections import deque
from pathlib import Path

from benchmarks._rig.noisy import made_up
from edge.appliance import Appliance
from edge.camera.frame import Frame
from edge.camera.live import LiveCamera
from edge.cli import main
from edge.device import watch
from edge.events import Alert, Event

EXTRA_S = float(os.environ.get("EXTRA_S", 3))
EXTRA_RULE = "extra"
RECENT: deque[tuple[float, float]] = deque(maxlen=1000)


class TimedCamera(LiveCamera):
    def _offer(self, frame: Frame) -> None:
        RECENT.append((frame.t, time.monotonic()))
        super()._offer(frame)


class TimedAppliance(Appliance):
    _due = EXTRA_S

    def step(self, frame: Frame) -> list[Event]:
        events = super().step(frame)
        if frame.t >= self._due:
            self._due = frame.t + EXTRA_S
            events.append(made_up(0, frame.t).model_copy(update={"rule": EXTRA_RULE}))
        for alert in (event for event in events if isinstance(event, Alert)):
            _, arrived = min(RECENT.copy(), key=lambda arrival: abs(arrival[0] - alert.t))
            with Path(os.environ["ARRIVALS"]).open("a") as file:
                print(alert.t, arrived, file=file)
        return events


if __name__ == "__main__":
    vars(watch).update(LiveCamera=TimedCamera, Appliance=TimedAppliance)
    main()
