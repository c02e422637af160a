# What the chart in earley.pyx is made of: items, columns, the compiled grammar, and arithmetic on lanes.

cdef enum:
    MAX_LANES = 25
    MAX_WORK = 500_000  # Arcs and items visited for one input.
    MAX_INPUTS = 100_000
    DONE = -1  # The state of a completed nonterminal.

cpdef enum Move:  # In a derivation, what stands in place of an input's index.
    MISSED = -1
    WHOLE = -2
    BEGUN = -3
    CLOSE = -4

cdef struct Trace:  # The last step of the likeliest derivation.
    double best  # Its log probability.
    int previous
    int arc
    int child  # An input, MISSED, or a completed item. For a root, its column.

cdef struct Item:
    Trace trace
    int state
    int root
    int sibling  # Chains the open column's items that share a root, starting from that root.

cdef struct Column:
    int start
    int end
    double mass
    double discount
    bint missed

cdef struct Sum:
    Trace trace
    bint used
    double lanes[MAX_LANES]


@cython.final
cdef class Rows:
    """A sparse matrix of chances."""

    cdef const int[::1] first, column
    cdef const double[:, ::1] lanes
    cdef const double[::1] best

    def __init__(self, first, column, lanes, best):
        self.first, self.column, self.lanes, self.best = first, column, lanes, best


@cython.final
cdef class Automaton:
    cdef dict terminals
    cdef Rows arcs, corners, units
    cdef const int[::1] nested, target  # A state's arcs read terminals up to `nested`, and nonterminals from there.
    cdef const double[:, ::1] ending
    cdef const double[::1] ending_best

    def __init__(self, terminals, arcs, nested, target, endings, corners, units):
        self.terminals, self.nested, self.target = terminals, nested, target
        self.arcs, self.corners, self.units = Rows(*arcs), Rows(*corners), Rows(*units)
        self.ending, self.ending_best = endings
        if self.ending.shape[1] > MAX_LANES:
            raise ValueError("too many marks")


cdef struct Tally:  # A sum for each nonterminal, and a list of those in use.
    Sum *sums
    int *used
    int count


cdef inline void clear(Tally *tally) noexcept:
    while tally.count:
        tally.count -= 1
        tally.sums[tally.used[tally.count]].used = False


cdef inline void add(Tally *tally, int name, const double *a, const double *b, int lanes, Trace trace) noexcept:
    cdef Sum *total = &tally.sums[name]
    cdef int lane
    if total.used:
        for lane in range(lanes):
            total.lanes[lane] += a[lane] * b[lane]
        if trace.best > total.trace.best:
            total.trace = trace
    else:
        multiply(total.lanes, a, b, lanes)
        total.used, total.trace = True, trace
        tally.used[tally.count] = name
        tally.count += 1


cdef inline void multiply(double *out, const double *a, const double *b, int lanes) noexcept:
    cdef int lane
    for lane in range(lanes):
        out[lane] = a[lane] * b[lane]


cdef inline void scale(double *out, const double *a, double factor, int lanes) noexcept:
    cdef int lane
    for lane in range(lanes):
        out[lane] = a[lane] * factor
