import re
import socket

import cv2
import numpy as np
import pytest
from click.testing import CliRunner

from benchmarks._rig.broker import free_port
from benchmarks._rig.process import small_film
from edge.camera.frame import Frame
from edge.cli import main
from edge.device import checks
from edge.simulator.table.film import Film, Wish


@pytest.fixture(scope="module")
def table():
    return next(Film(3, [Wish()], seats=3).frames()).bgr()


@pytest.mark.parametrize(
    ("spoil", "fps", "faults"),
    [
        (lambda picture: picture, 15, []),
        (lambda picture: picture, 7, ["frame rate"]),
        (lambda picture: picture // 4, 15, ["light"]),
        (lambda picture: cv2.convertScaleAbs(picture, alpha=4), 15, ["light"]),
        (lambda picture: cv2.GaussianBlur(picture, (0, 0), 3), 15, ["focus"]),
        (np.zeros_like, 15, ["light", "focus"]),
    ],
)
def test_each_fault_of_the_picture_is_named(table, spoil, fps, faults):
    findings = checks.picture(Frame.from_bgr(spoil(table)), None, fps, 15)
    assert [name for name, finding in findings.items() if finding.fix] == faults, findings


def test_the_doctor_tries_everything_and_says_what_to_do(tmp_path):
    (tmp_path / "c.toml").write_text(
        f'[camera]\nsource = "{small_film(tmp_path / "f.mp4", 1)}"\n[serial]\nport = "{tmp_path}/none"\n'
        f'[mqtt]\nurl = "mqtt://127.0.0.1:{free_port()}"\npassword = "hunter2"\n'
    )
    result = CliRunner().invoke(main, ["doctor", "--config", str(tmp_path / "c.toml")])
    verdicts = {name: verdict for verdict, name in re.findall(r"^(\w+) +(\w+)", result.output, re.MULTILINE)}
    assert list(verdicts) == ["board", "camera", "light", "focus", "frame", "serial", "broker", "clock", "disk"]
    assert [verdicts[name] for name in ("camera", "frame", "serial", "broker")] == ["ok", "ok", "FAULT", "FAULT"]
    assert (result.exit_code, "that the broker runs" in result.output, "hunter2" in result.output) == (1, True, False)


@pytest.mark.parametrize(
    ("host", "error", "words"),
    [
        ("broker.local", socket.EAI_NONAME, "DNS does not have it. Catwalk's image does not ask by mDNS"),
        ("broker", socket.EAI_AGAIN, "no DNS server answers\n"),
    ],
)
def test_a_name_that_cannot_be_looked_up_is_named(tmp_path, monkeypatch, host, error, words):
    def look_up(*_):
        raise socket.gaierror(error, "Not found")

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    (tmp_path / "c.toml").write_text(f'[camera]\nsource = "none.mp4"\n[mqtt]\nurl = "mqtts://{host}"\n')
    output = CliRunner().invoke(main, ["doctor", "--config", str(tmp_path / "c.toml")]).output
    assert f"the name {host} cannot be looked up: {words}" in output
    assert "search domain" in output


def test_the_bench_has_a_rate_for_each_size_and_camera():
    result = CliRunner().invoke(main, ["bench", "--seconds", "1"])
    assert len(re.findall(r"^\d+p .* \d+ fps$", result.output, re.MULTILINE)) == 6, result.output
