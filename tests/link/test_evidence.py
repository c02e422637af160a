import errno
import hashlib
import json
import os
import queue
import shutil
import threading
from dataclasses import replace
from types import SimpleNamespace

import av
import cv2
import numpy as np
import pytest

from benchmarks._faults.damage import DAMAGES
from benchmarks._webcam import encode, save_mjpeg
from edge.camera.frame import Frame
from edge.camera.source import open_source
from edge.envelope import Stamper
from edge.errors import InputError
from edge.events import Alert
from edge.formats.stored_files import StoredFiles
from edge.link.evidence import recorder, reel
from edge.link.evidence.recorder import Recorder
from edge.link.evidence.reel import Reel
from edge.link.evidence.settings import EvidenceSettings
from edge.link.evidence.store import RESERVE_BYTES, EvidenceStore
from tests.footage import static, table

STAMPER = Stamper("table")
FELT = table(size=(321, 181)) // 2


def alert(t=1.0, at=1.0):
    return STAMPER.stamp(Alert(t=t, at=at, rule="late_bet", seat=2, why="Late."))


def clock(t):
    """A frame that shows its time: a white bar grows by four pixels a second."""
    picture = FELT.copy()
    picture[:32, : round(4 * t)] = 255
    return Frame.from_bgr(picture, t)


def shown(picture):
    return np.count_nonzero(picture[16, :, 1] > 200) / 4


def opened(folder, quota_mb=500):
    return EvidenceStore(folder / "evidence", EvidenceSettings(quota_mb=quota_mb))


def save(store, size=1000):
    return store.save(alert(), 0, {"clip.mp4": bytes(size)})


def test_evidence_covers_an_old_act_and_its_proof(tmp_path):
    store, events = opened(tmp_path), []
    keeper, message = Recorder(store, events.append), alert(t=50.1, at=10)
    for tenth in range(502):
        keeper.add(clock(tenth / 10))
    keeper.capture(message)
    keeper.close()
    (item,), (event,) = store.list(), events
    assert item.id == event.id == f"{STAMPER.boot}-{message.envelope.seq}"
    files = {file.name: store.read(item.id, file.name, 0, 1 << 30) for file in event.files}
    assert [hashlib.sha256(data).hexdigest() for data in files.values()] == [file.sha256 for file in event.files]
    before, after = (cv2.imdecode(np.frombuffer(files[f"{n}.jpg"], np.uint8), 1) for n in ("before", "after"))
    assert (shown(before), shown(after)) == pytest.approx((8.5, 50.1), abs=0.3)
    with open_source(clip := tmp_path / "evidence" / item.id / "clip.mp4") as footage:
        seen = np.array([(item.start + frame.t, shown(frame.bgr())) for frame in footage])
    assert (seen[0, 0], seen[-1, 0]) == pytest.approx((7, 50.1), abs=0.01)
    assert np.abs(seen[:, 0] - seen[:, 1]).max() < 0.4
    with av.open(clip) as container:
        assert (container.streams.video[0].name, container.streams.video[0].pix_fmt) == ("h264", "yuv420p")


def test_the_reel_stays_within_its_memory_when_everything_changes(monkeypatch):
    monkeypatch.setattr(reel, "MAX_BYTES", 1_500_000)
    frames = [Frame.from_bgr(cv2.resize(picture, (160, 128))) for picture in static(7, (20, 16))]
    film = Reel(frames[0])
    for step in range(1, 1000):
        film.add(replace(frames[step % 7], t=step / 5), pinned=step == 801)
        assert film.size <= reel.MAX_BYTES
    played = list(film.play(0, 200))
    assert len(played) * frames[0].y.size * 1.5 < reel.MAX_BYTES
    assert all(np.array_equal(frame.y, frames[round(frame.t * 5) % 7].y) for frame in played)
    times = np.array([frame.t for frame in played])
    assert 160.2 in times
    assert 79 < times[0] < 100
    assert np.diff(times)[-3:].max() < 1 < np.diff(times)[:3].min()


def test_thinning_keeps_the_changes_of_the_pictures_left_out(monkeypatch):
    monkeypatch.setattr(reel, "MAX_BYTES", 420_000)
    film = Reel(clock(0))
    for second in range(1, 80):
        film.add(clock(second))
    played = list(film.play(0, 80))
    assert 5 < len(played) < 60
    assert [shown(frame.bgr()) for frame in played] == pytest.approx([frame.t for frame in played], abs=0.3)


@pytest.mark.parametrize("size", [(1280, 720), (1001, 603)])
def test_the_reel_of_an_mjpeg_camera_shows_what_it_sent(size, tmp_path):
    pictures = [cv2.resize(FELT, size) for _ in range(6)]
    for step, picture in enumerate(pictures):
        cv2.circle(picture, (size[0] - 150 * step, size[1] - 100 * step), 70, (40, 40, 255), -1)
    with open_source(save_mjpeg(tmp_path / "film.avi", map(encode, pictures), size, 5)) as footage:
        frames = list(footage)
    film = Reel(frames[0])
    for frame in frames[1:]:
        film.add(frame)
    for played, frame in zip(film.play(0, 9), frames, strict=True):
        for ours, full in zip((played.y, played.u, played.v), (frame.y, frame.u, frame.v), strict=True):
            difference = cv2.absdiff(ours, cv2.resize(full, ours.shape[::-1]))
            assert np.quantile(difference, 0.999) <= 1


def test_a_flood_of_alerts_is_bounded_and_never_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(recorder, "MAX_WAITING", 4)
    store, events, disk = opened(tmp_path), queue.SimpleQueue(), threading.Event()
    monkeypatch.setattr(store, "save", lambda *args, save=store.save: disk.wait() and save(*args))
    keeper = Recorder(store, events.put)
    keeper.add(clock(30))
    keeper.add(clock(1))
    for _ in range(8):
        keeper.capture(alert())
    disk.set()
    keeper.close()
    errors = [events.get(timeout=60).error for _ in range(8)]
    assert errors.count(None) == len(store.list()) in (4, 5)
    assert "too many" in errors[0]


def test_no_quota_no_evidence(tmp_path):
    events = []
    keeper = Recorder(opened(tmp_path, 0), events.append)
    keeper.add(clock(1))
    keeper.capture(alert())
    keeper.close()
    assert (events, list(tmp_path.iterdir())) == ([], [])


def test_the_quota_takes_copied_evidence_first_even_after_a_restart(tmp_path):
    store = opened(tmp_path, 0.003)
    first, second, third = (save(store)[0].id for _ in range(3))
    store.mark_copied(second)
    store = opened(tmp_path, 0.003)
    (fourth, none_lost), (fifth, one_lost) = save(store), save(store)
    assert (none_lost, one_lost) == (0, 1)
    assert [item.id for item in store.list()] == [third, fourth.id, fifth.id]
    assert not (tmp_path / "evidence" / first).exists()
    with pytest.raises(OSError, match="quota"):
        save(store, 4000)
    assert len(store.list()) == 3


def test_a_full_disk_costs_only_copied_evidence(tmp_path, monkeypatch):
    store = opened(tmp_path)
    kept, copied = (save(store)[0].id for _ in range(2))
    store.mark_copied(copied)
    room = RESERVE_BYTES + 2500
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=room - 1000 * len(store.list())))
    new = save(store)[0].id
    with pytest.raises(OSError, match="No space"):
        save(store)
    assert [item.id for item in store.list()] == [kept, new]


def test_a_read_only_disk_is_reported_and_recovered_from(tmp_path, monkeypatch):
    def refuse(descriptor):
        raise OSError(errno.EROFS, os.strerror(errno.EROFS))

    monkeypatch.setattr(recorder, "POST_ROLL_S", 0)
    store, events = opened(tmp_path), queue.SimpleQueue()
    keeper = Recorder(store, events.put)
    keeper.add(clock(1))
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", refuse)
        keeper.capture(alert())
        assert "Read-only" in events.get(timeout=60).error
    assert list((tmp_path / "evidence").iterdir()) == []
    keeper.capture(alert())
    assert events.get(timeout=60).error is None
    keeper.close()


def test_opening_clears_unfinished_evidence_and_spares_newer(tmp_path):
    whole, unfinished, newer = (tmp_path / "evidence" / save(opened(tmp_path))[0].id for _ in range(3))
    for file in unfinished.iterdir():
        file.rename(unfinished / "before.jpg")
    (newer / "evidence.json").write_text(text := '{"version":2}')
    assert [item.id for item in opened(tmp_path).list()] == [whole.name]
    assert (unfinished.exists(), (newer / "evidence.json").read_text()) == (False, text)


@pytest.mark.parametrize("damage", ["cut in half", "zeroed", "emptied", "deleted"])
def test_a_damaged_manifest_hides_nothing(tmp_path, damage):
    item, _ = save(opened(tmp_path))
    DAMAGES[damage](tmp_path / "evidence" / item.id / "evidence.json")
    store = EvidenceStore(tmp_path / "evidence", EvidenceSettings(), files := StoredFiles())
    assert (store.list(), "evidence.json" in files.fault) == ([item], True)
    assert json.loads((tmp_path / "evidence" / item.id / "evidence.json").read_text())["rule"] == item.rule


def test_evidence_is_listed_from_its_files_when_both_manifests_are_lost(tmp_path):
    item, _ = save(opened(tmp_path))
    for manifest in (tmp_path / "evidence" / item.id).glob("*evidence.json*"):
        DAMAGES["cut in half"](manifest)
    (found,) = opened(tmp_path).list()
    assert (found.id, found.files, found.rule) == (item.id, item.files, None)


def test_a_clip_that_is_cut_short_is_reported(tmp_path):
    item, _ = save(opened(tmp_path))
    DAMAGES["cut in half"](tmp_path / "evidence" / item.id / "clip.mp4")
    EvidenceStore(tmp_path / "evidence", EvidenceSettings(), files := StoredFiles())
    assert "clip.mp4 is missing or cut short" in files.fault


def test_only_listed_files_can_be_read(tmp_path):
    store = opened(tmp_path)
    name = save(store)[0].id
    (tmp_path / "clip.mp4").write_text("private")
    assert len(store.read(name, "clip.mp4", 900, 500)) == 100
    for wanted in [("..", "clip.mp4", 0, 9), (name, "../../clip.mp4", 0, 9), (name, "clip.mp4", -1, 9)]:
        with pytest.raises(InputError):
            store.read(*wanted)
    store.clear()
    assert store.list() == opened(tmp_path).list() == []
