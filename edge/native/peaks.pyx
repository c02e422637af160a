"""The thickest places in a set of blobs: where a palm could be."""

from libc.stdint cimport int32_t, uint16_t
from libc.string cimport memset

from edge.native.marks cimport Run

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
