"""The parts of a device, and how they follow its config."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Literal

from edge.config.schema import Config
from edge.config.store import ConfigStore
from edge.device.announcer import Announcer
from edge.device.model_store import ModelStore
from edge.device.view_store import ViewStore
from edge.device.watch import OpenCamera, Watch
from edge.envelope import Message
from edge.formats.stored_files import StoredFiles
from edge.link.connection import Broker
from edge.link.courier import Courier
from edge.link.evidence.store import EvidenceStore
from edge.link.inbox import Inbox
from edge.link.outbox import Outbox
from edge.link.serial_port import SerialPort
from edge.link.session import Post
from edge.link.settings import SerialSettings
from edge.link.time_floor import TimeFloor
from edge.link.topics import Topics
from edge.storage import remove_unfinished

MEGABYTE = 1_000_000
Ending = Literal["stop", "restart", "reset", "failure"]


def login(config: Config) -> object:
    """Everything that a connection to the broker depends on."""
    mqtt = config.mqtt
    return mqtt and (config.device.id, mqtt.model_dump(exclude={"heartbeat_s", "home_assistant", "allow_cleartext"}))


def discoverable(config: Config) -> bool:
    return bool(config.mqtt and config.mqtt.home_assistant)


class Parts:
    def __init__(
        self,
        store: ConfigStore,
        show: Callable[[Message], None],
        serial: SerialSettings | None,
        open_camera: OpenCamera | None,
        gadget: SerialSettings | None,
    ) -> None:
        """`serial` and `gadget` are the ports to use while the config names none."""
        self.store = store
        self.config = config = store.current.config
        """What the parts are now set to."""
        self.ending: Ending | None = None
        self.lock = threading.RLock()
        """Held while the config, or the models on disk, are being changed."""
        self.folder = config.device.state_dir
        self.files = StoredFiles()
        """All in the state folder but the models."""
        self.outbox = Outbox(self.folder / "outbox.db", int(config.outbox.quota_mb * MEGABYTE), self.files)
        with suppress(OSError):
            remove_unfinished(self.folder)
            remove_unfinished(self.folder / "models")
        self.floor = TimeFloor(self.folder / "clock.json", self.files)
        self.models = ModelStore(self.folder / "models")
        self.inbox = Inbox()
        self.courier = Courier(self.outbox, self.inbox.offer)
        self.announcer = Announcer(config.device.id, self.outbox, self.courier.wake, show)
        self.evidence = EvidenceStore(self.folder / "evidence", config.evidence, self.files)
        views = ViewStore(self.folder, self.files)
        self.watch = Watch(config.scene, self.models, views, self.evidence, self.announcer.announce, open_camera)
        self.serial, self.gadget = self.ports = SerialPort(), SerialPort()
        """A board answers on its USB device port too, unless the config names a port."""
        self._spare_gadget = gadget
        self._spare_serial = serial
        self._use_settings(config)
        self._use_broker(config)
        self.follow_config()

    @property
    def topics(self) -> Topics:
        return Topics(self.config.device.id)

    def follow_config(self) -> None:
        """Sets the parts to the store's current config, disturbing only those that it changes."""
        with self.lock:
            if self.ending:
                return
            old, new = self.config, self.store.current.config
            if discoverable(old) and not (discoverable(new) and old.device.id == new.device.id):
                self.leave_home_assistant()
            self._use_settings(new)
            if login(old) != login(new):
                self._use_broker(new)
            self._use_eyes(old, new)
            self.config = new

    def notify(self, news: str) -> None:
        for port in self.ports:
            port.notify(news)

    def leave_home_assistant(self) -> None:
        self.courier.post(Post(self.topics.discovery, b"", retain=True))

    def _use_settings(self, config: Config) -> None:
        self.announcer.stamper.device, self.announcer.has_broker = config.device.id, bool(config.mqtt)
        self.outbox.quota = int(config.outbox.quota_mb * MEGABYTE)
        self.evidence.settings = config.evidence
        self.serial.settings = config.serial or self._spare_serial
        self.gadget.settings = None if config.serial else self._spare_gadget

    def _use_broker(self, config: Config) -> None:
        mqtt = config.mqtt
        self.courier.use(Broker.of(mqtt, config.device.id, self.store.folder, self.floor) if mqtt else None)

    def _use_eyes(self, old: Config, new: Config) -> None:
        if old.scene != new.scene:
            self.watch.use_scene(new.scene)
        wanted = self.store.mode != "safe"
        if wanted != bool(self.watch.camera) or old.camera != new.camera:
            self.watch.use_camera(new.camera if wanted else None)
