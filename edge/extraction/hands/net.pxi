# The palm net: given a guess at a hand, says whether there is one, and where exactly.
# It sees a small square, turned and scaled to the guess, so it need not know about either.

from edge.extraction.hands import CHANNELS, SIDE, shipped_net
from edge.models.net import BLOCK, ONE
from edge.native.simd import crop, forward, pack

cdef double SAMPLES_A_RADIUS = 4
cdef double BEHIND = 0.25  # the square's middle is this many radii behind the palm, to show more arm
cdef double STEP_OF_OUTPUT = 1 / ONE


def encode(Palm guess, Palm truth):
    """What the net should say after the odds. `decode` is the inverse."""
    cdef double complex turn = truth.axis / guess.axis
    points = (
        (truth.centre - guess.centre) / guess.axis,
        (truth.tip - guess.centre) / guess.axis,
        unit(turn),
        truth.forearm / guess.axis / abs(turn),
    )
    return [log(abs(turn)), *[part for point in points for part in (point.real, point.imag)]]


cdef inline double complex point_in(const int16_t *said) noexcept:
    return (<double>said[0] + <double>said[1] * 1j) * STEP_OF_OUTPUT


cdef Palm decode(Palm guess, const int16_t *said):
    cdef double complex grown = guess.axis * exp(min(max(said[1] * STEP_OF_OUTPUT, -0.7), 0.7))
    cdef Palm palm = guess_at(guess.centre + guess.axis * point_in(said + 2), grown * unit(point_in(said + 6)))
    palm.tip, palm.forearm = guess.centre + guess.axis * point_in(said + 4), grown * unit(point_in(said + 8))
    palm.odds = said[0] * STEP_OF_OUTPUT
    return palm


@cython.final
cdef class PalmNet:
    cdef object grid, background, marks, skin, layers, weights, biases, packed, square, output
    cdef bint is_packed  # for the grid as it is now
    cdef const int16_t[:, :, ::1] said

    def __init__(self, grid, background, skin, net=None):
        self.grid, self.background, self.marks, self.skin = grid, background.picture, background.marks, skin
        self.layers, self.weights, self.biases = net or shipped_net()
        self.packed = np.zeros(grid.shape, np.uint64)
        self.square = np.zeros((SIDE, SIDE, CHANNELS), np.int16)
        self.said = self.output = np.zeros((1, 1, BLOCK), np.int16)

    cpdef cut(self, Palm guess):
        """The net's input, until the next call."""
        cdef double complex middle = guess.centre - BEHIND * guess.axis, step = guess.axis / SAMPLES_A_RADIUS
        grid = self.grid
        if not self.is_packed:
            pack(grid.now, self.background, self.marks, self.packed)
            self.is_packed = True
        crop(self.packed, self.skin, grid.columns, grid.black, middle, step, self.square)
        return self.square

    cpdef Palm look(self, Palm guess):
        forward(self.layers, self.weights, self.biases, self.cut(guess), self.output)
        return decode(guess, &self.said[0, 0, 0])
