"""The loop of a live device: read, step, announce. Other threads may swap its parts between two frames."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from edge.appliance import Appliance
from edge.camera.frame import Frame
from edge.camera.live import LiveCamera
from edge.camera.settings import CameraSettings
from edge.device.model_store import ModelStore
from edge.device.seen import Seen, seen
from edge.device.view_store import ViewStore
from edge.domains.settings import SceneSettings
from edge.envelope import Message
from edge.errors import InputError
from edge.events import Alert, Event
from edge.knowledge import READERS
from edge.link.evidence.recorder import Recorder
from edge.link.evidence.store import EvidenceStore
from edge.pause import pause

OpenCamera = Callable[[CameraSettings], LiveCamera]
READ_S = 0.1
RECOVERY_S = 1.0
PATIENCE_S = 10.0

log = logging.getLogger(__name__)


class Watch:
    def __init__(
        self,
        scene: SceneSettings,
        models: ModelStore,
        views: ViewStore,
        evidence: EvidenceStore,
        announce: Callable[[Event], Message],
        open_camera: OpenCamera | None = None,
    ) -> None:
        self.camera: LiveCamera | None = None
        self.newest: Frame | None = None
        self.frames = 0
        self.crash: str | None = None
        """The last error that the analysis had to be restarted for."""
        self._models, self._views, self._evidence, self._announce = models, views, evidence, announce
        self._scene = scene
        self._appliance = Appliance(scene, models.knowledge, view=views.view)
        if views.lost:
            self._appliance.health.distrust()
        self._recorder = Recorder(evidence, self._report)
        self._open_camera = open_camera or LiveCamera
        self._finished = False
        self._lock = threading.Lock()
        """Held for a frame. Nobody waits for a disk or a network while holding it."""

    @property
    def health(self) -> str:
        return "off" if not self.camera else "ended" if self._finished else self._appliance.health.state

    def now(self) -> float:
        camera = self.camera
        return camera.now() if camera and camera.frames else 0.0

    def turn(self) -> None:
        """One frame, or a short wait for one."""
        camera = self.camera
        if not camera:
            pause(READ_S)
            return
        frame = camera.read(READ_S)
        try:
            with self._lock:
                if camera is self.camera:
                    self._publish(self._step(camera, frame))
        except Exception as error:
            self._recover(error)

    def _step(self, camera: LiveCamera, frame: Frame | None) -> list[Event]:
        if frame:
            self.newest, self.frames = frame, self.frames + 1
            self._recorder.add(frame)
            return self._appliance.step(frame)
        return self._finish() if camera.ended else self._appliance.idle(camera.now())

    def _finish(self) -> list[Event]:
        finished, self._finished = self._finished, True
        return [] if finished else self._appliance.finish()

    def _publish(self, events: list[Event]) -> None:
        for event in events:
            message = self._announce(event)
            if isinstance(event, Alert):
                self._recorder.capture(message)

    def _report(self, event: Event) -> None:
        self._announce(event)

    def _recover(self, error: Exception) -> None:
        """A fault in the analysis must not take the outbox and the commands down with it."""
        if self.crash != (crash := f"the analysis failed ({type(error).__name__}) and was started again"):
            log.error("The analysis failed.", exc_info=error)
        self.crash = crash
        with self._lock:
            self._renew()
        pause(RECOVERY_S)

    def _collect(self) -> None:
        """Hands what the analysis has learned to its owner. After a crash it may be past saying."""
        try:
            self._models.learn(self._appliance.analysis.learned())
        except Exception:
            log.exception("What the analysis has learned lately cannot be kept.")

    def _renew(self, change: Callable[[], None] = lambda: None) -> None:
        """The only way from one analysis to the next. `change` comes between them."""
        health, zones = self._appliance.health, self._scene.zones
        self._collect()
        change()
        self._appliance = Appliance(self._scene, self._models.knowledge, view=health.view)
        if health.unconfirmed and zones == self._scene.zones:
            self._appliance.health.distrust()

    @contextmanager
    def _between_frames(self) -> Iterator[None]:
        if not self._lock.acquire(timeout=PATIENCE_S):
            raise InputError("The loop does not answer. Try restart.")
        try:
            yield
        finally:
            self._lock.release()

    def use_scene(self, scene: SceneSettings) -> None:
        """Starts the analysis afresh, with any models that have been put on the disk meanwhile."""
        self._models.reload()
        self._start_afresh(lambda: setattr(self, "_scene", scene))

    def use_model(self, name: str, data: bytes | None) -> None:
        """None goes back to the shipped one. Raises InputError or OSError."""
        model = None if data is None else READERS[name](data)
        self._models.store(name, data)
        self._start_afresh(lambda: self._models.use(name, model))

    def _start_afresh(self, change: Callable[[], None]) -> None:
        with self._between_frames():
            self._publish([] if self._finished else self._appliance.finish())
            self.crash = None
            self._renew(change)

    def use_camera(self, settings: CameraSettings | None) -> None:
        self.close()
        with self._between_frames():
            self._renew()
            self._recorder, self._finished = Recorder(self._evidence, self._report), False
            self.camera = self._open_camera(settings) if settings else None

    def look(self) -> tuple[Frame | None, Seen | None]:
        """The newest frame, and what was seen in it if it was analysed."""
        with self._between_frames():
            scene = self._appliance.analysis.scene
            analysed = hasattr(scene, "sight") and scene.sight.frame is self.newest
            return self.newest, seen(scene) if analysed else None

    def relearn(self) -> None:
        with self._between_frames():
            self._appliance.analysis.relearn()
        with suppress(OSError):
            self.save_learned()

    def confirm_view(self) -> None:
        with self._between_frames():
            self._appliance.confirm_view()

    def save_view(self) -> None:
        self._views.save(self._appliance.health)

    def save_learned(self) -> None:
        with self._between_frames():
            self._collect()
        self._models.save()

    def close(self) -> None:
        with self._between_frames():
            camera, self.camera, self.newest = self.camera, None, None
            self._publish(self._finish() if camera else [])
        if camera:
            camera.close()
        self._recorder.close()
