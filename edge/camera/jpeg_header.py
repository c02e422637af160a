"""What a baseline JPEG says before its data (ITU-T T.81, annex B)."""

import struct
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from native.jpeg import Code

START, END = b"\xff\xd8", b"\xff\xd9"
PADDING = bytes(16)
BASELINE, CODES, SCAN, QUANTA, INTERVAL = 0xC0, 0xC4, 0xDA, 0xDB, 0xDD
REMARKS = (*range(0xE0, 0xF0), 0xFE)
AC = 0x10
MAX_SEGMENTS = 64


class Component(NamedTuple):
    across: int
    down: int
    """Blocks in a unit."""
    quanta: bytes
    dc: Code
    ac: Code


class Header(NamedTuple):
    width: int
    height: int
    components: tuple[Component, ...]
    interval: int
    """Units between restart markers, or 0."""
    length: int

    @property
    def layout(self) -> tuple[object, ...]:
        return self.width, self.height, *(component[:2] for component in self.components)

    def shift(self, index: int) -> tuple[int, int]:
        """For x and y: 1 where a component has fewer samples than the first, else 0."""
        first, other = self.components[0], self.components[index]
        return int(other.across < first.across), int(other.down < first.down)


def read_header(data: memoryview) -> Header:
    """Raises ValueError for anything but 8-bit baseline with three interleaved components."""
    try:
        return _header(data)
    except (LookupError, struct.error):
        raise ValueError("the header is damaged") from None


def is_padded_after_a_cut(data: memoryview) -> bool:
    """Zeros in place of a picture's end are valid codes in some Huffman tables, so no decoder would object."""
    return data[-len(PADDING) :] == PADDING and END not in bytes(data)


def _header(data: memoryview) -> Header:
    codes, quanta, others = dict(_usual_codes()), dict[int, bytes](), {INTERVAL: bytes(2)}
    for marker, body, end in _segments(data):
        if marker == CODES:
            codes |= _codes(body)
        elif marker == QUANTA:
            quanta |= _quanta(body)
        elif marker in (BASELINE, SCAN, INTERVAL):
            others[marker], length = body, end
        elif marker not in REMARKS:
            raise ValueError("the picture is not baseline")
    depth, height, width, count, listed = struct.unpack(">BHHB9s", others[BASELINE])
    scanned, chosen, spectrum = struct.unpack("B6s3s", others[SCAN])
    if (depth, count, scanned, chosen[::2], spectrum) != (8, 3, 3, listed[::3], b"\0\x3f\0"):
        raise ValueError("the picture has not three components in one scan")
    components = tuple(
        Component(sampling >> 4, sampling & 15, quanta[table], codes[pair >> 4], codes[AC | pair & 15])
        for sampling, table, pair in zip(listed[1::3], listed[2::3], chosen[1::2], strict=True)
    )
    return Header(width, height, components, int.from_bytes(others[INTERVAL]), length)


def _segments(data: memoryview) -> Iterator[tuple[int, bytes, int]]:
    """Each one's marker, body and end, up to that of the scan."""
    end = len(START)
    for _ in range(MAX_SEGMENTS if data[:end] == START else 0):
        flag, marker, length = struct.unpack_from(">BBH", data, end)
        if flag != 0xFF:
            return
        if marker == 0xFF:
            end += 1
            continue
        start, end = end + 4, end + 2 + length
        yield marker, bytes(data[start:end]), end
        if marker == SCAN:
            return


def _quanta(body: bytes) -> dict[int, bytes]:
    tables = {body[start]: body[start + 1 : start + 65] for start in range(0, len(body), 65)}
    if max(tables, default=0) > 3:
        raise ValueError("the quanta have 16 bits")
    return tables


@lru_cache(8)
def _codes(body: bytes) -> dict[int, Code]:
    """Most cameras send the same ones with every picture."""
    codes: dict[int, Code] = {}
    while body:
        if body[0] in codes or body[0] & ~AC > 3:
            raise ValueError("the Huffman tables are damaged")
        end = 17 + sum(body[1:17])
        codes[body[0]], body = Code(body[1:17], body[17:end]), body[end:]
    return codes


@cache
def _usual_codes() -> dict[int, Code]:
    """Those of annex K, which USB cameras may leave out, and which libjpeg writes unless told otherwise."""
    sample = cv2.imencode(".jpg", np.zeros((8, 8, 3), np.uint8))[1].tobytes()
    return _codes(b"".join(body for marker, body, _ in _segments(memoryview(sample)) if marker == CODES))
