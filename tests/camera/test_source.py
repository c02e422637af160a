import traceback
from pathlib import Path

import av
import cv2
import numpy as np
import pytest

from edge.camera import rtsp, source, video
from edge.camera.frame import Frame
from edge.camera.planes import Converter, samples
from edge.camera.settings import CameraSettings, parse_source, source_name
from edge.camera.source import open_source
from edge.camera.writer import save_clip
from edge.errors import InputError
from tests.camera.rtsp_camera import FPS, rtsp_camera
from tests.footage import flag, is_flag, static, write_video


def read(where):
    with open_source(parse_source(where)) as footage:
        return list(footage)


def read_until_fault(path, match):
    frames = []
    with pytest.raises(InputError, match=match), open_source(parse_source(path)) as footage:
        frames.extend(footage)
    return frames


@pytest.mark.parametrize(
    ("name", "codec", "pixels", "size"),
    [
        ("a.mp4", "libx264", "yuv420p", (160, 120)),
        ("a.mp4", "libx264", "yuv420p10le", (160, 120)),
        ("a.mp4", "libx264", "yuv444p", (161, 121)),
        ("a.mkv", "ffv1", "yuv420p", (161, 121)),
        ("a.mkv", "ffv1", "yuv411p", (160, 120)),
        ("a.avi", "mjpeg", "yuvj422p", (162, 121)),
        ("a.avi", "rawvideo", "bgr24", (161, 121)),
        ("a.mov", "png", "rgba", (160, 120)),
        ("a.nut", "rawvideo", "yuyv422", (160, 120)),
        ("a.nut", "rawvideo", "nv12", (160, 120)),
        ("a.ts", "libx264", "yuv420p", (160, 120)),
        ("a.h264", "libx264", "yuv420p", (160, 120)),
    ],
)
def test_formats_keep_size_colour_and_time(tmp_path, name, codec, pixels, size):
    frames = read(write_video(tmp_path / name, [flag(*size)] * 4, codec, pixels))
    assert [(frame.index, round(frame.t, 3)) for frame in frames] == [(0, 0), (1, 0.1), (2, 0.2), (3, 0.3)]
    assert all((frame.width, frame.height) == size and is_flag(frame) for frame in frames)
    assert all(plane.strides[1] == 1 for plane in (frames[0].y, frames[0].u, frames[0].v))


def test_greyscale_has_no_colour(tmp_path):
    (frame,) = read(write_video(tmp_path / "a.mkv", [np.full((64, 64, 3), 200, np.uint8)], "ffv1", "gray"))
    assert np.abs(frame.bgr().astype(int) - 200).max() <= 2


@pytest.mark.parametrize("pixels", ["yuv420p", "yuv422p"])
@pytest.mark.parametrize("turns", [1, 2, 3])
def test_phone_video_comes_upright(tmp_path, turns, pixels):
    stored = np.ascontiguousarray(np.rot90(flag(), -turns))
    (frame,) = read(write_video(tmp_path / "a.mp4", [stored], pixels=pixels, rotation=90 * turns))
    assert (frame.width, frame.height) == (160, 120)
    assert is_flag(frame)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_variable_frame_rate(tmp_path, name):
    frames = read(write_video(tmp_path / name, [flag()] * 5, times=[0, 0.03, 0.5, 0.51, 3]))
    assert [frame.t for frame in frames] == pytest.approx([0, 0.03, 0.5, 0.51, 3])


def test_joined_recordings_keep_the_first_size_and_go_forward(tmp_path):
    parts = [write_video(tmp_path / f"{side}.ts", [flag(side, 120)] * 5).read_bytes() for side in (160, 320)]
    (tmp_path / "both.ts").write_bytes(b"".join(parts))
    frames = read(tmp_path / "both.ts")
    assert [frame.t for frame in frames] == pytest.approx(np.arange(10) / 10)
    assert all(frame.width == 160 and is_flag(frame) for frame in frames)


def test_planar_video_is_not_copied():
    picture = av.VideoFrame(100, 64, "yuv420p")
    assert np.shares_memory(Converter().frame(picture).v, samples(picture.planes[2]))


@pytest.mark.parametrize(
    ("name", "options"), [("a.mp4", {"movflags": "faststart"}), ("a.mkv", {}), ("a.avi", {}), ("a.flv", {})]
)
def test_a_truncated_file_gives_what_it_has_and_then_says_so(tmp_path, name, options):
    path = write_video(tmp_path / name, static(30, (64, 64)), **options)
    assert len(read(path)) == 30
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert 10 <= len(read_until_fault(path, "truncated")) <= 16


def test_sound_that_outlasts_the_picture_is_no_truncation(tmp_path):
    with av.open(tmp_path / "a.mkv", "w") as container:
        picture, sound = container.add_stream("ffv1", 10), container.add_stream("pcm_s16le", 8000, layout="mono")
        container.mux(picture.encode(av.VideoFrame(640, 480, "yuv420p")))
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 40_000), np.int16), "s16", "mono")
        silence.sample_rate, silence.pts = 8000, 0
        container.mux(sound.encode(silence))
    assert len(read(tmp_path / "a.mkv")) == 1


def test_damage_in_the_middle_is_stepped_over_and_logged(tmp_path, caplog):
    path = write_video(tmp_path / "a.mov", static(10), "png", "rgb24")
    parts = path.read_bytes().split(b"\x89PNG")
    path.write_bytes(b"\x89PNG".join(parts[:5]) + b"????" + b"\x89PNG".join(parts[5:]))
    assert len(read(path)) == 9
    assert "damaged" in caplog.text


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.mp4", None, "No such file"),
        ("a.mp4", b"", "is empty"),
        ("a.mp4", b"hello\n" * 500, "not a video"),
        ("a.txt", b"hello\n" * 500, "not a video"),
        ("a.h264", bytes(range(256)) * 20, "not a video|no picture"),
        ("a.png", b"hello", "not a picture"),
    ],
)
def test_bad_files_name_their_cause(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    assert read_until_fault(tmp_path / name, cause) == []


def test_a_camera_that_sends_only_rubbish_is_given_up(tmp_path, monkeypatch):
    monkeypatch.setattr(video, "MAX_BARREN_PACKETS", 3)
    path = write_video(tmp_path / "a.mov", [flag()] * 6, "png", "rgb24")
    path.write_bytes(path.read_bytes().replace(b"\x89PNG", b"????"))
    with av.open(path) as container, pytest.raises(InputError, match="sends pictures that cannot"):
        list(video.Video(container, "camera", live=True))


def test_pictures_that_rest_on_a_cut_key_frame_are_stepped_over(tmp_path):
    with av.open(write_video(tmp_path / "whole.h264", static(1) * 3)) as whole:
        key, *others = map(bytes, whole.demux())
    (tmp_path / "a.h264").write_bytes(b"".join([key[: len(key) // 2], *others, key, *others]))
    frames = read(tmp_path / "a.h264")
    assert len(frames) == 3
    assert np.array_equal(frames[0].y, read(tmp_path / "whole.h264")[0].y)


def test_a_tiny_picture_is_refused(tmp_path):
    read_until_fault(write_video(tmp_path / "a.mp4", [flag(16, 16)]), "16x16")


def test_a_folder_plays_in_counting_order_past_a_bad_picture(tmp_path):
    for level, name in enumerate(["f2.png", "F9.JPG", "f10.png"]):
        cv2.imwrite(str(tmp_path / name), np.full((64 + level, 64, 3), 50 * level, np.uint8))
    for name in ("f3.png", "._f2.png", "notes.txt"):
        (tmp_path / name).write_text("no picture")
    frames = read_until_fault(tmp_path, r"f3.png is not a picture, or is damaged.$")
    assert [(frame.y[0, 0], frame.height, round(frame.t * 30)) for frame in frames] == [
        (0, 64, 0),
        (50, 64, 2),
        (100, 64, 3),
    ]


@pytest.mark.parametrize("text", ["C:\\clips\\a.mp4", "clips\table.mp4"])
def test_a_windows_path_is_refused_by_name(text):
    with pytest.raises(ValueError, match="backslash"):
        parse_source(text)


def test_a_folder_without_pictures(tmp_path):
    read_until_fault(tmp_path, "has no pictures")


def test_a_name_is_only_ever_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_video(tmp_path / "a.ts", [flag()] * 3)
    read_until_fault("concat:a.ts|a.ts", "No such file")
    assert len(read(write_video(Path("concat:50%d.ts"), [flag()] * 3))) == 3


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("list.mp4", "ffconcat version 1.0\nfile a.ts\n"),
        ("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\na.ts\n#EXT-X-ENDLIST\n"),
    ],
)
def test_a_playlist_is_not_followed(tmp_path, name, text):
    write_video(tmp_path / "a.ts", [flag()] * 3)
    (tmp_path / name).write_text(text)
    assert read_until_fault(tmp_path / name, "not a video") == []


@pytest.mark.parametrize(
    "text", ["http://me:hunter2@camera/", "rtsp://me:hunter2/x@camera/", "rtsp:/me:hunter2@camera", "me:hunter2@camera"]
)
def test_other_addresses_are_refused_without_being_quoted(text):
    with pytest.raises(ValueError, match="rtsp://") as refusal:
        parse_source(text)
    assert "hunter2" not in str(refusal.value)


def test_an_address_is_shown_without_its_secrets():
    camera = CameraSettings(source="RTSP://me:hun@ter2@camera:554/user=me&password=hunter2")
    assert source_name(camera.source) == "rtsp://camera:554/..."
    assert "ter2" not in f"{camera!r} {camera.model_dump()} {camera.model_dump_json()}"


def test_rtsp():
    with rtsp_camera(frames=20) as camera:
        frames = read(camera.url)
    assert len(frames) >= 15
    assert all(map(is_flag, frames))
    assert frames[-1].t - frames[-2].t == pytest.approx(0.02)


def test_a_wrong_rtsp_password_is_named_but_not_shown(capfd):
    with rtsp_camera(frames=1) as camera:
        wrong = camera.url.replace("admin", "guest")
        with pytest.raises(InputError, match="Unauthorized") as refusal:
            read(wrong)
    assert "s3cr3t" not in "".join([*traceback.format_exception(refusal.value), *capfd.readouterr()])


@pytest.mark.parametrize(
    ("algorithms", "cause"),
    [(["SHA-256"], "SHA-256 digest"), (["MD5", '"SHA-512-256"'], "SHA-512-256 digest"), (["MD5"], "Check the user")],
)
def test_a_digest_that_cannot_be_given_is_named(algorithms, cause):
    challenges = [f'Digest realm="camera", nonce="1", algorithm={algorithm}' for algorithm in algorithms]
    with rtsp_camera(frames=1, challenges=challenges) as camera:
        read_until_fault(camera.url, cause)


def test_a_silent_rtsp_camera_times_out_without_giving_the_frame_that_was_held_back(monkeypatch):
    with rtsp_camera(frames=20, hang_up=False) as camera:
        monkeypatch.setattr(rtsp, "TIMEOUT_S", 2.0)
        assert read_until_fault(camera.url, "stopped sending")[-1].t < 18.5 / FPS


def test_the_first_usb_camera_is_found(tmp_path, monkeypatch):
    monkeypatch.setattr(source, "V4L2_DEVICES", tmp_path)
    read_until_fault("auto", "No camera found")
    for bus, name in [("platform", "video0"), ("usb1", "video10"), ("usb1", "video9")]:
        (tmp_path / bus / name).mkdir(parents=True)
        (tmp_path / name).symlink_to(tmp_path / bus / name)
    assert source.find_camera() == Path("/dev/video9")


@pytest.mark.parametrize("size", [(161, 121), (1280, 720)])
def test_a_saved_clip_keeps_colour_and_time(tmp_path, size):
    with save_clip(tmp_path / "a.mp4", 10) as write:
        for t in (5, 5.1, 6):
            write(Frame.from_bgr(flag(*size), t))
    frames = read(tmp_path / "a.mp4")
    assert [frame.t for frame in frames] == pytest.approx([0, 0.1, 1])
    assert all(is_flag(frame, 5) for frame in frames)
