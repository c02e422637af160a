"""The forward recursion of a bank of hidden Markov models, in integers. edge/models/hmm_bank.py sets the scales.

Log probabilities have 12 bits of fraction. After each observation a model's best state is moved to zero and the
difference goes into its total. States, costs and totals all saturate, so no input of any length can overflow.
"""

cimport cython
from libc.stdint cimport int16_t, int32_t, int64_t, uint8_t, uint16_t

cpdef enum:
    STATES = 6
    FEATURES = 4
    FRACTION = 12
    TABLE_STEP = 4  # An entry of the table of log(1 + exp(-x)) covers 2**4 values of x.
    TABLE_SIZE = 2560
    NEVER = -(1 << 29)
    GREATEST_COST = 1 << 28
    TOTAL_BITS = 50


cdef inline int32_t log_sum(const int32_t *a, const int32_t *b, int first, int end, const uint16_t *table) noexcept:
    """log(sum(exp(a + b))) over a range of states."""
    cdef int32_t term, gap, total = a[first] + b[first]
    cdef int state
    for state in range(first + 1, end):
        term = a[state] + b[state]
        gap = (total - term if total > term else term - total) >> TABLE_STEP
        total = max(total, term) + table[min(gap, <int32_t>TABLE_SIZE - 1)]
    return max(total, <int32_t>NEVER)


cdef inline int32_t cost(const int16_t *seen, const int16_t *mean, const uint16_t *sharpness) noexcept:
    """Half the squared Mahalanobis distance. Features have 11 bits of fraction and sharpness 9."""
    cdef int64_t distance, total = 0
    cdef int feature
    for feature in range(FEATURES):
        distance = (<int64_t>(seen[feature] - mean[feature]) * sharpness[feature]) >> 6
        total += distance * distance
    return <int32_t>min((total + (1 << 15)) >> 16, <int64_t>GREATEST_COST)


@cython.final
cdef class Forward:
    """Arrays are indexed by model, then state. `arrivals` is indexed by model, new state, old state."""

    cdef const int32_t[:, ::1] start, end, peak
    cdef const int32_t[:, :, ::1] arrivals
    cdef const int16_t[:, :, ::1] means
    cdef const uint16_t[:, :, ::1] sharpness
    cdef const uint16_t[::1] table
    cdef int32_t[:, ::1] states
    cdef int64_t[::1] totals
    cdef const uint8_t[::1] forwards  # For each model: it only stays, steps ahead or skips one state.
    cdef bint begun

    def __init__(self, start, arrivals, forwards, end, means, sharpness, peak, table, states, totals):
        self.start, self.arrivals, self.end, self.table = start, arrivals, end, table
        self.means, self.sharpness, self.peak = means, sharpness, peak
        self.forwards, self.states, self.totals = forwards, states, totals
        self.reset()

    cpdef reset(self):
        self.begun = False
        self.totals[:] = 0

    def push(self, const int16_t[:, ::1] observations):
        """Takes any number of observations, one a row."""
        cdef Py_ssize_t row, model
        if observations.shape[1] != FEATURES:
            raise ValueError(f"an observation has {FEATURES} features, not {observations.shape[1]}")
        for row in range(observations.shape[0]):
            for model in range(self.totals.shape[0]):
                self.step(model, &observations[row, 0])
            self.begun = True

    cdef inline void step(self, Py_ssize_t model, const int16_t *seen) noexcept:
        cdef int32_t fresh[STATES]
        cdef int32_t *states = &self.states[model, 0]
        cdef int32_t best = 2 * <int32_t>NEVER
        cdef int64_t limit = <int64_t>1 << TOTAL_BITS
        cdef const int32_t *arrivals = &self.arrivals[model, 0, 0]
        cdef int state
        if not self.begun:
            for state in range(STATES):
                fresh[state] = self.start[model, state]
        elif self.forwards[model]:
            for state in range(STATES):
                fresh[state] = log_sum(states, arrivals + state * STATES, max(state - 2, 0), state + 1, &self.table[0])
        else:
            for state in range(STATES):
                fresh[state] = log_sum(states, arrivals + state * STATES, 0, STATES, &self.table[0])
        for state in range(STATES):
            fresh[state] += self.peak[model, state]
            fresh[state] -= cost(seen, &self.means[model, state, 0], &self.sharpness[model, state, 0])
            best = max(best, fresh[state])
        for state in range(STATES):
            states[state] = max(fresh[state] - best, <int32_t>NEVER)
        self.totals[model] = max(-limit, min(self.totals[model] + best, limit))

    def scores(self, int64_t[::1] out):
        """Writes each model's log likelihood, were the sequence to end here."""
        cdef Py_ssize_t model
        for model in range(min(out.shape[0], self.totals.shape[0])):
            out[model] = self.totals[model]
            if self.begun:
                out[model] += log_sum(&self.states[model, 0], &self.end[model, 0], 0, STATES, &self.table[0])
