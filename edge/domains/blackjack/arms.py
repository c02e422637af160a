"""Whose arm is whose, and where each hand has stopped. A hand that does something stops; one that passes does not."""

from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from math import dist, inf
from operator import itemgetter

from edge.domains.blackjack.layout import Layout
from edge.domains.blackjack.table_events import DEALER
from edge.extraction.sight import Hand, Sight
from edge.geometry import Box, Point

STILL_RADII, REST_RADII = 0.6, 0.2
LEAST_ARM, WHOLE_ARM = 0.4, 0.85
"""Shares of the way from a player's hand back to the bets."""
LOST_SECONDS = 0.25
LONG_STOP_SECONDS = 1.0
HANDLING_SECONDS = 4.0
FARTHEST_RADII = 4.0
MOST_STOPS = 250
MOST_VOTES = 60
DOUBTED = 0.7


@dataclass(slots=True)
class History:
    """What one hand has shown so far."""

    from_the_rail: bool
    votes: Counter[int] = field(default_factory=Counter)
    """Whose it seemed to be, by the number of frames."""


@dataclass(slots=True, eq=False)
class Stop:
    start: float
    end: float
    poses: list[Hand]
    history: History
    who: int = DEALER
    trust: float = 1.0
    """How far the signs agree that this is a hand, and that it is `who`'s."""
    reported: bool = False
    chairs: dict[int, float] = field(default_factory=dict)
    """For a long reach that could be either of two seats', how much of each chair was covered by a body."""

    @property
    def seconds(self) -> float:
        return self.end - self.start

    @property
    def rest(self) -> float:
        """For how long the hand was quite still, as it is not where a wave turns round."""
        middle = self.hand
        still = sum(dist(hand.centre, middle.centre) < REST_RADII * middle.radius for hand in self.poses)
        return min(self.seconds, LONG_STOP_SECONDS) * still / max(len(self.poses) - 1, 1)

    @property
    def at(self) -> float:
        return min(self.start + self.seconds / 2, self.start + LONG_STOP_SECONDS / 2)

    @property
    def hand(self) -> Hand:
        return self.poses[len(self.poses) // 2]

    def reach(self, place: Point) -> float:
        """How far the fingers were from a place, in palm radii: the median, as a fingertip jumps about."""
        distances = sorted(
            dist(place, _fingers(hand)) / hand.radius for hand in self.poses[:: 1 + len(self.poses) // 8]
        )
        return distances[(len(distances) - 1) // 2]


class Arms:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._current: dict[int, Stop] = {}
        """By hand."""
        self._stops: deque[Stop] = deque(maxlen=MOST_STOPS)

    def step(self, sight: Sight) -> list[Stop]:
        """Returns each stop once: when it ends, or when it has lasted long."""
        hands, t = sight.hands, sight.frame.t
        ended: list[Stop] = []
        for hand in hands:
            stop = self._current.get(hand.id)
            if stop is None:
                self._current[hand.id] = Stop(t, t, [hand], History(self._layout.is_behind_the_bets(hand.centre)))
            elif dist(hand.centre, stop.poses[len(stop.poses) // 2].centre) >= STILL_RADII * hand.radius:
                ended += self._report(stop)
                self._current[hand.id] = Stop(t, t, [hand], stop.history)
            else:
                stop.end = t
                if not stop.reported:
                    ended += self._extend(stop, hand, sight)
        if len(self._current) > len(hands):
            for lost in [key for key, stop in self._current.items() if t - stop.end > LOST_SECONDS]:
                ended += self._report(self._current.pop(lost))
        return ended

    def nearest(self, place: Point, since: float, until: float, dealer: bool) -> tuple[float, Stop | None]:
        """The dealer's stop, or the players', that came nearest to a place in that span, after how near."""
        return min(self._near(place, since, until, dealer), key=itemgetter(0), default=(inf, None))

    def dealer_at(self, place: Point, until: float, within: float) -> tuple[float, Stop | None]:
        """The stop in which the dealer most likely just left something at a place, after how near it came."""
        near = (pair for pair in self._near(place, until - HANDLING_SECONDS, until, True) if pair[0] < within)
        return min(near, key=lambda pair: pair[0] + until - pair[1].end, default=(inf, None))

    def _near(self, place: Point, since: float, until: float, dealer: bool) -> Iterator[tuple[float, Stop]]:
        for stop in self._stops:
            if stop.end >= since and stop.start <= until and (stop.who == DEALER) == dealer:
                hand = stop.hand
                if dist(place, hand.tip) < FARTHEST_RADII * hand.radius:
                    yield stop.reach(place), stop

    def _extend(self, stop: Stop, hand: Hand, sight: Sight) -> list[Stop]:
        stop.poses.append(hand)
        if len(stop.poses) == 2:
            self._look_for_arm(stop, sight)
        return self._report(stop) if stop.seconds >= LONG_STOP_SECONDS else []

    def _report(self, stop: Stop) -> list[Stop]:
        if stop.reported or len(stop.poses) < 2:
            return []
        stop.reported = True
        self._attribute(stop)
        self._stops.append(stop)
        return [stop]

    def _look_for_arm(self, stop: Stop, sight: Sight) -> None:
        """A card or the dealer's elbow can pass for a hand. A player's ends an arm that leads back past the bets."""
        hand, layout = stop.hand, self._layout
        if layout.is_behind_the_bets(hand.centre):
            stop.history.from_the_rail = True
        elif layout.owner(hand.centre, hand.entry) != DEALER:
            way = takewhile(lambda point: not layout.is_behind_the_bets(point), _steps(hand.centre, hand.entry, hand))
            covered = [sight.hidden(Box.around(point, hand.radius)) > 0.2 for point in way]
            beyond = 2 * hand.tip[0] - hand.centre[0], 2 * hand.tip[1] - hand.centre[1]
            whole = sum(covered) >= WHOLE_ARM * len(covered) and sight.hidden(Box.around(beyond, hand.radius)) < 0.2
            if not whole and not (stop.history.from_the_rail and sum(covered) >= LEAST_ARM * len(covered)):
                stop.trust = DOUBTED
            seats = layout.neighbours(hand.centre, hand.entry)
            stop.chairs = {seat: sight.hidden(layout.chair(seat)) for seat in seats}

    def _attribute(self, stop: Stop) -> None:
        """Where the arm enters decides. Taking the dealer for a player is the worst mistake, so that is checked."""
        hand, votes = stop.hand, stop.history.votes
        now = self._layout.owner(hand.centre, hand.entry)
        if votes.total() > MOST_VOTES:
            votes.subtract({who: count // 2 for who, count in votes.items()})
        votes[now] += len(stop.poses)
        if now == DEALER:
            stop.who, stop.trust = DEALER, 1.0
            return
        stop.who = max((who for who in votes if who != DEALER), key=votes.__getitem__)
        if 2 * votes[DEALER] > votes.total() or not self._layout.points_at_dealer(hand.centre, hand.tip):
            stop.trust = DOUBTED


def _steps(start: Point, end: Point, hand: Hand) -> Iterator[Point]:
    count = int(dist(start, end) / hand.radius)
    for step in range(1, count):
        yield start[0] + (end[0] - start[0]) * step / count, start[1] + (end[1] - start[1]) * step / count


def _fingers(hand: Hand) -> Point:
    """Things are held a little short of the farthest fingertip."""
    return 0.8 * hand.tip[0] + 0.2 * hand.centre[0], 0.8 * hand.tip[1] + 0.2 * hand.centre[1]


def ramp(value: float, none: float, full: float) -> float:
    """0 at `none` and beyond, 1 at `full` and beyond."""
    return min(max((value - none) / (full - none), 0.0), 1.0)
