"""The console with one real device in the same process, whose camera is a simulated table."""

import tempfile
import threading
from collections.abc import Callable, Iterable
from pathlib import Path

from edge.camera.frame import Frame
from edge.camera.live import LiveCamera
from edge.camera.settings import CameraSettings
from edge.config.store import ConfigStore
from edge.console.links import LocalLink
from edge.console.server import Door, serve
from edge.device.device import Device
from edge.envelope import Message


class FilmCamera(LiveCamera):
    def __init__(self, settings: CameraSettings, frames: Iterable[Frame]) -> None:
        self._film = frames
        super().__init__(settings)

    def _connect(self, stop: threading.Event) -> bool:
        for frame in self._film:
            if stop.is_set():
                break
            self._offer(frame)
        return True


def serve_demo(config: str, frames: Iterable[Frame], also_show: Callable[[Message], None]) -> None:
    """`frames` must come at their own pace. Nothing is left on the disk afterwards."""

    def start(to_console: Callable[[Message], None]) -> Device:
        def show(message: Message) -> None:
            to_console(message)
            also_show(message)

        return Device(ConfigStore(path), show, open_camera=lambda settings: FilmCamera(settings, frames))

    with tempfile.TemporaryDirectory(prefix="catwalk-demo-") as folder:
        path = Path(folder, "table.toml")
        path.write_text(config)
        serve(path.parent, LocalLink(start), Door(), demo=True)
