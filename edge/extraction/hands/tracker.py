"""Keeps a track on each hand from frame to frame."""

from collections import deque
from collections.abc import Iterator
from math import inf, log
from statistics import median

from edge.extraction.hands.cascade import CERTAIN, KEEP, SHOW, UTMOST, WORTH_A_LOOK, Cascade, PalmReading
from edge.extraction.hands.palm import Palm
from edge.extraction.hands.track import UNMOVED, HandTrack
from native.marks import CHANGED, MOVING, SHADED, Marks

# A hand is looked at in every frame if this share of the cells around it is moving, else now and then.
STIRRING, BUSY = 0.004, 0.04
BRISK = 1.0  # or at so many radii a second, since a plain hand on a plain table moves few cells
STIRRING_S, STILL_S = 0.09, 0.4
JUST_LOST_S, LIVELY_S, MEMORY_S = 0.2, 0.3, 0.6
REJOIN_RADII, FOREARM_RADII, FINGERS_RADII = 6.0, 8.0, 2.0
BETTER = 1.5  # the odds by which a new reading must beat a track to take its place
FASTEST_RADII_A_SECOND = 45.0  # about 2 m/s; at a low frame rate, one step is more than REJOIN_RADII
VERIFY_S, VERIFY_SURE_S = 0.1, 1.5
LIFELESS_S, LIFELESS_UNMOVED_S = 300.0, 60.0
# A hand that is so many times off the usual size needs these odds more.
USUAL_SIZES, ODD_SIZE, FINGERS_A_HAND = 1.5, 3.8, 1.9
SIZES_KEPT, MAX_HANDS = 101, 32


class HandTracker:
    def __init__(self, cascade: Cascade, marks: Marks, ids: Iterator[int]) -> None:
        self._cascade, self._marks, self._ids = cascade, marks, ids
        self._tracks: list[HandTrack] = []
        self.present: list[HandTrack] = []
        """The hands seen in this frame."""
        self._lifeless: list[Palm] = []
        """Palms that have been given up, and are passed over until something moves there."""
        self._radii: deque[float] = deque(maxlen=SIZES_KEPT)
        self.usual_radius = 0.0
        """Zero until a hand has been seen. The camera is fixed, so all hands are near one size."""
        self.t = self._interval = 0.0

    def follow(self, t: float) -> None:
        before, found = self.present, []
        self.t, self._interval, self.present = t, t - self.t, []
        self._tracks = [track for track in self._tracks if 0 <= t - track.seen <= MEMORY_S]
        if self._lifeless:
            self._lifeless = [palm for palm in self._lifeless[-MAX_HANDS:] if self._motion_at(palm) <= BUSY]
        for track in self._tracks:
            wait, was_present = self._note_motion(track), track in before
            if t - track.moved > (LIFELESS_S if track.has_lived else LIFELESS_UNMOVED_S):
                self._lifeless += [track.palm] * was_present
            elif t - track.looked < wait and was_present and not track.is_young():
                track.seen, track.velocity = t, track.velocity * (0.5 if track.moved == t else 0)
                self.present.append(track)
            elif reading := self._find_again(track, was_present):
                # Of two tracks on one hand, the larger and surer keeps it, or the one that expected it there.
                surprise = abs(reading.palm.centre - track.predicted(t)) / reading.palm.radius
                surprise -= 0.3 * track.belief() + 2 * log(reading.palm.radius)
                found.append((surprise, track.id, reading, track))
        for _, _, reading, track in sorted(found):
            if not self.is_taken(reading.palm, -inf):
                track.update(reading, t)
                self._admit(track)
                self._learn_size(track)

    def try_guess(self, guess: Palm, is_rough: bool) -> HandTrack | None:
        """Starts a track, or resumes a lost one, if the guess leads to a hand that has none.

        A rough guess is a blob's, and only the follower can put that right.
        """
        reading = self._cascade.follow(guess, 2 if is_rough else 1)
        if is_rough and (reading.followed < KEEP or self.is_taken(reading.palm, reading.followed)):
            return None
        guess = reading.palm if reading.followed > KEEP else guess
        if not self._passes(guess, reading.followed + self._prior_at(guess) - WORTH_A_LOOK):
            return None
        self._cascade.verify(reading, guess)
        palm, odds = reading.palm, reading.odds()
        if not self._passes(palm, odds + self._prior_at(palm) - SHOW) or self.is_taken(palm, odds):
            return None
        swallowed = (each for each in self.present if palm.radius > 1.4 * each.palm.radius and palm.covers(each.palm))
        if any(odds < each.odds for each in swallowed):  # an arm, taken for a large hand
            return None
        self.present = [each for each in self.present if not each.palm.covers(palm)]
        if track := self._lost_near(palm):
            track.update(reading, self.t)
        elif len(self._tracks) < MAX_HANDS:
            self._tracks.append(track := HandTrack(next(self._ids), reading, self.t))
        else:
            return None
        self._admit(track)
        return track

    def has_just_lost_one(self) -> bool:
        return any(0 < self.t - each.seen < JUST_LOST_S and each.belief() > CERTAIN for each in self._tracks)

    def is_on_an_arm(self, track: HandTrack) -> bool:
        """Whether a track that is not certain lies on the fingers or forearm of a likelier one."""
        for other in self.present if track.odds < CERTAIN else ():
            offset = (other.palm.centre - track.palm.centre) / other.palm.forearm
            along = -FINGERS_RADII < offset.real < FOREARM_RADII and abs(offset.imag) < 1.5
            if along and other.belief() > track.belief():
                return True
        return False

    def is_taken(self, palm: Palm, odds: float) -> bool:
        """Whether a track has that place, and is not much less likely. A forearm can pass for a poor, large hand."""
        for track in self.present:
            there = track.palm
            if abs(there.centre - palm.centre) > 4 * FINGERS_A_HAND * there.radius:
                continue
            is_same = there.covers(palm) or (palm.radius < FINGERS_A_HAND * there.radius and palm.covers(there))
            if is_same and min(odds, UTMOST) - self._size_doubt(palm) < track.odds - self._size_doubt(there) + BETTER:
                return True
        return bool(self._lifeless) and any(other.covers(palm) for other in self._lifeless)

    def differs(self, palm: Palm) -> bool:
        """From the background."""
        return self._marks.share((2 * palm.centre + palm.tip) / 3, palm.radius, CHANGED | SHADED) > 0.3

    def expect(self, hand: int, shift: complex) -> None:
        for track in self._tracks:
            if track.id == hand and track not in self.present:
                track.shift = shift

    def _lost_near(self, palm: Palm) -> HandTrack | None:
        lost = (each for each in self._tracks if each not in self.present or palm.covers(each.palm))
        nearest = min(lost, key=lambda each: each.mismatch(palm, self.t), default=None)
        reach = max(REJOIN_RADII, FASTEST_RADII_A_SECOND * self._interval)
        return nearest if nearest and nearest.mismatch(palm, self.t) < reach else None

    def _admit(self, track: HandTrack) -> None:
        self.present = [other for other in self.present if other is not track and not track.palm.covers(other.palm)]
        self.present.append(track)
        self._note_motion(track)

    def _motion_at(self, palm: Palm) -> float:
        return self._marks.share(palm.centre + 0.5 * palm.axis, 2 * palm.radius, MOVING)

    def _note_motion(self, track: HandTrack) -> float:
        """Notes whether the hand is moving, and returns how long a look at it can wait."""
        motion, differs = self._motion_at(track.palm), self.differs(track.palm)
        if motion > STIRRING:
            track.moved = self.t
        track.is_lively = differs and self.t - track.moved < LIVELY_S
        track.has_lived |= track.is_lively
        if track.has_lived and not differs:  # it has left, and this is the table
            track.best = 0
        if motion <= STIRRING:
            return STILL_S
        return 0 if motion > BUSY or abs(track.velocity) > BRISK * track.palm.radius else STIRRING_S

    def _find_again(self, track: HandTrack, was_present: bool) -> PalmReading | None:
        """Where it was heading, or else where it was."""
        ahead = Palm(track.predicted(self.t), track.palm.axis)
        reading = self._cascade.follow(ahead)
        if reading.followed < KEEP and abs(ahead.centre - track.palm.centre) > track.palm.radius:
            other = self._cascade.follow(track.palm)
            reading = other if other.followed > reading.followed else reading
        is_sure = reading.followed > CERTAIN and track.belief() > CERTAIN
        is_due = self.t - track.checked > (VERIFY_SURE_S if is_sure else VERIFY_S)
        if was_present and reading.followed < KEEP:
            self._cascade.verify(reading, ahead)
        elif reading.followed < KEEP:
            return None
        elif is_due or not was_present or track.looks == 1:
            self._cascade.verify(reading, reading.palm)
        return reading if self._passes(reading.palm, track.odds_with(reading) + track.prior() - KEEP) else None

    def _passes(self, palm: Palm, margin: float) -> bool:
        return margin > self._size_doubt(palm) and 1 < palm.radius < self._marks.rows

    def _size_doubt(self, palm: Palm) -> float:
        """The odds against a hand of that size in this view."""
        usual = not self.usual_radius or 1 / USUAL_SIZES < palm.radius / self.usual_radius < USUAL_SIZES
        return 0 if usual else ODD_SIZE

    def _prior_at(self, palm: Palm) -> float:
        return 0 if self.differs(palm) else -UNMOVED

    def _learn_size(self, track: HandTrack) -> None:
        if not track.is_exemplary(self.t):
            return
        if len(self._radii) < SIZES_KEPT and track.palm.radius > FINGERS_A_HAND * self.usual_radius:
            self._radii.clear()  # what were taken for hands were fingers
        self._radii.append(track.palm.radius)
        if len(self._radii) < 10 or track.looks % 8 == 0:
            self.usual_radius = median(self._radii)
