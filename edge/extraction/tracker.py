"""Keeps a track on each hand from frame to frame. Positions are complex numbers in cells of the grid."""

from collections import deque
from collections.abc import Iterator
from math import log
from statistics import median

from edge.extraction.palms import Palm, PalmNet
from edge.extraction.track import CERTAIN, KEEP, KEEP_STILL, START, WORTH_A_LOOK, Track
from edge.geometry import Image
from edge.native.arms import share
from edge.native.marks import CHANGED, MOVING, SHADED

SETTLED_RADII = 0.5  # a correction under this needs no second look
# A hand is looked at in every frame only if this share of the cells around it is moving, else now and then.
STIRRING, BUSY = 0.004, 0.04
STIRRING_S, STILL_S = 0.09, 0.4
JUST_LOST_S, MEMORY_S = 0.2, 0.6
REJOIN_RADII = 6.0
FASTEST_RADII_A_SECOND = 45.0  # about 2 m/s; at a low frame rate, one step is more than REJOIN_RADII
LIFELESS_S, LIFELESS_IN_BACKGROUND_S = 300.0, 10.0
# A hand may be this many times larger or smaller than usual: when it is new, and when it is being followed.
NEW_SIZE, FOLLOWED_SIZE = 1.6, 1.9
SIZES_KEPT = 101
MAX_HANDS = 32


class Tracker:
    def __init__(self, net: PalmNet, marks: Image, ids: Iterator[int]) -> None:
        self._net, self._marks, self._ids = net, marks, ids
        self._tracks: list[Track] = []
        self.present: list[Track] = []
        """The hands seen in this frame."""
        self.usual_radius = 0.0
        """Zero until a hand has been seen. The camera is fixed, so all hands are near one size."""
        self._t = self._interval = 0.0
        self._radii: deque[float] = deque(maxlen=SIZES_KEPT)

    def follow(self, t: float) -> None:
        self._t, self._interval = t, t - self._t
        self._tracks = [track for track in self._tracks if 0 <= t - track.seen <= MEMORY_S]
        before, self.present, found = self.present, [], []
        for track in self._tracks:
            wait = self._feel(track, t)
            if self._is_lifeless(track, t):
                continue
            if t - track.looked < wait and not track.is_young and track in before:
                track.seen, track.velocity = t, track.velocity * (0.5 if track.moved == t else 0)
                self.present.append(track)
            elif palm := self._find_again(track, t):
                # Of two tracks on one hand, the larger and surer keeps it, or the one that expected it there.
                surprise = abs(palm.centre - track.predicted(t)) / palm.radius
                found.append((surprise - 0.1 * track.belief - 2 * log(palm.radius), track.id, palm, track))
        for *_, palm, track in sorted(found):
            if not self.has_hand_at(palm):
                track.follow(palm, t)
                self._admit(track)
                self._learn_size(track, t)

    def try_guess(self, guess: Palm, t: float) -> Track | None:
        """Starts a track, or resumes a lost one, if the guess leads to a hand that has none."""
        palm = self._converge(guess, least=2, most=3)
        if not self._passes(palm, START, NEW_SIZE) or self.has_hand_at(palm) or len(self._tracks) >= MAX_HANDS:
            return None
        lost = (track for track in self._tracks if track not in self.present or palm.holds(track.palm))
        track = min(lost, key=lambda track: track.mismatch(palm, t), default=None)
        if track and track.mismatch(palm, t) < max(REJOIN_RADII, FASTEST_RADII_A_SECOND * self._interval):
            track.follow(palm, t)
        else:
            track = Track(next(self._ids), palm, palm.odds, seen=t, looked=t, moved=t)
            self._tracks.append(track)
        self._admit(track)
        return track

    def has_just_lost_one(self, t: float) -> bool:
        return any(track.belief > CERTAIN and 0 < t - track.seen < JUST_LOST_S for track in self._tracks)

    def expect(self, hand: int, shift: complex) -> None:
        for track in self._tracks:
            if track.id == hand and track not in self.present:
                track.shift = shift

    def has_hand_at(self, palm: Palm) -> bool:
        return any(track.palm.holds(palm) for track in self.present)

    def _admit(self, track: Track) -> None:
        self.present = [other for other in self.present if other is not track and not track.palm.holds(other.palm)] + [
            track
        ]

    def _feel(self, track: Track, t: float) -> float:
        """Notes whether the hand is moving, and returns how long a look at it can wait."""
        motion = share(self._marks, track.palm.centre + 0.5 * track.palm.axis, 2 * track.palm.radius, MOVING)
        if motion > STIRRING:
            track.moved = t
        return 0 if motion > BUSY else STIRRING_S if motion > STIRRING else STILL_S

    def _is_lifeless(self, track: Track, t: float) -> bool:
        """So that a picture of a hand, or a glove left lying, is given up in the end."""
        still = t - track.moved
        if track.belief < KEEP_STILL:
            return still > MEMORY_S
        return still > LIFELESS_S or (still > LIFELESS_IN_BACKGROUND_S and not self._differs(track.palm))

    def _find_again(self, track: Track, t: float) -> Palm | None:
        last, ahead = track.palm, track.predicted(t)
        for centre in (ahead, last.centre) if abs(ahead - last.centre) > last.radius else (ahead,):
            palm = self._converge(Palm(centre, last.axis), least=1, most=2)
            if self._passes(palm, START if track.is_young else KEEP, FOLLOWED_SIZE):
                return palm
        return None

    def _converge(self, guess: Palm, least: int, most: int) -> Palm:
        for looks in range(1, most + 1):
            palm = self._net.look(guess)
            settled = looks >= least and abs(palm.centre - guess.centre) < SETTLED_RADII * guess.radius
            if settled or palm.odds < WORTH_A_LOOK:
                break
            guess = palm
        return palm

    def _passes(self, palm: Palm, odds: float, size: float) -> bool:
        """The net must be certain of anything of an odd size, or that is part of the background."""
        if palm.odds < odds or not 1 < palm.radius < len(self._marks):
            return False
        usual = 1 / size < palm.radius / (self.usual_radius or palm.radius) < size
        return palm.odds > CERTAIN or (usual and self._differs(palm))

    def _differs(self, palm: Palm) -> bool:
        return share(self._marks, (2 * palm.centre + palm.tip) / 3, palm.radius, CHANGED | SHADED) > 0.2

    def _learn_size(self, track: Track, t: float) -> None:
        if not track.is_exemplary(t):
            return
        if len(self._radii) < SIZES_KEPT and track.palm.radius > FOLLOWED_SIZE * self.usual_radius:
            self._radii.clear()  # what were taken for hands were fingers
        self._radii.append(track.palm.radius)
        if len(self._radii) < 10 or track.looks % 8 == 0:
            self.usual_radius = median(self._radii)
