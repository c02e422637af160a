"""The fault benchmark, short, and `catwalk run` as a process."""

import json
import signal
import subprocess
import sys

import pytest

from benchmarks._faults import damage, delivery, disk, endurance, fuzz
from benchmarks._rig.process import small_film
from benchmarks._rig.site import NOISY, Site, faketime
from benchmarks._rig.waiting import until


@pytest.fixture
def site(tmp_path, film):
    site = Site(tmp_path, film)
    yield site
    site.close()


def assert_delivered(figures):
    assert figures["alerts"] > 0
    assert (figures["alerts_lost"], figures["in_order"]) == (0, True)


def test_kills(site):
    figures = delivery.kills(site, 4)
    assert_delivered(figures)
    assert figures["state_failures"] == 0


def test_a_frozen_broker(site):
    assert_delivered(delivery.frozen(site, 1))


def test_an_absent_broker(site):
    figures = delivery.absent(site, 1000)
    assert_delivered(figures)
    assert figures["dropped"] > 0 == figures["drops_unreported"]


@pytest.mark.parametrize("scenario", [disk.full, disk.read_only])
def test_a_failing_disk(site, scenario):
    if not disk.can_mount(site.folder):
        pytest.skip("user namespaces are not allowed here")
    figures = scenario(site, 3)
    assert_delivered(figures)
    assert figures["says_so"]


def test_a_full_disk_keeps_its_alerts_through_a_stop(site):
    if not disk.can_mount(site.folder):
        pytest.skip("user namespaces are not allowed here")
    figures = disk.full_and_stopped(site, 3)
    assert_delivered(figures)
    assert (figures["status"], figures["drops_unreported"]) == (0, 0)


def test_alerts_that_no_disk_would_take_are_counted_at_the_end(site):
    site.configure()
    site.broker.stop()
    (site.folder / "state").write_text("not a folder")
    delivery.await_alerts(device := site.launch(NOISY), 2)
    assert device.stop() == 1
    assert device.events[-1]["alerts"] == len(device.of_type("alert"))
    assert f"{device.events[-1]['alerts']} alerts" in device.log


def test_an_outbox_that_is_cut_in_half(site):
    figures = damage.one_file(site, 1)
    assert_delivered(figures)
    assert (figures["drops_unreported"], figures["damage_unreported"]) == (0, 0)


def test_malformed_commands(site):
    figures = fuzz.commands(site, 300)
    assert (figures["unanswered"], figures["crashes"]) == (0, 0)
    assert figures["frames"] > 0


def test_malformed_files(site):
    figures = fuzz.readers(site, 25)
    assert figures["refused"] > 0 == figures["crashes"]


def test_a_looped_film_with_a_clock_that_jumps(site):
    figures = endurance.memory(site, 500)
    assert figures["crashes"] == 0
    assert figures["peak_rss_mb"] < 200


def test_alerts_are_timed_and_come_with_evidence(site):
    assert endurance.latency(site, 0.5, extra_s=0.3)["alerts"] > 0
    assert [file["name"] for file in site.listener.of_type("evidence")[0]["files"]] == [
        "before.jpg",
        "after.jpg",
        "clip.mp4",
    ]


def test_a_device_that_boots_in_1970_reaches_its_tls_broker(site):
    site.configure()
    site.launch(**faketime(), FAKETIME="@1970-01-02 00:00:00")
    assert until(lambda: site.listener.of_type("heartbeat"), "a heartbeat")[0]["time"] < 1e6
    assert all(site.listener.ask(command)["ok"] for command in ("status", "relearn", "status"))
    site.devices[0].stop(signal.SIGKILL)
    until(lambda: site.listener.statuses() == ["online", "offline"], "the last will")


def test_after_a_film_it_stays_up_restarts_once_and_ends_cleanly(site):
    site.film = small_film(site.folder / "short.mp4", 0.5)
    site.configure()
    device = site.launch()
    until(lambda: [beat for beat in site.listener.of_type("heartbeat") if beat["health"] == "ended"], "the end")
    restart = json.dumps({"id": "once", "command": "restart"})
    site.listener.send(restart)
    until(lambda: site.listener.statuses() == ["online", "offline", "online"], "the restart")
    site.listener.send(restart)
    assert site.listener.ask("status")["boot"] != device.events[0]["boot"]
    assert site.listener.replies[1]["repeated"]
    assert device.stop() == 0
    until(lambda: site.listener.statuses()[-1] == "offline", "the status")
    assert "secret-of" not in device.log


def test_a_missing_film_with_nobody_to_tell_is_bad_input(configure, tmp_path):
    config = configure(source=tmp_path / "absent.mp4")
    run = subprocess.run([sys.executable, "-m", "edge.cli", "run", "--config", config], capture_output=True, timeout=60)
    assert run.returncode == 2
    assert b"absent.mp4" in run.stderr
