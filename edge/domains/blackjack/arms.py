"""Whose arm is whose, and where each hand has stopped. A hand that does something stops; one that passes does not."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from math import dist, inf
from operator import itemgetter

from edge.domains.blackjack.layout import Layout
from edge.domains.blackjack.table_events import DEALER
from edge.extraction.sight import Hand, Sight
from edge.geometry import Box, Point
from native.trails import Stop, Stops, near

LEAST_ARM, WHOLE_ARM = 0.4, 0.85
"""Shares of the way from a player's hand back to the bets."""
HANDLING_SECONDS = 4.0
MOST_STOPS = 250
"""Of the dealer's, and of the players' together."""
MOST_VOTES = 60
DOUBTED = 0.7


@dataclass(slots=True)
class Arm:
    """What one hand has shown so far."""

    from_the_rail: bool
    votes: dict[int, int] = field(default_factory=dict)
    """Whose it seemed to be, by the number of frames."""


class Arms:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._stops = Stops(lambda hand: Arm(layout.is_behind_the_bets(hand.centre)))
        self._dealers: deque[Stop] = deque(maxlen=MOST_STOPS)
        self._players: deque[Stop] = deque(maxlen=MOST_STOPS)

    def step(self, sight: Sight) -> list[Stop]:
        """Returns each stop once: when it ends, or when it has lasted long."""
        to_check, ended = self._stops.step(sight.hands, sight.frame.t)
        for stop in to_check:
            self._look_for_arm(stop, sight)
        for stop in ended:
            self._attribute(stop)
            (self._dealers if stop.who == DEALER else self._players).append(stop)
        return ended

    def nearest(self, place: Point, since: float, until: float, dealer: bool) -> tuple[float, Stop | None]:
        """The dealer's stop, or the players', that came nearest to a place in that span, after how near."""
        stops = near(self._dealers if dealer else self._players, place, since, until)
        return min(stops, key=itemgetter(0), default=(inf, None))

    def dealer_at(self, place: Point, until: float, within: float) -> tuple[float, Stop | None]:
        """The stop in which the dealer most likely just left something at a place, after how near it came."""
        stops = [pair for pair in near(self._dealers, place, until - HANDLING_SECONDS, until) if pair[0] < within]
        return min(stops, key=lambda pair: pair[0] + until - pair[1].end, default=(inf, None))

    def _look_for_arm(self, stop: Stop, sight: Sight) -> None:
        """A card or the dealer's elbow can pass for a hand. A player's ends an arm that leads back past the bets."""
        hand, layout, again = stop.last, self._layout, stop.frames > 2
        if again and not stop.arm.from_the_rail:
            return  # With chance after chance, anything would pass.
        if layout.is_behind_the_bets(hand.centre):
            stop.arm.from_the_rail = True
        elif layout.owner(hand.centre, hand.entry) != DEALER:
            stop.trust = 1.0 if self._has_arm(hand, stop.arm, sight) else DOUBTED
            if stop.trust == 1 or not again:
                seats = layout.neighbours(hand.centre, hand.entry)
                stop.chairs = {seat: sight.hidden(layout.chairs[seat]) for seat in seats}

    def _has_arm(self, hand: Hand, arm: Arm, sight: Sight) -> bool:
        way = takewhile(lambda point: not self._layout.is_behind_the_bets(point), _up_the_arm(hand))
        covered = [sight.hidden(Box.around(point, hand.radius)) > 0.2 for point in way]
        if arm.from_the_rail:
            return sum(covered) >= LEAST_ARM * len(covered)
        beyond = 2 * hand.tip[0] - hand.centre[0], 2 * hand.tip[1] - hand.centre[1]
        return sum(covered) >= WHOLE_ARM * len(covered) and sight.hidden(Box.around(beyond, hand.radius)) < 0.2

    def _attribute(self, stop: Stop) -> None:
        """Where the arm enters decides. Taking the dealer for a player is the worst mistake, so that is checked."""
        hand, votes = stop.hand, stop.arm.votes
        now = self._layout.owner(hand.centre, hand.entry)
        if sum(votes.values()) > MOST_VOTES:
            for who in votes:
                votes[who] -= votes[who] // 2
        votes[now] = votes.get(now, 0) + stop.frames
        if now == DEALER:
            stop.who, stop.trust = DEALER, 1.0
            return
        stop.who = now if len(votes) == 1 else max(filter(DEALER.__ne__, votes), key=votes.__getitem__)
        if 2 * votes.get(DEALER, 0) > sum(votes.values()) or not self._layout.points_at_dealer(hand.centre, hand.tip):
            stop.trust = DOUBTED


def _up_the_arm(hand: Hand) -> Iterator[Point]:
    (x, y), (end_x, end_y) = hand.centre, hand.entry
    count = int(dist(hand.centre, hand.entry) / hand.radius)
    for step in range(1, count):
        yield x + (end_x - x) * step / count, y + (end_y - y) * step / count
