from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import islice
from pathlib import Path

import av
import cv2
import numpy as np
import pytest

from benchmarks._webcam import encode, save_mjpeg
from edge.appliance import Appliance
from edge.camera import jpeg_frame
from edge.camera.decoder import Decoder
from edge.camera.jpeg_frame import Jpeg, JpegFrame
from edge.camera.jpeg_header import read_header
from edge.camera.planes import Converter
from edge.camera.source import open_source
from edge.config.load import parse_config
from edge.errors import InputError
from edge.geometry import Box
from edge.simulator.table.film import Film, Wish

RESTARTS, OPTIMISED = cv2.IMWRITE_JPEG_RST_INTERVAL, cv2.IMWRITE_JPEG_OPTIMIZE


def scene(width=651, height=603):
    """Soft colours, hard edges, and noise that fills blocks to their last coefficient."""
    rng = np.random.default_rng(0)
    picture = cv2.resize(rng.integers(0, 256, (9, 9, 3), np.uint8), (width, height))
    picture[5:23, 9:30], picture[8:12, 13:21] = 255, 0
    picture[-24:, -40:] = rng.integers(0, 256, (24, 40, 3))
    return picture


def by_ffmpeg(jpeg):
    return Converter().frame(av.CodecContext.create("mjpeg", "r").decode(av.Packet(jpeg))[0])


def decoded(*jpegs):
    decoder = Decoder(av.CodecContext.create("mjpeg", "r"))
    return [frame for jpeg in jpegs for _, frame in decoder.decode(av.Packet(jpeg))]


def ffmpegs_own(layout, **options):
    """It writes tables of its own for each picture, and larger units than libjpeg does."""
    codec = av.CodecContext.create("mjpeg", "w")
    codec.width, codec.height, codec.pix_fmt, codec.time_base = 651, 603, layout, Fraction(1, 25)
    codec.options = options
    return bytes(codec.encode(av.VideoFrame.from_ndarray(scene(), "bgr24"))[0])


def without_tables(jpeg):
    return jpeg[: jpeg.index(b"\xff\xc4")] + jpeg[jpeg.index(b"\xff\xda") :]


def apart(first, second):
    assert first.shape == second.shape
    return np.abs(first.astype(int) - second)


USUAL = {
    **{sampling: lambda sampling=sampling: encode(scene(), sampling) for sampling in ("420", "422", "440", "444")},
    "finest": lambda: encode(scene(), "422", 100),
    "coarsest": lambda: encode(scene(), "420", 5, OPTIMISED, 1),
    "restarts": lambda: encode(scene(), "422", 90, RESTARTS, 7),
    "spare bytes": lambda: encode(scene(), "422", 90, RESTARTS, 41).replace(b"\xff\xd3", b"\xff\xff\xd3") + bytes(99),
    "no tables": lambda: without_tables(encode(scene())),
    "no end": lambda: encode(scene())[:-2],
    "ffmpeg 422": lambda: ffmpegs_own("yuvj422p"),
    "ffmpeg 444": lambda: ffmpegs_own("yuvj444p"),
    "limited range": lambda: ffmpegs_own("yuv420p", strict="unofficial"),
}


@pytest.mark.parametrize("kind", USUAL)
def test_usual_pictures_are_decoded_on_request_to_what_ffmpeg_gives(kind):
    jpeg = USUAL[kind]()
    frame, expected = decoded(jpeg, jpeg)[1], by_ffmpeg(jpeg)
    assert isinstance(frame, JpegFrame)
    assert (frame.shape, frame.chroma_shift) == (expected.shape, expected.chroma_shift)
    assert frame.full_range == expected.full_range == (kind != "limited range")
    coarse, reduced = frame.coarse(8)
    assert (coarse.shape, reduced) == ((76, 82), 8)
    for name, (across, down) in zip("yuv", [(0, 0), frame.chroma_shift, frame.chroma_shift], strict=True):
        assert apart(getattr(frame, name), getattr(expected, name)).max() <= 1
        means = cv2.resize(
            getattr(expected, name)[: 600 >> down, : 648 >> across], (81, 75), None, 0, 0, cv2.INTER_AREA
        )
        assert np.quantile(apart(getattr(coarse, name)[:75, :81], means), 0.98) <= 2


@pytest.mark.parametrize("sampling", ["420", "422", "444"])
def test_a_window_needs_no_other_to_have_been_read(sampling):
    jpeg, rng = encode(scene(), sampling), np.random.default_rng(1)
    boxes = [Box.around(rng.uniform(-30, 680, 2).tolist(), rng.uniform(0.1, 40)) for _ in range(30)]
    whole, scattered, *frames = decoded(*[jpeg] * (len(boxes) + 2))
    whole = whole.showing(whole.y, whole.u, whole.v)
    for frame, box in zip(frames, boxes, strict=True):
        assert np.array_equal(frame.luma(box)[box.slices()], whole.y[box.slices()])
        assert np.array_equal(replace(frame, t=1).bgr(box), whole.bgr(box))
    rows, columns = rng.integers(0, 603, (2, 50))
    assert np.array_equal(scattered.luma_at(rows[:, None], columns), whole.y[rows[:, None], columns])


@pytest.mark.parametrize(
    "jpeg",
    [
        lambda: encode(scene(), "422", 80, cv2.IMWRITE_JPEG_PROGRESSIVE, 1),
        lambda: encode(scene(), "411"),
        lambda: encode(scene()[..., 0]),
        lambda: encode(scene(640, 480)),
    ],
    ids=["progressive", "4:1:1", "grey", "small"],
)
def test_unusual_pictures_are_left_to_ffmpeg(jpeg):
    frame = decoded(jpeg(), jpeg())[1]
    assert not isinstance(frame, JpegFrame)
    assert np.array_equal(frame.y, by_ffmpeg(jpeg()).y)


def test_a_plane_outlives_its_frame():
    kept = decoded(encode(scene()))[0].y[5:, 5:]
    copy = kept.copy()
    for _ in range(3):
        assert not np.array_equal(decoded(encode(255 - scene()))[0].y[5:, 5:], copy)
    assert np.array_equal(kept, copy)


def test_a_change_of_size_is_scaled_to_the_first():
    usual, larger = encode(scene()), encode(scene(800, 700))
    assert [frame.shape for frame in decoded(usual, larger, larger, usual)] == [(603, 651)] * 4


def test_a_file_takes_the_same_path_and_steps_over_pictures_that_lost_a_part(tmp_path, caplog):
    jpeg = encode(scene(), "422", 80, RESTARTS, 41)
    film = save_mjpeg(tmp_path / "film.avi", [jpeg, jpeg[:-3000], jpeg[:5000] + jpeg[8000:], jpeg], (651, 603), 10)
    with open_source(film) as footage:
        assert [(type(frame), frame.index, frame.t) for frame in footage] == [(JpegFrame, 0, 0), (JpegFrame, 1, 0.3)]
    assert "2 frames could not be decoded" in caplog.text


CUTS = {
    "cut": lambda jpeg: jpeg[: len(jpeg) // 2],
    "cut and closed": lambda jpeg: jpeg[: len(jpeg) // 2] + jpeg[-2:],
    "cut and padded": lambda jpeg: jpeg[: len(jpeg) // 2] + bytes(len(jpeg)),
    "holed": lambda jpeg: jpeg[: len(jpeg) // 2] + jpeg[-len(jpeg) // 4 :],
}


@pytest.mark.parametrize("cut", CUTS)
@pytest.mark.parametrize(
    "jpeg",
    [USUAL["420"], USUAL["finest"], USUAL["restarts"], lambda: encode(scene(320, 240)), lambda: encode(scene(), "411")],
    ids=["usual", "finest", "restarts", "small", "4:1:1"],
)
def test_part_of_a_picture_is_never_a_frame_even_if_it_comes_first(tmp_path, jpeg, cut):
    whole = jpeg()
    part = CUTS[cut](whole)
    (frame,) = decoded(part, whole, part)
    assert apart(frame.y, by_ffmpeg(whole).y).max() <= 1
    (tmp_path / "1.jpg").write_bytes(part)
    with pytest.raises(InputError, match="damaged"), open_source(tmp_path) as footage:
        next(iter(footage))


def test_a_film_that_is_to_be_turned_is_turned(tmp_path):
    path = save_mjpeg(tmp_path / "film.mov", [encode(scene())] * 2, (651, 603), 10)
    data, one, minus = path.read_bytes(), (1 << 16).to_bytes(4), (-1 << 16).to_bytes(4, signed=True)
    before, _, after = data.rpartition(one + bytes(12) + one)
    path.write_bytes(before + minus + bytes(12) + minus + after)
    with open_source(path) as footage:
        assert np.array_equal(list(footage)[1].y, by_ffmpeg(encode(scene())).y[::-1, ::-1])


def test_a_folder_of_jpegs_is_decoded_on_request_unless_they_say_to_turn_them(tmp_path):
    jpeg = encode(scene(), "420")
    turn = b"Exif\0\0MM\0*\0\0\0\x08\0\1\x01\x12\0\3\0\0\0\1\0\3" + bytes(6)
    (tmp_path / "1.jpg").write_bytes(jpeg)
    (tmp_path / "2.jpg").write_bytes(jpeg[:20] + b"\xff\xe1" + (len(turn) + 2).to_bytes(2) + turn + jpeg[20:])
    with open_source(tmp_path) as footage:
        plain, turned = footage
    assert isinstance(plain, JpegFrame)
    assert plain.chroma_shift == turned.chroma_shift
    assert apart(plain.y[::-1, ::-1], turned.y).mean() < 1


def spoilt(jpeg, rng):
    data = bytearray(jpeg)
    for _ in range(rng.integers(1, 4)):
        at = rng.integers(jpeg.index(b"\xff\xda") + 14 if rng.random() < 0.5 else len(jpeg))
        junk = [rng.bytes(rng.integers(3)), b"\xff" * rng.integers(9), b"\xff\0" * 300, bytes(300), b"\x11", b"\x22"]
        data[at : at + rng.choice([0, 1, 1, 1, 2, 9999])] = junk[rng.integers(len(junk))]
    return memoryview(np.array(data, np.uint8))


def test_damaged_data_is_refused_or_decoded_and_never_crashes():
    rng, whole, trials = np.random.default_rng(2), 0, 10_000
    options = [(), (RESTARTS, 2), (OPTIMISED, 1)]
    jpegs = [encode(scene(45, 37), sampling, 95, *more) for sampling in ("420", "422", "444") for more in options]
    for trial in range(trials):
        data = spoilt(jpegs[trial % len(jpegs)], rng)
        with suppress(ValueError):
            jpeg = Jpeg(data, read_header(data))
            whole += all(jpeg.plane(index, Box(-9, -9, 1e9, 1e9)).size for index in range(3))
    assert 0.05 * trials < whole < 0.6 * trials


def test_analysis_reads_only_what_it_has_asked_for(monkeypatch):
    film = Film(1, [Wish()], seats=3, quarter_turns=0, fps=8)
    jpegs, config = [encode(frame.bgr()) for frame in islice(film.frames(), 90)], parse_config(film.config, Path())

    def events(junk):
        monkeypatch.setattr(jpeg_frame, "blank", lambda shape: np.full(shape, junk, np.uint8))
        appliance, decoder = Appliance(config.scene, hands=True), Decoder(av.CodecContext.create("mjpeg", "r"))
        frames = (replace(decoder.decode(av.Packet(jpeg))[0].frame, t=i / 8) for i, jpeg in enumerate(jpegs))
        return [event for _, events in appliance.watch(frames) for event in events]

    assert isinstance(decoded(jpegs[0])[0], JpegFrame)
    assert (found := events(0)) == events(255)
    assert {"card", "chips"} <= {event.type for event in found}
