"""Hand signals: a player's `hit` and `stand`, and a dealer's `clear_hands`. training/signals.py makes the models."""

from collections.abc import Iterable
from functools import cache
from importlib.resources import files

from edge.extraction.sight import Hand
from edge.objects.actions.library import Library, parse_library
from edge.objects.actions.tracker import ActionTracker, Match

FILE = "signals.json"
HALVES = ("clear_right", "clear_left")
"""One hand's part in clearing is like much else that a dealer does. Both at once are not."""
STILL = 0.12
"""In palm radii. Finer than usual, because a tap for a card hardly moves the palm."""
IN_STEP = 0.3
"""Seconds by which the two halves may differ at each end."""


@cache
def shipped_signals() -> Library:
    return parse_library((files(__package__) / FILE).read_bytes())


class Signals:
    def __init__(self, library: Library | None = None) -> None:
        self._tracker = ActionTracker(library or shipped_signals(), STILL)
        self._halves: dict[str, Match] = {}

    def step(self, t: float, hands: Iterable[Hand]) -> list[Match]:
        return self._paired(self._tracker.step(t, hands, {}))

    def finish(self) -> list[Match]:
        return self._paired(self._tracker.finish())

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
