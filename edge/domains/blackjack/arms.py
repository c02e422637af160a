"""Whose arm is whose, and where each hand has stopped. A hand that does something stops; one that passes does not."""

from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import dist

from edge.domains.blackjack.layout import Layout
from edge.domains.blackjack.table_events import DEALER
from edge.extraction.sight import Hand
from edge.geometry import Point

STILL_RADII = 0.6
LOST_SECONDS = 0.25
LONG_STOP_SECONDS = 1.0
HANDLING_SECONDS = 4.0
MOST_STOPS = 400
MOST_VOTES = 60
DOUBTED = 0.7


@dataclass(slots=True, eq=False)
class Stop:
    start: float
    end: float
    poses: list[Hand]
    who: int = DEALER
    reported: bool = False
    earlier: "Counter[int]" = field(default_factory=Counter)
    """Whose the same hand seemed to be at its other stops, by the number of frames."""
    trust: float = 1.0
    """How far the signs agree on `who`."""

    @property
    def seconds(self) -> float:
        return self.end - self.start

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

    def step(self, hands: list[Hand], t: float) -> list[Stop]:
        """Returns each stop once: when it ends, or when it has lasted long."""
        ended: list[Stop] = []
        for hand in hands:
            stop = self._current.get(hand.id)
            if stop and dist(hand.centre, stop.hand.centre) < STILL_RADII * hand.radius:
                stop.end = t
                if not stop.reported:
                    stop.poses.append(hand)
                    ended += self._report(stop) if t - stop.start >= LONG_STOP_SECONDS else ()
                continue
            ended += self._report(stop) if stop else ()
            self._current[hand.id] = Stop(t, t, [hand], earlier=stop.earlier if stop else Counter())
        if len(self._current) > len(hands):
            for lost in [key for key, stop in self._current.items() if t - stop.end > LOST_SECONDS]:
                ended += self._report(self._current.pop(lost))
        return ended

    def stops(self, since: float, until: float) -> Iterator[Stop]:
        """Those that overlap the span and have been reported."""
        return (stop for stop in self._stops if stop.end >= since and stop.start <= until)

    def nearest(self, place: Point, since: float, until: float, dealer: bool) -> tuple[float, Stop | None]:
        """The dealer's stop, or the players', that came nearest to a place in that span, after how near."""
        stops = (stop for stop in self.stops(since, until) if (stop.who == DEALER) == dealer)
        near = ((stop.reach(place), stop) for stop in stops if dist(place, stop.hand.centre) < 7 * stop.hand.radius)
        return min(near, key=lambda pair: pair[0], default=(float("inf"), None))

    def dealer_at(self, place: Point, until: float, within: float) -> tuple[float, Stop | None]:
        """The stop in which the dealer most likely just left something at a place, after how near it came."""
        stops = [stop for stop in self.stops(until - HANDLING_SECONDS, until) if stop.who == DEALER]
        near = [(away, stop) for stop in stops if (away := stop.reach(place)) < within]
        return min(near, key=lambda pair: pair[0] + until - pair[1].end, default=(float("inf"), None))

    def _report(self, stop: Stop) -> list[Stop]:
        if stop.reported or len(stop.poses) < 2:
            return []
        stop.reported = True
        self._attribute(stop)
        self._stops.append(stop)
        return [stop]

    def _attribute(self, stop: Stop) -> None:
        """Where the arm enters decides. Taking the dealer for a player is the worst mistake, so that is checked."""
        hand, votes = stop.hand, stop.earlier
        now = self._layout.owner(hand.centre, hand.entry)
        if votes.total() > MOST_VOTES:
            votes.subtract({who: count // 2 for who, count in votes.items()})
        votes[now] += len(stop.poses)
        if now == DEALER:
            stop.who = DEALER
            return
        stop.who = max((who for who in votes if who != DEALER), key=votes.__getitem__)
        if 2 * votes[DEALER] > votes.total() or not self._layout.points_at_dealer(hand.centre, hand.tip):
            stop.trust = DOUBTED


def _fingers(hand: Hand) -> Point:
    """Things are held a little short of the farthest fingertip."""
    return 0.8 * hand.tip[0] + 0.2 * hand.centre[0], 0.8 * hand.tip[1] + 0.2 * hand.centre[1]


def ramp(value: float, none: float, full: float) -> float:
    """0 at `none` and beyond, 1 at `full` and beyond."""
    return min(max((value - none) / (full - none), 0.0), 1.0)
