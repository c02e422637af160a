"""Run-length labelling of connected cells, with moments."""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcpy

from native.marks cimport Run


cdef int find_runs(const uint8_t *row, int y, int width, uint64_t wanted, uint64_t barred, Run *runs) noexcept nogil:
    """Looks at eight cells a step, and stops only where a run starts or ends."""
    cdef uint64_t word, inside, edges, carry = 0
    cdef int x, at, ends = 0
    for x in range(0, width, 8):
        memcpy(&word, row + x, 8)
        if not (word & wanted) | carry:
            continue
        inside = nonzero_bytes(word & wanted) & ~nonzero_bytes(word & barred)
        edges = inside ^ (inside << 8 | carry)
        carry = inside >> 56
        while edges:
            at = x + first_byte(edges)
            edges &= edges - 1
            if ends & 1:
                runs[ends >> 1].stop = at
            else:
                runs[ends >> 1] = Run(y, at, width, 0)
            ends += 1
    return (ends + 1) >> 1


cdef inline int root(Run *runs, int run) noexcept nogil:
    while runs[run].blob != run:
        runs[run].blob = runs[runs[run].blob].blob
        run = runs[run].blob
    return run


cdef void join(Run *runs, int upper, int first, int stop) noexcept nogil:
    """Links the runs from `first` to `stop` with those that they touch in the row above, from `upper`."""
    cdef int run, other, a, b
    for run in range(first, stop):
        runs[run].blob = run
        while upper < first and runs[upper].stop < runs[run].start:
            upper += 1
        other = upper
        while other < first and runs[other].start <= runs[run].stop:
            a, b = root(runs, run), root(runs, other)
            runs[max(a, b)].blob = min(a, b)
            other += 1


cdef inline int64_t squares_below(int64_t n) noexcept nogil:
    return (n - 1) * n * (2 * n - 1) // 6


cdef inline void add_run(Blob *blob, Run run) noexcept nogil:
    cdef int64_t length = run.stop - run.start, x = (run.start + run.stop - 1) * length // 2
    blob.area += length
    blob.left, blob.right, blob.bottom = min(blob.left, run.start), max(blob.right, run.stop), run.row + 1
    blob.x += x
    blob.y += length * run.row
    blob.xx += squares_below(run.stop) - squares_below(run.start)
    blob.xy += x * run.row
    blob.yy += length * run.row * run.row


def draw(const int32_t[:, ::1] runs, int blob, int left, int top, uint8_t[:, ::1] mask):
    """Sets the cells of one blob in `mask`, whose first cell is at `left` and `top`."""
    cdef Py_ssize_t i, x
    for i in range(runs.shape[0]):
        if runs[i, 3] == blob and 0 <= runs[i, 0] - top < mask.shape[0]:
            for x in range(max(runs[i, 1] - left, 0), min(runs[i, 2] - left, mask.shape[1])):
                mask[runs[i, 0] - top, x] = 1


def label(const uint8_t[:, ::1] marks, uint8_t wanted, uint8_t barred, int32_t[:, ::1] runs, int64_t[:, ::1] blobs):
    """Finds the 8-connected blobs of cells with any `wanted` bit and no `barred` bit.

    Fills `runs` and `blobs`, both in reading order, and returns how many of each there are.
    """
    cdef int height = marks.shape[0], width = marks.shape[1], count = 0, found = 0, upper = 0, first, y, i
    if width % 8 or min(runs.shape[0], blobs.shape[0]) < height * width // 2:
        raise ValueError("rows must be a multiple of 8 long, with room for a run in every other cell")
    if runs.strides[0] != sizeof(Run) or blobs.strides[0] != sizeof(Blob):
        raise ValueError("a run has 4 columns and a blob has 10")
    cdef Run *run = <Run *>&runs[0, 0]
    cdef Blob *blob = <Blob *>&blobs[0, 0]
    with nogil:
        for y in range(height):
            first = count
            count += find_runs(&marks[y, 0], y, width, each_byte(wanted), each_byte(barred), run + count)
            join(run, upper, first, count)
            upper = first
        for i in range(count):  # a run's parent comes before it, so it already holds its blob's number
            if run[i].blob == i:
                blob[found] = Blob(0, run[i].start, run[i].row, 0, 0, 0, 0, 0, 0, 0)
                run[i].blob = found
                found += 1
            else:
                run[i].blob = run[run[i].blob].blob
            add_run(blob + run[i].blob, run[i])
    return count, found
