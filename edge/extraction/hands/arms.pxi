# Follows an arm from its hand back to the edge of the picture, and marks its cells.

cdef enum:
    MAX_STEPS = 64
    BENDS = 2  # to either side, of 10 degrees each

cdef double complex BEND = 0.984807753 + 0.173648178j


cdef int support(Marks marks, double complex start, double complex step) noexcept:
    """How much arm there is on a strip five steps long and about two wide. Leaving the picture is as good as arm."""
    cdef int ahead, aside, total = 0
    cdef double complex at
    cdef uint8_t mark
    for ahead in range(1, 6):
        for aside in range(-2, 3):
            at = start + step * (ahead + 0.4j * aside)
            mark = marks.mark_at(at) if marks.holds(at) else SHADED
            total += max(3 * (mark & (CHANGED | SKIN) != 0), 2 * (mark & SHADED != 0))
    return total


cdef double complex steer(Marks marks, double complex at, double complex step) noexcept:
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


cdef double complex trace(Marks marks, Palm palm) noexcept:
    """Marks the hand and its arm as ARM and, more narrowly, as CLAIMED. Returns where the arm leaves the picture."""
    cdef double radius = abs(palm.forearm)
    cdef double complex at = palm.centre - palm.forearm, step = -palm.forearm
    cdef uint8_t differs = CHANGED | SHADED
    cdef int count
    marks.paint((palm.centre + palm.tip) / 2, 2.4 * radius, SKIN, ARM)
    marks.paint(palm.centre, 1.3 * radius, differs, ARM | CLAIMED)
    marks.paint((palm.centre + 2 * palm.tip) / 3, 1.2 * radius, differs, ARM | CLAIMED)
    for count in range(MAX_STEPS):
        if count % 2 == 0 or not marks.holds(at):
            marks.paint(at, min(1.3 + 0.25 * count, 2.3) * radius, differs, ARM)
            marks.paint(at, 1.35 * radius, differs, CLAIMED)
        if not marks.holds(at):
            break
        step = steer(marks, at, step)
        at += step
    return at
