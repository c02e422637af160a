"""Action events as a plan sees them: in the order they were done, each putdown with where its object came from."""

from collections.abc import Callable, Sequence
from math import dist
from typing import NamedTuple

import cv2

from edge.domains.desk.catalogue import Known
from edge.domains.desk.looks import Colour
from edge.geometry import Point
from edge.scene.events import ActionEvent, ContactEvent
from edge.scene.zones import Zone

HOLD_S = 1.5
"""An action is told when its place is uncovered, so a later one can be told first."""
UNSEEN_CARRY_S = 2.5
"""A putdown by another hand is the end of the same move only this soon after the pickup."""
PUT_BACK = 0.03
SLACK_S = 0.7
MAX_LIFTED = 32


class Spot(NamedTuple):
    point: Point
    zones: tuple[str, ...] = ()
    """The names of those that hold it, the smallest first."""


class Deed(NamedTuple):
    do: str
    """An action's name; `move` for a putdown whose pickup was seen, and `return` if that was in the same place."""
    at: float
    object: str
    spot: Spot
    source: Spot | None = None
    kind: str | None = None
    colour: Colour | None = None
    declared: bool = False


Wording = Callable[[Deed], Deed]
"""Gives a deed without the class or colour that may not be put into words."""


class Touch(NamedTuple):
    """A contact, which may have been a press or a gesture that was not recognised."""

    deed: Deed
    end: float

    def is_part_of(self, deed: Deed) -> bool:
        return deed.object == self.deed.object and self.deed.at - SLACK_S < deed.at < self.end + SLACK_S


class Deeds:
    def __init__(self, zones: Sequence[Zone], known: Callable[[str], Known | None]) -> None:
        outlines = [(zone.label.casefold(), zone.pixels(1, 1)) for zone in zones]
        self._zones, self._known = sorted(outlines, key=lambda zone: cv2.contourArea(zone[1])), known
        self._held: list[ActionEvent] = []
        self._lifted: dict[str, ActionEvent] = {}

    def step(self, t: float, actions: Sequence[ActionEvent]) -> list[Deed]:
        self._held += actions
        if not self._held or t - self._held[0].t < HOLD_S:
            return []
        due = max(action.start for action in self._held if t - action.t >= HOLD_S)
        ready = [action for action in self._held if action.start <= due]
        self._held = [action for action in self._held if action.start > due]
        return self._deeds(ready)

    def finish(self) -> list[Deed]:
        held, self._held = self._held, []
        return self._deeds(held)

    def touch(self, contact: ContactEvent) -> Touch | None:
        known = self._known(contact.object)
        if known is None:
            return None
        spot, declared = self._spot(known.box.centre), known.origin == "zone"
        deed = Deed("touch", contact.start, contact.object.casefold(), spot, None, known.opinion.kind, None, declared)
        return Touch(deed, contact.end)

    def _deeds(self, actions: list[ActionEvent]) -> list[Deed]:
        deeds = (self._deed(action) for action in sorted(actions, key=lambda action: action.start))
        return [deed for deed in deeds if deed.do != "press" or deed.declared]  # a loose thing is only steadied

    def _deed(self, action: ActionEvent) -> Deed:
        name = action.object or ""
        deed = Deed(action.name.casefold(), action.start, name.casefold(), self._spot((action.x, action.y)))
        if known := self._known(name):
            colour = known.evidence.look.colour if known.evidence.look else None
            deed = deed._replace(kind=known.opinion.kind, colour=colour, declared=known.origin == "zone")
            if action.name not in ("pickup", "putdown"):
                deed = deed._replace(spot=deed.spot._replace(point=known.box.centre))
        if action.name == "pickup":
            self._lifted = dict([*self._lifted.items(), (name, action)][-MAX_LIFTED:])
        pickup = self._lifted.pop(name, None) if action.name == "putdown" else None
        if pickup and (pickup.hand == action.hand or action.start - pickup.end < UNSEEN_CARRY_S):
            source = self._spot((pickup.x, pickup.y))
            return deed._replace(
                do="move" if dist(source.point, deed.spot.point) > PUT_BACK else "return", source=source
            )
        return deed

    def _spot(self, point: Point) -> Spot:
        return Spot(
            point, tuple(name for name, outline in self._zones if cv2.pointPolygonTest(outline, point, False) >= 0)
        )
