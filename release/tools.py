"""Running the build's programs, and keeping what they make."""

import fcntl
import hashlib
import os
import shutil
import subprocess
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from edge.errors import InputError

ROOT = Path(__file__).resolve().parents[1]
CACHE = ROOT / "build" / "arm64"
DIST = ROOT / "dist"


def run(*command: object, **options: Any) -> str:
    """The program's output. Raises InputError, with the end of what it said."""
    program = shutil.which(str(command[0]), path=f"{os.environ['PATH']}:/usr/sbin:/sbin")
    if not program:
        raise InputError(f"This needs {command[0]}, which the Makefile's targets install.")
    done = subprocess.run([program, *map(str, command[1:])], capture_output=True, text=True, **options)
    if done.returncode:
        raise InputError(f"{command[0]} failed:\n{done.stdout[-2000:]}{done.stderr[-3000:]}")
    return str(done.stdout)


def stage(name: str, inputs: Iterable[object], make: Callable[[Path], object]) -> Path:
    """A folder that `make` has filled. It is made again when an input changes; a file counts by its contents."""
    digest = hashlib.sha256()
    for item in inputs:
        digest.update(item.read_bytes() if isinstance(item, Path) else repr(item).encode())
    folder, stamp = CACHE / name, CACHE / f"{name}.made"
    CACHE.mkdir(parents=True, exist_ok=True)
    with stamp.open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # Tests run side by side.
        if not (folder.is_dir() and stamp.read_text() == digest.hexdigest()):
            stamp.write_text("")
            make(emptied(folder))
            stamp.write_text(digest.hexdigest())
    return folder


def emptied(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def copy(source: Path, target: Path) -> None:
    """A file, or all that is in a folder. Links stay links."""
    target.parent.mkdir(parents=True, exist_ok=True)
    run("cp", "-a", "--remove-destination", "--no-target-directory", source, target)


def write(path: Path, text: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    path.write_text(text)
    return path


def remove(folder: Path, *patterns: str) -> None:
    for path in [path for pattern in patterns for path in folder.glob(pattern)]:
        shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink(missing_ok=True)


def link(source: Path, target: Path) -> None:
    """A copy of a folder that shares its files, so they must be replaced and never written to."""
    run("cp", "-al", "--remove-destination", "--no-target-directory", source, target)
