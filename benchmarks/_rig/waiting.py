"""Waiting for a condition."""

import time
from collections.abc import Callable
from typing import TypeVar

Found = TypeVar("Found")


def until(condition: Callable[[], Found | None], what: str, timeout: float = 60, pause: float = 0.02) -> Found:
    """The first true value of the condition. The time-out is generous, since the machine may be busy."""
    deadline = time.monotonic() + timeout
    while not (found := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {timeout:g} s for {what}.")
        time.sleep(pause)
    return found
