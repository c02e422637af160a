"""Gives hands their identities from frame to frame."""

from dataclasses import dataclass, replace
from itertools import count
from math import dist

from edge.extraction.sight import Hand
from edge.geometry import Point

GATE_RADII = 2.5
GATE_RADII_A_SECOND = 40.0  # how much farther a hand may be than predicted; about 1.6 m/s
MAX_GATE_RADII = 6.0
MEMORY_S = 0.6
PREDICTION_S = 0.1
ENTRY_WEIGHT = 0.25


@dataclass(slots=True)
class Track:
    hand: Hand
    seen: float

    def predicted(self, t: float) -> Point:
        ahead = min(t - self.seen, PREDICTION_S)
        (x, y), (speed_x, speed_y) = self.hand.centre, self.hand.velocity
        return x + speed_x * ahead, y + speed_y * ahead

    def gate(self, t: float) -> float:
        return self.hand.radius * min(GATE_RADII + GATE_RADII_A_SECOND * (t - self.seen), MAX_GATE_RADII)

    def follow(self, found: Hand, t: float) -> None:
        last, elapsed = self.hand, max(t - self.seen, 1e-3)
        velocity = (
            0.3 * last.velocity[0] + 0.7 * (found.centre[0] - last.centre[0]) / elapsed,
            0.3 * last.velocity[1] + 0.7 * (found.centre[1] - last.centre[1]) / elapsed,
        )
        self.hand = Hand(
            last.id, found.centre, found.tip, 0.8 * last.radius + 0.2 * found.radius, found.entry, velocity
        )
        self.seen = t


class Tracker:
    def __init__(self) -> None:
        self.tracks: list[Track] = []
        self._ids = count(1)

    def match(self, found: list[Hand], t: float) -> dict[int, Track]:
        """The track that each found hand continues, by index. Crossing hands are told apart by their arms."""
        self.tracks = [track for track in self.tracks if t - track.seen <= MEMORY_S]
        pairs = []
        for number, track in enumerate(self.tracks):
            place, gate = track.predicted(t), track.gate(t)
            for index, hand in enumerate(found):
                if (away := dist(place, hand.centre)) < gate:
                    stale = gate * (t - track.seen)
                    pairs.append(
                        (away + stale + ENTRY_WEIGHT * min(dist(track.hand.entry, hand.entry), gate), index, number)
                    )
        matched: dict[int, Track] = {}
        taken = set()
        for _, index, number in sorted(pairs):
            if index not in matched and number not in taken:
                matched[index] = self.tracks[number]
                taken.add(number)
        return matched

    def start(self, found: Hand, t: float) -> Track:
        self.tracks.append(Track(replace(found, id=next(self._ids)), t))
        return self.tracks[-1]
