"""Follows an arm from its hand back to the edge of the picture, and marks its cells."""

from libc.math cimport lround, sqrt
from libc.stdint cimport uint8_t

from edge.native.marks cimport ARM, CHANGED, CLAIMED, SHADED, SKIN

cdef enum:
    MAX_STEPS = 64
    BENDS = 2  # to either side, of 10 degrees each

cdef double complex BEND = 0.984807753 + 0.173648178j

cdef struct Marks:
    uint8_t *cells
    int rows, columns, pitch


cdef inline bint inside(Marks marks, double complex at) noexcept nogil:
    return 0 < at.real + 0.5 < marks.columns and 0 < at.imag + 0.5 < marks.rows


cdef inline uint8_t mark_at(Marks marks, double complex at) noexcept nogil:
    return marks.cells[<int>(at.imag + 0.5) * marks.pitch + <int>(at.real + 0.5)]


cdef void paint(Marks marks, double complex centre, double radius, uint8_t wanted, uint8_t bit) noexcept nogil:
    """Sets `bit` on the cells of a disc that have any `wanted` bit."""
    cdef int middle_x = lround(centre.real), middle_y = lround(centre.imag), span = lround(radius), x, y, half
    cdef uint8_t *row
    for y in range(max(middle_y - span, 0), min(middle_y + span + 1, marks.rows)):
        half, row = <int>sqrt(span * span + span - (y - middle_y) * (y - middle_y)), marks.cells + y * marks.pitch
        for x in range(max(middle_x - half, 0), min(middle_x + half + 1, marks.columns)):
            row[x] |= bit if row[x] & wanted else 0


cdef int support(Marks marks, double complex start, double complex step) noexcept nogil:
    """How much arm there is on a strip five steps long and about two wide. Leaving the picture is as good as arm."""
    cdef int ahead, aside, total = 0
    cdef double complex at
    cdef uint8_t mark
    for ahead in range(1, 6):
        for aside in range(-2, 3):
            at = start + step * (ahead + 0.4j * aside)
            mark = mark_at(marks, at) if inside(marks, at) else SHADED
            total += 3 if mark & (CHANGED | SKIN) else 2 if mark & SHADED else 0
    return total


cdef double complex steer(Marks marks, double complex at, double complex step) noexcept nogil:
    """The next step. Where nothing shows, as with a dark sleeve on a dark floor, it goes straight on."""
    cdef double complex best = step, turned
    cdef int most = support(marks, at, step) + 2, side, bend, found
    for side in range(2):
        turned = step
        for bend in range(BENDS):
            turned *= BEND.conjugate() if side else BEND
            found = support(marks, at, turned) - 2 * bend
            if found > most:
                best, most = turned, found
    return best


def trace(uint8_t[:, ::1] cells, int columns, double complex palm, double complex tip, double complex forearm):
    """Marks the hand and its arm as ARM and, more narrowly, as CLAIMED.

    Returns where the arm leaves the picture, and for how many palm radii of the way there nothing could be seen of it.

    `forearm` points from the elbow to the wrist and is one palm radius long. All are in cells.
    """
    cdef Marks marks = Marks(&cells[0, 0], cells.shape[0], min(columns, cells.shape[1]), cells.shape[1])
    cdef double radius = abs(forearm)
    cdef double complex at = palm - forearm, step = -forearm
    cdef uint8_t differs = CHANGED | SHADED
    cdef int count, unseen = 0
    with nogil:
        paint(marks, (palm + tip) / 2, 2.4 * radius, SKIN, ARM)
        paint(marks, palm, 1.3 * radius, differs, ARM | CLAIMED)
        paint(marks, (palm + 2 * tip) / 3, 1.2 * radius, differs, ARM | CLAIMED)
        for count in range(MAX_STEPS):
            if count % 2 == 0 or not inside(marks, at):
                paint(marks, at, min(1.3 + 0.25 * count, 2.3) * radius, differs, ARM)
                paint(marks, at, 1.35 * radius, differs, CLAIMED)
            if not inside(marks, at):
                break
            unseen += not mark_at(marks, at) & differs
            step = steer(marks, at, step)
            at += step
    return at, unseen


def share(const uint8_t[:, ::1] cells, double complex centre, double radius, uint8_t wanted):
    """The share of the cells with any `wanted` bit, in the part of a square that is in the picture."""
    cdef int span = lround(radius), middle_x = lround(centre.real), middle_y = lround(centre.imag), x, y
    cdef int count = 0, total = 0
    with nogil:
        for y in range(max(middle_y - span, 0), min(middle_y + span + 1, cells.shape[0])):
            for x in range(max(middle_x - span, 0), min(middle_x + span + 1, cells.shape[1])):
                count += cells[y, x] & wanted != 0
                total += 1
    return <double>count / max(total, 1)
