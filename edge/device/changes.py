"""A change of config, from the command to the audit trail, with a trial if it could cut something off."""

import secrets
import time
import tomllib
from dataclasses import dataclass

import tomlkit

from edge.config import edits
from edge.config.guards import guard
from edge.config.masks import behind_masks
from edge.config.partial import left_out
from edge.config.schema import VERSION, Config
from edge.config.store import Version
from edge.device.parts import Parts, login
from edge.link.dispatcher import BusyError, Reply
from edge.link.events import ConfigEvent, Origin, Outcome

TRIAL_S = 30
FAILING_S = 5
"""A trial ends this early when the broker or the camera is known to be failing."""
TRIALS_SHOWN = 8


@dataclass(frozen=True)
class Trial:
    id: str
    broker: bool
    camera: bool
    started: float


class Changes:
    def __init__(self, parts: Parts) -> None:
        self.last: ConfigEvent | None = None
        self.trials: list[Reply] = []
        """The latest, so that whoever made a change can tell its outcome from that of another's."""
        self._parts, self._store = parts, parts.store
        self._trial: Trial | None = None
        if interrupted := self._store.interrupted:
            self._audit("rolled_back", self._store.saved.config, interrupted, why="the device stopped during the trial")

    def set_values(self, values: edits.Table, origin: Origin) -> Reply:
        text, config = self._store.current
        assigned = edits.assignments(values, config)
        return self._propose(self._store.check(edits.edit(text, assigned)), set(assigned), origin)

    def set_text(self, text: str, origin: Origin, *, partial: bool = False) -> Reply:
        sent, stored = self._store.check(text), self._store.current
        kept = behind_masks(sent.config, *stored)
        given = set(edits.dotted(table := tomllib.loads(sent.text))) - set(kept)
        if partial:
            kept |= left_out(table, tomllib.loads(stored.text))
        return self._propose(self._store.complete(self._store.check(edits.edit(sent.text, kept))), given, origin)

    def prepare_reset(self, origin: Origin) -> None:
        """The blank config waits as a trial, to be kept once all else is erased."""
        table = tomllib.loads(self._store.saved.text)
        kept = {"serial": table.get("serial"), "device.state_dir": edits.look_up(table, "device.state_dir")}
        blank = self._store.check(edits.edit(tomlkit.dumps({"version": VERSION}), kept))
        self._store.begin(blank)
        self._trial = None
        self._audit("reset", blank.config, blank.config, by=origin)

    def _propose(self, version: Version, given: set[str], origin: Origin) -> Reply:
        old, new = self._store.current.config, version.config
        guard(old, new, given, remote=origin == "mqtt")
        if version.text == self._store.current.text and self._store.mode == "normal":
            return self._on_trial(self._trial, {}) if self._trial else {"outcome": "unchanged"}
        trial = self._trial_for(old, new, origin)
        self._store.begin(self._store.check_certificates(version))
        if trial:
            self._trial = trial
            self._note(trial, "trial")
            return self._on_trial(trial, self._audit("trial", old, new, by=origin).changes)
        overtaken, self._trial = self._trial, None
        self._keep_at_once()
        if overtaken:
            self._note(overtaken, "kept")
        return {"outcome": "applied", "changes": self._audit("applied", old, new, by=origin).changes}

    def _on_trial(self, trial: Trial, changes: edits.Table) -> Reply:
        note = f"It is rolled back unless it works within {TRIAL_S} s. See status."
        return {"outcome": "trial", "changes": changes, "trial": trial.id, "note": note}

    def _note(self, trial: Trial, outcome: Outcome, why: str | None = None) -> None:
        others = [other for other in self.trials if other["id"] != trial.id]
        self.trials = [*others, {"id": trial.id, "outcome": outcome, "why": why}][-TRIALS_SHOWN:]

    def _trial_for(self, old: Config, new: Config, origin: Origin) -> Trial | None:
        """What does not work now cannot be cut off."""
        open_trial, camera = self._trial, self._parts.watch.camera
        new_login, new_camera = login(old) != login(new), old.camera != new.camera
        if open_trial and not (new_login or new_camera):
            raise BusyError("The last change is still on trial. Wait a few seconds; status shows how it ends.")
        broker = bool(new.mqtt) and new_login and (origin == "mqtt" or self._parts.courier.delivering)
        eyes = new_camera and bool(camera and camera.frames and not camera.error)
        if open_trial:
            broker, eyes = broker or (open_trial.broker and bool(new.mqtt)), eyes or open_trial.camera
        name = open_trial.id if open_trial else secrets.token_hex(4)  # Changes that overlap stand or fall together.
        return Trial(name, broker, eyes, time.monotonic()) if broker or eyes else None

    def _keep_at_once(self) -> None:
        try:
            self._store.keep()
        except OSError:
            self._store.roll_back()
            raise

    def review(self) -> None:
        """Ends the trial if its outcome is known. Call it a few times a second, with the parts' lock held."""
        trial = self._trial
        if not trial or self._parts.config is not self._store.current.config:
            return
        waiting_for, fault = self._progress(trial)
        elapsed = time.monotonic() - trial.started
        if not waiting_for:
            self._conclude(trial, None)
        elif elapsed > (FAILING_S if fault else TRIAL_S):
            self._conclude(trial, fault or f"nothing came from the {waiting_for} in {TRIAL_S} s")

    def _progress(self, trial: Trial) -> tuple[str | None, str | None]:
        camera, courier = self._parts.watch.camera, self._parts.courier
        if trial.camera and camera and not camera.frames:
            return "camera", camera.error
        if trial.broker and not courier.delivering:
            return "broker", courier.fault
        return None, None

    def _conclude(self, trial: Trial, fault: str | None) -> None:
        old, new, self._trial = self._store.saved.config, self._store.current.config, None
        try:
            self._store.roll_back() if fault else self._keep_at_once()
        except OSError as error:
            fault = f"the config file cannot be written: {error.strerror}"
        self._parts.follow_config()
        event = self._audit("rolled_back" if fault else "kept", old, new, why=fault)
        self._note(trial, event.outcome, fault)
        self._parts.notify(f"Config {event.describe()}")

    def _audit(
        self, outcome: Outcome, old: Config, new: Config, by: Origin | None = None, why: str | None = None
    ) -> ConfigEvent:
        self._parts.announcer.has_broker |= bool(new.mqtt)
        self.last = ConfigEvent(
            t=self._parts.watch.now(), outcome=outcome, by=by, changes=edits.differences(old, new), why=why
        )
        self._parts.announcer.announce(self.last)
        return self.last
