"""Whose arm is whose, and where each hand has stopped. A hand that does something stops; one that passes does not."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from math import dist

from edge.domains.blackjack.layout import Layout
from edge.domains.blackjack.table_events import DEALER
from edge.extraction.sight import Hand
from edge.geometry import Point

STILL_RADII = 0.6
LOST_SECONDS = 0.25
LONG_STOP_SECONDS = 1.0
MOST_STOPS = 400


@dataclass(slots=True, eq=False)
class Stop:
    start: float
    end: float
    poses: list[Hand]
    who: int = DEALER
    reported: bool = False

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
        ended = []
        for hand in hands:
            stop = self._current.get(hand.id)
            if stop and dist(hand.centre, stop.hand.centre) < STILL_RADII * hand.radius:
                stop.end = t
                if not stop.reported:
                    stop.poses.append(hand)
                    ended += self._report(stop) if t - stop.start >= LONG_STOP_SECONDS else ()
                continue
            ended += self._report(stop) if stop else ()
            self._current[hand.id] = Stop(t, t, [hand])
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

    def _report(self, stop: Stop) -> list[Stop]:
        if stop.reported or len(stop.poses) < 2:
            return []
        stop.who, stop.reported = self._layout.owner(stop.hand.entry), True
        self._stops.append(stop)
        return [stop]


def _fingers(hand: Hand) -> Point:
    """Things are held a little short of the farthest fingertip."""
    return 0.8 * hand.tip[0] + 0.2 * hand.centre[0], 0.8 * hand.tip[1] + 0.2 * hand.centre[1]


def ramp(value: float, none: float, full: float) -> float:
    """0 at `none` and beyond, 1 at `full` and beyond."""
    return min(max((value - none) / (full - none), 0.0), 1.0)
