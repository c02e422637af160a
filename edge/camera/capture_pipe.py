"""A vendor's capture program as a child process, and the pipe that it writes to."""

import fcntl
import os
import re
import select
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import IO

import numpy as np

from edge.errors import InputError
from edge.geometry import Image

NAME = "The CSI camera"
SILENCE_S = 10.0
PIPE_BYTES = 1 << 20
ADVICE = {
    'no element "nv': "Install NVIDIA's plug-ins with `sudo apt install nvidia-l4t-gstreamer`",
    "Failed to create CameraProvider": "See `systemctl status nvargus-daemon`",
    "nvargus.*No cameras": "Enable the sensor with /opt/nvidia/jetson-io/jetson-io.py, and check its ribbon cable",
    "": "Check its ribbon cable, and that no other program is using it",
}
"""By a pattern in what the program has printed. The first that fits counts."""
Command = Callable[[int], list[str]]
"""A capture program's command line, given the descriptor that it is to write to."""


class CapturePipe:
    def __init__(self, descriptor: int, log: IO[bytes]) -> None:
        self._descriptor, self._log = descriptor, log

    def read(self, size: int) -> Image:
        data, filled = np.empty(size, np.uint8), 0
        while filled < size:
            self._wait(SILENCE_S)
            if not (got := os.readv(self._descriptor, [data.data[filled:]])):
                raise self.failure()
            filled += got
        if os.fstat(self._log.fileno()).st_size > PIPE_BYTES:
            self._log.truncate(0)
        return data

    def read_to_end(self, patience: float = 1) -> str:
        """Waits for the program to end. `patience` multiplies the time for which it may be silent."""

        def some() -> bytes:
            self._wait(patience * SILENCE_S)
            return os.read(self._descriptor, PIPE_BYTES)

        return b"".join(iter(some, b"")).decode(errors="replace")

    def printed(self) -> str:
        """Its standard output and standard error."""
        self._log.seek(0)
        return self._log.read().decode(errors="replace")

    def failure(self) -> InputError:
        printed = self.printed()
        lines = printed.strip().splitlines() or ["its program has ended"]
        why = next((line for line in reversed(lines) if "error" in line.lower()), lines[-1])
        advice = next(advice for pattern, advice in ADVICE.items() if re.search(pattern, printed))
        return InputError(f"{NAME} failed: {why[-200:].strip()}. {advice}.")

    def _wait(self, seconds: float) -> None:
        if not select.select([self._descriptor], [], [], seconds)[0]:
            raise InputError(f"{NAME} has stopped sending pictures.")


@contextmanager
def piped(command: Command) -> Iterator[CapturePipe]:
    """The pictures have a descriptor of their own, because Argus prints to standard output.

    What it prints is kept in memory, which needs no writable folder and does not wear the card.
    """
    near, far = os.pipe()
    with os.fdopen(near, "rb"), os.fdopen(far, "wb") as theirs, os.fdopen(os.memfd_create("log"), "r+b", 0) as log:
        fcntl.fcntl(log, fcntl.F_SETFL, os.O_APPEND)
        with suppress(OSError):
            fcntl.fcntl(near, fcntl.F_SETPIPE_SZ, PIPE_BYTES)
        words = command(far)
        try:
            process = subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=log, stderr=log, pass_fds=[far])
        except FileNotFoundError:
            raise InputError(f"{NAME} needs {words[0]}, which comes with Raspberry Pi OS or JetPack.") from None
        theirs.close()
        try:
            yield CapturePipe(near, log)
        finally:
            process.kill()
            process.wait()
