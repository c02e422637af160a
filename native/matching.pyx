"""Matches small patterns and counts votes. NumPy would take ten times as long to set up these few microseconds."""

from libc.math cimport M_PI, cos, exp, hypot, log, sin, sqrt
from libc.stdint cimport uint8_t

cdef enum:
    MOST_SHIFTS = 16  # along each side
    RING = 24


def best_match(const float[:, ::1] picture, const float[:, ::1] pattern, int inside, int slack):
    """Seeks the middle of `pattern`, `inside` pixels to each side, within `slack` of the middle of `picture`.

    Returns the best normalised correlation, and the shift across and down at which it is, to a part of a pixel.
    """
    cdef int middle = pattern.shape[0] // 2, side = 2 * inside + 1, shifts = 2 * slack + 1, corner = middle - inside
    cdef float fits[MOST_SHIFTS][MOST_SHIFTS]
    cdef float products[MOST_SHIFTS]
    cdef double mean = 0, energy = 0, total, squares, value
    cdef const float *line
    cdef float weight
    cdef int down, across, y, x, best_down = 0, best_across = 0
    if not 2 * middle + 1 == pattern.shape[0] == pattern.shape[1] == picture.shape[0] == picture.shape[1]:
        raise ValueError("both are squares of one odd size")
    if inside < 1 or not 0 <= slack < min(corner, MOST_SHIFTS // 2) or corner - slack + MOST_SHIFTS > 2 * corner + 1:
        raise ValueError("the search does not fit")
    for y in range(side):
        for x in range(side):
            mean += pattern[corner + y, corner + x] / (side * side)
    for y in range(side):
        for x in range(side):
            energy += (pattern[corner + y, corner + x] - mean) ** 2
    fits[0][0] = 0
    for down in range(shifts):
        for across in range(MOST_SHIFTS):
            products[across] = 0
        for y in range(side):
            for x in range(side):
                weight = pattern[corner + y, corner + x] - mean
                line = &picture[corner - slack + down + y, corner - slack + x]
                for across in range(MOST_SHIFTS):
                    products[across] += weight * line[across]
        total = squares = 0
        for x in range(side + shifts - 1):
            for y in range(corner - slack + down, corner - slack + down + side):
                value = picture[y, corner - slack + x]
                total, squares = total + value, squares + value * value
                if x >= side:
                    value = picture[y, corner - slack + x - side]
                    total, squares = total - value, squares - value * value
            if (across := x + 1 - side) >= 0:
                fits[down][across] = products[across] / sqrt(max(energy * (squares - total * total / side**2), 1e-9))
                if fits[down][across] > fits[best_down][best_across]:
                    best_down, best_across = down, across
    cdef float *best = &fits[best_down][best_across]
    return best[0], summit(best, 1, best_across, shifts) - slack, summit(best, MOST_SHIFTS, best_down, shifts) - slack


cdef double summit(const float *peak, int pitch, int place, int count) noexcept:
    """The top of the parabola through a peak and its neighbours."""
    if not 0 < place < count - 1:
        return place
    cdef double before = (peak - pitch)[0], after = peak[pitch]
    return place + (after - before) / (2 * (2 * peak[0] - before - after) + 1e-9)


def ring(const uint8_t[:, :] plane, centre, double radius, double across=1, double down=1):
    """The elements at evenly spaced points of a circle, in a plane with one for every `across` by `down` pixels."""
    cdef double x = centre[0], y = centre[1], turn
    cdef int step, row, column
    cdef list found = []
    if not plane.shape[0] or not plane.shape[1] or not abs(x) + abs(y) + abs(radius) < 1e6 * min(across, down):
        raise ValueError("the circle is not on the plane")
    for step in range(RING):
        turn = 2 * M_PI * step / RING
        column, row = <int>((x + radius * cos(turn)) / across), <int>((y + radius * sin(turn)) / down)
        found.append(plane[min(max(row, 0), plane.shape[0] - 1), min(max(column, 0), plane.shape[1] - 1)])
    return found


def any_at(const uint8_t[:, :] mask, const Py_ssize_t[:, :, ::1] places):
    """A byte for each group of (column, row) places: whether the mask is set at any of them."""
    cdef bytearray found = bytearray(places.shape[0])
    cdef char *flags = found
    cdef Py_ssize_t group, place, column, row
    for group in range(places.shape[0]):
        for place in range(places.shape[1]):
            column = min(max(places[group, place, 0], 0), mask.shape[1] - 1)
            row = min(max(places[group, place, 1], 0), mask.shape[0] - 1)
            flags[group] |= mask[row, column] != 0
    return found


def count_votes(const float[:, :, ::1] cells, double faintest, double reach):
    """Each cell holds the log of its odds, the way to a disc's centre and the log of its size. All are in cells.

    Votes within `reach` sizes of the surest are averaged. Returns x, y, size and confidence, surest first.
    """
    cdef double least = log(faintest / (1 - faintest)), x, y, size, score, total, near, sum_x, sum_y, sum_size
    cdef Py_ssize_t row, column
    cdef list votes = [], marks = [], others
    for row in range(cells.shape[0]):
        for column in range(cells.shape[1]):
            if cells[row, column, 0] > least:
                x, y = column + 0.5 + cells[row, column, 1], row + 0.5 + cells[row, column, 2]
                votes.append((1 / (1 + exp(-cells[row, column, 0])), x, y, cells[row, column, 3]))
    votes.sort(reverse=True)
    cdef double surest, middle_x, middle_y
    while votes:
        surest, middle_x, middle_y, size = votes[0]
        near, others = reach * exp(size), []
        total = sum_x = sum_y = sum_size = 0
        for vote in votes:
            score, x, y, size = vote
            if hypot(x - middle_x, y - middle_y) > near:
                others.append(vote)
            else:
                total += score
                sum_x, sum_y, sum_size = sum_x + score * x, sum_y + score * y, sum_size + score * size
        marks.append((sum_x / total, sum_y / total, exp(sum_size / total), surest))
        votes = others
    return marks
