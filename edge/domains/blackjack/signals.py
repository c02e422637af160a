"""Hand signals: a player's `hit` and `stand`, and a dealer's `clear_hands`. training/signals.py makes the models."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from edge.extraction.sight import Hand
from edge.objects.actions.library import Library, parse_library
from edge.objects.actions.tracker import ActionTracker, Match
from edge.objects.article import Pose

FILE = "signals.json"
HALVES = ("clear_right", "clear_left")
"""One hand's part in clearing is like much else that a dealer does. Both at once are not."""
STILL = 0.12
"""In palm radii. Finer than usual, because a tap for a card hardly moves the palm."""
NO_POSES: dict[int, Pose] = {}
IN_STEP = 0.3
"""Seconds by which the two halves may differ at each end."""


@cache
def shipped_signals() -> Library:
    return parse_library((files(__package__) / FILE).read_bytes())


class Signals:
    def __init__(self, library: Library | None = None) -> None:
        library = library or shipped_signals()
        self._in_play = ActionTracker(library.without(HALVES), STILL)
        self._between = ActionTracker(library, STILL)
        self._halves: dict[str, Match] = {}

    def step(self, t: float, hands: Sequence[Hand], cards_out: bool) -> list[Match]:
        """Hands are cleared only while no cards are out. Every plain reach is like a half, so that saves much work."""
        busy, idle = (self._in_play, self._between) if cards_out else (self._between, self._in_play)
        matches = idle.step(t, (), NO_POSES) + busy.step(t, hands, NO_POSES)
        return self._paired(matches) if matches else matches

    def _paired(self, matches: list[Match]) -> list[Match]:
        signals = []
        for match in matches:
            if match.name not in HALVES:
                signals.append(match)
                continue
            self._halves[match.name] = match
            if len(self._halves) == 2 and _together(*self._halves.values()):
                signals.append(match._replace(name="clear_hands"))
                self._halves.clear()
        return signals


def _together(one: Match, other: Match) -> bool:
    return one.hand != other.hand and abs(one.start - other.start) < IN_STEP and abs(one.end - other.end) < IN_STEP
