"""Scripts stand in for the vendors' programs, which need their boards."""

import os
from contextlib import closing
from itertools import islice

import pytest

from edge.camera import capture_pipe, csi
from edge.camera.sensor_modes import argus_modes, rpicam_modes, uncropped
from edge.camera.settings import CameraSettings
from edge.errors import InputError
from tests.camera import sensor_listings as sensors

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
LISTINGS = {"rpicam": sensors.rpicam(sensors.MODULE_2), "argus": sensors.MODULE_2_ON_JETSON}


@pytest.fixture
def camera(tmp_path, monkeypatch):
    def camera(program, script, wanted=WANTED, listing=None):
        csi.sensor_modes.cache_clear()
        (tmp_path / "modes").write_text(LISTINGS[program] if listing is None else listing)
        lists = f'case "$*" in *--list-cameras*|*fakesink*) exec cat {tmp_path}/modes;; esac'
        path = tmp_path / csi.PROGRAMS[program]
        path.write_text(f'#!/bin/sh\n{lists}\necho $$ "$@" > {tmp_path}/run\n{script}\n')
        path.chmod(0o755)
        monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
        return closing(csi.CsiCamera(program, wanted))

    return camera


@pytest.mark.parametrize(
    ("program", "script", "options"),
    [
        ("rpicam", RPICAM, "--flicker-period 10000us --shutter 9994 --gain 3 --awbgains 1.9,1.6 --timeout 0"),
        ("argus", ARGUS, "aeantibanding=2"),
    ],
    ids=["pi", "jetson"],
)
def test_frames_come_whole_and_the_program_is_ended(camera, tmp_path, monkeypatch, program, script, options):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "no folder for temporary files"))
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
    with camera(program, "exec sleep 600") as footage:
        monkeypatch.setattr(capture_pipe, "SILENCE_S", 0.1)
        with pytest.raises(InputError, match="stopped sending"):
            list(footage)


def test_a_width_whose_rows_would_be_padded_is_refused():
    with pytest.raises(InputError, match="multiple of 128"):
        csi.CsiCamera("rpicam", CameraSettings(width=1640))


@pytest.mark.parametrize(
    ("modes", "chosen"),
    [
        (rpicam_modes(sensors.rpicam(sensors.MODULE_1)), ["1296:972:10", "2592:1944:10", "2592:1944:10"]),
        (rpicam_modes(sensors.rpicam(sensors.MODULE_2)), ["1640:1232:10", "3280:2464:10", "3280:2464:10"]),
        (rpicam_modes(sensors.rpicam(sensors.MODULE_3, sensors.MODULE_2)), ["2304:1296:10"] * 3),
        (rpicam_modes(sensors.rpicam(sensors.HIGH_QUALITY)), ["2028:1520:12"] * 3),
        (argus_modes(sensors.MODULE_2_ON_JETSON), ["3", "1", "1"]),
        (argus_modes(sensors.HIGH_QUALITY_ON_JETSON), ["1"] * 3),
    ],
)
def test_each_boards_picture_has_the_sensors_whole_width(modes, chosen):
    asked = [CameraSettings(width=1280, height=720, fps=15), CameraSettings(fps=15), CameraSettings(fps=30)]
    assert [uncropped(modes, wanted).name for wanted in asked] == chosen


@pytest.mark.parametrize(
    ("program", "fps", "options"),
    [
        ("rpicam", 21, ["--mode 3280:2464:10 --width 1920 --height 1080 --framerate 21 "]),
        ("argus", 28, ["sensor-mode=1 ", "width=3280,height=1848,framerate=28/1", "right=3280 top=0 bottom=1848 "]),
    ],
)
def test_the_rate_is_kept_within_the_modes(camera, tmp_path, program, fps, options):
    """Above it, rpicam-vid falls back on a cropped mode, and Argus fails."""
    with camera(program, "", CameraSettings(fps=30)) as footage, pytest.raises(InputError):
        list(footage)
    assert footage.fps == fps
    assert [option for option in options if option not in (tmp_path / "run").read_text()] == []


def test_a_jetson_cuts_a_mode_of_another_shape_and_does_not_squeeze_it():
    command = csi.argus(CameraSettings(width=1280, height=720), argus_modes(LISTINGS["argus"])[3], 9)
    assert "left=0 right=1640 top=154 bottom=1078 ! video/x-raw,format=I420,width=1280,height=720" in " ".join(command)


@pytest.mark.parametrize(
    ("program", "listing", "advice"),
    [
        ("rpicam", "No cameras available!", "ribbon cable"),
        ("rpicam", sensors.rpicam({"SRGGB8": [("640x480", 30, "(65535, 65535)/65535x65535")]}), "other program"),
        ("rpicam", sensors.rpicam({"SRGGB8": [("640x480", 30, "(0, 0)/0x0")]}), "other program"),
        ("argus", 'WARNING: erroneous pipeline: no element "nvarguscamerasrc"', "nvidia-l4t-gstreamer"),
        ("argus", "Error generated. gstnvarguscamerasrc.cpp, execute:751 No cameras available", "jetson-io"),
        ("argus", "Error generated. gstnvarguscamerasrc.cpp, Failed to create CameraProvider", "nvargus-daemon"),
    ],
)
def test_without_modes_no_picture_is_taken_and_the_fix_is_named(camera, program, listing, advice):
    with pytest.raises(InputError, match=advice):
        camera(program, "", listing=listing)
