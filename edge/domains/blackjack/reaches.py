"""Watches players' hands beyond the betting spots: at the cards, on the insurance line and in the tray."""

from collections import deque
from collections.abc import Iterator, Sequence
from math import dist

from edge.domains.blackjack.layout import Layout
from edge.domains.blackjack.piles import Piles
from edge.domains.blackjack.table_events import DEALER, TableEvent, ramp
from edge.extraction.sight import Hand
from edge.objects.chips.stack import Stack
from native.trails import Stop

LEAST_STOP_SECONDS, SURE_STOP_SECONDS = 0.1, 0.33
LEANING = 0.25
INSURING_SECONDS = 2.0
WAIT_SECONDS = 0.9
"""For the chips or the other card that would show what the hand was there for."""


class Reaches:
    def __init__(self, layout: Layout, piles: Piles) -> None:
        self._layout, self._piles = layout, piles
        self._waiting: list[tuple[float, TableEvent]] = []
        """Each after the time until which it waits."""
        self._explained: deque[TableEvent] = deque(maxlen=8)
        self._last_stack = 0

    def stopped(self, stop: Stop) -> list[TableEvent]:
        """Takes a player's stop."""
        if stop.seconds < LEAST_STOP_SECONDS:
            return []
        hand, tray = stop.hand, self._layout.tray
        if tray and (away := tray.outside(hand.tip) / hand.radius) < 0.3:
            who = _reacher(stop, self._piles)
            return [TableEvent("tray", stop.at, who, who, _sureness(stop, ramp(away, 0.3, -0.3)))]
        covered = self._covered(hand)
        if covered and not any(line.outside(hand.tip) < 0 for line in self._layout.insurance):
            away, seat = covered
            event = TableEvent("handle", stop.at, stop.who, seat, _sureness(stop, ramp(away, 1.0, 0.63)))
            self._waiting.append((min(stop.end, stop.at + 0.5) + WAIT_SECONDS, event))
        return []

    def step(self, stacks: Sequence[Stack], others: list[TableEvent], t: float) -> list[TableEvent]:
        """A hand that was over the cards to insure, switch or handle chips is not reported again for that."""
        events = list(self._insurance(stacks)) if stacks and stacks[-1].id > self._last_stack else []
        if others or events:
            self._explained += [each for each in others + events if each.kind in ("insure", "switch", "add", "tray")]
        if self._waiting:
            events += [event for due, event in self._waiting if t > due and not self._is_explained(event)]
            self._waiting = [(due, event) for due, event in self._waiting if t <= due]
        return events

    def _is_explained(self, touch: TableEvent) -> bool:
        return any(each.seat == touch.seat and abs(each.at - touch.at) < INSURING_SECONDS for each in self._explained)

    def _insurance(self, stacks: Sequence[Stack]) -> Iterator[TableEvent]:
        """New chips on the insurance line, before the nearest seat: a player's while it is offered, then a payment."""
        known, self._last_stack = self._last_stack, stacks[-1].id
        for stack in stacks:
            if stack.id > known and any(line.outside(stack.centre) < stack.radius for line in self._layout.insurance):
                seat = self._layout.seat_behind(stack.centre)
                yield TableEvent("insure", stack.since, seat if self._piles.in_play else DEALER, seat, stack.confidence)

    def _covered(self, hand: Hand) -> tuple[float, int] | None:
        """How far the hand is from the middle of the nearest card, in card widths, and whose card it is."""
        width, palm, tip = self._piles.width, hand.centre, hand.tip
        reach = width + max(dist(palm, tip), hand.radius / 2)
        cards = [(centre, seat) for centre, seat in self._piles.dealt if dist(palm, centre) < reach]
        if not cards:
            return None
        points = (tip, 0.0), (((tip[0] + palm[0]) / 2, (tip[1] + palm[1]) / 2), 0.0), (palm, hand.radius / 2)
        nearest = min(((dist(at, centre) - span) / width, seat) for centre, seat in cards for at, span in points)
        return nearest if nearest[0] < 1 else None


def _sureness(stop: Stop, nearness: float) -> float:
    return stop.trust * (0.4 + 0.58 * ramp(stop.seconds, LEAST_STOP_SECONDS, SURE_STOP_SECONDS) * nearness)


def _reacher(stop: Stop, piles: Piles) -> int:
    """Of two neighbours, the one who is playing, or else the one who plainly leans in."""
    chairs = {seat: cover for seat, cover in stop.chairs.items() if piles.holds(seat)} or stop.chairs
    leaner = max(chairs, key=chairs.__getitem__, default=stop.who)
    rival = chairs.get(stop.who, LEANING if piles.holds(stop.who) else -1)
    return leaner if chairs and chairs[leaner] > rival + LEANING else stop.who
