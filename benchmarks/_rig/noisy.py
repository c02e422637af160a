"""Runs `catwalk` with an analysis that makes events up, far faster than any table. All the rest is the product.

EVENTS_A_FRAME and ALERT_EVERY set the rate, and EVENTS the number after which it falls silent.
"""

import itertools
import os

from edge.appliance import Appliance
from edge.camera.frame import Frame
from edge.cli import main
from edge.device import watch
from edge.events import Alert, Event
from edge.scene.events import ContactEvent

EVENTS_A_FRAME = int(os.environ.get("EVENTS_A_FRAME", 2))
ALERT_EVERY = int(os.environ.get("ALERT_EVERY", 4))
NUMBERS = iter(range(int(os.environ.get("EVENTS", 1 << 60))))


def made_up(number: int, t: float) -> Event:
    if number % ALERT_EVERY:
        return ContactEvent(t=t, object="bet-3", hand=number, person=1, start=t, end=t)
    return Alert(t=t, rule="bet_touched", seat=3, at=t, why="The player at seat 3 touched a locked bet.")


class NoisyAppliance(Appliance):
    def step(self, frame: Frame) -> list[Event]:
        return [made_up(number, frame.t) for number in itertools.islice(NUMBERS, EVENTS_A_FRAME)]


if __name__ == "__main__":
    vars(watch)["Appliance"] = NoisyAppliance
    main()
