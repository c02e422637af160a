import os
import time

import pytest

from edge.link import serial_port
from edge.link.settings import SerialSettings


@pytest.fixture
def ends(monkeypatch):
    monkeypatch.setattr(serial_port, "WRITE_S", 0.01)
    near, far = os.openpty()
    with serial_port.open_port(SerialSettings(port=os.ttyname(far))) as port:
        yield near, port
    os.close(near)
    os.close(far)


def test_a_reply_is_whole_though_its_thread_is_held_up_past_the_time_out(ends, monkeypatch):
    (near, port), write, heard = ends, os.write, b""
    with monkeypatch.context() as patch:
        patch.setattr(os, "write", lambda *given: time.sleep(0.03) or write(*given))
        serial_port.send(port, b"x" * 300)
    while len(heard) < 300:
        heard += os.read(near, 300)
    assert heard == b"x" * 300


def test_a_port_that_nobody_reads_times_out(ends):
    with pytest.raises(OSError, match="timeout"):
        serial_port.send(ends[1], bytes(1 << 20))
