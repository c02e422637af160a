"""Tells systemd that the loop has started, and that it still turns. Outside systemd it does nothing."""

import math
import os
import socket
import time
from contextlib import suppress

FEEDS_A_PERIOD = 10


class Supervisor:
    def __init__(self) -> None:
        address = os.environ.get("NOTIFY_SOCKET", "")
        self._address = f"\0{address[1:]}" if address.startswith("@") else address
        self._interval = float(os.environ.get("WATCHDOG_USEC", math.inf)) / 1e6 / FEEDS_A_PERIOD
        self._due = 0.0

    def turned(self) -> None:
        """Call this from the loop itself. A thread of its own would go on feeding the watchdog of a hung loop."""
        if self._address and time.monotonic() >= self._due:
            with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as link, suppress(OSError):
                link.sendto(b"READY=1\nWATCHDOG=1", socket.MSG_DONTWAIT, self._address)
                self._due = time.monotonic() + self._interval
