"""Evidence on disk: a folder for each alert, under a quota."""

import errno
import hashlib
import os
import shutil
import threading
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal, get_args

from pydantic import Field

from edge.envelope import Message
from edge.errors import InputError
from edge.events import Record, Seconds
from edge.formats.stored import parse_stored
from edge.formats.stored_files import StoredFiles
from edge.link.evidence.settings import EvidenceSettings
from edge.storage import sync_folder, write_atomically

MANIFEST = "evidence.json"
FileName = Literal["before.jpg", "after.jpg", "clip.mp4"]
RESERVE_BYTES = 16_000_000
"""Left free on the disk, because the alerts themselves matter more than their pictures."""


class EvidenceFile(Record):
    name: FileName
    bytes: Annotated[int, Field(ge=0)]
    sha256: str


class Evidence(Record):
    version: Literal[1] = 1
    id: str
    """The alert's `boot` and `seq`, joined by a dash."""
    number: int
    """Its place in the order of saving, which the device's clock cannot be trusted to give."""
    rule: str | None = None
    """Null, like the seat and the times, if both copies of the manifest were lost."""
    seat: int | None = None
    at: Seconds | None = None
    t: Seconds | None = None
    time: Seconds | None = None
    start: Seconds | None = None
    """The clip's first frame, on the clock of `at` and `t`."""
    files: list[EvidenceFile]
    copied: bool = False

    @property
    def size(self) -> int:
        return sum(file.bytes for file in self.files)


def evidence_id(alert: Message) -> str:
    return f"{alert.envelope.boot}-{alert.envelope.seq}"


class EvidenceStore:
    """Safe to use from several threads. It opens even on a disk that cannot be written or read."""

    def __init__(self, folder: Path, settings: EvidenceSettings, files: StoredFiles | None = None) -> None:
        self.settings = settings
        self._folder, self._files = folder, files or StoredFiles()
        self._lock = threading.RLock()
        self._items: dict[str, Evidence] = {}
        with suppress(OSError):
            found = filter(None, map(self._load, [each for each in folder.iterdir() if each.is_dir()]))
            self._items = {item.id: item for item in sorted(found, key=lambda item: item.number)}

    def list(self) -> list[Evidence]:
        """Oldest first. Never waits for the disk."""
        return list(self._items.copy().values())

    def read(self, id: str, name: str, offset: int, size: int) -> bytes:
        """Up to `size` bytes of a file that `list` names. No other file can be reached."""
        file = next((file for file in self._find(id).files if file.name == name), None)
        if file is None:
            raise InputError("Evidence has the files before.jpg, after.jpg and clip.mp4.")
        if not 0 <= offset <= file.bytes or size < 0:
            raise InputError(f"{name} has {file.bytes} bytes.")
        try:
            with (self._folder / id / name).open("rb") as opened:
                opened.seek(offset)
                return opened.read(min(size, file.bytes - offset))
        except OSError as error:
            raise InputError(f"Cannot read {name}: {error.strerror}.") from None

    def mark_copied(self, id: str) -> None:
        """It is safe elsewhere, so it goes first when room is needed."""
        with self._lock:
            self._items[id] = item = self._find(id).model_copy(update={"copied": True})
            # If the mark is not stored, the evidence is only kept longer.
            with suppress(OSError):
                self._write_manifest(item)

    def clear(self) -> None:
        with self._lock:
            self._items = {}
            shutil.rmtree(self._folder, ignore_errors=True)

    def save(self, alert: Message, start: float, files: dict[str, bytes]) -> tuple[Evidence, int]:
        """Returns the record, and how many others that nobody had copied made way for it. Raises OSError."""
        with self._lock:
            item = self._describe(alert, start, files)
            if item.size > self.settings.quota_mb * 1e6:
                raise OSError(errno.EDQUOT, "it is larger than evidence.quota_mb")
            self._free_disk(item.size)
            self._write(item, files)
            lost = self._keep_to_quota(item.size)
            self._items[item.id] = item
            return item, lost

    def _find(self, id: str) -> Evidence:
        if (item := self._items.get(id)) is None:
            raise InputError("There is no evidence with that id.")
        return item

    def _describe(self, alert: Message, start: float, files: dict[str, bytes]) -> Evidence:
        number = 1 + max((item.number for item in self._items.values()), default=0)
        own = {
            "id": evidence_id(alert),
            "number": number,
            "time": alert.envelope.time,
            "start": start,
            "files": _listing(files),
        }
        return Evidence.model_validate(alert.event.model_dump(include={"rule", "seat", "at", "t"}) | own)

    def _write(self, item: Evidence, files: dict[str, bytes]) -> None:
        """The manifest comes last, so a folder that has one is whole."""
        try:
            for name, data in files.items():
                write_atomically(self._folder / item.id / name, data)
            self._write_manifest(item)
            sync_folder(self._folder)
        except OSError:
            shutil.rmtree(self._folder / item.id, ignore_errors=True)
            raise

    def _write_manifest(self, item: Evidence) -> None:
        self._files.write(self._folder / item.id / MANIFEST, item.model_dump_json().encode())

    def _load(self, folder: Path) -> Evidence | None:
        """Clears away a folder that a power cut left unfinished. One from a newer Catwalk is left alone."""
        item = self._files.read(folder / MANIFEST, _parse, "so its alert's rule and times are not listed")
        state = self._files.state_of(folder / MANIFEST)
        if state == "newer":
            return None
        if item:
            item = item.model_copy(update={"id": folder.name})
        elif state or all((folder / name).exists() for name in get_args(FileName)):
            item = Evidence(id=folder.name, number=0, files=_listing(_readable(folder)))
        else:
            shutil.rmtree(folder, ignore_errors=True)
            return None
        if state or not (folder / MANIFEST).exists():
            with suppress(OSError):
                self._write_manifest(item)
        for file in item.files:
            if _size(path := folder / file.name) != file.bytes:
                self._files.notice(path, f"{path} is missing or cut short")
        return item

    def _free_disk(self, size: int) -> None:
        """A disk that something else has filled costs only evidence that has been copied."""
        self._folder.mkdir(parents=True, exist_ok=True)
        copied = (item for item in self.list() if item.copied)
        while shutil.disk_usage(self._folder).free < size + RESERVE_BYTES:
            if (item := next(copied, None)) is None:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            self._remove(item)

    def _keep_to_quota(self, extra: int) -> int:
        excess, lost = extra + sum(item.size for item in self.list()) - self.settings.quota_mb * 1e6, 0
        for item in sorted(self.list(), key=lambda item: not item.copied):
            if excess <= 0:
                break
            self._remove(item)
            excess, lost = excess - item.size, lost + (not item.copied)
        return lost

    def _remove(self, item: Evidence) -> None:
        del self._items[item.id]
        with suppress(OSError):
            self._files.remove(self._folder / item.id / MANIFEST)
        shutil.rmtree(self._folder / item.id, ignore_errors=True)


def _parse(data: bytes) -> Evidence:
    return parse_stored(data, Evidence, "list of evidence")


def _listing(files: dict[str, bytes]) -> list[EvidenceFile]:
    return [
        EvidenceFile.model_validate({"name": name, "bytes": len(data), "sha256": hashlib.sha256(data).hexdigest()})
        for name, data in files.items()
    ]


def _readable(folder: Path) -> dict[str, bytes]:
    files = {}
    for name in get_args(FileName):
        with suppress(OSError):
            files[name] = (folder / name).read_bytes()
    return files


def _size(path: Path) -> int | None:
    with suppress(OSError):
        return path.stat().st_size
    return None
