import json
import time

import pytest

from benchmarks._rig.broker import DEVICE
from edge.console.room import Room


class Unplugged:
    """For tests that hand messages to the room themselves."""

    connected_at, fault, survey_s = 0.0, None, 60


@pytest.fixture
def reopen(tmp_path):
    """Starts the room, or starts it again on the same folder."""
    rooms = []

    def reopen():
        if rooms:
            rooms.pop().close()
        rooms.append(Room(tmp_path / "console", Unplugged()))
        return rooms[0]

    yield reopen
    rooms[0].close()


@pytest.fixture
def room(reopen):
    return reopen()


@pytest.fixture
def say():
    usual = {
        "alert": {"rule": "bet_touched", "seat": 3, "at": 8.0, "why": "A player touched the bet."},
        "round": {"start": 0, "end": 9, "verdict": "clean", "dealer": ["K", "9"], "hands": []},
    }

    def say(room, kind, seq, /, device=DEVICE, **fields):
        stamp = {"v": 1, "device": device, "boot": "b1", "seq": seq, "t": 10.0, "time": time.time(), "synced": True}
        event = {"type": kind, **stamp, **usual.get(kind, {}), **fields}
        room.hear(f"catwalk/{device}/event/{kind}", json.dumps(event).encode())

    return say
