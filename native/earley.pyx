"""The Earley-Stolcke chart, with repairs and a beam. edge/models/grammar_tables.py explains states, arcs and lanes.

Items lie in one pool, column after column. A predicted nonterminal is one item, a root, which holds its forward
probability. Any other item holds its inner probability, and its forward probability is that times its root's.
Each input is scaled so that the prefix probability stays at 1, so nothing underflows.

Repairs are paths through a lattice of columns. A missed terminal is an extra column, read from no input. A
spurious input leaves the older columns open at a discount.
"""

cimport cython
from libc.math cimport INFINITY, isfinite, log

from mmap import MAP_PRIVATE, PAGESIZE, mmap

include "earley_parts.pxi"


@cython.final
cdef class Chart:
    cdef Automaton grammar
    cdef Rows arcs
    cdef list blocks
    cdef int lanes, terminals, capacity, gap, size, opened, column_count, live_count, pending_count
    cdef long work
    cdef double beam, log_scale
    cdef bint fresh  # The last column was read from the last input.
    cdef Item *items
    cdef double *weights
    cdef Column *columns
    cdef int *live  # The columns that the next input can follow.
    cdef int *pending  # Completed items that have yet to advance their parents.
    cdef double *likelihood
    cdef double *missed
    cdef Tally wanted, reached
    cdef double total[MAX_LANES]
    cdef double scanned[MAX_LANES]
    cdef Trace tip, scanned_tip
    cdef int inputs
    cdef readonly bint full

    def __init__(self, Automaton grammar, dict missed, int gap, double beam, long memory):
        self.grammar, self.arcs, self.gap, self.beam = grammar, grammar.arcs, gap, max(beam, 1e-150)
        self.lanes, self.terminals, self.blocks = grammar.ending.shape[1], len(grammar.terminals), []
        self.capacity = memory // (sizeof(Item) + self.lanes * sizeof(double))
        self.items = <Item *>self.allocate(self.capacity * sizeof(Item))
        self.weights = <double *>self.allocate(self.capacity * self.lanes * sizeof(double))
        self.columns = <Column *>self.allocate((self.capacity + 1) * sizeof(Column))
        self.live = <int *>self.allocate((self.capacity + 1) * sizeof(int))
        self.pending = <int *>self.allocate(self.capacity * sizeof(int))
        self.likelihood = <double *>self.allocate(self.terminals * sizeof(double))
        self.missed = <double *>self.allocate(self.terminals * sizeof(double))
        self.allocate_tally(&self.wanted)
        self.allocate_tally(&self.reached)
        self.spread(missed, 0, self.missed)
        self.reset()

    cdef void *allocate(self, size_t size) except NULL:
        """Pages of its own cost nothing until they are written, and go back when it does. The heap's would not."""
        cdef unsigned char[::1] block = mmap(-1, size, MAP_PRIVATE) if size > PAGESIZE else bytearray(size + 1)
        self.blocks.append(block)
        return &block[0]

    cdef int allocate_tally(self, Tally *tally) except -1:
        cdef int name, names = self.grammar.corners.first.shape[0] - 1
        tally.sums = <Sum *>self.allocate(names * sizeof(Sum))
        tally.used = <int *>self.allocate(names * sizeof(int))
        for name in range(names):
            tally.sums[name].used = False
        return 0

    cpdef reset(self):
        cdef int lane
        self.size = self.opened = self.column_count = self.live_count = self.inputs = self.work = 0
        self.log_scale, self.full, self.fresh, self.tip = 0, False, True, Trace(0, -1, -1, -1)
        for lane in range(self.lanes):
            self.total[lane] = self.scanned[lane] = 1
        clear(&self.wanted)
        add(&self.wanted, 0, self.total, self.total, self.lanes, self.tip)
        self.plant_roots()
        self.push_column(False)

    cdef int spread(self, dict values, double floor, double *out) except -1:
        cdef int terminal
        cdef double value
        for terminal in range(self.terminals):
            out[terminal] = floor
        out[self.terminals - 1] = 0  # The end is never guessed.
        for name, value in values.items():
            if not (value >= 0 and isfinite(value)):
                raise ValueError(f"{name} has likelihood {value}")
            terminal = self.grammar.terminals.get(name, -1)
            if terminal >= 0:
                out[terminal] = max(value, floor)
        return 0

    def step(self, dict likelihoods, double spurious, double floor):
        """Reads one input. If that cannot be done, returns False and leaves the chart as it was."""
        cdef int size = self.size, column_count = self.column_count, live_count = self.live_count
        if not (spurious >= 0 and floor >= 0 and isfinite(spurious + floor)):
            raise ValueError(f"repairs have likelihoods {spurious} and {floor}")
        self.spread(likelihoods, floor, self.likelihood)
        self.work, self.full = 0, self.inputs == MAX_INPUTS
        if self.fresh:
            self.suppose_missed()
        if self.read(spurious):
            return True
        self.size, self.column_count, self.live_count = size, column_count, live_count
        return False

    cdef void suppose_missed(self) noexcept:
        for _ in range(self.gap):
            self.open_column()
            self.scan(&self.columns[self.column_count - 1], self.missed, 1, MISSED)
            if not self.close_column():
                return
            self.push_column(True)

    cdef bint read(self, double spurious) noexcept:
        cdef int index
        cdef double evidence = spurious * self.total[0]
        for index in range(self.live_count):
            evidence += self.match(&self.columns[self.live[index]], self.likelihood)
        if not 1e-290 < evidence < INFINITY:
            return False
        self.open_column()
        for index in range(self.live_count):
            self.scan(&self.columns[self.live[index]], self.likelihood, 1 / evidence, self.inputs)
        cdef bint grew = self.close_column()
        if self.full or not self.scanned[0] + spurious * self.total[0] / evidence > 0:
            return False
        self.carry_over(spurious / evidence)
        if grew:
            self.push_column(False)
        self.fresh = grew
        self.log_scale += log(evidence)
        self.inputs += 1
        return True

    cdef void carry_over(self, double discount) noexcept:
        """Keeps the explanations in which the input just read is spurious."""
        cdef int index, lane, kept = 0
        cdef Column *column
        for index in range(self.live_count):
            column = &self.columns[self.live[index]]
            column.discount *= discount
            if column.discount * column.mass >= self.beam:
                self.live[kept] = self.live[index]
                kept += 1
        self.live_count = kept
        for lane in range(self.lanes):
            self.total[lane] = self.total[lane] * discount + self.scanned[lane]
        self.tip.best += log(discount)
        if self.scanned_tip.best >= self.tip.best:
            self.tip = self.scanned_tip

    cdef inline bint spend(self, int work) noexcept:
        self.work += work
        self.full |= self.work > MAX_WORK
        return not self.full

    cdef inline double *weight(self, int item) noexcept:
        return self.weights + <size_t>item * self.lanes

    cdef inline double forward(self, int item) noexcept:
        cdef int root = self.items[item].root
        return self.weight(root)[0] * (1 if root == item else self.weight(item)[0])

    cdef double match(self, const Column *column, const double *likelihood) noexcept:
        """The forward probability of reading the input from this column."""
        cdef int item, arc, state
        cdef double chance, total = 0
        for item in range(column.start, column.end):
            state = self.items[item].state
            if state != DONE and self.spend(1 + self.grammar.nested[state] - self.arcs.first[state]):
                chance = 0
                for arc in range(self.arcs.first[state], self.grammar.nested[state]):
                    chance += self.arcs.lanes[arc, 0] * likelihood[self.arcs.column[arc]]
                total += chance * self.forward(item)
        return total * column.discount

    cdef void open_column(self) noexcept:
        cdef int lane
        self.opened, self.pending_count, self.scanned_tip.best = self.size, 0, -INFINITY
        for lane in range(self.lanes):
            self.scanned[lane] = 0

    cdef void scan(self, const Column *column, const double *likelihood, double factor, int child) noexcept:
        cdef int item, arc, state
        cdef double chance, forward
        factor *= column.discount
        for item in range(column.start, column.end):
            state = self.items[item].state
            if state == DONE or not self.spend(1 + self.grammar.nested[state] - self.arcs.first[state]):
                continue
            forward = self.forward(item)
            for arc in range(self.arcs.first[state], self.grammar.nested[state]):
                chance = likelihood[self.arcs.column[arc]] * factor
                if forward * self.arcs.lanes[arc, 0] * chance >= self.beam:
                    self.take_terminal(item, arc, chance, child)

    cdef inline void take_terminal(self, int item, int arc, double chance, int child) noexcept:
        cdef double inner[MAX_LANES]
        cdef int lane, root = self.items[item].root
        cdef const double *predicted = self.weight(root)
        scale(inner, &self.arcs.lanes[arc, 0], chance, self.lanes)
        cdef double best = self.advance(item, arc, inner, log(chance), child, True) + self.items[root].trace.best
        for lane in range(self.lanes):
            self.scanned[lane] += predicted[lane] * inner[lane]
        if best > self.scanned_tip.best:
            self.scanned_tip = Trace(best, item, arc, child)

    cdef inline double advance(self, int item, int arc, double *inner, double best, int child, bint may_end) noexcept:
        """Moves an item's dot. `inner` and `best` come in as the step's, and go out as the new item's."""
        cdef double ended[MAX_LANES]
        cdef int root = self.items[item].root, state = self.grammar.target[arc]
        best += self.arcs.best[arc]
        if item != root:
            multiply(inner, inner, self.weight(item), self.lanes)
            best += self.items[item].trace.best
        if self.arcs.first[state] < self.arcs.first[state + 1]:
            self.merge(state, root, inner, Trace(best, item, arc, child))
        if may_end and self.grammar.ending_best[state] > -INFINITY:
            multiply(ended, inner, &self.grammar.ending[state, 0], self.lanes)
            self.merge(DONE, root, ended, Trace(best + self.grammar.ending_best[state], item, arc, child))
        return best

    cdef inline void merge(self, int state, int root, const double *inner, Trace trace) noexcept:
        cdef int lane, head = self.items[root].sibling
        if not (self.opened <= head < self.size and self.items[head].root == root):
            head = -1  # Left over from an earlier column, or from a step that was undone.
        cdef int item = head
        while item >= 0 and self.items[item].state != state:
            item = self.items[item].sibling
            self.work += 1
        cdef double *weight
        if item >= 0:
            weight = self.weight(item)
            for lane in range(self.lanes):
                weight[lane] += inner[lane]
            if trace.best > self.items[item].trace.best:
                self.items[item].trace = trace
        elif self.append(Item(trace, state, root, head), inner):
            self.items[root].sibling = self.size - 1
            if state == DONE:
                self.pending[self.pending_count] = self.size - 1
                self.pending_count += 1

    cdef inline bint append(self, Item item, const double *lanes) noexcept:
        if self.size == self.capacity:
            self.full = True
            return False
        self.items[self.size] = item
        scale(self.weight(self.size), lanes, 1, self.lanes)
        self.size += 1
        return True

    cdef bint close_column(self) noexcept:
        """Completes and predicts. Returns whether the column holds anything."""
        while self.pending_count and self.spend(self.pending_count):
            self.complete(&self.columns[self.gather_latest()])
        self.predict()
        return self.size > self.opened and not self.full

    cdef void push_column(self, bint missed) noexcept:
        self.columns[self.column_count] = Column(self.opened, self.size, self.scanned[0], 1, missed)
        self.live[self.live_count] = self.column_count
        self.column_count += 1
        self.live_count += 1

    cdef inline int origin(self, int item) noexcept:
        return self.items[self.items[item].root].trace.child

    cdef int gather_latest(self) noexcept:
        """Tallies the pending items that began last, since nothing more can be added to them. Returns their origin."""
        cdef int index, item, kept = 0, latest = 0
        cdef Trace trace
        for index in range(self.pending_count):
            latest = max(latest, self.origin(self.pending[index]))
        clear(&self.reached)
        for index in range(self.pending_count):
            item = self.pending[index]
            if self.origin(item) == latest:
                trace = Trace(self.items[item].trace.best, -1, -1, item)
                self.follow(self.grammar.units, self.items[self.items[item].root].state, self.weight(item), trace)
            else:
                self.pending[kept] = item
                kept += 1
        self.pending_count = kept
        return latest

    cdef inline void follow(self, Rows chains, int name, const double *lanes, Trace trace) noexcept:
        cdef int entry
        cdef double best = trace.best
        self.work += chains.first[name + 1] - chains.first[name]
        for entry in range(chains.first[name], chains.first[name + 1]):
            trace.best = best + chains.best[entry]
            add(&self.reached, chains.column[entry], lanes, &chains.lanes[entry, 0], self.lanes, trace)

    cdef void complete(self, const Column *origin) noexcept:
        cdef double inner[MAX_LANES]
        cdef int item, arc, state
        cdef Sum *child
        for item in range(origin.start, origin.end):
            state = self.items[item].state
            if state == DONE or not self.spend(1 + self.arcs.first[state + 1] - self.grammar.nested[state]):
                continue
            for arc in range(self.grammar.nested[state], self.arcs.first[state + 1]):
                child = &self.reached.sums[self.arcs.column[arc]]
                if child.used and self.forward(item) * self.arcs.lanes[arc, 0] * child.lanes[0] >= self.beam:
                    multiply(inner, child.lanes, &self.arcs.lanes[arc, 0], self.lanes)
                    # A root that ended here would be a unit rule, which the tally has counted.
                    self.advance(item, arc, inner, child.trace.best, child.trace.child, item != self.items[item].root)

    cdef void predict(self) noexcept:
        cdef double forward[MAX_LANES]
        cdef double best
        cdef int item, arc, state, root
        cdef Trace trace
        clear(&self.wanted)
        for item in range(self.opened, self.size):
            state, root = self.items[item].state, self.items[item].root
            if state == DONE or not self.spend(self.arcs.first[state + 1] - self.grammar.nested[state]):
                continue
            multiply(forward, self.weight(root), self.weight(item), self.lanes)
            best = self.items[root].trace.best + self.items[item].trace.best
            for arc in range(self.grammar.nested[state], self.arcs.first[state + 1]):
                trace = Trace(best + self.arcs.best[arc], item, arc, 0)
                add(&self.wanted, self.arcs.column[arc], forward, &self.arcs.lanes[arc, 0], self.lanes, trace)
        self.plant_roots()

    cdef void plant_roots(self) noexcept:
        cdef int index, name
        cdef Sum *total
        clear(&self.reached)
        for index in range(self.wanted.count):
            name = self.wanted.used[index]
            self.follow(self.grammar.corners, name, self.wanted.sums[name].lanes, self.wanted.sums[name].trace)
        for index in range(self.reached.count):
            name = self.reached.used[index]
            total = &self.reached.sums[name]
            if total.lanes[0] >= self.beam:
                total.trace.child = self.column_count
                self.append(Item(total.trace, name, self.size, -1), total.lanes)

    def log_probability(self):
        return self.log_scale + log(self.total[0])

    def marks(self):
        return [max(1 - self.total[lane] / self.total[0], 0.0) for lane in range(1, self.lanes)]

    def expected(self):
        """For each terminal, the forward probability that it is next."""
        cdef int index, item, arc, state
        cdef Column *column
        self.spread({}, 0, self.likelihood)
        for index in range(self.live_count):
            column = &self.columns[self.live[index]]
            for item in range(column.start, column.start if column.missed else column.end):
                state = self.items[item].state
                if state != DONE:
                    for arc in range(self.arcs.first[state], self.grammar.nested[state]):
                        self.likelihood[self.arcs.column[arc]] += (
                            column.discount * self.forward(item) * self.arcs.lanes[arc, 0]
                        )
        return [self.likelihood[index] / self.total[0] for index in range(self.terminals)]

    def derivation(self):
        """The likeliest explanation's log probability, and its steps from left to right as (arc, input or Move)."""
        cdef list steps = [], outer = []
        cdef Trace trace = self.tip
        cdef int item
        while trace.previous >= 0:
            if trace.arc < self.grammar.nested[self.items[trace.previous].state]:
                steps.append((trace.arc, trace.child))
                item = trace.previous
            else:
                steps.append((trace.arc, <int>CLOSE))
                outer.append((trace.arc, trace.previous))
                item = trace.child
            while item >= 0 and self.items[item].root == item:
                if outer:
                    arc, item = outer.pop()
                    steps.append((arc, <int>WHOLE))
                else:
                    if self.items[item].trace.arc >= 0:
                        steps.append((self.items[item].trace.arc, <int>BEGUN))
                    item = self.items[item].trace.previous
            if item < 0:
                break
            trace = self.items[item].trace
        steps.reverse()
        return self.tip.best + self.log_scale, steps
