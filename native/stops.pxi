# Finds where hands stop. Distances are in the hands' own radii.

from libc.math cimport sqrt

cdef enum:
    SAMPLES = 8
    LOOK_AGAIN = 3

cdef double STOPPED = 0.6
cdef double RESTING = 0.2
cdef double FARTHEST = 4.0
cdef double GRIP = 0.8  # things are held a little short of the farthest fingertip
cdef double LOST_SECONDS = 0.25
cdef double LONG_SECONDS = 1.0


cdef double apart(point, double x, double y) except -1:
    cdef double other_x, other_y
    other_x, other_y = point
    return sqrt((x - other_x) * (x - other_x) + (y - other_y) * (y - other_y))


cdef class Stop:
    cdef readonly double start, end
    cdef readonly int frames
    cdef readonly object hand, last, arm
    cdef public object who, trust, chairs
    cdef double x, y
    cdef list poses  # None once it is reported
    cdef int resting, samples
    cdef double[SAMPLES][3] fingers  # x, y and the hand's radius

    @property
    def seconds(self):
        return self.end - self.start

    @property
    def at(self):
        return self.start + min(self.end - self.start, LONG_SECONDS) / 2

    @property
    def rest(self):
        return min(self.end - self.start, LONG_SECONDS) * self.resting / max(self.frames - 1, 1)

    cdef add(self, hand):
        self.poses.append(hand)
        self.frames += 1
        self.hand, self.last = self.poses[self.frames // 2], hand
        self.x, self.y = self.hand.centre

    cdef sum_up(self):
        """Hundreds of stops are remembered, so their poses are let go."""
        cdef double tip_x, tip_y, palm_x, palm_y, within = RESTING * self.hand.radius
        for hand in self.poses:
            self.resting += apart(hand.centre, self.x, self.y) < within
        for hand in self.poses[:: 1 + self.frames // SAMPLES]:
            (tip_x, tip_y), (palm_x, palm_y) = hand.tip, hand.centre
            self.fingers[self.samples][0] = GRIP * tip_x + (1 - GRIP) * palm_x
            self.fingers[self.samples][1] = GRIP * tip_y + (1 - GRIP) * palm_y
            self.fingers[self.samples][2] = hand.radius
            self.samples += 1
        self.poses = None

    cdef double reach(self, place) except -1:
        """The median, as a fingertip jumps about."""
        cdef int sample
        distances = []
        for sample in range(self.samples):
            distances.append(apart(place, self.fingers[sample][0], self.fingers[sample][1]) / self.fingers[sample][2])
        distances.sort()
        return distances[(self.samples - 1) // 2]


cdef Stop begin(double t, hand, arm):
    cdef Stop stop = Stop.__new__(Stop)
    stop.start = stop.end = t
    stop.poses, stop.arm, stop.who, stop.trust, stop.chairs = [], arm, 0, 1.0, {}
    stop.add(hand)
    return stop


cdef report(Stop stop, list ended):
    if stop.poses is not None and stop.frames > 1:
        stop.sum_up()
        ended.append(stop)


cdef class Stops:
    cdef dict current
    cdef object new_arm

    def __init__(self, new_arm):
        self.current, self.new_arm = {}, new_arm

    def step(self, list hands, double t):
        cdef list to_check = [], ended = []
        cdef Stop stop
        for hand in hands:
            stop = self.current.get(hand.id)
            if stop is None:
                self.current[hand.id] = begin(t, hand, self.new_arm(hand))
            elif apart(hand.centre, stop.x, stop.y) >= STOPPED * <double>hand.radius:
                report(stop, ended)
                self.current[hand.id] = begin(t, hand, stop.arm)
            else:
                stop.end = t
                if stop.poses is not None:
                    stop.add(hand)
                    if stop.frames == 2 or (stop.frames % LOOK_AGAIN == 2 and stop.trust < 1):
                        to_check.append(stop)
                    if t - stop.start >= LONG_SECONDS:
                        report(stop, ended)
        if len(self.current) > len(hands):
            for key, stop in list(self.current.items()):
                if t - stop.end > LOST_SECONDS:
                    report(self.current.pop(key), ended)
        return to_check, ended


def near(stops, place, double since, double until):
    cdef double x, y
    cdef Stop stop
    x, y = place
    found = []
    for stop in stops:
        if stop.end >= since and stop.start <= until and apart(stop.hand.tip, x, y) < FARTHEST * stop.hand.radius:
            found.append((stop.reach(place), stop))
    return found
