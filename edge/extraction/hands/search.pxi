# Looks for hands that are not yet tracked, a few guesses a frame.

from itertools import cycle

cdef int GUESSES_A_FRAME = 3, MOST_GUESSES = 10, GUESSES_AT_START = 16
cdef double EVERY_S = 0.08, RETRY_S = 0.5
cdef double PALM_A_DEPTH = 1.2  # a palm's rim is dark or blurred, so its blob is a little thinner than it is
GROWTHS = PALM_A_DEPTH, 1.9, 3.0  # until a hand has been seen, in case its blob is full of holes
GROWTHS_AT_START = PALM_A_DEPTH, 1.9, 0.8
UNLIKE_THE_TABLE = 14  # levels of chroma


@cython.final
cdef class Search:
    cdef object grid, marks, growths, kinds
    cdef object tried  # when, and what
    cdef Tracker tracker
    cdef Guesser guesser
    cdef double due

    def __init__(self, grid, marks, Tracker tracker):
        self.grid, self.marks, self.tracker, self.guesser = grid, marks, tracker, Guesser(grid)
        self.tried, self.due = deque(), -INFINITY
        self.growths, self.kinds = cycle(GROWTHS), cycle((SKIN, CHANGED | SHADED | MOVING, SKIN, CHANGED))

    cdef void among_changes(self, double t):
        """By turns in what has a known skin colour and in all that differs, which finds a new colour of glove."""
        cdef int tries = 0
        if t < self.due and self.tracker.usual_radius and not self.tracker.has_just_lost_one():
            return
        self.due = t + EVERY_S
        while self.tried and not 0 <= t - self.tried[0][0] < RETRY_S:
            self.tried.popleft()
        for guess in self.guesses():
            if tries < GUESSES_A_FRAME and self.is_new(guess):
                tries += 1
                self.tried.append((t, guess))
                self.try_guess(guess)

    cdef void in_first_frame(self):
        """A hand that is there from the start is part of the background, but unlike the table's main colour."""
        cdef Palm peak
        chroma = self.grid.now[1:, :, : self.grid.columns]
        u, v = [cv2.absdiff(plane, np.full_like(plane, median(plane[::4, ::4].ravel().tolist()))) for plane in chroma]
        unlike = np.zeros_like(self.marks)
        unlike[:, : self.grid.columns] = cv2.add(u, v) > UNLIKE_THE_TABLE
        for peak in self.guesser.guess(unlike, 1, 0)[:GUESSES_AT_START]:
            for growth in GROWTHS_AT_START:
                self.try_guess(guess_at(peak.centre, peak.axis * <double>growth))

    cdef void try_guess(self, Palm guess):
        cdef Track track = self.tracker.try_guess(guess)
        if track is not None:
            track.arm = trace(self.tracker.marks, track.palm)

    cdef list guesses(self):
        """At the size of a palm, and those that move first."""
        cdef double usual = self.tracker.usual_radius, growth = PALM_A_DEPTH if usual else next(self.growths)
        cdef list moving = [], still = []
        cdef Palm peak, guess
        peaks = self.guesser.guess(self.marks, next(self.kinds), CLAIMED, usual)
        for peak in (peaks or self.guesser.guess(self.marks, next(self.kinds), CLAIMED, usual))[:MOST_GUESSES]:
            guess = guess_at(peak.centre, peak.axis * (usual / peak.radius if peak.radius < 1.4 * usual else growth))
            (still if self.tracker.marks.share(guess.centre, guess.radius, MOVING) < 0.05 else moving).append(guess)
        return moving + still

    cdef bint is_new(self, Palm guess):
        cdef Palm old
        for _, old in self.tried:
            if abs(old.centre - guess.centre) < 0.7 * guess.radius and 0.75 < old.radius / guess.radius < 1.33:
                return False
        return not self.tracker.has_hand_at(guess)
