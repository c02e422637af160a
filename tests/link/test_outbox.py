import json
import random
import shutil
import sqlite3

import pytest

from benchmarks._faults.damage import DAMAGES
from edge.errors import InputError
from edge.formats.stored_files import StoredFiles
from edge.link import alert_journal
from edge.link import outbox as module
from edge.link.outbox import Outbox, QueuedEvent


def parcel(seq, kind="contact", boot="a", **more):
    event = {"type": kind, "boot": boot, "seq": seq, "time": seq, "pad": "x" * 160, **more}
    return QueuedEvent(kind, boot, seq, json.dumps(event, separators=(",", ":")).encode())


def seqs(entries):
    return [entry.seq for entry in entries]


def deliver_all(outbox):
    for entry in outbox.waiting(0, 10_000):
        outbox.settle(entry)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "state" / "outbox.db"


def after_power_cut(path):
    """What is on disk at this moment, opened afresh."""
    return Outbox(shutil.copytree(path.parent, path.parent.with_name("copy")) / path.name, 10**6)


def test_an_alert_and_all_before_it_are_on_disk_when_add_returns(path):
    outbox = Outbox(path, 10**6)
    outbox.add([parcel(1)])
    outbox.add([parcel(2, "alert")])
    assert seqs(after_power_cut(path).waiting(0, 10)) == [1, 2]


def test_promptly_delivered_events_never_touch_the_disk(path, monkeypatch):
    monkeypatch.setattr(module, "BATCH_S", 0)
    outbox = Outbox(path, 10**6)
    monkeypatch.setattr(module, "BATCH_S", 3600)
    before = [file.read_bytes() for file in sorted(path.parent.iterdir())]
    for seq in range(100):
        outbox.add([parcel(seq)])
        deliver_all(outbox)
    assert [file.read_bytes() for file in sorted(path.parent.iterdir())] == before


def test_undelivered_events_go_to_disk_in_time(path, monkeypatch):
    outbox = Outbox(path, 10**6)
    outbox.add([parcel(1)])
    monkeypatch.setattr(module, "BATCH_S", 0)
    outbox.tick()
    assert seqs(after_power_cut(path).waiting(0, 10)) == [1]


def test_order_holds_across_disk_memory_and_restarts(path):
    outbox = Outbox(path, 10**6)
    outbox.add([parcel(1), parcel(2, "alert"), parcel(3)])
    outbox.settle(outbox.waiting(0, 1)[0])
    outbox.close()
    outbox = Outbox(path, 10**6)
    outbox.add([parcel(4, boot="b")])
    assert seqs(outbox.waiting(0, 10)) == [2, 3, 4]
    assert (outbox.depth.waiting, outbox.depth.alerts) == (3, 1)


def test_routine_events_make_way_for_alerts_and_every_drop_is_counted(path):
    outbox = Outbox(path, 100_000)
    outbox.add([parcel(seq, "contact" if seq % 50 else "alert") for seq in range(5000)])
    outbox.close()
    assert path.stat().st_size < 125_000
    outbox = Outbox(path, 100_000)
    kept = outbox.waiting(0, 5000)
    assert [entry.seq for entry in kept if entry.type == "alert"] == list(range(0, 5000, 50))
    assert kept[-1].seq == 4999
    assert outbox.take_drops() == (5000 - len(kept), 0)
    assert outbox.take_drops() == (0, 0)
    assert outbox.depth.dropped == 5000 - len(kept)


def test_delivered_alerts_go_before_waiting_ones_and_are_no_drop(path):
    outbox = Outbox(path, 30_000)
    outbox.add([parcel(seq, "alert") for seq in range(20)])
    deliver_all(outbox)
    outbox.add([parcel(seq, "alert") for seq in range(20, 115)])
    assert seqs(outbox.waiting(0, 500)) == list(range(20, 115))
    assert outbox.take_drops() == (0, 0)
    outbox.add([parcel(seq, "alert") for seq in range(115, 200)])
    assert outbox.take_drops() == (0, 180 - outbox.depth.alerts)


@pytest.mark.parametrize(
    ("boot", "seq", "expected"),
    [("", 0, [2, 4, 1]), ("a", 1, [2, 4, 1]), ("a", 2, [4, 1]), ("a", 3, [4, 1]), ("b", 0, [1]), ("b", 1, [])],
)
def test_alerts_can_be_asked_for_again(path, boot, seq, expected):
    outbox = Outbox(path, 10**6)
    outbox.add([parcel(1), parcel(2, "alert"), parcel(3), parcel(4, "alert")])
    deliver_all(outbox)
    outbox.add([parcel(1, "alert", boot="b")])
    assert seqs(outbox.alerts_after(boot, seq, 10)) == expected


def test_memory_stands_in_until_the_disk_is_back(path, monkeypatch):
    earlier = Outbox(path, 10**6)
    earlier.add([parcel(1, "alert")])
    earlier.close()
    away = path.parent.rename(path.parent.with_name("away"))
    path.parent.write_text("not a folder")
    outbox = Outbox(path, 10**6)
    outbox.add([parcel(2, "alert", boot="b")])
    stale, generation = outbox.waiting(0, 10), outbox.generation
    assert outbox.fault
    assert seqs(stale) == [2]
    path.parent.unlink()
    away.rename(path.parent)
    monkeypatch.setattr(module, "RETRY_S", 0)
    outbox.tick()
    outbox.settle(stale[0])  # Its id now belongs to the older alert, which must not be taken for delivered.
    assert outbox.fault is None
    assert outbox.generation != generation
    assert seqs(after_power_cut(path).waiting(0, 10)) == [1, 2]


def test_a_file_of_noise_is_set_aside(path):
    path.parent.mkdir()
    path.write_bytes(b"noise" * 2000)
    outbox = Outbox(path, 10**6)
    outbox.add([parcel(1, "alert")])
    assert seqs(after_power_cut(path).waiting(0, 10)) == [1]
    assert path.with_name("outbox.db.damaged").read_bytes() == b"noise" * 2000


def test_alerts_are_rescued_from_a_damaged_file(path):
    outbox = Outbox(path, 10**6)
    outbox.add([parcel(seq, "alert" if seq < 5 else "contact") for seq in range(300)])
    outbox.close()
    content = bytearray(path.read_bytes())
    page = content.index(parcel(150).payload) // 4096 * 4096
    content[page : page + 4096] = bytes(4096)
    path.write_bytes(content)
    outbox = Outbox(path, 10**6)
    assert seqs(outbox.waiting(0, 1000)) == [0, 1, 2, 3, 4]
    assert path.with_name("outbox.db.damaged").exists()


def test_a_second_process_and_a_newer_format_are_refused(path):
    outbox = Outbox(path, 10**6)
    with pytest.raises(InputError, match="Another Catwalk"):
        Outbox(path, 10**6)
    outbox.close()
    newer = sqlite3.connect(path)
    newer.execute("PRAGMA user_version = 2")
    newer.close()
    with pytest.raises(InputError, match="newer format"):
        Outbox(path, 10**6)


@pytest.fixture
def backlog(path):
    """One alert has been delivered. Three wait, of which one is longer than a page, among 57 other events."""
    outbox = Outbox(path, 10**6)
    outbox.add([parcel(0, "alert")])
    deliver_all(outbox)
    events = [parcel(seq, "contact" if seq % 20 else "alert") for seq in range(1, 60)]
    events.append(parcel(60, "alert", why="ü" * 1500))
    outbox.add(events)
    outbox.close()
    return [event.payload for event in events if event.type == "alert"]


def reopened(path):
    """The alerts that wait, how many events wait or are reported as dropped, and the warning."""
    files = StoredFiles()
    outbox = Outbox(path, 10**6, files)
    routine, alerts = outbox.take_drops()
    found = [entry.payload for entry in outbox.waiting_alerts(0, 100)], outbox.depth.waiting + routine + alerts
    assert outbox.fault is None
    outbox.close()
    return *found, files.fault


@pytest.mark.parametrize("damage", DAMAGES)
def test_alerts_survive_the_database_and_the_rest_is_counted(path, backlog, damage):
    DAMAGES[damage](path)
    alerts, accounted, warning = reopened(path)
    assert (alerts, accounted, "outbox.db" in warning) == (backlog, 60, True)
    assert reopened(path)[::2] == (backlog, None)


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_journal_is_made_good_in_time_for_the_next_damage(path, backlog, damage):
    DAMAGES[damage](path.with_name("alerts.journal"))
    assert reopened(path)[:2] == (backlog, 60)
    path.unlink()
    assert reopened(path)[:2] == (backlog, 60)


def test_no_run_of_wrong_bytes_in_either_file_loses_or_alters_an_alert(path, backlog, tmp_path):
    chance = random.Random(1)
    for turn in range(40):
        folder = shutil.copytree(path.parent, tmp_path / str(turn))
        file = folder / chance.choice(["outbox.db", "outbox.db", "alerts.journal"])
        content, size = bytearray(file.read_bytes()), chance.choice([1, 8, 512])
        start = chance.randrange(min(len(content.rstrip()), chance.choice([100, 10**6])))
        content[start : start + size] = chance.randbytes(size)
        file.write_bytes(content)
        assert reopened(folder / path.name)[:2] == (backlog, 60), (file.name, start, size)


def test_a_lost_log_after_a_power_cut(path, tmp_path):
    Outbox(path, 10**6).close()
    Outbox(path, 10**6).add(events := [parcel(1), parcel(2, "alert")])
    folder = shutil.copytree(path.parent, tmp_path / "copy", ignore=shutil.ignore_patterns("*-wal"))
    assert reopened(folder / path.name)[:2] == ([events[1].payload], 2)


def test_without_a_journal_alerts_are_taken_from_the_text(path, backlog):
    path.with_name("alerts.journal").unlink()
    path.write_bytes(bytes(4096) + path.read_bytes()[4096:])
    alerts, _, warning = reopened(path)
    assert set(backlog[:2]) <= set(alerts)
    assert f"{len(alerts)} alerts could be read" in warning


def test_damage_while_running(path, backlog):
    outbox = Outbox(path, 10**6)
    outbox.settle(outbox.waiting(0, 1)[0])
    outbox.add([parcel(61, "config")])
    outbox._disk.db.executescript("PRAGMA wal_checkpoint(TRUNCATE); PRAGMA shrink_memory")
    DAMAGES["zeroed"](path)
    outbox.waiting(0, 100)
    outbox.tick()
    assert [entry.payload for entry in after_power_cut(path).waiting(0, 100)] == backlog
    assert outbox.take_drops() == (57, 0)


def test_delivered_and_dropped_alerts_do_not_come_back(path, monkeypatch):
    monkeypatch.setattr(alert_journal, "RESERVE_BYTES", 2000)
    monkeypatch.setattr(module, "RETRY_S", 0)
    outbox = Outbox(path, 10_000)
    for seq in range(150):
        outbox.add([parcel(seq, "alert")])
    outbox.settle(outbox.waiting(0, 1)[0])
    waiting, dropped = seqs(outbox.waiting(0, 150)), outbox.depth.dropped
    assert outbox.loss
    outbox.close()
    assert path.with_name("alerts.journal").stat().st_size < 25_000
    path.unlink()
    outbox = Outbox(path, 10_000)
    assert (seqs(outbox.waiting(0, 150)), outbox.take_drops()) == (waiting, (0, dropped))


def test_a_report_of_drops_that_is_itself_dropped_is_made_again(path):
    outbox = Outbox(path, 10_000)
    outbox.add([parcel(0, "dropped", events=1000, alerts=7)])
    outbox.add([*map(parcel, range(1, 100)), parcel(100, "alert")])
    assert outbox.take_drops() == (1000 + outbox.depth.dropped, 7)
