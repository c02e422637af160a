"""The config file of a running device, and the hidden files beside it.

The file itself only ever holds a config that has proved itself. A change is written to `.NAME.trial` and renamed
over the file when it is kept, so a power cut in between is a rollback. `.NAME.last-good` is a copy to start from
when the file is damaged, `.NAME.previous` is that copy from before the last edit by hand, and `.NAME.damaged` keeps
a damaged file that a change has replaced. They are not in the state folder, since the config says where that is.
"""

import logging
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from edge.config.certificates import check_certificates
from edge.config.load import parse_config, read_config_text
from edge.config.salvage import salvage
from edge.config.schema import VERSION, Config
from edge.errors import InputError
from edge.formats.stored_files import beside, check_not_cut, expect_shorter, keep_last_good
from edge.formats.toml import MAX_BYTES
from edge.storage import remove_unfinished, sync_folder, write_atomically

HELD = ".held"
"""Ends the name of a hidden file with secrets from a card."""

Mode = Literal["normal", "last_good", "safe"]
log = logging.getLogger(__name__)


class Version(NamedTuple):
    text: str
    config: Config


def check_whole(path: Path, text: str, name: str) -> None:
    """Raises InputError if a config that is valid as it stands may have lost its end."""
    try:
        check_not_cut(path.resolve(), text.encode())
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


class ConfigStore:
    def __init__(self, path: Path | None, *, may_be_blank: bool = False) -> None:
        """Without a path there are only the defaults. With `may_be_blank`, a missing file is a new device."""
        self.folder = path.absolute().parent if path else Path.cwd()
        self.mode: Mode = "normal"
        self.fault: str | None = None
        """What is wrong with the file, unless the mode is normal."""
        self.saved = self.check("")
        self.trial: Version | None = None
        self.interrupted: Config | None = None
        """A change that was on trial when the process last ended."""
        self.complete: Callable[[Version], Version] = lambda version: version
        """Adds what this machine wants in a whole new config, if that leaves it open."""
        self._name = str(path)
        self._path = path.resolve() if path else None
        self._seen = self._raw()
        if path:
            self._load(may_be_blank)
            self._tidy()

    @property
    def current(self) -> Version:
        return self.trial or self.saved

    def check(self, text: str, name: str = "config") -> Version:
        """Raises InputError."""
        text = text.removeprefix("\ufeff").replace("\r\n", "\n")
        return Version(text, parse_config(text, self.folder, name))

    def check_certificates(self, version: Version) -> Version:
        """Raises InputError. This reads the files that the config names."""
        check_certificates(version.config, self.folder)
        return version

    def begin(self, version: Version) -> None:
        """Raises InputError or OSError, and then nothing has changed."""
        if self._raw() != self._seen:
            raise InputError("The config file was edited after Catwalk started. Restart first, to keep those edits.")
        write_atomically(self._beside("trial"), version.text.encode())
        self.trial = version

    def keep(self) -> None:
        """Raises OSError, and then the trial is still open."""
        if self.mode != "normal" and self._seen:
            write_atomically(self._beside("damaged"), self._seen)
        expect_shorter(self._file, self.current.text.encode())
        self._beside("trial").replace(self._file)
        self.saved, self.trial, self.mode, self.fault = self.current, None, "normal", None
        self._seen = self.saved.text.encode()
        with suppress(OSError):
            sync_folder(self._file.parent)
        self._copy_as_last_good()

    def roll_back(self) -> None:
        self.trial = None
        with suppress(OSError):
            self._beside("trial").unlink(missing_ok=True)

    def forget_the_past(self) -> None:
        """Raises OSError."""
        for file in (self._beside("damaged"), self._beside("previous"), *self._file.parent.glob(f".*{HELD}")):
            file.unlink(missing_ok=True)

    @property
    def _file(self) -> Path:
        if not self._path:
            raise InputError("There is no config file to change. Start Catwalk with --config.")
        return self._path

    def _beside(self, suffix: str) -> Path:
        return beside(self._file, suffix)

    def _raw(self) -> bytes | None:
        with suppress(OSError, InputError), self._file.open("rb") as file:
            return file.read(MAX_BYTES + 1)
        return None

    def _read(self, path: Path) -> Version:
        return self.check_certificates(self.check(read_config_text(path), self._name))

    def _other(self, suffix: str) -> Version | None:
        with suppress(InputError):
            return self._read(self._beside(suffix))
        return None

    def _load(self, may_be_blank: bool) -> None:
        try:
            version = self._read(self._file)
            if (last := self._other("last-good")) and last.text != version.text:
                check_whole(self._file, version.text, self._name)
                with suppress(OSError):
                    write_atomically(self._beside("previous"), last.text.encode())
            self.saved = version
            self._copy_as_last_good()
        except InputError as error:
            self._recover(error, may_be_blank)

    def _recover(self, error: InputError, may_be_blank: bool) -> None:
        text = (self._seen or b"").decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
        if (stated := re.search(r"^version\s*=\s*(\d{1,9})", text, re.MULTILINE)) and int(stated[1]) > VERSION:
            raise error
        if last_good := self._other("last-good"):
            self.saved, self.mode = last_good, "last_good"
            self.fault = f"{error} Running the last good config."
        elif self._file.exists() or not may_be_blank:
            self.saved = self.check(salvage(text, lambda part: self.check_certificates(self.check(part))))
            self.mode, self.fault = "safe", f"{error} Running in safe mode, with the camera off."
            if not (may_be_blank or self.saved.config.mqtt or self.saved.config.serial):
                raise error

    def _tidy(self) -> None:
        interrupted = self._other("trial")
        self.interrupted = interrupted.config if interrupted else None
        self.roll_back()
        with suppress(OSError):
            remove_unfinished(self._file.parent)

    def _copy_as_last_good(self) -> None:
        try:
            keep_last_good(self._file, self.saved.text.encode())
        except OSError as error:
            log.info("No copy of the config is kept: %s.", error.strerror)
