# One look at a hand.

cimport cython


@cython.final
@cython.freelist(16)
cdef class Palm:
    cdef readonly double complex centre, tip
    cdef readonly double complex axis  # toward the fingers, and one palm radius long
    cdef readonly double complex forearm  # from the elbow toward the wrist, and as long
    cdef readonly double radius
    cdef readonly double odds  # the logarithm of the odds that this is a hand
    cdef readonly double holding, down  # and that it holds something, and that its fingers are down on the table

    def __init__(
        self, double complex centre, double complex axis, double complex tip=0, double complex forearm=0, double odds=0
    ):
        self.centre, self.axis, self.tip, self.forearm, self.odds = centre, axis, tip, forearm, odds
        self.radius = abs(axis)

    cdef bint holds(self, Palm other) noexcept:
        """Whether the other is this same hand, or only a part of it."""
        cdef double complex apart = other.centre - self.centre
        if abs(apart) > 4 * self.radius or other.radius > 1.4 * self.radius:
            return False
        if other.radius < 0.7 * self.radius:
            return abs(apart - 0.8 * self.axis) < 2.6 * self.radius
        cdef double complex offset = apart / self.axis
        if (other.axis / self.axis).real > 0.6:  # side by side, palms can be closer than one behind the other
            return hypot(offset.real / 1.9, offset.imag / 1.15) < 1
        return abs(offset) < 1.15


cdef inline Palm guess_at(double complex centre, double complex axis):
    cdef Palm palm = Palm.__new__(Palm)
    palm.centre, palm.axis, palm.radius = centre, axis, abs(axis)
    return palm


cdef inline double complex unit(double complex way) noexcept:
    return way / abs(way) if way != 0 else 1
