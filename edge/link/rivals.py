"""Notices a second device with this id. The two throw each other off the broker, and each finds the other's mark."""

import secrets
import time
from collections import deque

from paho.mqtt.client import MQTTMessage

SIGHTINGS, WITHIN_S = 3, 300
MARK = "process"
"""The user property of a status message that tells who sent it."""


class Rivals:
    def __init__(self) -> None:
        self.mark = secrets.token_hex(6)
        self._seen: deque[float] = deque(maxlen=SIGHTINGS)

    def note(self, status: MQTTMessage) -> None:
        """One sighting proves nothing: the first status that a process finds is its predecessor's."""
        marks = dict(getattr(status.properties, "UserProperty", ()))
        if marks.get(MARK, self.mark) != self.mark and status.retain:
            self._seen.append(time.monotonic())

    @property
    def warning(self) -> str | None:
        if len(self._seen) == SIGHTINGS and time.monotonic() - self._seen[0] < WITHIN_S:
            return "another device is using this id, and they keep throwing each other off the broker"
        return None
