"""The console with one real device in the same process, whose camera is a simulated table."""

import tempfile
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from edge.camera.frame import Frame
from edge.camera.live import LiveCamera
from edge.camera.settings import CameraSettings
from edge.config.store import ConfigStore
from edge.console.links import LocalLink
from edge.console.server import Door, serve
from edge.device.device import Device
from edge.envelope import Message
from edge.storage import write_atomically

LAST_EVENTS_S = 1.5


class FilmCamera(LiveCamera):
    CLOSE_S = None  # a thread that is still drawing with OpenCV when Python exits aborts the process

    def __init__(self, settings: CameraSettings, frames: Iterable[Frame], conclude: Callable[[], None]) -> None:
        self._film, self._conclude = frames, conclude
        super().__init__(settings)

    def _connect(self, stop: threading.Event) -> bool:
        for frame in self._film:
            if stop.is_set():
                return False
            self._offer(frame)
        threading.Timer(LAST_EVENTS_S, self._conclude).start()
        return True


def serve_demo(
    config: str,
    models: dict[str, bytes],
    frames: Iterable[Frame],
    also_show: Callable[[Message], None],
    conclude: Callable[[], None],
) -> None:
    """`frames` come at their own pace, and `conclude` is called after the last. Nothing stays on the disk."""

    def start(to_console: Callable[[Message], None]) -> Device:
        def show(message: Message) -> None:
            to_console(message)
            with suppress(BrokenPipeError):
                also_show(message)

        return Device(ConfigStore(path), show, open_camera=lambda settings: FilmCamera(settings, frames, conclude))

    with tempfile.TemporaryDirectory(prefix="catwalk-demo-") as folder:
        path = Path(folder, "table.toml")
        path.write_text(config)
        for name, data in models.items():
            write_atomically(path.parent / "state" / "models" / name, data)
        serve(path.parent, lambda: LocalLink(start), Door(), demo=True)
