"""The one owner of a device's models, those that it learns and those that it is given."""

import logging
import os
import threading
from contextlib import suppress
from pathlib import Path

from edge.errors import InputError
from edge.formats.stored_files import StoredFiles, erase
from edge.knowledge import READERS, Knowledge

log = logging.getLogger(__name__)


class ModelStore:
    """Every analysis starts from `knowledge`, and hands back what it has learned before another starts.

    So `knowledge` is never older than the disk. `learn` and `use` do not touch the disk; what does raises OSError.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.knowledge = Knowledge()
        self.files = StoredFiles()
        self._learned: dict[str, bytes] = {}
        self._saved: dict[str, bytes] = {}
        self._lock = threading.Lock()
        self.reload()

    def installed(self) -> list[str]:
        return [name for name in READERS if os.access(self.folder / name, os.F_OK)]

    def reload(self) -> None:
        """Reads every model that is not being learned. A damaged one does not take the others with it."""
        found = {name: self._read(name) for name in READERS if name not in self._learned}
        with self._lock:
            learned = {name: self.knowledge.models[name] for name in self._learned}
            self.knowledge = Knowledge({name: model for name, model in found.items() if model is not None} | learned)

    def _read(self, name: str) -> object:
        """Deleting a model is the way back to the shipped one, so it is no damage."""
        if name not in self.installed():
            with suppress(OSError):
                self.files.remove(self.folder / name)
            return None
        return self.files.read(self.folder / name, READERS[name], "using the shipped one")

    def learn(self, files: dict[str, bytes]) -> None:
        for name, data in files.items():
            try:
                if self._learned.get(name) != data:
                    with self._lock:
                        self.knowledge = self.knowledge.updated({name: data})
                        self._learned[name] = data
            except InputError as error:
                log.error("What was learned for %s cannot be kept: %s", name, error)

    def save(self) -> None:
        for name, data in self._learned.copy().items():
            if self._saved.get(name) != data:
                self.files.write(self.folder / name, data)
                self._saved[name] = data

    def store(self, name: str, data: bytes | None) -> None:
        """Writes or removes a model that a person has sent. `use` then puts it in the place of what was learned."""
        if data is None:
            self.files.remove(self.folder / name)
        else:
            self.files.write(self.folder / name, data, asked=True)
        self._saved.pop(name, None)

    def use(self, name: str, model: object) -> None:
        with self._lock:
            self._learned.pop(name, None)
            others = {other: each for other, each in self.knowledge.models.items() if other != name}
            self.knowledge = Knowledge(others if model is None else others | {name: model})

    def erase(self) -> None:
        for name in READERS:
            erase(self.folder / name)
