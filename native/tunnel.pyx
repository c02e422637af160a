"""The covariance of 13 features over the last eight silhouettes, each moved so that their centroids coincide.

The features are x, y, the distances to the outline (W, N, NW, NE, E, S, SE, SW), those to the tunnel's ends (back,
forward), and time. The first ten are summed once, when a silhouette arrives.
"""

from libc.math cimport lround, sqrt
from libc.stdint cimport int16_t, int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcpy, memset

import numpy as np

cdef enum:
    SLOTS = 8  # one bit of a byte each
    MOST = 128  # keeps a silhouette's sums of products within 32 bits
    PITCH = 2 * MOST + 2
    ROOM = MOST * MOST + 160  # not a power of two, at which the features would share cache sets
    PAD = 8
    FLAT = 10
    BACK = 10
    TIME = 12
    ONE = 13

FRAMES, SIDE, FEATURES = SLOTS, MOST, ONE

cdef uint8_t[SLOTS][SLOTS][256][2] ENDS  # by the oldest slot, the frame and a point's history: back and forward


cdef int run(int oldest, int frame, int history, int step) noexcept:
    cdef int count = 0
    while 0 <= frame < SLOTS and history >> (oldest + frame) % SLOTS & 1:
        frame, count = frame + step, count + 1
    return count


cdef void tabulate() noexcept:
    cdef int oldest, frame, history
    for oldest in range(SLOTS):
        for frame in range(SLOTS):
            for history in range(256):
                ENDS[oldest][frame][history][0] = run(oldest, frame, history, -1)
                ENDS[oldest][frame][history][1] = run(oldest, frame, history, 1)


tabulate()


cdef inline int32_t dot(const int16_t *a, const int16_t *b, int count) noexcept nogil:
    """Runs on to a whole number of vectors, so one of the two must be padded with zeros."""
    cdef int32_t total = 0
    cdef int index
    for index in range((count + PAD - 1) // PAD * PAD):
        total += a[index] * b[index]
    return total


cdef inline bint is_blank(const uint8_t *eight) noexcept nogil:
    cdef uint64_t word
    memcpy(&word, eight, 8)
    return word == 0


cdef inline bint is_all_blank(const uint8_t *row, int width) noexcept nogil:
    cdef uint8_t seen = 0
    cdef int x
    for x in range(width):
        seen |= row[x]
    return seen == 0


cdef class Tunnel:
    cdef int16_t[:, :, ::1] flat
    cdef int16_t[:, ::1] ends
    cdef int16_t[::1] ones
    cdef int32_t[:, ::1] places
    cdef uint8_t[::1] history, runs
    cdef int64_t[SLOTS][FLAT + 1][FLAT + 1] sums
    cdef int[SLOTS] areas
    cdef int oldest
    cdef readonly double[2] centroid

    def __init__(self):
        self.flat, self.ends = np.empty((SLOTS, FLAT, ROOM), np.int16), np.empty((2, ROOM), np.int16)
        self.ones, self.places = np.ones(ROOM, np.int16), np.empty((SLOTS, ROOM), np.int32)
        self.history, self.runs = np.zeros(PITCH * PITCH, np.uint8), np.zeros(4 * PITCH * PITCH, np.uint8)

    def push(self, const uint8_t[:, ::1] mask):
        """Replaces the oldest silhouette. Returns its area, or 0 if it is empty or over SIDE across."""
        cdef int slot = self.oldest, area
        with nogil:
            self.toggle(slot, self.areas[slot])
            area = self.areas[slot] = self.align(slot, self.gather(slot, mask))
            self.toggle(slot, area)
            self.measure(slot, 0, area, 1, 2)
            self.measure(slot, area - 1, area, -1, 6)
            self.total(slot)
            self.oldest = (slot + 1) % SLOTS
        return area

    def covariance(self, double end_weight, double ridge):
        """As (13, 13) with lengths in units of the silhouettes' size, and that size. No silhouette may be empty."""
        result = np.empty((ONE, ONE))
        cdef double[:, ::1] out = result
        cdef double[ONE + 1][ONE + 1] sums
        cdef double[ONE] units
        cdef double size
        cdef int frame, a, b
        memset(sums, 0, sizeof(sums))
        for frame in range(SLOTS):
            self.add_flat(frame, sums)
            self.add_ends(frame, sums)
        for a in range(ONE):
            for b in range(a, ONE):
                sums[a][b] = (sums[a][b] - sums[a][ONE] * sums[b][ONE] / sums[ONE][ONE]) / sums[ONE][ONE]
        size = sqrt(sqrt(max(sums[0][0] * sums[1][1] - sums[0][1] * sums[0][1], 1)))
        for b in range(ONE):
            units[b] = 1 / size if b < FLAT else end_weight if b < TIME else 1
            for a in range(b + 1):
                out[a, b] = out[b, a] = sums[a][b] * units[a] * units[b] + ridge * (a == b)
        return result, size

    cdef int gather(self, int slot, const uint8_t[:, ::1] mask) noexcept nogil:
        cdef int16_t *xs = &self.flat[slot, 0, 0]
        cdef int16_t *ys = &self.flat[slot, 1, 0]
        cdef const uint8_t *row
        cdef int area = 0, width = mask.shape[1], x, y, left, right
        for y in range(mask.shape[0] if max(width, mask.shape[0]) < 32768 else 0):
            row, left, right = &mask[y, 0], 0, width
            if is_all_blank(row, width):
                continue
            while left + 8 <= right and is_blank(row + left):
                left += 8
            while left + 8 <= right and is_blank(row + right - 8):
                right -= 8
            if area + right - left > ROOM - PAD:
                return 0
            for x in range(left, right):
                xs[area], ys[area] = x, y
                area += row[x] != 0
        for x in range(FLAT):
            memset(xs + x * ROOM + area, 0, 2 * PAD)
        return area

    cdef int align(self, int slot, int area) noexcept nogil:
        cdef int16_t *xs = &self.flat[slot, 0, 0]
        cdef int16_t *values
        cdef int16_t middle, least, greatest
        cdef int32_t *places = &self.places[slot, 0]
        cdef int axis, index
        for axis in range(2 if area else 0):
            values = xs + axis * ROOM
            least = greatest = values[0]
            self.centroid[axis] = <double>dot(values, &self.ones[0], area) / area
            middle = lround(self.centroid[axis])
            for index in range(area):
                least, greatest = min(least, values[index]), max(greatest, values[index])
                values[index] -= middle
            if greatest - least >= MOST:
                return 0
        for index in range(area):
            places[index] = (xs[ROOM + index] + MOST) * PITCH + xs[index] + MOST
        return area

    cdef void toggle(self, int slot, int area) noexcept nogil:
        """Enters a silhouette in the history, or takes it out again."""
        cdef uint8_t *history = &self.history[0]
        cdef const int32_t *places = &self.places[slot, 0]
        cdef int index
        for index in range(area):
            history[places[index]] ^= 1 << slot

    cdef inline void measure(self, int slot, int first, int area, int step, int feature) noexcept nogil:
        """Four distances at once: each is one more than that of the neighbour just passed."""
        cdef uint8_t *runs = &self.runs[0]
        cdef const int32_t *places = &self.places[slot, 0]
        cdef int16_t *out = &self.flat[slot, feature, 0]
        cdef uint8_t *here
        cdef const uint8_t *behind
        cdef int count, index, level = 0, last = 0, upright, falling, rising
        for count in range(area):
            index = first + step * count
            here = runs + 4 * places[index]
            behind = here - 4 * step * PITCH
            level, last = level * (last == places[index] - step) + 1, places[index]
            upright, falling, rising = behind[0] + 1, behind[1 - 4 * step] + 1, behind[2 + 4 * step] + 1
            here[0], here[1], here[2] = upright, falling, rising
            out[index], out[ROOM + index] = level, upright
            out[2 * ROOM + index], out[3 * ROOM + index] = falling, rising
        for index in range(area if step < 0 else 0):  # The second pass overwrites the first.
            memset(runs + 4 * places[index], 0, 4)

    cdef inline const int16_t *column(self, int slot, int feature) noexcept nogil:
        return &self.flat[slot, feature, 0] if feature < FLAT else &self.ones[0]

    cdef void total(self, int slot) noexcept nogil:
        cdef int a, b
        for a in range(FLAT + 1):
            for b in range(a, FLAT + 1):
                self.sums[slot][a][b] = dot(self.column(slot, a), self.column(slot, b), self.areas[slot])

    cdef void add_flat(self, int frame, double[ONE + 1][ONE + 1] out) noexcept nogil:
        cdef int slot = (self.oldest + frame) % SLOTS, area = self.areas[slot], a, b
        for a in range(FLAT):
            for b in range(a, FLAT):
                out[a][b] += self.sums[slot][a][b]
            out[a][TIME] += frame * self.sums[slot][a][FLAT]
            out[a][ONE] += self.sums[slot][a][FLAT]
        out[TIME][TIME] += frame * frame * area
        out[TIME][ONE] += frame * area
        out[ONE][ONE] += area

    cdef void add_ends(self, int frame, double[ONE + 1][ONE + 1] out) noexcept nogil:
        cdef int oldest = self.oldest, slot = (oldest + frame) % SLOTS, area = self.areas[slot], index, way, a, total
        cdef int16_t *ends = &self.ends[0, 0]
        cdef const uint8_t *found
        cdef const uint8_t *history = &self.history[0]
        cdef const int32_t *places = &self.places[slot, 0]
        for index in range(area):
            found = ENDS[oldest][frame][history[places[index]]]
            ends[index], ends[ROOM + index] = found[0], found[1]
        for way in range(2):
            memset(ends + way * ROOM + area, 0, 2 * PAD)
            for a in range(FLAT):
                out[a][BACK + way] += dot(self.column(slot, a), ends + way * ROOM, area)
            for a in range(way + 1):
                out[BACK + a][BACK + way] += dot(ends + a * ROOM, ends + way * ROOM, area)
            total = dot(ends + way * ROOM, &self.ones[0], area)
            out[BACK + way][TIME] += frame * total
            out[BACK + way][ONE] += total
