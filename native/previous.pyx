"""The background as it was before things began to move, and since when each cell has been unlike that."""

from libc.math cimport INFINITY
from libc.stdint cimport uint8_t

from native.boxes cimport Box, Part

import numpy as np


cdef class PreviousBackground:
    """Boxes are in cells."""

    cdef readonly object picture, since
    cdef uint8_t[:, :, ::1] former, present
    cdef const uint8_t[:, ::1] ages
    cdef double[:, ::1] times
    cdef double ticks_a_second
    cdef uint8_t[:, ::1] timed  # 1 where the time is finite, which is quicker to look through

    def __init__(self, picture, present, ages, double ticks_a_second):
        """`picture` is a copy of the `present` background to keep, and `ages` how long each cell has differed."""
        if not picture.shape == present.shape == (3, *ages.shape):
            raise ValueError("both pictures are three planes of the ages' shape")
        self.former = self.picture = picture
        self.times = self.since = np.full(ages.shape, np.inf)
        self.present, self.ages, self.timed, self.ticks_a_second = present, ages, np.zeros_like(ages), ticks_a_second

    cdef Part part(self, Box box) noexcept:
        return box.part_of(self.times.shape[0], self.times.shape[1], 1)

    def note(self, Box box not None, double t):
        """Keeps the time at which each cell that has just settled was first disturbed."""
        cdef Part part = self.part(box)
        cdef double ticks_a_second = self.ticks_a_second
        cdef Py_ssize_t y, x
        for y in range(part.top, part.bottom):
            for x in range(part.left, part.right):
                if self.ages[y, x]:
                    self.times[y, x], self.timed[y, x] = min(self.times[y, x], t - self.ages[y, x] / ticks_a_second), 1

    def accept(self, Box box not None, before=None):
        """Forgets the old look of the cells in `box`: all, or those that were disturbed `before` then."""
        cdef Part part = self.part(box)
        cdef bint every = before is None
        cdef double latest = 0 if every else before
        cdef Py_ssize_t y, x, plane
        for y in range(part.top, part.bottom):
            for x in range(part.left, part.right):
                if every or self.times[y, x] < latest:
                    self.times[y, x], self.timed[y, x] = INFINITY, 0
                    for plane in range(3):
                        self.former[plane, y, x] = self.present[plane, y, x]

    def keep_times(self, const uint8_t[:, ::1] differing):
        """Forgets the times of all other cells."""
        if differing.shape[0] != self.times.shape[0] or differing.shape[1] != self.times.shape[1]:
            raise ValueError("the mask must have the grid's shape")
        cdef const uint8_t *differs = &differing[0, 0]
        cdef uint8_t *timed = &self.timed[0, 0]
        cdef double *times = &self.times[0, 0]
        cdef Py_ssize_t word, i
        for word in range(differing.shape[0] * differing.shape[1] // 8):
            for i in range(8 * word, 8 * word + 8 if (<long long *>timed)[word] else 0):
                if not differs[i]:
                    times[i], timed[i] = INFINITY, 0
