"""The part of linux/videodev2.h that capture needs. A test compares every size and number with the header."""

import fcntl
import os
from ctypes import Structure, Union, c_char, c_int32, c_long, c_uint32, c_ulong, sizeof
from pathlib import Path
from typing import Any, TypeVar

BUF_TYPE_VIDEO_CAPTURE = MEMORY_MMAP = FIELD_NONE = CAP_VIDEO_CAPTURE = 1
CAP_STREAMING = 0x04000000
BUF_FLAG_ERROR = 0x40
COLORSPACE_REC709, COLORSPACE_JPEG = 3, 7
YCBCR_ENC_709 = 2
QUANTIZATION_FULL_RANGE = 1

CID_AUTO_WHITE_BALANCE, CID_GAIN, CID_POWER_LINE_FREQUENCY = 0x98090C, 0x980913, 0x980918
CID_WHITE_BALANCE_TEMPERATURE = 0x98091A
CID_EXPOSURE_AUTO, CID_EXPOSURE_ABSOLUTE, CID_EXPOSURE_AUTO_PRIORITY = 0x9A0901, 0x9A0902, 0x9A0903
CID_FOCUS_ABSOLUTE, CID_FOCUS_AUTO = 0x9A090A, 0x9A090C
EXPOSURE_AUTO, EXPOSURE_MANUAL, EXPOSURE_APERTURE_PRIORITY = 0, 1, 3
CID_POWER_LINE_FREQUENCY_50HZ, CID_POWER_LINE_FREQUENCY_60HZ = 1, 2


def _words(names: str) -> list[tuple[str, Any]]:
    return [(name, c_uint32) for name in names.split()]


class Capability(Structure):
    _fields_ = (
        *(("driver", c_char * 16), ("card", c_char * 32), ("bus_info", c_char * 32)),
        *(*_words("version capabilities device_caps"), ("reserved", c_uint32 * 3)),
    )


class PixFormat(Structure):
    _fields_ = _words(
        "width height pixelformat field bytesperline sizeimage colorspace priv flags ycbcr_enc quantization xfer_func"
    )


class _AnyFormat(Union):
    _fields_ = (("pix", PixFormat), ("raw_data", c_char * 200), ("alignment", c_ulong))


class Format(Structure):
    _fields_ = (("type", c_uint32), ("fmt", _AnyFormat))


class Streamparm(Structure):
    _fields_ = (*_words("type capability capturemode numerator denominator"), ("rest", c_char * 184))


class Requestbuffers(Structure):
    _fields_ = _words("count type memory capabilities flags")


class _Memory(Union):
    _fields_ = (("offset", c_uint32), ("userptr", c_ulong))


class Buffer(Structure):
    _fields_ = (
        *(*_words("index type bytesused flags field"), ("timestamp", c_long * 2), ("timecode", c_uint32 * 4)),
        *(*_words("sequence memory"), ("m", _Memory), *_words("length reserved2 request_fd")),
    )


class Control(Structure):
    _fields_ = (("id", c_uint32), ("value", c_int32))


WRITES, READS = 1, 2
REQUESTS = {
    "QUERYCAP": (READS, 0, Capability),
    "S_FMT": (READS | WRITES, 5, Format),
    "REQBUFS": (READS | WRITES, 8, Requestbuffers),
    "QUERYBUF": (READS | WRITES, 9, Buffer),
    "QBUF": (READS | WRITES, 15, Buffer),
    "DQBUF": (READS | WRITES, 17, Buffer),
    "STREAMON": (WRITES, 18, c_int32),
    "S_PARM": (READS | WRITES, 22, Streamparm),
    "G_CTRL": (READS | WRITES, 27, Control),
    "S_CTRL": (READS | WRITES, 28, Control),
}
NUMBERS = {name: way << 30 | sizeof(kind) << 16 | ord("V") << 8 | n for name, (way, n, kind) in REQUESTS.items()}
Argument = TypeVar("Argument", bound=Structure | c_int32)


class Node:
    """An open /dev/videoN. Every method may raise OSError."""

    def __init__(self, path: Path) -> None:
        self._descriptor = os.open(path, os.O_RDWR | os.O_NONBLOCK | os.O_NOCTTY)

    def ask(self, request: str, argument: Argument) -> Argument:
        """The argument, as the driver has filled it in."""
        fcntl.ioctl(self._descriptor, NUMBERS[request], argument)
        return argument

    def fileno(self) -> int:
        return self._descriptor

    def close(self) -> None:
        os.close(self._descriptor)
