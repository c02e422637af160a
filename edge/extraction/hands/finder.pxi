# The finder: a net that runs over the whole picture and points at hands by their looks, moving or not.

from edge.extraction.hands import FINDER_RADIUS, FINDER_STRIDE, LOOKS

cdef int STRIDE = FINDER_STRIDE


cpdef list find_hands(Pyramid pyramid, net, double step, double least):
    """Guesses with odds above `least`, likeliest first, among hands of about `step` times the finder's size."""
    cdef int rows = 2 * <int>ceil(pyramid.rows / (2 * STRIDE * step)), row, column
    cdef int columns = 2 * <int>ceil(pyramid.columns / (2 * STRIDE * step))
    cdef double complex first = (STRIDE * step - 1) * (0.5 + 0.5j)
    cdef double radius = FINDER_RADIUS * step
    cdef Palm guess
    picture = np.empty((STRIDE * rows, STRIDE * columns, LOOKS), np.int16)
    output = np.empty((rows, columns, BLOCK), np.int16)
    pyramid.cut(first + STRIDE * step * ((columns - 1) / 2.0 + (rows - 1) * 0.5j), step, picture)
    forward(*net, picture, output)
    cdef const int16_t[:, :, ::1] said = output
    guesses = []
    for row in range(rows):
        for column in range(columns):
            if said[row, column, 0] * STEP_OF_OUTPUT > least and is_peak(said, row, column):
                guess = guess_at(
                    first + STRIDE * step * (column + row * 1j) + radius * point_in(&said[row, column, 2]),
                    radius * exp(min(max(said[row, column, 1] * STEP_OF_OUTPUT, -0.7), 0.7))
                    * unit(point_in(&said[row, column, 4])),
                )
                guess.odds = said[row, column, 0] * STEP_OF_OUTPUT
                guesses.append(guess)
    return sorted(guesses, key=attrgetter("odds"), reverse=True)


cdef bint is_peak(const int16_t[:, :, ::1] said, int row, int column) noexcept:
    cdef int y, x
    for y in range(max(row - 1, 0), min(row + 2, said.shape[0])):
        for x in range(max(column - 1, 0), min(column + 2, said.shape[1])):
            if said[y, x, 0] > said[row, column, 0]:
                return False
    return True
