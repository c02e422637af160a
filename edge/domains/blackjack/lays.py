"""Watches the dealer's hand for cards being laid. It needs no card to be read, so it is a check on the reader."""

from collections import deque
from collections.abc import Sequence

from edge.domains.blackjack.arms import Arms
from edge.domains.blackjack.layout import Layout
from edge.domains.blackjack.table_events import TableEvent, ramp
from edge.extraction.sight import Change
from edge.geometry import Point
from native.trails import Stop

WITHIN_PALMS = 2.2
LEAST_AREA = 0.3
"""In squares of a card's width."""
LEAST_CONTRAST = -2
APART_SECONDS = 0.55
"""Stops that are closer than this are one move."""
UNLAID_SECONDS = 0.3


class Lays:
    def __init__(self, layout: Layout, arms: Arms) -> None:
        self._layout, self._arms = layout, arms
        self._told: deque[TableEvent] = deque(maxlen=8)
        self._claimed: deque[Stop] = deque(maxlen=8)

    def step(self, changes: Sequence[Change], card_width: float, t: float) -> list[TableEvent]:
        """Where the dealer's hand has left something about as large as a card."""
        lays = []
        for change in changes:
            if change.box.area < LEAST_AREA * card_width**2 or change.contrast < LEAST_CONTRAST:
                continue
            away, stop = self._arms.dealer_at(centre := change.box.centre, t, WITHIN_PALMS)
            if stop and stop.end >= change.since:
                seat = self._layout.seat_of_card(centre, card_width / 2)
                if seat is not None:
                    lays += self._tell(seat, stop, 0.5 + 0.4 * ramp(away, WITHIN_PALMS, 1))
        return lays

    def is_unclaimed(self, place: Point, seen: float) -> bool:
        return self._unclaimed(place, seen) is not None

    def claim(self, seat: int, place: Point, seen: float) -> tuple[float, list[TableEvent]]:
        """When the card first seen at `seen` was laid, with the lay if it is yet to be told."""
        stop = self._unclaimed(place, seen)
        if stop is None:
            return seen - UNLAID_SECONDS, []
        self._claimed.append(stop)
        told = self._same_move(seat, stop)
        return (told.at, []) if told else (stop.at, self._tell(seat, stop, 0.9))

    def _unclaimed(self, place: Point, seen: float) -> Stop | None:
        _, stop = self._arms.dealer_at(place, seen, WITHIN_PALMS)
        return None if stop is None or any(abs(stop.at - other.at) < APART_SECONDS for other in self._claimed) else stop

    def _same_move(self, seat: int, stop: Stop) -> TableEvent | None:
        return next((lay for lay in self._told if lay.seat == seat and abs(lay.at - stop.at) < APART_SECONDS), None)

    def _tell(self, seat: int, stop: Stop, confidence: float) -> list[TableEvent]:
        if self._same_move(seat, stop):
            return []
        self._told.append(TableEvent("lay", stop.at, seat=seat, confidence=confidence))
        return [self._told[-1]]
