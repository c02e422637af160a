"""What the analysis keeps in the state folder from one start to the next: models and the reference view."""

import os
from pathlib import Path

from edge.camera.view import View
from edge.errors import InputError
from edge.knowledge import READERS, Knowledge, read_model
from edge.storage import write_atomically


class Memory:
    """Methods that write raise OSError."""

    def __init__(self, folder: Path) -> None:
        self.fault: str | None = None
        self.models = folder / "models"
        self._view_file = folder / "view.json"
        self._saved_view: View | None = None
        self._saved: dict[str, bytes] = {}

    def knowledge(self) -> Knowledge:
        """A damaged model gives way to the shipped one, and does not take the others with it."""
        models, faults = {}, []
        for name in self.installed():
            try:
                models[name] = read_model(self.models / name)
            except InputError as error:
                faults.append(f"{error} (using the shipped one)")
        self.fault = "; ".join(faults) or None
        return Knowledge(models)

    def installed(self) -> list[str]:
        return [name for name in READERS if os.access(self.models / name, os.F_OK)]

    def view(self) -> View | None:
        try:
            self._saved_view = View.parse(self._view_file.read_bytes())
        except (OSError, InputError):
            self._saved_view = None
        return self._saved_view

    def save_view(self, view: View | None) -> None:
        if view is not None and view is not self._saved_view:
            write_atomically(self._view_file, view.to_bytes())
            self._saved_view = view

    def save_learned(self, files: dict[str, bytes]) -> None:
        for name, data in files.items():
            if self._saved.get(name) != data:
                self.put(name, data)

    def put(self, name: str, data: bytes) -> None:
        write_atomically(self.models / name, data)
        self._saved[name] = data

    def remove(self, name: str) -> None:
        (self.models / name).unlink(missing_ok=True)
        self._saved.pop(name, None)

    def erase(self) -> None:
        for name in self.installed():
            self.remove(name)
        self._view_file.unlink(missing_ok=True)
