# What a person's hands and the things around them are doing at each time step.
#
# The inputs are those of `Tracks`, and the outputs those of `Signals`, in edge/domains/desk/activities. Lengths come
# out in palm radii and speeds in radii a step. Nothing depends on the person's side of the table or on the hand used.

cimport cython
from libc.math cimport fabsf, sqrtf
from libc.string cimport memcpy

cpdef enum:
    PALM = 0
    TIP = 3
    ENTRY = 6
    ARM_SEEN = 9
    ARM_FIELDS = 10
    HALF_WIDTH = 3
    HALF_HEIGHT = 4
    THING_SEEN = 5
    THING_FIELDS = 6

cpdef enum:
    HAND_SIGNALS = 10
    BODY_SIGNALS = 8
    THING_SIGNALS = 10
    REACH_SIGNALS = 6
    PAIR_SIGNALS = 5
    PERSON_SIGNALS = 2 * HAND_SIGNALS + BODY_SIGNALS + THING_SIGNALS + REACH_SIGNALS + PAIR_SIGNALS

cdef enum:
    FAR = 30  # stands for the distance to a thing that is not there
    LEAD_STEPS = 7
    FOCUS_STEPS = 5


cdef struct Vector:
    float ahead, aside, height


cdef inline float length(Vector v) noexcept nogil:
    return sqrtf(v.ahead * v.ahead + v.aside * v.aside + v.height * v.height)


cdef inline Vector less(Vector a, Vector b) noexcept nogil:
    return Vector(a.ahead - b.ahead, a.aside - b.aside, a.height - b.height)


@cython.final
cdef class Measurer:
    cdef const float[:, :, ::1] arms, things
    cdef const float[:, ::1] head
    cdef float[:, :, ::1] person, own, reach, pairs
    cdef float[:, ::1] travel
    cdef float scale, across, down
    cdef Py_ssize_t steps, count

    def __init__(self, arms, head, things, float radius, facing):
        self.arms, self.head, self.things, self.scale = arms, head, things, 1 / radius
        self.across, self.down = facing
        self.steps, self.count = self.things.shape[0], self.things.shape[1]
        if arms.shape != (self.steps, 2, ARM_FIELDS) or head.shape != (self.steps, 3):
            raise ValueError("the tracks do not fit each other")
        if self.things.shape[2] != THING_FIELDS:
            raise ValueError(f"a thing has {THING_FIELDS} fields")

    def fill(self, travel, person, own, reach, pairs):
        cdef Py_ssize_t t, thing, other, hand, lead, steps = self.steps, count = self.count
        shapes = (
            (steps, 2), (steps, 1, PERSON_SIGNALS), (steps, count, THING_SIGNALS), (steps, count, REACH_SIGNALS),
            (steps, count * count, PAIR_SIGNALS),
        )
        if (travel.shape, person.shape, own.shape, reach.shape, pairs.shape) != shapes:
            raise ValueError("the signals do not fit the tracks")
        self.travel, self.person, self.own, self.reach, self.pairs = travel, person, own, reach, pairs
        for t in range(steps):
            for hand in range(2):
                self.travel[t, hand] = length(self.hand_velocity(t, hand, PALM))
                self.travel[t, hand] += length(self.hand_velocity(t, hand, TIP))
            for thing in range(count):
                self.measure_thing(t, thing)
        for t in range(steps):
            lead = self.leading_hand(t)
            for thing in range(count):
                self.measure_reach(t, thing, lead)
                for other in range(count):
                    self.measure_pair(t, thing, other)
            self.measure_person(t, lead)

    cdef inline Vector between(self, const float *start, const float *end) noexcept nogil:
        cdef float x = (end[0] - start[0]) * self.scale, y = (end[1] - start[1]) * self.scale
        cdef float z = (end[2] - start[2]) * self.scale
        return Vector(x * self.across + y * self.down, y * self.across - x * self.down, z)

    cdef inline Vector velocity(self, const float *before, const float *after, int seen) noexcept nogil:
        """`seen` is where the rows say so. What turns up somewhere else has not been seen to move."""
        cdef Vector shift = self.between(before, after)
        cdef float half = 0.5 * before[seen] * after[seen]
        return Vector(shift.ahead * half, shift.aside * half, shift.height * half)

    cdef inline const float *arm(self, Py_ssize_t t, Py_ssize_t hand) noexcept nogil:
        return &self.arms[min(max(t, 0), self.steps - 1), hand, 0]

    cdef inline const float *thing(self, Py_ssize_t t, Py_ssize_t thing) noexcept nogil:
        return &self.things[min(max(t, 0), self.steps - 1), thing, 0]

    cdef inline Vector hand_velocity(self, Py_ssize_t t, Py_ssize_t hand, int joint) noexcept nogil:
        return self.velocity(self.arm(t - 1, hand) + joint, self.arm(t + 1, hand) + joint, ARM_SEEN - joint)

    cdef inline Vector thing_velocity(self, Py_ssize_t t, Py_ssize_t thing) noexcept nogil:
        return self.velocity(self.thing(t - 1, thing), self.thing(t + 1, thing), THING_SEEN)

    cdef inline float size(self, Py_ssize_t t, Py_ssize_t thing) noexcept nogil:
        return (self.thing(t, thing)[HALF_WIDTH] + self.thing(t, thing)[HALF_HEIGHT]) * self.scale

    cdef inline float gap(self, Py_ssize_t t, Py_ssize_t hand, Py_ssize_t thing) noexcept nogil:
        """From the fingertip to the nearest part of the thing."""
        cdef const float *tip = self.arm(t, hand) + TIP
        cdef const float *box = self.thing(t, thing)
        cdef float x = max(fabsf(tip[0] - box[0]) - box[HALF_WIDTH], <float>0)
        cdef float y = max(fabsf(tip[1] - box[1]) - box[HALF_HEIGHT], <float>0)
        return length(Vector(x, y, tip[2] - box[2])) * self.scale

    cdef inline float apart(self, Py_ssize_t t, Py_ssize_t thing, Py_ssize_t other) noexcept nogil:
        return length(self.between(self.thing(t, thing), self.thing(t, other)))

    cdef inline float away(self, Py_ssize_t t, Py_ssize_t hand, Py_ssize_t thing) noexcept nogil:
        return length(self.between(self.arm(t, hand) + TIP, self.thing(t, thing)))

    cdef Py_ssize_t leading_hand(self, Py_ssize_t t) noexcept nogil:
        """The one that moves more around now."""
        cdef float lead = 0.5 * (self.arms[t, 1, ARM_SEEN] - self.arms[t, 0, ARM_SEEN])
        cdef Py_ssize_t near
        for near in range(max(t - LEAD_STEPS, 0), min(t + LEAD_STEPS + 1, self.steps)):
            lead += self.travel[near, 1] - self.travel[near, 0]
        return lead > 0

    cdef Py_ssize_t focus(self, Py_ssize_t t) noexcept nogil:
        """The thing that moves most around now or, if none does, that is nearest the leading hand."""
        cdef Py_ssize_t thing, near, best = 0
        cdef float claim, most = -1e30
        for thing in range(self.count):
            claim = -0.3 * self.reach[t, thing, 0]
            for near in range(max(t - FOCUS_STEPS, 0), min(t + FOCUS_STEPS + 1, self.steps)):
                claim += self.own[near, thing, 0]
            if claim > most:
                best, most = thing, claim
        return best

    cdef void measure_thing(self, Py_ssize_t t, Py_ssize_t thing) noexcept nogil:
        cdef Vector velocity = self.thing_velocity(t, thing)
        cdef const float *now = self.thing(t, thing)
        cdef float[THING_SIGNALS] row = [
            length(velocity),
            now[THING_SEEN],
            velocity.ahead,
            fabsf(velocity.aside),
            self.size(t, thing),
            self.size(t + 2, thing) - self.size(t - 2, thing),
            self.size(t, thing) - self.size(0, thing),
            self.thing(t + 1, thing)[THING_SEEN] - now[THING_SEEN],
            length(self.between(self.thing(0, thing), now)),
            length(self.between(self.thing(self.steps, thing), now)),
        ]
        memcpy(&self.own[t, thing, 0], row, sizeof(row))

    cdef void measure_reach(self, Py_ssize_t t, Py_ssize_t thing, Py_ssize_t lead) noexcept nogil:
        cdef Vector from_head = self.between(&self.head[t, 0], self.thing(t, thing))
        cdef float[REACH_SIGNALS] row = [
            self.gap(t, lead, thing),
            self.away(t + 1, lead, thing) - self.away(t - 1, lead, thing),
            length(from_head),
            self.gap(t, 1 - lead, thing),
            length(less(self.hand_velocity(t, lead, TIP), self.thing_velocity(t, thing))),
            from_head.ahead,
        ]
        memcpy(&self.reach[t, thing, 0], row, sizeof(row))

    cdef void measure_pair(self, Py_ssize_t t, Py_ssize_t thing, Py_ssize_t other) noexcept nogil:
        cdef Vector offset = self.between(self.thing(t, thing), self.thing(t, other))
        cdef float[PAIR_SIGNALS] row = [
            length(offset),
            offset.ahead,
            fabsf(offset.aside),
            self.size(t, other),
            self.apart(t + 1, thing, other) - self.apart(t - 1, thing, other),
        ]
        memcpy(&self.pairs[t, thing * self.count + other, 0], row, sizeof(row))

    cdef void measure_hand(self, Py_ssize_t t, Py_ssize_t hand, float *out) noexcept nogil:
        cdef const float *arm = self.arm(t, hand)
        cdef Vector velocity = self.hand_velocity(t, hand, PALM), place = self.between(&self.head[t, 0], arm)
        cdef Vector fingers = self.between(arm, arm + TIP)
        cdef float nearest = FAR
        cdef Py_ssize_t thing
        for thing in range(self.count):
            nearest = min(nearest, self.gap(t, hand, thing))
        cdef float[HAND_SIGNALS] row = [
            length(velocity),
            nearest,
            velocity.ahead,
            velocity.aside if place.aside > 0 else -velocity.aside,
            place.ahead,
            fabsf(place.aside),
            arm[ARM_SEEN],
            length(less(self.hand_velocity(t, hand, TIP), velocity)),
            fingers.ahead,
            length(self.between(arm + ENTRY, arm)),
        ]
        memcpy(out, row, sizeof(row))

    cdef void measure_person(self, Py_ssize_t t, Py_ssize_t lead) noexcept nogil:
        """The leading hand, the other hand, the body, and then the thing that has the person's attention."""
        cdef float *out = &self.person[t, 0, 0]
        cdef const float *head = &self.head[t, 0]
        cdef Vector nod = self.between(&self.head[max(t - 1, 0), 0], &self.head[min(t + 1, self.steps - 1), 0])
        cdef float[BODY_SIGNALS] row = [
            length(self.between(self.arm(t, 0), self.arm(t, 1))),
            min(length(self.between(head, self.arm(t, 0))), length(self.between(head, self.arm(t, 1)))),
            length(self.between(self.arm(t, lead), self.arm(t, lead) + TIP)),
            self.between(head, self.arm(t, lead)).height,
            length(nod),
            nod.ahead,
            self.count,
            self.steps - t,  # little is known of the latest steps
        ]
        self.measure_hand(t, lead, out)
        self.measure_hand(t, 1 - lead, out + HAND_SIGNALS)
        memcpy(out + 2 * HAND_SIGNALS, row, sizeof(row))
        self.copy_focus(t, out + 2 * HAND_SIGNALS + BODY_SIGNALS)

    cdef void copy_focus(self, Py_ssize_t t, float *out) noexcept nogil:
        cdef float *reach = out + THING_SIGNALS
        cdef float *pair = reach + REACH_SIGNALS
        cdef Py_ssize_t index, other, thing = self.focus(t)
        for index in range(THING_SIGNALS + REACH_SIGNALS + PAIR_SIGNALS):
            out[index] = 0
        reach[0] = pair[0] = FAR
        if self.count:
            memcpy(out, &self.own[t, thing, 0], THING_SIGNALS * sizeof(float))
            memcpy(reach, &self.reach[t, thing, 0], REACH_SIGNALS * sizeof(float))
        for other in range(self.count):
            if other != thing and self.pairs[t, thing * self.count + other, 0] < pair[0]:
                memcpy(pair, &self.pairs[t, thing * self.count + other, 0], PAIR_SIGNALS * sizeof(float))
