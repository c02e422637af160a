"""Finds the hands on blobs that reach in from the edge of the picture.

Two distances describe a blob. A cell's *depth* is how far it is from anything that is not flesh, so a palm is
a peak of depth. Its *reach* is the length of the way to it from the edge, through the blob. A hand is a peak
that is far out and that lies on no other hand's way back. Lengths are in fifths of a cell.
"""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t
from libc.string cimport memset

from edge.native.marks cimport ARM, CHANGED, MOVING, SHADED, SKIN, Run

cdef enum:
    STEP = 5
    DIAGONAL = 7
    FAR = 0x7F7F
    MAX_PEAKS = 1024

globals().update(STEP=STEP)

# To Python, a row of an (N, 13) int32 array.
cdef struct Limb:
    int32_t palm_x, palm_y, radius, x, y, tip_x, tip_y, entry_x, entry_y, length, gap, moving, changed

cdef struct Peak:
    int x, y, radius, claim, gap

cdef struct Field:
    const uint8_t *marks
    uint16_t *depth
    uint16_t *reach
    int width, height, pitch
    uint8_t flesh


cdef inline int squared(int x, int y) noexcept nogil:
    return STEP * STEP * (x * x + y * y)


cdef inline bint within(int x, int y, int radius, int tenths) noexcept nogil:
    """Whether an offset in cells is shorter than so many tenths of a radius."""
    return 100 * <int64_t>squared(x, y) < <int64_t>radius * radius * tenths * tenths


cdef inline void relax(uint16_t *row, const uint16_t *done, int first, int stop, int step) noexcept nogil:
    """Shortens distances along a run by way of the cell before and the finished row `done`."""
    cdef int x = first, last = row[first - step]
    while x != stop:
        last = min(last + STEP, min(row[x], done[x] + STEP, min(done[x - 1], done[x + 1]) + DIAGONAL))
        row[x] = last
        x += step


cdef void sweep(uint16_t *lengths, int pitch, const Run *runs, int count, const int32_t *gaps, bint bends) noexcept nogil:
    """A chamfer transform, down and then up. Following `bends` takes each run both ways."""
    cdef int i
    cdef uint16_t *row
    for i in range(count):
        if gaps[runs[i].blob] >= 0:
            row = lengths + runs[i].row * pitch
            relax(row, row - pitch, runs[i].start, runs[i].stop, 1)
            if bends:
                relax(row, row - pitch, runs[i].stop - 1, runs[i].start - 1, -1)
    for i in range(count - 1, -1, -1):
        if gaps[runs[i].blob] >= 0:
            row = lengths + runs[i].row * pitch
            relax(row, row + pitch, runs[i].stop - 1, runs[i].start - 1, -1)
            if bends:
                relax(row, row + pitch, runs[i].start, runs[i].stop, 1)


cdef inline bint in_crease(const uint8_t *luma, int across, int down) noexcept nogil:
    """Whether a cell is much darker than a neighbour, as between fingers and where one hand lies on another."""
    return 3 * max(luma[-across], luma[across], luma[-down], luma[down]) > 4 * luma[0] + 6


cdef int find_peaks(Field *field, const Run *runs, int count, const int32_t *gaps, int least, Peak *peaks) noexcept nogil:
    cdef int found = 0, x, depth, pitch = field.pitch
    cdef const uint16_t *at
    cdef Run run
    for run in runs[:count]:
        if gaps[run.blob] < 0:
            continue
        for x in range(run.start, run.stop):
            at = field.depth + run.row * pitch + x
            depth = at[0]
            if depth < least or depth <= (at - 1)[0] or depth < at[1] or found == MAX_PEAKS:
                continue
            if depth >= max(at[-pitch - 1], at[-pitch], at[-pitch + 1], at[pitch - 1], at[pitch], at[pitch + 1]):
                if field.reach[run.row * pitch + x] < FAR:
                    peaks[found] = Peak(x, run.row, depth, field.reach[run.row * pitch + x] + 4 * depth, gaps[run.blob])
                    found += 1
    return found


cdef void drop_fingers(Peak *peaks, int count) noexcept nogil:
    cdef int i, j
    for i in range(count):
        for j in range(count):
            if 10 * peaks[i].radius < 6 * peaks[j].radius:
                if within(peaks[i].x - peaks[j].x, peaks[i].y - peaks[j].y, peaks[j].radius, 33):
                    peaks[i].claim = 0
                    break


cdef inline bint step_back(Field *field, int *x, int *y) noexcept nogil:
    """Moves one cell toward the edge, keeping to the middle of the arm. False once there."""
    cdef int dx, dy, at, cost, here = y[0] * field.pitch + x[0], best = 1 << 30, best_x = 0, best_y = 0
    for dy in range(-1, 2):
        for dx in range(-1, 2):
            at = here + dy * field.pitch + dx
            cost = field.reach[at] + (DIAGONAL if dx and dy else STEP) - field.depth[at]
            if field.reach[at] + 2 < field.reach[here] and cost < best:
                best, best_x, best_y = cost, dx, dy
    x[0] += best_x
    y[0] += best_y
    return best_x or best_y


cdef void trace_arm(Field *field, Limb *limb, Peak *peaks, int count) noexcept nogil:
    """Finds where the arm enters, and drops the peaks that are this palm or its arm."""
    cdef int x = limb.palm_x, y = limb.palm_y, steps = 0, i, tenths = 17
    cdef bint going = True
    while going:
        going = step_back(field, &x, &y)
        if steps % 3 == 0 or not going:
            for i in range(count):
                if peaks[i].claim and within(peaks[i].x - x, peaks[i].y - y, max(limb.radius, peaks[i].radius), tenths):
                    peaks[i].claim = 0
            tenths = 14
        steps += 1
    limb.entry_x, limb.entry_y = x, y


cdef void find_tip(Field *field, Limb *limb, const Limb *limbs, int count) noexcept nogil:
    """The tip is the flesh farthest out, of that which is nearer to this palm than to any other."""
    cdef int span = 36 * limb.radius // (10 * STEP), x, y, i, away, out, best = -1
    cdef int start = field.reach[limb.palm_y * field.pitch + limb.palm_x]
    for y in range(max(limb.palm_y - span, 0), min(limb.palm_y + span + 1, field.height)):
        for x in range(max(limb.palm_x - span, 0), min(limb.palm_x + span + 1, field.width)):
            out = field.reach[y * field.pitch + x]
            if out <= best or out == FAR or not field.depth[y * field.pitch + x]:
                continue
            away = squared(x - limb.palm_x, y - limb.palm_y)
            # Flesh much farther out than its distance from the palm is on some other arm.
            if away > STEP * STEP * span * span or (out > start + STEP and 2 * (out - start) * (out - start) > 3 * away):
                continue
            for i in range(count):
                if squared(x - limbs[i].palm_x, y - limbs[i].palm_y) < away:
                    break
            else:
                best, limb.tip_x, limb.tip_y = out, x, y
    limb.length = max(best, start) - field.reach[limb.entry_y * field.pitch + limb.entry_x]


cdef void weigh_hand(Field *field, Limb *limb) noexcept nogil:
    """The hand's centre, and the hundredths of it that are MOVING and CHANGED."""
    cdef int span = 2 * limb.radius // STEP, x, y, cells = 0, moving = 0, changed = 0
    cdef int wrist = field.reach[limb.tip_y * field.pitch + limb.tip_x] - 4 * limb.radius
    cdef int64_t sum_x = 0, sum_y = 0, total = 0, weight
    wrist = min(wrist, field.reach[limb.palm_y * field.pitch + limb.palm_x])
    for y in range(max(limb.palm_y - span, 0), min(limb.palm_y + span + 1, field.height)):
        for x in range(max(limb.palm_x - span, 0), min(limb.palm_x + span + 1, field.width)):
            weight = field.depth[y * field.pitch + x]
            if weight and field.reach[y * field.pitch + x] >= wrist and within(x - limb.palm_x, y - limb.palm_y, limb.radius, 20):
                sum_x += weight * x
                sum_y += weight * y
                total += weight
                cells += 1
                moving += field.marks[y * field.width + x] & MOVING != 0
                changed += field.marks[y * field.width + x] & CHANGED != 0
    limb.x, limb.y = STEP * sum_x // total, STEP * sum_y // total
    limb.moving, limb.changed = 100 * moving // cells, 100 * changed // cells


cdef Field field_of(const uint8_t[:, ::1] marks, uint16_t[:, :, ::1] lengths, uint8_t flesh) except *:
    if lengths.shape[0] != 2 or lengths.shape[1] != marks.shape[0] + 2 or lengths.shape[2] != marks.shape[1] + 2:
        raise ValueError("lengths must be two planes with a margin of one cell around the marks")
    return Field(
        &marks[0, 0], &lengths[0, 1, 1], &lengths[1, 1, 1], marks.shape[1], marks.shape[0], lengths.shape[2], flesh
    )


def find(
    const uint8_t[:, ::1] luma,
    const uint8_t[:, ::1] marks,
    const int32_t[:, ::1] runs,
    const uint16_t[:, :, ::1] gates,
    uint8_t flesh,
    int least_radius,
    int32_t[:, ::1] scratch,
    uint16_t[:, :, ::1] lengths,
    int32_t[:, ::1] limbs,
):
    """Fills `limbs` with the hands made of cells marked `flesh`, and returns how many there are.

    `gates` holds each cell's gap, in cells, from where an arm could come in unseen, and the reach that an arm
    starting there begins with. `scratch` is (2, blobs). `lengths` is left holding depth and reach.
    """
    cdef Field field = field_of(marks, lengths, flesh)
    cdef const Run *first = <Run *>&runs[0, 0]
    cdef Limb *found = <Limb *>&limbs[0, 0]
    cdef int32_t *gaps = &scratch[0, 0]
    cdef int32_t *areas = &scratch[1, 0]
    cdef Peak peaks[MAX_PEAKS]
    cdef Peak *best
    cdef Run run
    cdef int count = runs.shape[0], hands = 0, peak_count, x, y, i, down, gap, area
    with nogil:
        memset(&lengths[0, 0, 0], 0, lengths.strides[0])
        memset(&lengths[1, 0, 0], FAR & 0xFF, lengths.strides[0])
        for i in range(scratch.shape[1]):
            gaps[i], areas[i] = FAR, 0
        for run in first[:count]:
            gap, area = gaps[run.blob], 0
            for x in range(run.start, run.stop):
                gap = min(gap, gates[0, run.row, x])
                area += marks[run.row, x] & flesh != 0
            gaps[run.blob] = gap
            areas[run.blob] += area
        for i in range(scratch.shape[1]):
            if STEP * STEP * areas[i] < 2 * least_radius * least_radius:
                gaps[i] = -1
        for run in first[:count]:
            y, gap = run.row, gaps[run.blob]
            if gap < 0:
                continue
            down = field.width if 0 < y < field.height - 1 else 0
            for x in range(run.start, run.stop):
                if gates[0, y, x] == gap:
                    field.reach[y * field.pitch + x] = gates[1, y, x]
                if marks[y, x] & flesh:
                    field.depth[y * field.pitch + x] = (
                        STEP - 2 if in_crease(&luma[y, x], 0 < x < field.width - 1, down) else FAR
                    )
        sweep(field.depth, field.pitch, first, count, gaps, False)
        sweep(field.reach, field.pitch, first, count, gaps, True)
        peak_count = find_peaks(&field, first, count, gaps, least_radius, peaks)
        drop_fingers(peaks, peak_count)
        while peak_count and hands < limbs.shape[0]:
            best = peaks
            for i in range(peak_count):
                if peaks[i].claim > best.claim:
                    best = peaks + i
            if not best.claim:
                break
            best.claim = 0
            found[hands] = Limb(best.x, best.y, best.radius, 0, 0, best.x, best.y, 0, 0, 0, best.gap, 0, 0)
            trace_arm(&field, found + hands, peaks, peak_count)
            hands += 1
        for i in range(hands):
            find_tip(&field, found + i, found, hands)
            weigh_hand(&field, found + i)
    return hands


cdef void paint_disc(Field *field, uint8_t *marks, int centre_x, int centre_y, int span, uint8_t wanted) noexcept nogil:
    cdef int x, y, half = 0
    cdef uint8_t *row
    for y in range(max(centre_y - span, 0), min(centre_y + span + 1, field.height)):
        while half * half + (y - centre_y) * (y - centre_y) < span * span:
            half += 1
        while half and half * half + (y - centre_y) * (y - centre_y) > span * span:
            half -= 1
        row = marks + y * field.width
        for x in range(max(centre_x - half, 0), min(centre_x + half + 1, field.width)):
            row[x] |= ARM if row[x] & wanted else 0


def paint(uint8_t[:, ::1] marks, uint16_t[:, :, ::1] lengths, const int32_t[::1] row):
    """Marks ARM on the skin around one of the limbs just found, and on all that differs along its way back."""
    cdef Field field = field_of(marks, lengths, SKIN)
    cdef const Limb *limb = <Limb *>&row[0]
    cdef int x = limb.palm_x, y = limb.palm_y, radius = limb.radius // STEP + 1, steps = 0
    cdef bint going = True
    with nogil:
        paint_disc(&field, &marks[0, 0], x, y, 7 * radius // 2, SKIN)
        paint_disc(&field, &marks[0, 0], x, y, radius, CHANGED | SHADED)
        while going:
            going = step_back(&field, &x, &y)
            steps += 1
            if steps % radius == 0 or not going:
                paint_disc(&field, &marks[0, 0], x, y, min(steps, 2 * radius), CHANGED | SHADED)
