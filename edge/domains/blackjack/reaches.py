"""Watches players' hands beyond the betting spots: at the cards, on the insurance line and in the tray."""

from collections.abc import Iterator, Sequence
from math import dist

from edge.domains.blackjack.arms import Stop, ramp
from edge.domains.blackjack.layout import Layout
from edge.domains.blackjack.piles import Piles
from edge.domains.blackjack.table_events import DEALER, TableEvent
from edge.objects.chips.stack import Stack

LEAST_STOP_SECONDS, SURE_STOP_SECONDS = 0.1, 0.33
LEANING = 0.25
INSURING_SECONDS = 2.0
WAIT_SECONDS = 0.9
"""For the chips or the other card that would show what the hand was there for."""


class Reaches:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._waiting: list[tuple[Stop, TableEvent]] = []
        self._explained: list[TableEvent] = []
        self._last_stack = 0

    def stopped(self, stop: Stop, piles: Piles) -> Iterator[TableEvent]:
        if stop.who == DEALER or stop.seconds < LEAST_STOP_SECONDS:
            return
        hand, lasting = stop.hand, ramp(stop.seconds, LEAST_STOP_SECONDS, SURE_STOP_SECONDS)
        tray = self._layout.tray
        if tray and (away := tray.outside(hand.tip) / hand.radius) < 0.3:
            who, sure = _reacher(stop, piles), stop.trust * (0.4 + 0.58 * lasting * ramp(away, 0.3, -0.3))
            yield TableEvent("tray", stop.at, who, who, sure)
        elif any(line.outside(hand.tip) < 0 for line in self._layout.insurance):
            return
        elif covered := self._covered(stop, piles):
            away, seat = covered
            sure = stop.trust * (0.4 + 0.58 * lasting * ramp(away, 1.0, 0.63))
            self._waiting.append((stop, TableEvent("handle", stop.at, stop.who, seat, sure)))

    def insurance(self, stacks: Sequence[Stack], offered: bool) -> Iterator[TableEvent]:
        """New chips on the insurance line, before the nearest seat: a player's while it is offered, then a payment."""
        for stack in stacks:
            if stack.id > self._last_stack:
                self._last_stack = stack.id
                if any(line.outside(stack.centre) < stack.radius for line in self._layout.insurance):
                    seat = min(self._layout.bets, key=lambda seat: abs(self._layout.sideways(seat, stack.centre)))
                    yield TableEvent("insure", stack.since, seat if offered else DEALER, seat, stack.confidence)

    def step(self, others: Sequence[TableEvent], t: float) -> Iterator[TableEvent]:
        """A hand that was over the cards to insure, switch or handle chips is not reported again for that."""
        self._explained += [event for event in others if event.kind in ("insure", "switch", "add", "tray")]
        for waiting in [each for each in self._waiting if t > min(each[0].end, each[0].at + 0.5) + WAIT_SECONDS]:
            self._waiting.remove(waiting)
            event = waiting[1]
            if not any(
                other.seat == event.seat and abs(other.at - event.at) < INSURING_SECONDS for other in self._explained
            ):
                yield event
        del self._explained[:-8]

    @staticmethod
    def _covered(stop: Stop, piles: Piles) -> tuple[float, int] | None:
        """How far the hand is from the middle of the nearest card, in card widths, and whose card it is."""
        hand = stop.hand
        points = [(hand.tip, 0.0), (((hand.tip[0] + hand.centre[0]) / 2, (hand.tip[1] + hand.centre[1]) / 2), 0.0)]
        points.append((hand.centre, hand.radius / 2))
        cards = [(slot.card, pile.seat) for pile in piles.live if pile.seat for slot in pile.slots]
        near = [((dist(at, card.centre) - span) / piles.width, seat) for card, seat in cards for at, span in points]
        return min(near) if near and min(near)[0] < 1 else None


def _reacher(stop: Stop, piles: Piles) -> int:
    """Of two neighbours, the one who is playing, or else the one who plainly leans in."""
    chairs = {seat: cover for seat, cover in stop.chairs.items() if piles.holds(seat)} or stop.chairs
    leaner = max(chairs, key=chairs.__getitem__, default=stop.who)
    rival = chairs.get(stop.who, LEANING if piles.holds(stop.who) else -1)
    return leaner if chairs and chairs[leaner] > rival + LEANING else stop.who
