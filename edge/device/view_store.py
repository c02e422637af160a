"""The reference view, from one start to the next."""

from pathlib import Path

from edge.camera.health import Health
from edge.camera.view import View
from edge.formats.stored_files import StoredFiles

VIEW = "view.json"


class ViewStore:
    def __init__(self, folder: Path, files: StoredFiles) -> None:
        self._path, self._files = folder / VIEW, files
        self.view = files.read(self._path, View.parse, "so the zones must be confirmed")
        """As it was last read or saved."""
        self.lost = not self.view and bool(files.state_of(self._path))
        """There was one, so the camera may have moved without anything to show it."""

    def save(self, health: Health) -> None:
        """Raises OSError."""
        if health.unconfirmed:
            return
        if self.lost:
            self._files.remove(self._path)
            self.lost = False
        if (view := health.view) and (view is not self.view or self._files.state_of(self._path)):
            self._files.write(self._path, view.to_bytes())
            self.view = view
