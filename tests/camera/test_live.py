import threading
import time
from contextlib import closing, contextmanager
from itertools import count, pairwise

import pytest

from edge.camera import live
from edge.camera.frame import Frame
from edge.camera.live import LiveCamera
from edge.camera.settings import CameraSettings
from edge.errors import InputError
from tests.camera.rtsp_camera import rtsp_camera
from tests.footage import flag, write_video


def watch(source):
    return closing(LiveCamera(CameraSettings(source=source)))


def read_until(camera, done):
    frames, deadline = [], time.monotonic() + 60
    while not done():
        assert time.monotonic() < deadline
        frames += filter(None, [camera.read(0.02)])
    return frames


class Device:
    """Stands in for a driver: each opening gives one frame and then does `then`."""

    live, name, fps = True, "camera", 10

    def __init__(self, then):
        self.then, self.opened = then, []

    @contextmanager
    def open(self, source, settings):
        self.opened.append(time.monotonic())
        yield self

    def __iter__(self):
        yield Frame.from_bgr(flag())
        self.then()


def test_a_file_plays_once_at_its_own_pace(tmp_path):
    path, start = write_video(tmp_path / "a.mp4", [flag()] * 6), time.monotonic()
    with watch(path) as camera:
        frames = read_until(camera, lambda: camera.ended)
        assert time.monotonic() - start >= 0.5
        assert (frames[-1].index, frames[-1].t, camera.error) == (5, 0.5, None)
        assert len(frames) + camera.skipped == 6
        assert camera.read(0.05) is None
        assert camera.now() > 0.5


def test_a_slow_reader_gets_the_newest_frame(tmp_path):
    with watch(write_video(tmp_path / "a.mp4", [flag()] * 4)) as camera:
        camera._threads[0].join(60)
        assert not camera.ended
        assert (camera.read(0).index, camera.skipped, camera.ended) == (3, 3, True)


def test_a_missing_source_is_waited_for(tmp_path):
    with watch(tmp_path / "a.mp4") as camera:
        read_until(camera, lambda: camera.error)
        assert "No such file" in camera.error
        write_video(tmp_path / "b.mp4", [flag()]).rename(tmp_path / "a.mp4")
        assert len(read_until(camera, lambda: camera.ended)) == 1
        assert camera.error is None


def test_time_goes_on_across_a_dropped_stream(caplog):
    with rtsp_camera(frames=12) as server, watch(server.url) as camera:
        frames = [*read_until(camera, lambda: camera.frames > 16), camera.read(60)]
    assert server.calls >= 2
    assert all(a.t < b.t and a.index < b.index for a, b in pairwise(frames))
    assert frames[-1].t > 0.5
    assert "127.0.0.1" in caplog.text
    assert "s3cr3t" not in caplog.text


class Stalling(Device):
    """Gives one frame, is silent until it is told to go on, and then carries on from the time at which it stopped."""

    def __init__(self, backlog):
        super().__init__(None)
        self.backlog, self.go_on = backlog, threading.Event()

    def __iter__(self):
        for index in count():
            yield Frame.from_bgr(flag(), index / 50, index)
            self.go_on.wait()
            time.sleep(0 if index < self.backlog else 1 / 50)


@pytest.mark.parametrize("backlog", [0, 30], ids=["its clock stood still", "its frames were held up"])
def test_time_does_not_run_back_after_a_stall(monkeypatch, backlog):
    device = Stalling(backlog)
    monkeypatch.setattr(live, "open_source", device.open)
    monkeypatch.setattr(live, "NO_FRAMES_S", 0.2)
    monkeypatch.setattr(live, "CATCH_UP_S", 0.1)
    with watch("auto") as camera:
        camera.read(60)
        read_until(camera, lambda: camera.now() > 0.3)
        reported = camera.now()
        device.go_on.set()
        assert camera.read(60).t >= reported
    assert camera.skipped > 0


def test_a_camera_that_fails_at_once_is_not_spun_on(monkeypatch):
    def unplug():
        raise InputError("gone")

    device = Device(unplug)
    monkeypatch.setattr(live, "open_source", device.open)
    monkeypatch.setattr(live, "FIRST_RETRY_S", 0.02)
    with watch("auto") as camera:
        read_until(camera, lambda: len(device.opened) >= 4)
    assert device.opened[3] - device.opened[0] >= 0.04 + 0.08 + 0.16


def test_hung_captures_are_replaced_but_not_without_limit(monkeypatch):
    freed = threading.Event()
    device = Device(freed.wait)
    monkeypatch.setattr(live, "open_source", device.open)
    monkeypatch.setattr(live, "HUNG_S", 0.05)
    with watch("auto") as camera:
        read_until(camera, lambda: camera.stuck and "stopped answering" in (camera.error or ""))
        camera.read(0.2)
        assert len(device.opened) <= live.MAX_HUNG + 1
        before = camera.frames
        freed.set()
        read_until(camera, lambda: camera.frames > before and not camera.stuck)
