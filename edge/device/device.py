"""A whole device, from start to a clean end."""

import logging
from collections.abc import Callable

from pydantic_core import to_json

from edge.config.edits import is_public, is_text
from edge.config.store import ConfigStore
from edge.device.changes import Changes
from edge.device.controls import Controls
from edge.device.parts import Ending, Parts
from edge.device.upkeep import Upkeep
from edge.device.view_store import VIEW
from edge.device.watch import OpenCamera
from edge.envelope import Message
from edge.formats.stored_files import erase
from edge.link.alert_journal import JOURNAL
from edge.link.dispatcher import Dispatcher, Reply, failure
from edge.link.events import DroppedEvent
from edge.link.repeats import Repeats
from edge.link.session import Post
from edge.link.settings import SerialSettings

REPLY_PATIENCE_S = 5.0
REPEATS = "commands.json"
TOO_LARGE = "The reply is over the broker's packet size. Ask for less, or raise that limit."

log = logging.getLogger(__name__)


class Device:
    def __init__(
        self,
        store: ConfigStore,
        show: Callable[[Message], None],
        serial: SerialSettings | None = None,
        open_camera: OpenCamera | None = None,
        gadget: SerialSettings | None = None,
    ) -> None:
        """Opens the camera, the broker and the port. `show` gets every event, on a thread of its own."""
        self.parts = parts = Parts(store, show, serial, open_camera, gadget)
        changes = Changes(parts)
        repeats = Repeats(parts.folder / REPEATS, parts.files)
        self._upkeep = Upkeep(parts, changes, repeats)
        controls = Controls(parts, changes, self._upkeep)
        self.dispatcher = Dispatcher(controls.run, controls.follow_up, repeats)
        parts.inbox.start(self._obey)
        for port in parts.ports:
            port.start(self.dispatcher, is_text, is_public)

    def _obey(self, request: bytes, retained: bool) -> None:
        self.dispatcher.handle(request, "mqtt", self._reply, retained=retained)

    def _reply(self, reply: Reply) -> None:
        post, session = Post(self.parts.topics.reply, to_json(reply)), self.parts.courier.state.session
        if session and not session.fits(post):
            post = post._replace(payload=to_json(failure(TOO_LARGE, reply["id"])))
        self.parts.courier.post(post, REPLY_PATIENCE_S)

    def end(self, ending: Ending) -> None:
        self.parts.ending = self.parts.ending or ending

    def run(self, until: Callable[[], bool]) -> Ending:
        """The loop. Returns when everything is closed."""
        parts = self.parts
        while not parts.ending:
            parts.watch.turn()
            if (camera := parts.watch.camera) and camera.stuck:
                log.error("The camera's driver hangs, so the program starts again.")
                self.end("restart")
            if until():
                self.end("stop")
        alerts_lost = self._close()
        if parts.ending == "reset":
            self._erase()
        return "failure" if alerts_lost and parts.ending == "stop" else parts.ending

    def _close(self) -> int:
        """Returns how many alerts end with the process."""
        parts, t = self.parts, self.parts.watch.now()
        self._upkeep.close()
        try:
            parts.watch.close()
        except Exception:
            log.exception("The analysis failed as it ended.")
        parts.announcer.stop_storing()
        parts.courier.close()
        loss = parts.outbox.close()
        if lost := loss.events or loss.alerts:
            log.error(
                "Lost, since the disk cannot be written: %d alerts and %d other events.", loss.alerts, loss.events
            )
        unrecorded = lost and not loss.recorded
        parts.announcer.close(DroppedEvent(t=t, events=loss.events, alerts=loss.alerts) if unrecorded else None)
        self._upkeep.save_all()
        for port in parts.ports:
            port.close()
        return loss.alerts

    def _erase(self) -> None:
        """The config goes last: after a power cut the device can still be reached, and reset again."""
        parts = self.parts
        try:
            parts.evidence.clear()
            parts.models.erase()
            for file in (*parts.folder.glob("outbox.db*"), *parts.folder.glob(f"{JOURNAL}*")):
                file.unlink(missing_ok=True)
            for name in (VIEW, REPEATS):
                erase(parts.folder / name)
            parts.store.keep()
            parts.store.forget_the_past()
        except OSError as error:
            log.error("The factory reset failed: %s.", error)
