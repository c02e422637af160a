"""Footage as a USB camera would send it: one JPEG a frame, by libjpeg, with the usual Huffman tables."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import av
import cv2

from edge.geometry import Image

SAMPLINGS = {
    "420": cv2.IMWRITE_JPEG_SAMPLING_FACTOR_420,
    "422": cv2.IMWRITE_JPEG_SAMPLING_FACTOR_422,
    "440": cv2.IMWRITE_JPEG_SAMPLING_FACTOR_440,
    "444": cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444,
    "411": cv2.IMWRITE_JPEG_SAMPLING_FACTOR_411,
}


def encode(picture: Image, sampling: str = "422", quality: int = 80, *more: int) -> bytes:
    options = cv2.IMWRITE_JPEG_SAMPLING_FACTOR, SAMPLINGS[sampling], cv2.IMWRITE_JPEG_QUALITY, quality, *more
    return cv2.imencode(".jpg", picture, options)[1].tobytes()


def save_mjpeg(path: Path, jpegs: Iterable[bytes], size: tuple[int, int], fps: float) -> Path:
    rate = Fraction(fps).limit_denominator(1001)
    with av.open(path, "w") as container:
        stream = container.add_stream("mjpeg", rate)
        (stream.width, stream.height), stream.pix_fmt = size, "yuvj422p"
        for index, jpeg in enumerate(jpegs):
            packet = av.Packet(jpeg)
            packet.stream, packet.pts, packet.dts, packet.time_base = stream, index, index, 1 / rate
            container.mux(packet)
    return path
