# One hand, as it has been followed so far.

# Logarithms of the odds that something is a hand, as the palm net gives them. It is shy of real hands.
cdef double WORTH_A_LOOK = -4.5, KEEP = -2.5, START = -0.5, SHOW = 0.0, KEEP_STILL = 1.0, CERTAIN = 2.0
cdef double DOUBT_A_RADIUS = 0.3  # of an arm that does not show
cdef double PREDICTION_S = 0.1
cdef int YOUNG = 3  # looks


@cython.final
cdef class Track:
    cdef long long id, looks
    cdef Palm palm
    cdef double belief  # the recent odds, averaged
    cdef double seen, moved
    cdef double looked  # when the net last saw it; a hand that has not moved is seen without a look
    cdef double complex velocity
    cdef Reach arm
    cdef double complex shift  # how far it may have gone while hidden, by learned dynamics
    cdef bint has_shift

    def __init__(self, long long id, Palm palm, double t):
        self.id, self.palm, self.belief, self.looks = id, palm, palm.odds, 1
        self.seen = self.looked = self.moved = t

    cdef bint is_young(self) noexcept:
        return self.looks <= YOUNG

    cdef bint is_believed(self) noexcept:
        return self.belief >= (SHOW if self.looks > 1 else 2 * CERTAIN) + DOUBT_A_RADIUS * self.arm.unseen

    cdef bint is_exemplary(self, double t) noexcept:
        """Whether to learn from it now. A hand at rest would teach the same thing over and over."""
        return self.palm.odds > CERTAIN and self.looked == t and (self.moved == t or self.is_young())

    cdef double complex predicted(self, double t) noexcept:
        return self.palm.centre + self.velocity * min(t - self.looked, PREDICTION_S)

    cdef double mismatch(self, Palm palm, double t) noexcept:
        """In radii. Hands that have crossed are told apart by the way their arms point."""
        cdef double turned = abs(self.palm.forearm / self.palm.radius - palm.forearm / palm.radius)
        cdef double apart = abs(self.predicted(t) - palm.centre)
        if self.has_shift:
            apart = min(apart, abs(self.palm.centre + self.shift - palm.centre))
        return apart / palm.radius + 3 * turned

    cdef void follow(self, Palm palm, double t):
        self.velocity += 0.8 * ((palm.centre - self.palm.centre) / max(t - self.looked, 0.01) - self.velocity)
        cdef double resize = 0.6 * self.palm.radius / palm.radius + 0.4
        self.palm = guess_at(palm.centre, palm.axis * resize)
        self.palm.tip, self.palm.forearm, self.palm.odds = palm.tip, palm.forearm * resize, palm.odds
        self.belief += 0.3 * (min(palm.odds, 3 * CERTAIN) - self.belief)
        self.seen = self.looked = t
        self.looks += 1
        self.has_shift = False
