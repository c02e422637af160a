"""What a running device does about a damaged or newer file. docs/storage.md states the policy."""

import math
import os
import re
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from edge.errors import InputError
from edge.formats.stored import NewerFormatError, Parsed, read_stored
from edge.storage import keep_as, write_atomically

NOTICE_S = 3600
"""How long damage is still reported after it has been made good."""
MAX_NAMED = 5


class Fault(NamedTuple):
    why: str
    kind: Literal["damaged", "newer"] | None
    """What the file is, until it has been replaced."""
    until: float = math.inf


def beside(path: Path, suffix: str) -> Path:
    """A hidden file that belongs to this one."""
    return path.with_name(f".{path.name}.{suffix}")


def last_good(path: Path) -> Path:
    return beside(path, "last-good")


def is_cut_from(data: bytes, whole: bytes) -> bool:
    """Whether it is only the start of the whole, and lacks more than comments. Cut TOML is often still valid."""
    lines = whole[len(data) :].splitlines() if whole.startswith(data) else []
    return any(re.match(rb"\s*[^#\s]", line) for line in lines)


def check_not_cut(path: Path, data: bytes) -> None:
    """Raises InputError, without the file's name."""
    if is_cut_from(data, _copy_of(path)):
        raise InputError(
            "it is empty, or only the start of what it was, so it may have been cut short. "
            "If you removed its end, add a comment line there."
        )


def replace_file(path: Path, data: bytes) -> None:
    """Writes a file that may rightly be shorter than it was. Raises OSError."""
    expect_shorter(path, data)
    write_atomically(path, data)


def expect_shorter(path: Path, data: bytes) -> None:
    """Call it before the file becomes `data`, which is then never taken for a cut. Raises OSError."""
    if is_cut_from(data, _copy_of(path)):
        last_good(path).unlink()


def keep_last_good(path: Path, data: bytes) -> None:
    """Raises OSError."""
    if _copy_of(path) != data:
        write_atomically(last_good(path), data)


def _copy_of(path: Path) -> bytes:
    with suppress(InputError):
        return read_stored(last_good(path), bytes)
    return b""


class StoredFiles:
    """Reads and writes files, each with a last good copy, and knows which are at fault. Writing raises OSError."""

    def __init__(self) -> None:
        self._faults: dict[Path, Fault] = {}

    @property
    def fault(self) -> str | None:
        """For a warning."""
        whys = [fault.why for fault in self._faults.copy().values() if time.monotonic() < fault.until]
        more = [f"and {len(whys) - MAX_NAMED} more files"] if whys[MAX_NAMED:] else []
        return "; ".join(whys[:MAX_NAMED] + more) or None

    def state_of(self, path: Path) -> Literal["damaged", "newer"] | None:
        return fault.kind if (fault := self._faults.get(path)) else None

    def read(self, path: Path, parse: Callable[[bytes], Parsed], otherwise: str) -> Parsed | None:
        """The file, or else its last good copy, or else None. `otherwise` says what the device then does."""

        def parse_and_copy(data: bytes) -> Parsed:
            parsed = parse(data)
            check_not_cut(path, data)
            with suppress(OSError):
                keep_last_good(path, data)
            return parsed

        if self.state_of(path):
            del self._faults[path]
        if not (os.access(path, os.F_OK) or os.access(last_good(path), os.F_OK)):
            return None
        try:
            return read_stored(path, parse_and_copy)
        except NewerFormatError as error:
            self._faults[path] = Fault(f"{error} ({otherwise})", "newer")
        except InputError as error:
            with suppress(InputError):
                parsed = read_stored(last_good(path), parse)
                self._faults[path] = Fault(f"{error} (using its last good copy)", "damaged")
                return parsed
            self._faults[path] = Fault(f"{error} ({otherwise})", "damaged")
        return None

    def write(self, path: Path, data: bytes, *, asked: bool = False) -> None:
        """A damaged file is kept beside it. A newer one stays as it is, unless a person has `asked` for this."""
        if self.state_of(path) == "newer" and not asked:
            return
        self._set_aside(path)
        replace_file(path, data)
        if asked:
            self._faults.pop(path, None)
        elif self.state_of(path):
            self.notice(path, self._faults[path].why)
        with suppress(OSError):
            keep_last_good(path, data)

    def remove(self, path: Path) -> None:
        self._set_aside(path)
        last_good(path).unlink(missing_ok=True)
        path.unlink(missing_ok=True)
        self._faults.pop(path, None)

    def notice(self, path: Path, why: str) -> None:
        """Reports damage about which nothing more can be done."""
        self._faults[path] = Fault(why, None, time.monotonic() + NOTICE_S)

    def _set_aside(self, path: Path) -> None:
        if state := self.state_of(path):
            keep_as(path, beside(path, state))


def erase(path: Path) -> None:
    """Deletes a file with all that is kept beside it. Raises OSError."""
    for file in (*path.parent.glob(f".{path.name}.*"), path):
        file.unlink(missing_ok=True)
