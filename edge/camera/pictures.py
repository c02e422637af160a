"""Frames from still pictures."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import av
import cv2
import numpy as np

from edge.camera.decoder import Decoder
from edge.camera.frame import Frame
from edge.camera.jpeg_frame import Jpeg, JpegFrame
from edge.camera.jpeg_header import is_padded_after_a_cut, read_header
from edge.camera.limits import MAX_BYTES, SIDES, check_size
from edge.errors import InputError
from edge.geometry import Image

SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".pgm", ".ppm")


def read_picture(path: Path) -> Image:
    """An upright picture of shape (H, W, 3), in BGR order."""
    return _decode(_read(path), path)


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            size = path.stat().st_size
            data = file.read(size or MAX_BYTES + 1) if size <= MAX_BYTES else b""  # A pipe has no size.
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if max(size, len(data)) > MAX_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_BYTES >> 20} MB for a picture.")
    return data


def _decode(data: bytes, path: Path) -> Image:
    try:
        picture = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR)
    except cv2.error as error:
        if "CV_IO_MAX_IMAGE" in str(error):
            raise InputError(f"{path} is too large a picture; {SIDES}.") from None
        picture = None
    if picture is not None:
        check_size(picture.shape[1], picture.shape[0], str(path))
    if picture is None or _lacks_a_part(data):
        raise InputError(f"{path} is not a picture, or is damaged.")
    return np.asarray(picture, np.uint8)


def _lacks_a_part(data: bytes) -> bool:
    """OpenCV paints the missing part of a camera's JPEG grey."""
    try:
        read_header(memoryview(data))
    except ValueError:
        return False
    return not Decoder(av.CodecContext.create("mjpeg", "r")).decode(av.Packet(data))


def is_picture(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def pictures_in(folder: Path) -> list[Path]:
    """In the order that people count: 9.jpg comes before 10.jpg."""
    paths = [path for path in folder.iterdir() if is_picture(path) and not path.name.startswith(".")]
    if not paths:
        raise InputError(f"{folder} has no pictures ({' '.join(SUFFIXES)}).")
    return sorted(paths, key=lambda path: (re.sub(r"\d+", lambda n: n[0].zfill(32), path.name.lower()), path))


class Pictures:
    """Pictures played as a film, all at the first one's size."""

    live = False

    def __init__(self, paths: list[Path], name: str, fps: float) -> None:
        self._paths = paths
        self.name, self.fps = name, fps
        self.duration: float | None = len(paths) / fps

    def __iter__(self) -> Iterator[Frame]:
        shape, faults, index = None, [], 0
        for place, path in enumerate(self._paths):
            try:
                frame = _frame(path, shape)
            except InputError as error:
                faults.append(str(error))
                continue
            yield replace(frame, t=place / self.fps, index=index)
            shape, index = frame.shape, index + 1
        if faults:
            raise InputError(faults[0] + (f" {len(faults) - 1} more could not be read." if faults[1:] else ""))


def _frame(path: Path, shape: tuple[int, ...] | None) -> Frame:
    """Full-range 4:2:0, as most JPEGs are already."""
    data = _read(path)
    if (frame := _plain_jpeg(data, path)) and shape in (None, frame.shape):
        return frame
    picture = _decode(data, path)
    if shape and shape != picture.shape[:2]:
        picture = np.asarray(cv2.resize(picture, shape[::-1], interpolation=cv2.INTER_AREA), np.uint8)
    return Frame.from_bgr(picture)


def _plain_jpeg(data: bytes, path: Path) -> Frame | None:
    """JFIF promises YUV, and without Exif there is nothing to turn."""
    with suppress(ValueError):
        header = read_header(memoryview(data))
        check_size(header.width, header.height, str(path))
        said = data[: header.length]
        plain = b"JFIF" in said and b"Exif" not in said and header.shift(1) == header.shift(2) == (1, 1)
        if plain and not is_padded_after_a_cut(memoryview(data)):
            return JpegFrame(full_range=True, jpeg=Jpeg(memoryview(data), header))
    return None
