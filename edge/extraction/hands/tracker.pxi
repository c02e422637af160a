# Keeps a track on each hand from frame to frame.

from collections import deque
from statistics import median

cdef double SETTLED_RADII = 0.5  # a correction under this needs no second look
# A hand is looked at in every frame only if this share of the cells around it is moving, else now and then.
cdef double STIRRING = 0.004, BUSY = 0.04
cdef double STIRRING_S = 0.09, STILL_S = 0.4
cdef double JUST_LOST_S = 0.2, MEMORY_S = 0.6
cdef double REJOIN_RADII = 6.0
cdef double FASTEST_RADII_A_SECOND = 45.0  # about 2 m/s; at a low frame rate, one step is more than REJOIN_RADII
cdef double LIFELESS_S = 300.0, LIFELESS_IN_BACKGROUND_S = 10.0
# A hand may be this many times larger or smaller than usual: when it is new, and when it is being followed.
cdef double NEW_SIZE = 1.6, FOLLOWED_SIZE = 1.9
cdef int SIZES_KEPT = 101, MAX_HANDS = 32


@cython.final
cdef class Tracker:
    cdef PalmNet net
    cdef Marks marks
    cdef object ids, radii
    cdef list tracks
    cdef list present  # the hands seen in this frame
    cdef double usual_radius  # zero until a hand has been seen; the camera is fixed, so all hands are near one size
    cdef double t, interval

    def __init__(self, PalmNet net, Marks marks, ids):
        self.net, self.marks, self.ids = net, marks, ids
        self.tracks, self.present, self.radii = [], [], deque(maxlen=SIZES_KEPT)

    cdef void follow(self, double t):
        cdef Track track
        cdef Palm palm
        cdef double wait, surprise
        cdef list before = self.present, found = []
        self.t, self.interval, self.present, self.net.is_packed = t, t - self.t, [], False
        self.tracks = [track for track in self.tracks if 0 <= t - track.seen <= MEMORY_S]
        for track in self.tracks:
            wait = self.feel(track)
            if self.is_lifeless(track):
                continue
            if t - track.looked < wait and not track.is_young() and track in before:
                track.seen, track.velocity = t, track.velocity * (0.5 if track.moved == t else 0)
                self.present.append(track)
            elif (palm := self.find_again(track)) is not None:
                # Of two tracks on one hand, the larger and surer keeps it, or the one that expected it there.
                surprise = abs(palm.centre - track.predicted(t)) / palm.radius
                found.append((surprise - 0.1 * track.belief - 2 * log(palm.radius), track.id, palm, track))
        found.sort()
        for _, _, palm, track in found:
            if not self.has_hand_at(palm):
                track.follow(palm, t)
                self.admit(track)
                self.learn_size(track)

    cdef Track try_guess(self, Palm guess):
        """Starts a track, or resumes a lost one, if the guess leads to a hand that has none."""
        cdef Palm palm = self.converge(guess, 2, 3)
        if not self.passes(palm, START, NEW_SIZE) or self.has_hand_at(palm) or len(self.tracks) >= MAX_HANDS:
            return None
        cdef Track track = self.lost_near(palm)
        if track is None:
            track = Track(next(self.ids), palm, self.t)
            self.tracks.append(track)
        else:
            track.follow(palm, self.t)
        self.admit(track)
        return track

    cdef Track lost_near(self, Palm palm):
        cdef Track track, nearest = None
        cdef double least = max(REJOIN_RADII, FASTEST_RADII_A_SECOND * self.interval)
        for track in self.tracks:
            if (track not in self.present or palm.holds(track.palm)) and track.mismatch(palm, self.t) < least:
                nearest, least = track, track.mismatch(palm, self.t)
        return nearest

    cdef bint has_just_lost_one(self):
        cdef Track track
        for track in self.tracks:
            if track.belief > CERTAIN and 0 < self.t - track.seen < JUST_LOST_S:
                return True
        return False

    cdef bint has_hand_at(self, Palm palm):
        cdef Track track
        for track in self.present:
            if track.palm.holds(palm):
                return True
        return False

    cdef void expect(self, long long hand, double complex shift):
        cdef Track track
        for track in self.tracks:
            if track.id == hand and track not in self.present:
                track.shift, track.has_shift = shift, True

    cdef void admit(self, Track track):
        cdef Track other
        self.present = [other for other in self.present if other is not track and not track.palm.holds(other.palm)]
        self.present.append(track)

    cdef double feel(self, Track track) noexcept:
        """Notes whether the hand is moving, and returns how long a look at it can wait."""
        cdef double motion = self.marks.share(track.palm.centre + 0.5 * track.palm.axis, 2 * track.palm.radius, MOVING)
        if motion > STIRRING:
            track.moved = self.t
        return 0 if motion > BUSY else STIRRING_S if motion > STIRRING else STILL_S

    cdef bint is_lifeless(self, Track track) noexcept:
        """So that a picture of a hand, or a glove left lying, is given up in the end."""
        cdef double still = self.t - track.moved
        if track.belief < KEEP_STILL:
            return still > MEMORY_S
        return still > LIFELESS_S or (still > LIFELESS_IN_BACKGROUND_S and not self.differs(track.palm))

    cdef Palm find_again(self, Track track):
        """Where it was heading, or else where it was."""
        cdef double complex ahead = track.predicted(self.t)
        cdef Palm palm = self.find_near(track, ahead)
        if palm is None and abs(ahead - track.palm.centre) > track.palm.radius:
            return self.find_near(track, track.palm.centre)
        return palm

    cdef Palm find_near(self, Track track, double complex centre):
        cdef Palm palm = self.converge(guess_at(centre, track.palm.axis), 1, 2)
        return palm if self.passes(palm, START if track.is_young() else KEEP, FOLLOWED_SIZE) else None

    cdef Palm converge(self, Palm guess, int least, int most):
        cdef Palm palm = guess
        cdef int looks
        for looks in range(1, most + 1):
            guess, palm = palm, self.net.look(palm)
            if palm.odds < WORTH_A_LOOK:
                break
            if looks >= least and abs(palm.centre - guess.centre) < SETTLED_RADII * guess.radius:
                break
        return palm

    cdef bint passes(self, Palm palm, double odds, double size) noexcept:
        """The net must be certain of anything of an odd size, or that is part of the background."""
        if palm.odds < odds or not 1 < palm.radius < self.marks.rows:
            return False
        cdef bint usual = not self.usual_radius or 1 / size < palm.radius / self.usual_radius < size
        return palm.odds > CERTAIN or (usual and self.differs(palm))

    cdef bint differs(self, Palm palm) noexcept:
        return self.marks.share((2 * palm.centre + palm.tip) / 3, palm.radius, CHANGED | SHADED) > 0.2

    cdef void learn_size(self, Track track):
        if not track.is_exemplary(self.t):
            return
        if len(self.radii) < SIZES_KEPT and track.palm.radius > FOLLOWED_SIZE * self.usual_radius:
            self.radii.clear()  # what were taken for hands were fingers
        self.radii.append(track.palm.radius)
        if len(self.radii) < 10 or track.looks % 8 == 0:
            self.usual_radius = median(self.radii)
