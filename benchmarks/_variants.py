"""A real clip as another camera might have filmed it, so that a figure does not rest on one run of luck."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np

from edge.geometry import Array

FOLDER = Path(__file__).parents[1] / "build" / "variants"
SHIFT = 6  # pixels, which is no whole number of cells


class Variant(NamedTuple):
    change: Callable[[Array, int], Array]
    """Of a plane, given how many pixels one of its samples spans."""
    back: Callable[[float, float, int, int], tuple[float, float]]
    """From fractions of the changed picture to those of the first, given its width and height."""
    quality: int = 14
    """x264's rate factor."""


VARIANTS = {
    "as it is": Variant(lambda plane, _: plane, lambda x, y, *_: (x, y)),
    "shifted": Variant(
        lambda plane, span: np.pad(plane, (SHIFT // span, 0), "edge")[: len(plane), : plane.shape[1]],
        lambda x, y, width, height: (x - SHIFT / width, y - SHIFT / height),
    ),
    "mirrored": Variant(lambda plane, _: plane[:, ::-1], lambda x, y, *_: (1 - x, y)),
    "turned": Variant(lambda plane, _: np.rot90(plane), lambda x, y, *_: (1 - y, x)),
    "re-encoded": Variant(lambda plane, _: plane, lambda x, y, *_: (x, y), 30),
}


def size_of(clip: Path) -> tuple[int, int]:
    with av.open(clip) as file:
        return file.streams.video[0].width, file.streams.video[0].height


def changed(clip: Path, name: str) -> Path:
    """Made once, and kept."""
    variant, path = VARIANTS[name], FOLDER / f"{clip.stem}-{name}.mp4"
    if name == "as it is":
        return clip
    if path.exists():
        return path
    FOLDER.mkdir(parents=True, exist_ok=True)
    with av.open(clip) as source, av.open(path.with_suffix(".part"), "w", "mp4") as out:
        options = {
            "crf": str(variant.quality),
            "preset": "ultrafast" if variant.quality < 20 else "veryfast",
            "threads": "1",
        }
        stream = out.add_stream("libx264", source.streams.video[0].guessed_rate, options)
        for index, frame in enumerate(source.decode(video=0)):
            rows, columns, packed = frame.height, frame.width, frame.to_ndarray(format="yuv420p")
            y, (u, v) = variant.change(packed[:rows], 1), packed[rows:].reshape(2, rows // 2, columns // 2)
            planes = np.concatenate([y.ravel(), variant.change(u, 2).ravel(), variant.change(v, 2).ravel()])
            if not index:
                stream.height, stream.width = y.shape
                stream.codec_context.color_range, stream.codec_context.colorspace = frame.color_range, frame.colorspace
            made = av.VideoFrame.from_ndarray(planes.reshape(-1, y.shape[1]), "yuv420p")
            made.pts, made.color_range, made.colorspace = index, frame.color_range, frame.colorspace
            out.mux(stream.encode(made))
        out.mux(stream.encode())
    return path.with_suffix(".part").rename(path)
