"""Files that are whole after a power cut."""

import os
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

UNFINISHED = ".unfinished"


def write_atomically(path: Path, data: bytes | Iterator[bytes]) -> None:
    """Leaves either the old file or the new one, readable by its owner alone. Raises OSError."""
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, temporary = tempfile.mkstemp(UNFINISHED, f".{path.name}.", path.parent)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.writelines(data if isinstance(data, Iterator) else [data])
            file.flush()
            os.fsync(descriptor)
        Path(temporary).replace(path)
    finally:
        Path(temporary).unlink(missing_ok=True)
    sync_folder(path.parent)


def keep_as(path: Path, name: Path) -> None:
    """Keeps a file that is about to be replaced, if it is there. Raises OSError.

    It is linked where that is allowed, so that it is still in its place if the new one cannot be written.
    """
    if path.exists():
        name.unlink(missing_ok=True)
        try:
            name.hardlink_to(path)
        except PermissionError:  # It is another user's, or the file system has no links.
            path.replace(name)


def why_unreadable(path: Path, error: OSError) -> str:
    """The system's reason, or the likelier one for a file that came from Windows. It does not quote the path."""
    if isinstance(error, FileNotFoundError):
        if re.search(r"[\\\b\t\n\f\r]", str(path)):  # TOML turns the \t of "certs\table.pem" into a tab.
            return "the path has a backslash, where Linux needs /"
        names = {other.name.lower() for other in path.parent.glob("*")}
        if f"{path.name.lower()}.txt" in names:
            return "the file's name has .txt added, as Notepad does"
        if path.name.lower() in names and not path.is_symlink():
            return "the file's name differs in letter case"
    return str(error.strerror)


def sync_folder(folder: Path) -> None:
    """Makes the renames and deletions in a folder last."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def remove_unfinished(folder: Path) -> None:
    """Clears away what power cuts have left of writes in a folder. Call it before any write starts."""
    for leftover in folder.glob(f".*{UNFINISHED}"):
        leftover.unlink(missing_ok=True)
