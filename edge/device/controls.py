"""What each command does."""

import base64
import json
import time
from functools import singledispatchmethod
from importlib.metadata import version

import cv2
import numpy as np

from edge.boards.profile import this_board
from edge.camera.settings import source_name
from edge.config import edits
from edge.device import checks
from edge.device.changes import Changes
from edge.device.parts import Ending, Parts, discoverable
from edge.device.upkeep import Upkeep
from edge.domains.blackjack.unzoned import DRAW_ZONES
from edge.errors import InputError
from edge.knowledge import READERS
from edge.link import commands
from edge.link.dispatcher import Reply
from edge.link.events import Origin
from edge.link.evidence.recorder import jpeg


class Controls:
    def __init__(self, parts: Parts, changes: Changes, upkeep: Upkeep) -> None:
        self._parts, self._changes, self._upkeep = parts, changes, upkeep
        self._started = time.monotonic()
        self._asked_to_end: Ending | None = None

    def run(self, command: commands.Command, origin: Origin) -> Reply:
        if not command.changes:
            return self._do(command, origin)
        with self._parts.lock:
            if self._asked_to_end or self._parts.ending:
                raise InputError("The device is stopping.")
            return self._do(command, origin)

    def follow_up(self) -> None:
        self._parts.ending = self._parts.ending or self._asked_to_end
        if self._parts.config is not self._parts.store.current.config:
            self._parts.follow_config()

    @singledispatchmethod
    def _do(self, command: commands.Command, origin: Origin) -> Reply:
        raise NotImplementedError(command.command)

    @_do.register
    def _help(self, command: commands.Help, origin: Origin) -> Reply:
        return {"commands": commands.summaries()}

    @_do.register
    def _status(self, command: commands.Status, origin: Origin) -> Reply:
        parts, last = self._parts, self._changes.last
        return {
            "device": parts.config.device.id,
            "boot": parts.announcer.stamper.boot,
            "version": version("catwalk-edge"),
            "uptime_s": round(time.monotonic() - self._started),
            "domain": parts.config.scene.domain,
            "frames": parts.watch.frames,
            **self._upkeep.gauges.read().model_dump(),
            "camera": self._camera_status(),
            "broker": self._broker_status(),
            "serial": parts.serial.settings and {"port": parts.serial.settings.port, "error": parts.serial.fault},
            "config": {
                "mode": parts.store.mode,
                "last_change": last and last.model_dump(exclude={"type", "t"}),
                "trials": self._changes.trials,
            },
            "models": {name: "own" if name in parts.models.installed() else "shipped" for name in READERS},
            "warnings": self._upkeep.warnings,
        }

    def _camera_status(self) -> Reply:
        camera, frame = self._parts.watch.camera, self._parts.watch.newest
        return {
            "source": source_name(self._parts.config.camera.source),
            "size": frame and [frame.width, frame.height],
            "error": camera and camera.error,
        }

    def _broker_status(self) -> Reply | None:
        parts = self._parts
        if not parts.config.mqtt:
            return None
        return {
            "url": parts.config.mqtt.url,
            "connected": parts.courier.state.session is not None,
            "error": parts.courier.fault,
            "alerts_waiting": parts.outbox.depth.alerts,
            "commands_dropped": parts.inbox.dropped,
        }

    @_do.register
    def _doctor(self, command: commands.Doctor, origin: Origin) -> Reply:
        parts, board = self._parts, this_board()
        camera, mqtt = parts.watch.camera, parts.config.mqtt
        wanted_fps = min(parts.config.camera.fps, camera.fps if camera else 0)
        link = (
            parts.courier.rivals.warning
            or parts.courier.fault
            or (None if parts.courier.state.session else "connecting")
        )
        findings = {
            "board": checks.board(board),
            **checks.picture(
                parts.watch.newest, camera.error if camera else None, self._upkeep.gauges.fps(), wanted_fps
            ),
            "serial": checks.serial({port.settings.port: port.fault for port in parts.ports if port.settings}, board),
            "broker": checks.broker(mqtt.url if mqtt else None, link),
            "clock": checks.clock(),
            "disk": checks.disk(parts.folder),
        }
        if parts.config.scene.awaits_zones:
            findings["zones"] = checks.Finding(found="none yet, so no game is watched", fix=DRAW_ZONES)
        healthy = not any(finding.fix for finding in findings.values())
        return {"healthy": healthy, "checks": {name: finding.model_dump() for name, finding in findings.items()}}

    @_do.register
    def _get(self, command: commands.Get, origin: Origin) -> Reply:
        table, key = edits.shown(self._parts.store.current.config), command.key.lower()
        if key and edits.annotation_of(key) is None:
            edits.edit("", {key: None})  # Raises, with the likely meaning.
        return {"key": key, "value": edits.look_up(table, key)} if key else {"config": table}

    @_do.register
    def _set(self, command: commands.Set, origin: Origin) -> Reply:
        if command.toml is not None:
            return self._changes.set_text(command.toml, origin, partial=command.partial)
        return self._changes.set_values(command.values or {}, origin)

    @_do.register
    def _zones(self, command: commands.Zones, origin: Origin) -> Reply:
        if command.zones is None:
            return {"zones": edits.shown(self._parts.store.current.config)["scene"]["zones"]}
        return self._changes.set_values({"scene.zones": command.zones}, origin)

    @_do.register
    def _confirm(self, command: commands.Confirm, origin: Origin) -> Reply:
        self._parts.watch.confirm_view()
        return {}

    @_do.register
    def _snapshot(self, command: commands.Snapshot, origin: Origin) -> Reply:
        frame, seen = self._parts.watch.look()
        if not frame:
            raise InputError("There is no picture yet. See status.")
        scale = min(command.width / max(frame.width, frame.height), 1)
        size = max(round(frame.width * scale), 1), max(round(frame.height * scale), 1)
        y, u, v = (
            np.asarray(cv2.resize(plane, size, interpolation=cv2.INTER_AREA), np.uint8)
            for plane in (frame.y, frame.u, frame.v)
        )
        picture = jpeg(frame.showing(y, u, v))
        age = round(max(self._parts.watch.now() - frame.t, 0), 1)
        data = base64.b64encode(picture).decode()
        return {"width": size[0], "height": size[1], "age_s": age, "seen": seen, "data": data}

    @_do.register
    def _relearn(self, command: commands.Relearn, origin: Origin) -> Reply:
        self._parts.watch.relearn()
        return {}

    @_do.register
    def _install(self, command: commands.Install, origin: Origin) -> Reply:
        self._parts.watch.use_model(_model_name(command.name), command.data)
        return {}

    @_do.register
    def _uninstall(self, command: commands.Uninstall, origin: Origin) -> Reply:
        self._parts.watch.use_model(_model_name(command.name), None)
        return {}

    @_do.register
    def _resend(self, command: commands.Resend, origin: Origin) -> Reply:
        entries = self._parts.outbox.alerts_after(command.boot, command.seq, command.limit + 1)
        alerts = [json.loads(entry.payload) for entry in entries[: command.limit]]
        return {"alerts": alerts, "more": len(entries) > command.limit}

    @_do.register
    def _evidence(self, command: commands.Evidence, origin: Origin) -> Reply:
        everything = self._parts.evidence.list()[::-1]
        page = everything[command.skip : command.skip + command.limit]
        return {"evidence": [item.model_dump(mode="json") for item in page], "total": len(everything)}

    @_do.register
    def _fetch(self, command: commands.Fetch, origin: Origin) -> Reply:
        if command.name is None:
            for item in self._parts.evidence.list():
                if item.id == command.evidence:
                    return {"evidence": item.model_dump(mode="json")}
            raise InputError("There is no such evidence. The command evidence lists what there is.")
        data = self._parts.evidence.read(command.evidence, command.name, command.offset, command.size)
        return {"offset": command.offset, "size": len(data), "data": base64.b64encode(data).decode()}

    @_do.register
    def _copied(self, command: commands.Copied, origin: Origin) -> Reply:
        self._parts.evidence.mark_copied(command.evidence)
        return {}

    @_do.register
    def _restart(self, command: commands.Restart, origin: Origin) -> Reply:
        self._asked_to_end = "restart"
        return {}

    @_do.register
    def _factory_reset(self, command: commands.FactoryReset, origin: Origin) -> Reply:
        parts = self._parts
        if command.confirm != parts.config.device.id:
            raise InputError(
                f"This erases the config, the evidence and {parts.outbox.depth.alerts} undelivered alerts. "
                f"To go on, confirm with the device's id: factory-reset {parts.config.device.id}"
            )
        self._changes.prepare_reset(origin)
        if discoverable(parts.config):
            parts.leave_home_assistant()
        self._asked_to_end = "reset"
        return {}


def _model_name(name: str) -> str:
    if name not in READERS:
        raise InputError(f"name: should be one of {', '.join(READERS)}.")
    return name
