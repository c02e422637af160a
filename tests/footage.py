"""Small made-up pictures and video files."""

from fractions import Fraction

import av
import cv2
import numpy as np

from edge.camera.frame import Frame

RED, BLUE = (30, 40, 200), (190, 90, 30)


def flag(width=160, height=120):
    """Blue, with a red top left quarter."""
    picture = np.full((height, width, 3), BLUE, np.uint8)
    picture[: height // 2, : width // 2] = RED
    return picture


def is_flag(frame, tolerance=8):
    picture = frame.bgr().astype(int)
    rows, columns = frame.height // 4, frame.width // 4
    seen = [picture[row * rows, column * columns] for row in (1, 3) for column in (1, 3)]
    return np.abs(np.array(seen) - [RED, BLUE, BLUE, BLUE]).max() <= tolerance


def table(seed=0, size=(640, 360)):
    """Felt with things printed and lying all over it."""
    random = np.random.default_rng(seed)
    picture = np.full((size[1], size[0], 3), (60, 120, 40), np.uint8)
    for _ in range(90):
        corner = (random.random(2) * size).astype(int)
        other = corner + (random.uniform(0.015, 0.07, 2) * size[0]).astype(int)
        cv2.rectangle(picture, corner.tolist(), other.tolist(), random.integers(0, 256, 3).tolist(), -1)
    return cv2.GaussianBlur(picture, (0, 0), 0.6)


def with_noise(frame, t, index=0, sigma=2):
    noise = np.empty(frame.y.shape, np.int16)
    cv2.setRNGSeed(round(t * 1000) + 1)
    cv2.randn(noise, 0, sigma)
    return Frame(cv2.add(frame.y, noise, dtype=cv2.CV_8U), frame.u, frame.v, t, index, frame.full_range)


def write_video(path, pictures, codec="libx264", pixels="yuv420p", times=None, rotation=0, **container_options):
    """BGR pictures at 10 a second, or at `times`."""
    with av.open(f"file:{path}", "w", container_options=container_options) as container:
        stream = container.add_stream(codec, 10, {"threads": "1", "qmax": "8"})
        stream.height, stream.width = pictures[0].shape[:2]
        stream.pix_fmt = pixels
        tick = stream.codec_context.time_base = Fraction(1, 1000 if times else 10)
        if rotation:
            stream.set_display_rotation(rotation)
        for index, picture in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(picture, "bgr24")
            frame.pts, frame.time_base = round(times[index] * 1000) if times else index, tick
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def static(count, size=(160, 120)):
    """Pictures that do not compress, so that half the file is about half the frames."""
    return list(np.random.default_rng(0).integers(0, 256, (count, size[1], size[0], 3), np.uint8))
