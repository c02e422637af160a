"""Frames from still pictures."""

import re
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from edge.camera.frame import Frame
from edge.camera.planes import check_size
from edge.errors import InputError
from edge.geometry import Image

SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".pgm", ".ppm")


def read_picture(path: Path) -> Image:
    """An upright picture of shape (H, W, 3), in BGR order."""
    try:
        picture = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except cv2.error:
        picture = None
    if picture is None:
        raise InputError(f"{path} is not a picture, or is damaged.")
    return np.asarray(picture, np.uint8)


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
        size = None
        for index, (place, picture) in enumerate(self._readable()):
            size = size or picture.shape[1::-1]
            if picture.shape[1::-1] != size:
                picture = np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_AREA), np.uint8)
            frame = Frame.from_bgr(picture, place / self.fps, index)
            check_size(frame, self.name)
            yield frame

    def _readable(self) -> Iterator[tuple[int, Image]]:
        faults = []
        for place, path in enumerate(self._paths):
            try:
                yield place, read_picture(path)
            except InputError as error:
                faults.append(str(error))
        if faults:
            raise InputError(faults[0] + (f" {len(faults) - 1} more could not be read." if faults[1:] else ""))
