"""The thickest places in a set of blobs: where a palm could be."""

from libc.stdint cimport int32_t, uint8_t, uint16_t
from libc.string cimport memcpy, memset

from native.marks cimport Run

cdef enum:
    STEP = 5  # the length of a cell's side in a chamfer transform
    DIAGONAL = 7
    FAR = 0x7FFF

globals().update(STEP=STEP)

# To Python, a row of an (N, 4) int32 array. `depth` is the distance to the blob's outline, in fifths of a cell.
cdef struct Peak:
    int32_t x, y, depth, blob


cdef inline void relax(uint16_t *row, const uint16_t *done, int x, int stop, int step) noexcept nogil:
    """Shortens distances along a run, by way of the cell before and the finished row `done`."""
    cdef int last = row[x - step]
    while x != stop:
        last = min(last + STEP, min(row[x], done[x] + STEP, min(done[x - 1], done[x + 1]) + DIAGONAL))
        row[x] = last
        x += step


cdef inline bint is_peak(const uint16_t *at, int pitch) noexcept nogil:
    cdef const uint16_t *above = at - pitch - 1
    cdef const uint16_t *below = at + pitch - 1
    return at[0] > (at - 1)[0] and at[0] >= max(at[1], above[0], above[1], above[2], below[0], below[1], below[2])


cdef int keep_deepest(Peak *peaks, int count, int room, Peak new) noexcept nogil:
    """Adds a peak unless a deeper one is close by, and drops the shallower ones that are."""
    cdef int i = 0, dx, dy, reach
    while i < count:
        dx, dy, reach = STEP * (peaks[i].x - new.x), STEP * (peaks[i].y - new.y), 2 * max(peaks[i].depth, new.depth)
        if dx * dx + dy * dy >= reach * reach:
            i += 1
        elif peaks[i].depth >= new.depth:
            return count
        else:
            count -= 1
            peaks[i] = peaks[count]
    if count < room:
        peaks[count] = new
    return min(count + 1, room)


def find_peaks(const int32_t[:, ::1] runs, int least, uint16_t[:, ::1] depths, int32_t[:, ::1] peaks):
    """Fills `peaks` with those at least `least` deep, and returns how many.

    `depths` is scratch, one cell larger on every side than the picture that the runs are from.
    """
    cdef int pitch = depths.shape[1], found = 0, i, x
    cdef const Run *first = <Run *>&runs[0, 0]
    cdef uint16_t *row
    cdef Peak *kept = <Peak *>&peaks[0, 0]
    cdef Run run
    with nogil:
        memset(&depths[0, 0], 0, depths.shape[0] * depths.strides[0])
        for run in first[:runs.shape[0]]:
            row = &depths[run.row + 1, 1]
            for x in range(run.start, run.stop):
                row[x] = FAR
            relax(row, row - pitch, run.start, run.stop, 1)
        for i in range(runs.shape[0] - 1, -1, -1):
            row = &depths[first[i].row + 1, 1]
            relax(row, row + pitch, first[i].stop - 1, first[i].start - 1, -1)
        for run in first[:runs.shape[0]]:
            row = &depths[run.row + 1, 1]
            for x in range(run.start, run.stop):
                if row[x] >= least and is_peak(row + x, pitch):
                    found = keep_deepest(kept, found, peaks.shape[0], Peak(x, run.row, row[x], run.blob))
    return found


cdef inline void add_rows(const uint8_t *first, int pitch, int reach, uint8_t *totals, Py_ssize_t count) noexcept nogil:
    """Sums `reach` neighbours on either side, which are `pitch` bytes apart."""
    cdef Py_ssize_t i
    if reach == 1:
        for i in range(count):
            totals[i] = first[i - pitch] + first[i] + first[i + pitch]
    else:
        for i in range(count):
            totals[i] = first[i - 2 * pitch] + first[i - pitch] + first[i] + first[i + pitch] + first[i + 2 * pitch]


def vote(const uint8_t[:, ::1] marks, uint8_t wanted, uint8_t barred, int reach, int columns, uint8_t[:, ::1] solid):
    """Sets `solid` to 1 where over a third of the cells within `reach` have a `wanted` bit and no `barred` one.

    The picture is mirrored at its edges. Returns how many cells have such bits.
    """
    cdef int rows = marks.shape[0], width = marks.shape[1], pitch = width + 2 * reach, total = 0, row, i
    if reach not in (1, 2) or not reach < width == solid.shape[1] or solid.shape[0] != rows or columns > width:
        raise ValueError("the reach is 1 or 2, in two pictures of one size")
    cdef uint8_t[::1] scratch = bytearray((rows + 2 * reach + 2) * pitch)
    cdef uint8_t *tall = &scratch[0]
    cdef uint8_t *square = tall + pitch
    cdef uint8_t *ballots = square + (1 + reach) * pitch
    cdef uint8_t *line
    cdef const uint8_t *mark
    cdef uint8_t third = (2 * reach + 1) * (2 * reach + 1) // 3
    cdef uint16_t in_row
    cdef Py_ssize_t x
    with nogil:
        for row in range(rows):
            line, mark, in_row = ballots + row * pitch + reach, &marks[row, 0], 0
            for x in range(width):
                line[x] = (mark[x] & wanted != 0) & (mark[x] & barred == 0)
                in_row += line[x]
            total += in_row
            for i in range(1, reach + 1):
                line[-i], line[width - 1 + i] = line[i], line[width - 1 - i]
        for i in range(1, reach + 1):
            memcpy(ballots - i * pitch, ballots + min(i, rows - 1) * pitch, pitch)
            memcpy(ballots + (rows - 1 + i) * pitch, ballots + max(rows - 1 - i, 0) * pitch, pitch)
        for row in range(rows):
            add_rows(ballots + row * pitch, pitch, reach, tall, pitch)
            add_rows(tall + reach, 1, reach, square, columns)
            line = &solid[row, 0]
            for x in range(columns):
                line[x] = square[x] > third
    return total
