"""Keeps each cell of a picture as it last looked when nothing hid it, and when it came to differ from a reference."""

from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memset

from native.boxes cimport Box, Part
from native.marks cimport CHANGED, SHADED

import numpy as np

cdef enum:
    HIDDEN = 1  # in the newest frame
    DIFFERS = 2  # from the reference
    PENDING = 4  # it differs in a way that soft shade cannot, and has not been dismissed
    DISMISSED = 8  # until it changes again
    KEPT = 16  # it is not to sink into the reference at the next step
    UNSORTED = 32  # pending, and in no layer yet
    RENEWED = 64
    ALTERED = 128
    SHARP = 24  # levels between neighbours in the difference: the edge of a thing, and not of a shadow
    BINS = 120

globals().update(HIDDEN=HIDDEN, PENDING=PENDING, DISMISSED=DISMISSED)

cdef double BINS_A_SECOND = 15, SLACK_S = 0.05
cdef double LONG_HIDDEN_S = 0.2  # after this, even a change of shade may be a new thing


cdef class Plate:
    """Pictures are (3, rows, columns) YUV, with rows a multiple of 8 long. Times are in seconds, and boxes in cells."""

    cdef readonly object picture, reference, states
    # For a hidden cell, when it was last seen. For one that differs: when its former look was last seen, when the
    # present one first was, when that last altered in the least, and when the reference's look was last seen.
    cdef readonly object seen, since, came, altered, first_since
    cdef uint8_t[:, :, ::1] _picture, _reference
    cdef uint8_t[:, ::1] _states
    cdef double[:, :, ::1] times
    cdef Py_ssize_t rows, columns, size
    cdef double t, before

    def __init__(self, picture, reference, double t):
        if picture.shape != reference.shape or len(picture) != 3 or picture.shape[2] % 8:
            raise ValueError("both pictures are three planes of one size, with rows a multiple of 8 long")
        self._picture = self.picture = picture
        self._reference = self.reference = reference
        self._states = self.states = np.zeros(picture.shape[1:], np.uint8)
        self.times = times = np.zeros((5, *picture.shape[1:]))
        self.seen, self.since, self.came, self.altered, self.first_since = times
        self.rows, self.columns, self.size, self.t = picture.shape[1], picture.shape[2], self.states.size, t

    def refresh(
        self, const uint8_t[:, :, ::1] now, const uint8_t[:, ::1] marks, const uint8_t[:, ::1] hidden, double t
    ):
        """Takes in the cells that are not `hidden`. `marks` tell how `now` differs from `picture`."""
        if not now.shape[0] * now.shape[1] * now.shape[2] == 3 * self.size == 3 * cells(marks) == 3 * cells(hidden):
            raise ValueError("the frame and the masks must have the plate's size")
        cdef const uint8_t *mark = &marks[0, 0]
        cdef const uint8_t *hides = &hidden[0, 0]
        cdef const uint8_t *new = &now[0, 0, 0]
        cdef uint8_t *kept = &self._picture[0, 0, 0]
        cdef uint8_t *state = &self._states[0, 0]
        cdef double *seen = &self.times[0, 0, 0]
        cdef Py_ssize_t size = self.size, word, i
        self.before, self.t = self.t, t
        for _ in range(3):
            for i in range(size):
                kept[i] ^= (kept[i] ^ new[i]) & -(hides[i] == 0)
            kept, new = kept + size, new + size
        for word in range(size // 8):
            if not eight(mark, word) | eight(hides, word) | eight(state, word):
                continue
            for i in range(8 * word, 8 * word + 8):
                if not state[i] & HIDDEN:
                    seen[i] = self.before
                state[i] = state[i] & ~(HIDDEN | RENEWED | ALTERED) | (HIDDEN if hides[i] else 0)
                if not hides[i] and mark[i] & (CHANGED | SHADED):
                    state[i] |= ALTERED | (RENEWED if mark[i] & CHANGED or t - seen[i] > LONG_HIDDEN_S else 0)

    def note(self, const uint8_t[:, ::1] marks, double sink_s, const uint8_t[:, ::1] kept):
        """`marks` tell how `picture` now differs from `reference`. What has differed for `sink_s` sinks into that,
        unless it is set in `kept`. Returns how many cells are pending, and how many have sunk.
        """
        if not cells(marks) == cells(kept) == self.size:
            raise ValueError("the masks must have the plate's size")
        cdef const uint8_t *mark = &marks[0, 0]
        cdef uint8_t *state = &self._states[0, 0]
        cdef double *seen = &self.times[0, 0, 0]
        cdef double *since = seen + self.size
        cdef double *came = since + self.size
        cdef double *altered = came + self.size
        cdef double *first_since = altered + self.size
        cdef Py_ssize_t word, i, pending = 0, sunk = 0
        cdef uint8_t was
        for word in range(self.size // 8):
            for i in range(8 * word, 8 * word + 8 if eight(mark, word) | eight(state, word) else 0):
                was, state[i] = state[i], state[i] & HIDDEN
                if not mark[i] & (CHANGED | SHADED):
                    continue
                if was & RENEWED or not was & DIFFERS:
                    since[i] = seen[i] if was & (HIDDEN | ALTERED) else self.before
                    first_since[i] = first_since[i] if was & DIFFERS else since[i]
                    came[i] = altered[i] = self.t
                    was &= ~DISMISSED
                elif was & ALTERED:
                    altered[i] = self.t
                elif self.t - came[i] > sink_s and not was & (KEPT | HIDDEN) and not (&kept[0, 0])[i]:
                    self.accept_cell(i)
                    sunk += 1
                    continue
                state[i] |= DIFFERS | was & DISMISSED
                if not was & DISMISSED and (mark[i] & CHANGED or self.is_sharp(i)):
                    state[i] |= PENDING | UNSORTED
                    pending += 1
        return pending, sunk

    def next_layer(self, uint8_t[:, ::1] layer):
        """Of the pending cells in no layer yet, sets in `layer` the most that can have changed at one instant.

        Returns how many those are.
        """
        if cells(layer) != self.size:
            raise ValueError("the layer must have the plate's size")
        cdef uint8_t *state = &self._states[0, 0]
        cdef uint8_t *out = &layer[0, 0]
        cdef double *since = &self.times[1, 0, 0]
        cdef double *came = &self.times[2, 0, 0]
        cdef int steps[BINS + 2]
        cdef int instant = 0, most = 0, count = 0, each
        cdef Py_ssize_t word, i
        memset(steps, 0, sizeof(steps))
        memset(out, 0, self.size)
        for word in range(self.size // 8):
            for i in range(8 * word, 8 * word + 8 if eight(state, word) else 0):
                if state[i] & UNSORTED:
                    steps[self.bin(since[i] - SLACK_S)] += 1
                    steps[self.bin(came[i] + SLACK_S) + 1] -= 1
        for each in range(BINS + 1):
            count += steps[each]
            if count > most:
                instant, most = each, count
        for word in range(self.size // 8):
            for i in range(8 * word, 8 * word + 8 if eight(state, word) else 0):
                if state[i] & UNSORTED and self.bin(since[i] - SLACK_S) <= instant <= self.bin(came[i] + SLACK_S):
                    out[i], state[i] = 1, state[i] & ~UNSORTED
        return most

    def keep(self, Box box not None):
        """No cell in the box is to sink at the next step."""
        cdef Part part = box.part_of(self.rows, self.columns, 1)
        cdef Py_ssize_t y, x
        for y in range(part.top, part.bottom):
            for x in range(part.left, part.right):
                self._states[y, x] |= KEPT

    def accept(self, Box box not None, const uint8_t[:, ::1] which):
        """The cells of the box that are set in `which`, of its size, become the reference."""
        cdef Part part = box.part_of(self.rows, self.columns, 1)
        cdef Py_ssize_t y, x
        if which.shape[0] != part.bottom - part.top or which.shape[1] != part.right - part.left:
            raise ValueError("the mask must have the box's size")
        for y in range(part.top, part.bottom):
            for x in range(part.left, part.right):
                if which[y - part.top, x - part.left]:
                    self.accept_cell(y * self.columns + x)

    cdef inline void accept_cell(self, Py_ssize_t i) noexcept:
        cdef int plane
        for plane in range(3):
            (&self._reference[plane, 0, 0])[i] = (&self._picture[plane, 0, 0])[i]
        (&self._states[0, 0])[i] &= HIDDEN

    cdef inline int bin(self, double time) noexcept:
        return <int>min(max((time - self.t) * BINS_A_SECOND + BINS, 0), BINS)

    cdef bint is_sharp(self, Py_ssize_t i) noexcept:
        cdef Py_ssize_t row = i // self.columns, column = i % self.columns, y, x
        cdef int least = 255, most = -255, difference
        for y in range(max(row - 1, 0), min(row + 2, self.rows)):
            for x in range(max(column - 1, 0), min(column + 2, self.columns)):
                difference = self._picture[0, y, x] - self._reference[0, y, x]
                least, most = min(least, difference), max(most, difference)
        return most - least > SHARP


cdef inline Py_ssize_t cells(const uint8_t[:, ::1] mask) noexcept:
    return mask.shape[0] * mask.shape[1]


cdef inline uint64_t eight(const uint8_t *cell, Py_ssize_t word) noexcept:
    return (<const uint64_t *>cell)[word]
