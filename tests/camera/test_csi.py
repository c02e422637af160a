"""Scripts stand in for the vendors' programs, which need their boards."""

import os
from contextlib import closing
from itertools import islice

import pytest

from edge.camera import csi
from edge.camera.settings import CameraSettings
from edge.errors import InputError

WANTED = CameraSettings(width=128, height=64, fps=15, mains_hz=50)
FRAME = r"(head -c 8192 /dev/zero | tr '\0' A; head -c 2048 /dev/zero | tr '\0' B; head -c 2048 /dev/zero | tr '\0' C)"
METADATA = (
    r"ExposureTime=99\n\nExposureTime=9994\nAnalogueGain=2.50\nDigitalGain=1.2\nColourGains=[ 1.9, 1.6 ]\nLux=4\n"
)
RPICAM = f"""for last; do :; done
case "$*" in *--metadata*) printf '{METADATA}' > $last;; *) ({FRAME}; {FRAME}) > $last; exec sleep 600;; esac"""
ARGUS = f"""echo GST_ARGUS: Running
for word; do case $word in fd=*) ({FRAME}; {FRAME}) > /dev/fd/${{word#fd=}};; esac; done
exec sleep 600"""


@pytest.fixture
def camera(tmp_path, monkeypatch):
    def camera(program, script):
        (path := tmp_path / csi.PROGRAMS[program]).write_text(f'#!/bin/sh\necho $$ "$@" > {tmp_path}/run\n{script}\n')
        path.chmod(0o755)
        monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
        return closing(csi.CsiCamera(program, WANTED))

    return camera


@pytest.mark.parametrize(
    ("program", "script", "options"),
    [
        ("rpicam", RPICAM, "--flicker-period 10000us --shutter 9994 --gain 3 --awbgains 1.9,1.6 --timeout 0"),
        ("argus", ARGUS, "aeantibanding=2"),
    ],
    ids=["pi", "jetson"],
)
def test_frames_come_whole_and_the_program_is_ended(camera, tmp_path, program, script, options):
    with camera(program, script) as footage:
        frames = list(islice(footage, 2))
    assert [
        {bytes(set(plane.ravel())) for plane in planes}
        for planes in zip(*((f.y, f.u, f.v) for f in frames), strict=True)
    ] == [{b"A"}, {b"B"}, {b"C"}]
    process, arguments = (tmp_path / "run").read_text().split(" ", 1)
    assert options in arguments
    with pytest.raises(ProcessLookupError):
        os.kill(int(process), 0)


@pytest.mark.parametrize("program", csi.PROGRAMS)
def test_a_failing_or_silent_program_is_reported(camera, monkeypatch, program):
    with (
        camera(program, "echo 'ERROR: *** no cameras available ***' >&2") as footage,
        pytest.raises(InputError, match="no cameras available"),
    ):
        list(footage)
    monkeypatch.setattr(csi, "SILENCE_S", 0.1)
    with camera(program, "exec sleep 600") as footage, pytest.raises(InputError, match="stopped sending"):
        list(footage)


def test_a_width_whose_rows_would_be_padded_is_refused():
    with pytest.raises(InputError, match="multiple of 128"):
        csi.CsiCamera("rpicam", CameraSettings(width=1640))
