"""Gathers hands and moves into a history for each person, and slides a window along it."""

from collections import deque
from collections.abc import Iterable, Sequence
from math import dist

from edge.domains.desk.activities.history import History
from edge.domains.desk.activities.tracks import RATE, STRIDE, Tracks
from edge.events import Event
from edge.extraction.sight import Hand
from edge.geometry import Box
from edge.objects.person import SPAN_RADII
from edge.scene.events import ActionEvent
from edge.scene.scene import Scene

MAX_PEOPLE = 4
LINGER = 3 * RATE
"""Windows are still made for this long after the hands have gone, since a putdown is seen only then."""
PAUSE = 5 * RATE
"""After this long with no hand in view, the person's history is over."""


class Windows:
    def __init__(self) -> None:
        self._due: dict[History, int] = {}
        self._places: deque[Box] = deque(maxlen=16)
        self._step = -1

    def see(self, scene: Scene, events: Sequence[Event]) -> None:
        sight = scene.sight
        if events or sight.displacements:
            self._note_moves(scene, events)
        if (self._due or sight.hands) and (step := int(sight.frame.t * RATE + 0.1)) > self._step:
            self._step = step
            self._see_hands(scene, step)

    def next_due(self, scene: Scene) -> tuple[History, Tracks] | None:
        """People take turns."""
        for history, due in self._due.items():
            if self._step >= due:
                return self._window(scene, history, last=self._step - max(history.seen) >= PAUSE)
        return None

    def finish(self, scene: Scene, events: Sequence[Event]) -> list[tuple[History, Tracks]]:
        self._note_moves(scene, events)
        self._step = -1
        return [self._window(scene, history, last=True) for history in list(self._due)]

    def _window(self, scene: Scene, history: History, last: bool) -> tuple[History, Tracks]:
        seen = max(history.seen)
        del self._due[history]
        if not last:
            self._due[history] = self._step + STRIDE if self._step - seen < LINGER else seen + PAUSE
        return history, history.tracks(scene.sight.frame.box, scene.inventory, last)

    def _see_hands(self, scene: Scene, step: int) -> None:
        owned: dict[History, list[Hand]] = {history: [] for history in self._due}
        for hand in scene.sight.hands:
            if history := self._owner(scene, step, hand):
                owned.setdefault(history, []).append(hand)
        for history, hands in owned.items():
            history.see(step, hands)
            if hands and self._due[history] > step + STRIDE:
                self._due[history] = step + STRIDE

    def _owner(self, scene: Scene, step: int, hand: Hand) -> History | None:
        """Goes by place, since one stray sight of a hand is enough for the scene to count another person."""
        for history in self._due:
            if history.has(hand.id):
                return history
        nearest = min(self._due, key=lambda history: dist(history.place, hand.entry), default=None)
        if nearest and dist(nearest.place, hand.entry) <= SPAN_RADII * nearest.radius:
            return nearest
        if len(self._due) == MAX_PEOPLE:
            return None
        person = scene.person(hand.id)
        history = History(step, hand, person.id if person else None)
        self._due[history] = step + STRIDE
        return history

    def _note_moves(self, scene: Scene, events: Sequence[Event]) -> None:
        self._places += (place.box for place in scene.sight.displacements)
        for event in events:
            if type(event) is ActionEvent and event.name in ("pickup", "putdown") and self._places:
                self._note_move(event, scene.sight.frame.box)

    def _note_move(self, move: ActionEvent, picture: Box) -> None:
        centre, step = (move.x * picture.width, move.y * picture.height), round((move.start + move.end) / 2 * RATE)
        box = min(reversed(self._places), key=lambda box: dist(box.centre, centre))
        for history in self._due:
            if move.object and move.hand is not None and history.has(move.hand):
                (history.pick_up if move.name == "pickup" else history.put_down)(move.object, step, box, move.hand)


def collect(seen: Iterable[tuple[Scene, Sequence[Event]]]) -> list[list[Tracks]]:
    """The windows of a whole clip, a list for each history."""
    windows, found, scene = Windows(), dict[History, list[Tracks]](), None
    for scene, events in seen:
        windows.see(scene, events)
        if window := windows.next_due(scene):
            found.setdefault(window[0], []).append(window[1])
    for history, tracks in windows.finish(scene, ()) if scene else ():
        found.setdefault(history, []).append(tracks)
    return list(found.values())
