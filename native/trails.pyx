"""Hands over time. Here a trail is cut into strokes at its rests; its points are complex pixels, x + iy."""

from libc.math cimport INFINITY

include "paths.pxi"
include "stops.pxi"

TICK = 1.0 / 30
STILL = 0.25
LOST = 0.4
MAX_SECONDS = 10.0

cdef double tick = TICK, lost = LOST, max_seconds = MAX_SECONDS
cdef double SMOOTHING = 0.5
# A rest is this many times as long as the stroke has taken, on average, from one point to the next.
cdef double SLOWING = 3
cdef double CERTAIN_REST = 0.4
# People seldom stop between two movements. A dip under this share of the top speed is a rest of no length.
cdef double DIP = 0.6
# So is a spurt to this many times the mean speed of a stroke that has lasted this many seconds.
cdef double SURGE = 2.5, STEADY = 0.7


cdef class Sample:
    cdef readonly object point, hand, pose


cdef Sample sample(double complex point, hand, pose):
    cdef Sample made = Sample.__new__(Sample)
    made.point, made.hand, made.pose = point, hand, pose
    return made


cdef class Stroke:
    cdef readonly double start, end, rest_before
    cdef readonly list samples

    cdef bint is_jitter(self):
        return len(self.samples) < 3


cpdef list ticks_between(double clock, double seen, double complex was, double t, double complex now):
    cdef double complex back
    ticks = []
    while clock + tick <= t + 1e-6 and t > seen:
        clock += tick
        back = (was - now) * (t - clock)
        ticks.append((clock, now + back.real / (t - seen) + 1j * (back.imag / (t - seen))))
    return ticks


cdef double complex centre_of(hand) except *:
    cdef double x, y
    x, y = hand.centre
    return x + 1j * y


cdef class Trail:
    cdef double still, seen, clock, last_end, speed, top_speed, travelled
    cdef double complex raw, smooth, anchor
    cdef Stroke stroke

    def __init__(self, double t, hand, double still=STILL):
        self.still, self.last_end = still, -INFINITY
        self.seen = self.clock = t
        self.raw = self.smooth = self.anchor = centre_of(hand)

    @property
    def moving_since(self):
        return self.stroke.start if self.is_moving() else None

    def is_lost(self, double t):
        return not 0 <= t - self.seen <= lost

    def step(self, double t, hand, pose):
        cdef double complex between, point = centre_of(hand)
        cdef list ended = []
        for self.clock, between in ticks_between(self.clock, self.seen, self.raw, t, point):
            self.advance(SMOOTHING * (between - self.smooth), hand, pose, ended)
        self.seen, self.raw = t, point
        return ended

    cpdef list finish(self):
        cdef Stroke stroke = self.stroke
        cdef Sample last
        self.stroke, self.anchor = None, self.smooth
        if stroke is None or stroke.is_jitter():
            return []
        self.last_end, last = stroke.end, stroke.samples[len(stroke.samples) - 1]
        stroke.samples.append(sample(self.smooth, last.hand, last.pose))
        return [stroke]

    cdef bint is_moving(self):
        return self.stroke is not None and not self.stroke.is_jitter()

    cdef advance(self, double complex shift, hand, pose, list ended):
        cdef double speed = abs(shift), still = self.still * <double>hand.radius
        if self.sets_off_again(speed, still / 2):
            ended += self.finish()
        self.smooth = self.smooth + shift
        if self.stroke is None:
            self.top_speed = self.travelled = 0
        self.speed, self.top_speed, self.travelled = speed, max(self.top_speed, speed), self.travelled + speed
        if abs(self.smooth - self.anchor) > still:
            self.move(hand, pose)
        elif self.stroke is not None and self.has_rested(self.stroke):
            ended += self.finish()

    cdef bint sets_off_again(self, double speed, double brisk):
        """In a stroke that was never `brisk`, dips are the tracker's noise."""
        if not self.is_moving() or speed <= self.speed:
            return False
        cdef double ticks = (self.clock - self.stroke.start) / tick
        cdef bint dipped = self.speed < DIP * self.top_speed and self.top_speed > brisk
        return dipped or (ticks > STEADY / tick and speed > SURGE * self.travelled / ticks)

    cdef move(self, hand, pose):
        if self.stroke is None:
            self.stroke = Stroke.__new__(Stroke)
            self.stroke.start = max(self.clock - 2 * tick, self.last_end)  # smoothing lags by one tick
            self.stroke.rest_before = self.stroke.start - self.last_end
            self.stroke.samples = [sample(self.anchor, hand, pose)]
        self.stroke.end, self.anchor = self.clock, self.smooth
        if self.clock - self.stroke.start <= max_seconds:
            self.stroke.samples.append(sample(self.smooth, hand, pose))

    cdef bint has_rested(self, Stroke stroke):
        cdef double pace = (stroke.end - stroke.start) / len(stroke.samples)
        return self.clock - stroke.end >= (CERTAIN_REST if stroke.is_jitter() else min(SLOWING * pace, CERTAIN_REST))
