"""Decides which blobs have come to rest, and takes them into the background."""

from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.stdlib cimport abs
from libc.string cimport memset

from native.blobs cimport Blob
from native.boxes cimport Box
from native.marks cimport ARM, CHANGED, SHADED, SKIN, Run

cdef enum:
    # In ticks of the cells' clocks.
    REST = 4
    LONG_REST = 15
    EDGE_WAIT = 100
    NEVER = 256
    LEAST_CELLS = 3

# To Python, a row of an (N, 9) int32 array. `rest` is how long a cell must have been still to be taken.
cdef struct Patch:
    int32_t age, rest, stands_out, stood_out, held_back, rested, long_rested, changed, beside_arm


cdef inline int distance(const uint8_t *a, const uint8_t *b, Py_ssize_t plane) noexcept nogil:
    return abs(a[0] - b[0]) + abs(a[plane] - b[plane]) + abs(a[2 * plane] - b[2 * plane])


cdef inline int stands_out(const uint8_t[:, :, ::1] picture, Run run, int columns) noexcept nogil:
    """How unlike a run is to the more alike of the cells on either side, past its blurred rim."""
    cdef const uint8_t *row = &picture[0, run.row, 0]
    cdef Py_ssize_t plane = picture.strides[0]
    cdef int left = run.start - 2 if run.start >= 2 else min(run.stop + 1, columns - 1)
    cdef int right = run.stop + 1 if run.stop + 1 < columns else left, x, total = 0
    for x in range(run.start, run.stop):
        total += min(distance(row + x, row + left, plane), distance(row + x, row + right, plane))
    return total


cdef void measure(const uint8_t[:, :, ::1] clocks, const uint8_t[:, ::1] marks, Run run, Patch *patch) noexcept nogil:
    cdef int x, y = run.row, up = max(y - 1, 0), down = min(y + 1, marks.shape[0] - 1), age = patch.age
    cdef int rested = 0, long_rested = 0, changed = 0
    cdef uint8_t around = marks[y, max(run.start - 1, 0)] | marks[y, min(run.stop, marks.shape[1] - 1)]
    for x in range(run.start, run.stop):
        rested += clocks[0, y, x] >= REST
        long_rested += clocks[0, y, x] >= LONG_REST
        changed += marks[y, x] & CHANGED
        around |= marks[up, x] | marks[down, x]
        age = max(age, clocks[1, y, x])
    patch.age = age
    patch.rested += rested
    patch.long_rested += long_rested
    patch.changed += changed
    patch.beside_arm |= around & ARM


cdef int rest_needed(const Blob *blob, const Patch *patch, int palm, bint noisy) noexcept nogil:
    if patch.beside_arm and (8 * patch.changed < palm or 3 * patch.changed < blob.area):
        return NEVER  # the arm's shadow, or its rim
    if noisy and patch.age < REST:
        return NEVER  # so far it may be noise, and to take that in would make the background noisier still
    if 20 * patch.rested >= 19 * blob.area and patch.age >= REST:
        return REST if 4 * patch.changed >= blob.area else LONG_REST if 2 * patch.long_rested >= blob.area else NEVER
    return LONG_REST if 2 * patch.long_rested >= blob.area else NEVER


cdef inline bint may_be_someone(const Blob *blob, const Patch *patch, int rows, int columns, int palm) noexcept nogil:
    """Whatever comes in from the edge is given time to leave again. The place that it has left is not."""
    cdef bint at_edge = blob.left == 0 or blob.top == 0 or blob.right == columns or blob.bottom == rows
    cdef bint has_come = patch.stands_out > patch.stood_out + 4 * blob.area
    return at_edge and has_come and blob.area > 2 * palm and patch.age < EDGE_WAIT


def settle(
    const uint8_t[:, :, ::1] now,
    const uint8_t[:, :, ::1] clocks,
    const int32_t[:, ::1] runs,
    const int64_t[:, ::1] blobs,
    int columns,
    int palm,
    bint noisy,
    uint8_t[:, :, ::1] background,
    uint8_t[:, ::1] marks,
    int32_t[:, ::1] patches,
    int32_t[::1] rested,
):
    """Copies the blobs that are at rest into `background` and clears their marks.

    `palm` is the area of one, in cells. Fills `patches` for every blob, and `rested` with the numbers of those
    at rest that are more than specks, be they taken or held back. Returns how many those are.
    """
    if min(patches.shape[0], rested.shape[0]) < blobs.shape[0] or patches.strides[0] != sizeof(Patch):
        raise ValueError("each blob needs a patch of 9 columns")
    cdef const Run *first = <Run *>&runs[0, 0]
    cdef const Blob *blob = <Blob *>&blobs[0, 0]
    cdef Patch *patch = <Patch *>&patches[0, 0]
    cdef Run run
    cdef int i, x, plane, count = 0
    with nogil:
        memset(patch, 0, blobs.shape[0] * sizeof(Patch))
        for run in first[:runs.shape[0]]:
            measure(clocks, marks, run, patch + run.blob)
        for i in range(blobs.shape[0]):
            patch[i].rest = rest_needed(blob + i, patch + i, palm, noisy)
        for run in first[:runs.shape[0]]:
            if patch[run.blob].rest != NEVER:
                patch[run.blob].stands_out += stands_out(now, run, columns)
                patch[run.blob].stood_out += stands_out(background, run, columns)
        for i in range(blobs.shape[0]):
            if patch[i].rest != NEVER and blob[i].area >= LEAST_CELLS:
                rested[count] = i
                count += 1
            patch[i].held_back = may_be_someone(blob + i, patch + i, marks.shape[0], columns, palm)
            if patch[i].held_back:
                patch[i].rest = NEVER
        for run in first[:runs.shape[0]]:
            for x in range(run.start, run.stop if patch[run.blob].rest != NEVER else 0):
                if clocks[0, run.row, x] >= patch[run.blob].rest:
                    for plane in range(3):
                        background[plane, run.row, x] = now[plane, run.row, x]
                    marks[run.row, x] &= ~(CHANGED | SHADED | SKIN)
    return count


def measure_texture(const uint8_t[:, ::1] luma, Box box not None, uint8_t[:, ::1] texture):
    """Sets the cells of `texture` in `box` to the range of the nine around each, as far as those are in the box."""
    cdef Py_ssize_t left = <int>max(box.left, 0), right = <int>min(box.right, luma.shape[1], texture.shape[1]), x, y
    cdef Py_ssize_t top = <int>max(box.top, 0), bottom = <int>min(box.bottom, luma.shape[0], texture.shape[0])
    cdef Py_ssize_t count = max(right - left, 0)
    cdef bytearray scratch = bytearray(2 * count + 4)
    cdef uint8_t *low = <uint8_t *><char *>scratch
    cdef uint8_t *high = low + count + 2
    cdef const uint8_t *above
    cdef const uint8_t *row
    cdef const uint8_t *below
    cdef uint8_t *out
    for y in range(top, bottom if count else top):
        above, row, below = &luma[max(y - 1, top), left], &luma[y, left], &luma[min(y + 1, bottom - 1), left]
        for x in range(count):
            low[x + 1], high[x + 1] = min(above[x], row[x], below[x]), max(above[x], row[x], below[x])
        low[0], high[0], low[count + 1], high[count + 1] = low[1], high[1], low[count], high[count]
        out = &texture[y, left]
        for x in range(count):
            out[x] = max(high[x], high[x + 1], high[x + 2]) - min(low[x], low[x + 1], low[x + 2])


def select(const uint8_t[:, ::1] marks, uint8_t first, uint8_t second, uint8_t[:, :, ::1] masks):
    """Fills the two `masks` with the `first` bits of `marks`, and with the `second`."""
    cdef Py_ssize_t count = marks.shape[0] * marks.shape[1], i
    if masks.shape[0] * masks.shape[1] * masks.shape[2] != 2 * count:
        raise ValueError("there are two masks of the marks' size")
    cdef const uint8_t *mark = &marks[0, 0]
    cdef uint8_t *mask = &masks[0, 0, 0]
    with nogil:
        for i in range(count):
            mask[i], mask[count + i] = mark[i] & first, mark[i] & second
