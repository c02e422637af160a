"""Files that are huge, or claim to be, are refused before they take the memory."""

import struct
import subprocess
import sys
import zlib

import cv2
import pytest

from tests.footage import flag, write_video

MOST_MB = 500
PEAK = "import atexit; atexit.register(lambda: print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0]))"


def png(width, height):
    def chunk(kind, body):
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    head, rows = struct.pack(">IIB4x", width, height, 1), zlib.compress(bytes((width // 8 + 1) * height), 1)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", head) + chunk(b"IDAT", rows) + chunk(b"IEND", b"")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("huge")
    (folder / "huge.png").write_bytes(png(20_000, 20_000))
    (folder / "wide.png").write_bytes(png(9000, 64))
    (folder / "huge.gif").write_bytes(
        b"GIF89a" + struct.pack("<HHB8xc4xHH", 16_000, 16_000, 128, b",", 1, 1) + b"\0\2\2D\1\0;"
    )
    write_video(folder / "wide.mkv", [flag(9000, 32)], "ffv1")
    for name, size in {"empty.png": 4 << 30, "reserved.mjpeg": 600 << 20}.items():
        with (folder / name).open("wb") as file:
            file.write(cv2.imencode(".jpg", flag())[1].tobytes() * 3 if name.endswith("mjpeg") else b"")
            file.truncate(size)
    return folder


@pytest.mark.parametrize(
    ("command", "status", "said"),
    [
        ("read huge.png wide.png empty.png", 2, ["huge.png is too large", "wide.png is too large", "limit of 256 MB"]),
        ("replay huge.png", 2, ["32 to 8192 pixels"]),
        ("replay huge.gif", 2, ["32 to 8192 pixels"]),
        ("replay wide.mkv", 2, ["9000x32"]),
        ("replay reserved.mjpeg", 0, []),
        ("grammar empty.png", 2, ["line 1: over the limit"]),
    ],
)
def test_memory_stays_small(folder, command, status, said):
    program = [sys.executable, "-c", f"{PEAK}; from edge.cli import main; main()", *command.split()]
    result = subprocess.run(program, cwd=folder, capture_output=True, text=True)
    assert result.returncode == status
    assert all(words in result.stderr for words in said), result.stderr
    assert int(result.stdout.split()[-1]) >> 10 < MOST_MB
