"""Takes in what devices publish."""

import json
import sqlite3
import time

from pydantic_core import from_json

from edge.camera.health import HealthEvent
from edge.console.database import Fields
from edge.console.floor import Floor
from edge.console.history import NOTABLE, History
from edge.console.incidents import Incidents
from edge.console.sequences import Sequences, Stamp
from edge.console.table import ERRANDS, Doing, Round, Table
from edge.domains.desk.activities.events import ActivityEvent, AffordanceEvent, AnticipationEvent, SubActivityEvent
from edge.domains.desk.events import ObjectEvent, PlanEvent, SummaryEvent
from edge.events import Alert, NoticeEvent
from edge.link.events import ConfigEvent, DroppedEvent, Vitals, WarningEvent
from edge.link.evidence.recorder import EvidenceEvent
from edge.objects.cards.card import CardEvent
from edge.objects.chips.events import ChipsEvent

MAX_EVENT_BYTES = 64 << 10
LONGEST_PROOF_S = 3600
DOINGS: dict[str, type[Doing]] = {
    "sub_activity": SubActivityEvent,
    "affordance": AffordanceEvent,
    "activity": ActivityEvent,
    "anticipation": AnticipationEvent,
}


class Intake:
    """Every method raises ValueError for a message that makes no sense."""

    def __init__(
        self, db: sqlite3.Connection, floor: Floor, sequences: Sequences, incidents: Incidents, history: History
    ) -> None:
        self._db, self._floor, self._sequences = db, floor, sequences
        self._incidents, self._history = incidents, history

    def status(self, device: str, payload: bytes) -> None:
        online = payload == b"online"
        if payload and (table := self._floor.meet(device, alive=online)):
            self._floor.set_online(table, online)
            table.errands.update(ERRANDS)

    def event(self, device: str, payload: bytes) -> None:
        if len(payload) > MAX_EVENT_BYTES:
            raise ValueError(f"an event is over {MAX_EVENT_BYTES >> 10} kB")
        event = from_json(payload, allow_inf_nan=False)
        stamp, table = Stamp.model_validate(event), self._floor.meet(device, alive=True)
        assert table
        table.heard_at = time.monotonic()
        self._floor.set_online(table, True)
        arrival = self._sequences.arrive(device, stamp)
        if arrival in ("next", "after_gap") and stamp.boot != table.boot:
            table.boot = stamp.boot
            table.errands.update(ERRANDS)
            table.start_afresh()
        elif arrival == "after_gap":
            table.errands.update(ERRANDS)
            table.clear_felt()
        if stamp.type == "alert":
            table.errands.add("alerts")  # Which moves `caught_up` on, and is a second chance if the disk fails.
            self.alert(table, event)
        elif arrival != "duplicate":
            self._routine(table, stamp, event)

    def alert(self, table: Table, event: Fields) -> None:
        """For one that was published, or fetched again."""
        stamp, alert = Stamp.model_validate(event), Alert.model_validate(event)
        proof_s = min(max(alert.t - alert.at, 0), LONGEST_PROOF_S)
        happened = max(self._sequences.when(table.id, stamp) - proof_s, 0)
        if self._incidents.add_alert(table.id, stamp.model_dump() | alert.model_dump(mode="json"), happened):
            table.errands.add("evidence")
            table.counts["alerts"] += 1

    def _routine(self, table: Table, stamp: Stamp, event: Fields) -> None:
        match stamp.type:
            case "card":
                table.see_card(CardEvent.model_validate(event))
            case "chips":
                table.see_chips(ChipsEvent.model_validate(event))
            case "object":
                table.see_object(ObjectEvent.model_validate(event))
            case kind if kind in DOINGS:
                table.see_doing(DOINGS[kind].model_validate(event))
            case "plan":
                table.plan = PlanEvent.model_validate(event)
                self._floor.changed.add(table.id)
            case "evidence":
                self._evidence(table, EvidenceEvent.model_validate(event))
            case "heartbeat":
                table.see_vitals(Vitals.model_validate(event))
                self._floor.changed.add(table.id)
            case kind if kind == "round" or kind in NOTABLE:
                when = self._sequences.when(table.id, stamp)
                self._notable(table, event, when)
                self._history.add(table.id, event, when)
                self._floor.changed.add(table.id)

    def _notable(self, table: Table, event: Fields, when: float) -> None:
        match event["type"]:
            case "round":
                played = table.see_round(game := Round.model_validate(event), when)
                event |= game.model_dump()
                table.counts["rounds"] += 1
                self._history.count_round(table.id, played, table.seats, when)
            case "health":
                table.health = HealthEvent.model_validate(event).state
            case "warning":
                warning = WarningEvent.model_validate(event)
                table.warnings = {k: why for k, why in (table.warnings | {warning.about: warning.why}).items() if why}
            case "summary":
                SummaryEvent.model_validate(event)
            case "notice":
                self._incidents.add_trouble(table.id, "setup", NoticeEvent.model_validate(event).why, lasting=False)
            case "dropped" if count := DroppedEvent.model_validate(event).alerts:
                why = f"The device's outbox was full, and {count} alerts were given up."
                self._incidents.add_trouble(table.id, "dropped", why, lasting=False)
            case "config" if any(
                key.startswith(("scene.", "camera.")) for key in ConfigEvent.model_validate(event).changes
            ):
                table.errands.add("survey")
                table.start_afresh()

    def _evidence(self, table: Table, evidence: EvidenceEvent) -> None:
        """Keeps the hashes that were announced, to hold the copy against."""
        boot, _, seq = evidence.id.rpartition("-")
        query = "UPDATE incidents SET announced = ? WHERE device = ? AND boot = ? AND seq = ? AND copying"
        self._db.execute(query, (json.dumps(evidence.model_dump()), table.id, boot, seq))
        table.errands.add("evidence")
