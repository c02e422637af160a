"""Finds hands and follows them from frame to frame. Positions are complex numbers in cells of the grid."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from math import log
from statistics import median

from edge.extraction.palms import Palm, PalmNet
from edge.geometry import Image
from edge.native.arms import share
from edge.native.marks import CHANGED, MOVING, SHADED

# Logarithms of the odds that something is a hand.
WORTH_A_LOOK, KEEP, START, CERTAIN = -4.5, -2.5, -0.5, 2.0
KEEP_STILL = 1.0
LOOKS = 3
SETTLED_RADII = 0.5  # a correction under this needs no second look
# A hand is looked at in every frame only if this share of the cells around it is moving, else now and then.
STIRRING, BUSY = 0.004, 0.04
STIRRING_S, STILL_S = 0.09, 0.4
MEMORY_S = 0.6
REJOIN_RADII = 6.0
PREDICTION_S = 0.1
LIFELESS_S, LIFELESS_IN_BACKGROUND_S = 300.0, 10.0
SIZES = 0.6, 1.6  # of the usual radius
MAX_HANDS = 32


@dataclass(slots=True, eq=False)
class Track:
    id: int
    palm: Palm
    seen: float
    looked: float
    moved: float
    velocity: complex = 0
    entry: complex = 0
    unseen: int = 0
    """Palm radii of its arm that do not show."""
    frames: int = 1
    belief: float = 0.0
    """The recent odds, averaged."""

    def predicted(self, t: float) -> complex:
        return self.palm.centre + self.velocity * min(t - self.looked, PREDICTION_S)

    def follow(self, palm: Palm, t: float) -> None:
        self.velocity += 0.8 * ((palm.centre - self.palm.centre) / max(t - self.looked, 0.01) - self.velocity)
        resize = 0.6 * self.palm.radius / palm.radius + 0.4
        self.palm = Palm(palm.centre, palm.axis * resize, palm.tip, palm.forearm * resize, palm.odds)
        self.seen = self.looked = t
        self.belief += 0.3 * (min(palm.odds, 3 * CERTAIN) - self.belief)
        self.frames += 1


class Tracker:
    def __init__(self, net: PalmNet, marks: Image, ids: Iterator[int]) -> None:
        self._net, self._marks, self._ids = net, marks, ids
        self._tracks: list[Track] = []
        self.present: list[Track] = []
        """The hands seen in this frame."""
        self.usual_radius = 0.0
        """Zero until a hand has been seen. The camera is fixed, so all hands are near one size."""
        self._radii: deque[float] = deque(maxlen=101)

    def follow(self, t: float) -> None:
        self._tracks = [track for track in self._tracks if 0 <= t - track.seen <= MEMORY_S]
        known, self.present, found = self.present, [], []
        for track in self._tracks:
            motion = share(self._marks, track.palm.centre + 0.5 * track.palm.axis, 2 * track.palm.radius, MOVING)
            if motion > STIRRING:
                track.moved = t
            elif self._is_lifeless(track, t):
                continue
            if (
                track in known
                and track.frames > LOOKS
                and t - track.looked < (0 if motion > BUSY else STIRRING_S if motion > STIRRING else STILL_S)
            ):
                track.seen = t
                self.present.append(track)
                continue
            if (palm := self._find_again(track, t)) and (palm.odds > CERTAIN or self._differs(palm)):
                surprise = abs(palm.centre - track.predicted(t)) / palm.radius
                found.append((surprise - 0.1 * track.belief - 2 * log(palm.radius), track.id, palm, track))
        for _, _, palm, track in sorted(found):  # of two tracks on one hand, the one that expected it there keeps it
            if not self.has_hand_at(palm):
                self.present = [other for other in self.present if not palm.holds(other.palm)]
                track.follow(palm, t)
                self.present.append(track)
                self._learn_size(track, t)

    def try_guess(self, guess: Palm, t: float) -> Track | None:
        """Starts a track, or resumes a lost one, if the guess leads to a hand that has none."""
        palm = self._converge(guess, LOOKS, sure=False)
        usual = SIZES[0] < palm.radius / (self.usual_radius or palm.radius) < SIZES[1]
        if (
            palm.odds < (START if usual and self._differs(palm) else CERTAIN)
            or self.has_hand_at(palm)
            or len(self._tracks) >= MAX_HANDS
        ):
            return None
        lost = [
            (self._mismatch(track, palm, t), track.id, track) for track in self._tracks if track not in self.present
        ]
        if lost and min(lost)[0] < REJOIN_RADII:
            track = min(lost)[2]
            track.follow(palm, t)
        else:
            track = Track(next(self._ids), palm, t, t, t, belief=palm.odds)
            self._tracks.append(track)
        self.present = [other for other in self.present if not palm.holds(other.palm)] + [track]
        return track

    @property
    def has_lost_one(self) -> bool:
        return len(self.present) < len(self._tracks)

    def has_hand_at(self, palm: Palm) -> bool:
        return any(track.palm.holds(palm) for track in self.present)

    def _is_lifeless(self, track: Track, t: float) -> bool:
        """So that a picture of a hand, or a glove left lying, is given up in the end."""
        still = t - track.moved
        if track.belief < KEEP_STILL:
            return still > MEMORY_S
        return still > LIFELESS_S or (still > LIFELESS_IN_BACKGROUND_S and not self._differs(track.palm))

    def _differs(self, palm: Palm) -> bool:
        return share(self._marks, (2 * palm.centre + palm.tip) / 3, palm.radius, CHANGED | SHADED) > 0.2

    def _find_again(self, track: Track, t: float) -> Palm | None:
        last, ahead = track.palm, track.predicted(t)
        for centre in (ahead, last.centre) if abs(ahead - last.centre) > last.radius else (ahead,):
            palm = self._converge(Palm(centre, last.axis), 2, sure=True)
            if palm.odds > (KEEP if track.frames > LOOKS else START):
                usual = self.usual_radius or palm.radius
                return palm if SIZES[0] ** 1.3 < palm.radius / usual < SIZES[1] ** 1.3 or palm.odds > CERTAIN else None
        return None

    def _converge(self, guess: Palm, looks: int, sure: bool) -> Palm:
        """Unless `sure` of the guess's size and direction, looks at least twice."""
        for look in range(looks):
            palm = self._net.look(guess)
            settled = abs(palm.centre - guess.centre) < SETTLED_RADII * guess.radius and (sure or look > 0)
            if palm.odds < WORTH_A_LOOK or settled:
                break
            guess = palm
        return palm

    @staticmethod
    def _mismatch(track: Track, palm: Palm, t: float) -> float:
        """In radii. Hands that have crossed are told apart by the way their arms point."""
        turned = abs(track.palm.forearm / track.palm.radius - palm.forearm / palm.radius)
        return abs(track.predicted(t) - palm.centre) / palm.radius + 3 * turned

    def _learn_size(self, track: Track, t: float) -> None:
        if track.palm.odds > CERTAIN and track.moved == t:
            if track.palm.radius > SIZES[1] ** 1.5 * self.usual_radius:  # what was taken for hands were fingers
                self._radii.clear()
            self._radii.append(track.palm.radius)
            if len(self._radii) < 10 or track.frames % 8 == 0:
                self.usual_radius = median(self._radii)
