"""Waiting."""

import threading


def pause(seconds: float) -> None:
    """Unlike `time.sleep`, this works under libfaketime, with which a wrong clock is tested."""
    threading.Event().wait(seconds)
