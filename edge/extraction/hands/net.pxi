# The follower and the verifier: given a guess at a hand, each says whether there is one, and where exactly.
# They see a square that is turned and scaled to the guess, so they need not know about either.

from edge.models.net import BLOCK, ONE
from edge.native.simd import forward

cdef double STEP_OF_OUTPUT = 1 / ONE


def encode(Palm guess, Palm truth):
    """What a net should say of the hand's place, after the odds. `decode` is the inverse."""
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
    palm.holding, palm.down = said[10] * STEP_OF_OUTPUT, said[11] * STEP_OF_OUTPUT
    return palm


@cython.final
cdef class PalmNet:
    cdef Pyramid pyramid
    cdef object grid, layers, weights, biases, square, output
    cdef double samples_a_radius
    cdef const int16_t[:, :, ::1] said

    def __init__(self, Pyramid pyramid, net, window, grid=None):
        """With `grid`, it sees small hands in the frame itself."""
        self.grid = grid
        self.pyramid, self.samples_a_radius = pyramid, window.samples_a_radius
        self.layers, self.weights, self.biases = net
        self.square = np.zeros((window.side, window.side, window.channels), np.int16)
        self.said = self.output = np.zeros((1, 1, BLOCK), np.int16)

    cpdef Palm look(self, Palm guess):
        if self.grid is None or not cut_from_frame(self.grid, guess, self.samples_a_radius, self.square):
            self.pyramid.cut_hand(guess, self.samples_a_radius, self.square)
        forward(self.layers, self.weights, self.biases, self.square, self.output)
        return decode(guess, &self.said[0, 0, 0])
