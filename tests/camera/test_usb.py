"""Streaming from a real driver is in `make test-boot`. Here are the parts that its camera does not have."""

import ctypes
import errno
import subprocess

import cv2
import numpy as np
import pytest

from edge.camera import usb, v4l2
from edge.camera.frame import Frame
from edge.camera.layouts import Layout
from edge.camera.settings import CameraSettings
from edge.camera.usb_controls import UsbControls
from edge.errors import InputError


@pytest.mark.parametrize("compiler", ["gcc", "aarch64-linux-gnu-gcc"])
def test_every_number_is_as_in_the_kernels_header(compiler):
    facts = {f"VIDIOC_{name}": number for name, number in v4l2.NUMBERS.items()}
    facts |= {f"V4L2_{n}": v for n, v in vars(v4l2).items() if isinstance(v, int) and n not in ("READS", "WRITES")}
    structs = {
        "buffer": v4l2.Buffer,
        "pix_format": v4l2.PixFormat,
        "capability": v4l2.Capability,
        "format": v4l2.Format,
    }
    for name, struct in structs.items():
        facts |= {f"offsetof(struct v4l2_{name}, {f})": getattr(struct, f).offset for f, _ in struct._fields_}
    facts["offsetof(struct v4l2_streamparm, parm.capture.timeperframe)"] = v4l2.Streamparm.numerator.offset
    source = "#include <stddef.h>\n#include <linux/videodev2.h>\n"
    source += "".join(f'_Static_assert({fact} == {value}u, "");\n' for fact, value in facts.items())
    subprocess.run([compiler, "-fsyntax-only", "-xc", "-"], input=source.encode(), check=True)


@pytest.mark.parametrize("padding", [0, 24])
@pytest.mark.parametrize("fourcc", ["YU12", "NV12", "YUYV"])
def test_raw_buffers_with_padded_rows(fourcc, padding):
    rng = np.random.default_rng(0)
    y, (u, v) = (
        rng.integers(0, 256, (36, 40), np.uint8),
        rng.integers(0, 256, (2, 36 if fourcc == "YUYV" else 18, 20), np.uint8),
    )
    chroma = np.dstack([u, v]).reshape(len(u), -1)
    planes = {"YU12": [y, u, v], "NV12": [y, chroma]}.get(fourcc) or [np.dstack([y, chroma]).reshape(36, -1)]
    padded = [np.pad(plane, ((0, 0), (0, padding * plane.shape[1] // 40))) for plane in planes]
    decoder = usb.Unpacker(usb.Mode(Layout(fourcc, 40, 36, padded[0].shape[1], False, "bt601"), 30))
    data = np.concatenate([plane.ravel() for plane in padded])
    frame = decoder.frame(data, 0, 0)
    assert all(map(np.array_equal, (frame.y, frame.u, frame.v), (y, u, v)))
    assert decoder.frame(data[:-1], 0, 0) is None


def test_mjpeg_without_its_huffman_tables_and_spoilt_pictures():
    picture = np.full((48, 64, 3), (30, 120, 220), np.uint8)
    sampling = cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_422
    jpeg = cv2.imencode(".jpg", picture, sampling)[1].tobytes()
    as_cameras_send = jpeg[: jpeg.index(b"\xff\xc4")] + jpeg[jpeg.index(b"\xff\xda") :]
    decoder = usb.Unpacker(usb.Mode(Layout("MJPG", 64, 48, 0, False, "bt709"), 30))
    spoilt, empty, frame = (decoder.frame(np.frombuffer(d, np.uint8), 0, 0) for d in (jpeg[:9], b"", as_cameras_send))
    assert (spoilt, empty) == (None, None)
    assert np.abs(frame.bgr().astype(int) - picture).max() <= 3


class Webcam:
    """Answers as the UVC driver does, for a USB 2 camera. With `honest`, it reports the exposure that it chose."""

    def __init__(self, honest=True, formats=("YUYV", "MJPG")):
        self.honest, self.formats, self.light = honest, formats, 1.0
        self.controls = {v4l2.CID_EXPOSURE_AUTO: 1, v4l2.CID_EXPOSURE_ABSOLUTE: 300, v4l2.CID_AUTO_WHITE_BALANCE: 0}
        self.controls |= {v4l2.CID_POWER_LINE_FREQUENCY: 2, v4l2.CID_FOCUS_AUTO: 0}

    def ask(self, request, argument):
        getattr(self, request.lower())(argument)
        return argument

    def querycap(self, capability):
        capability.device_caps = v4l2.CAP_VIDEO_CAPTURE | v4l2.CAP_STREAMING

    def s_fmt(self, wanted):
        name = bytes(ctypes.c_uint32(wanted.fmt.pix.pixelformat)).decode()
        name = name if name in self.formats else self.formats[0]
        wanted.fmt.pix.pixelformat = int.from_bytes(name.encode(), "little")
        self.fps = 5 if name == "YUYV" and wanted.fmt.pix.width > 640 else 25

    def s_parm(self, rate):
        rate.numerator, rate.denominator = 1, self.fps

    def g_ctrl(self, control):
        if control.id not in self.controls:
            raise OSError(errno.EINVAL, "no such control")
        control.value = self.controls[control.id]

    def s_ctrl(self, control):
        self.g_ctrl(v4l2.Control(control.id))
        self.controls[control.id] = control.value

    def film(self, controls, start, end):
        """The brightness of the last frame."""
        for t in np.arange(start, end, 0.25):
            exposure = self.controls[v4l2.CID_EXPOSURE_ABSOLUTE]
            if self.controls[v4l2.CID_EXPOSURE_AUTO] != v4l2.EXPOSURE_MANUAL:
                exposure = min(round(120 / self.light), 1000)
                self.controls |= {v4l2.CID_EXPOSURE_ABSOLUTE: exposure} if self.honest else {}
            brightness = min(round(exposure * self.light), 255)
            controls.step(Frame.from_bgr(np.full((32, 32, 3), brightness, np.uint8), t))
        return brightness


def test_the_format_that_keeps_the_rate_is_chosen_and_read_back():
    large, small = (usb.negotiate(Webcam(), "cam", CameraSettings(width=w, height=480)) for w in (1920, 640))
    assert (str(large), str(small)) == ("1920x480 MJPG at 25 fps", "640x480 YUYV at 25 fps")
    with pytest.raises(InputError, match="sends none of"):
        usb.negotiate(Webcam(formats=["RG10"]), "cam", CameraSettings())


def test_a_driver_may_refuse_a_format_instead_of_offering_another():
    class Strict(Webcam):
        def s_fmt(self, wanted):
            if bytes(ctypes.c_uint32(wanted.fmt.pix.pixelformat)).decode() not in self.formats:
                raise OSError(errno.EINVAL, "no such format")
            super().s_fmt(wanted)

    assert str(usb.negotiate(Strict(), "cam", CameraSettings())) == "1920x1080 MJPG at 25 fps"


def test_settings_are_held_once_settled_and_follow_the_rooms_light():
    camera = Webcam()
    camera.light, controls = 0.001, UsbControls(camera, 50)
    camera.film(controls, 0, 20)
    assert (controls.held, camera.controls[v4l2.CID_POWER_LINE_FREQUENCY]) == ([], 1)
    camera.light = 1
    assert (camera.film(controls, 20, 30), controls.held) == (120, ["exposure", "white balance", "focus"])
    camera.light = 0.5
    assert camera.film(controls, 30, 35) == 60
    assert (camera.film(controls, 35, 50), len(controls.held)) == (120, 3)


def test_a_camera_that_hides_its_exposure_keeps_choosing_it():
    controls = UsbControls(camera := Webcam(honest=False), None)
    assert camera.film(controls, 0, 6) == 120
    assert "exposure" not in controls.held
