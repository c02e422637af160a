# Places that are worth showing to the follower.

from edge.extraction.blobs import Blobs
from edge.native.peaks import STEP, find_peaks, vote

cdef int MAX_PEAKS = 64
cdef double LEAST_DEPTH = 1.4  # cells
cdef double THINNEST = 0.3  # of the usual radius: a hand on its side, or one that a pale pattern shows through


@cython.final
cdef class Guesser:
    cdef int rows, columns
    cdef object blobs, solid, depths, peaks
    cdef const int64_t[:, ::1] stats

    def __init__(self, grid):
        self.rows, self.columns, self.blobs = grid.rows, grid.columns, Blobs(grid.shape)
        self.solid = np.zeros(grid.shape, np.uint8)
        self.depths = np.zeros((grid.shape[0] + 2, grid.shape[1] + 2), np.uint16)
        self.peaks = np.zeros((MAX_PEAKS, 4), np.int32)

    cpdef list guess(self, marks, uint8_t wanted, uint8_t barred, double usual_radius=0):
        """The thick places of the blobs that have any `wanted` mark and no `barred` one, thickest first."""
        cdef double least = max(LEAST_DEPTH, THINNEST * usual_radius), x, y, depth
        cdef int blob
        # By a vote of each cell's neighbours: a hand over something of its own colour has holes, and would seem thin.
        reach, fewest = 1 if 0 < usual_radius < 5 else 2, 3 * least * least
        if vote(marks, wanted, barred, reach, self.columns, self.solid) < fewest or not self.blobs.label(self.solid, 1):
            return []
        self.stats = self.blobs.stats
        peaks = self.peaks[: find_peaks(self.blobs.runs, int(least * STEP), self.depths, self.peaks)].tolist()
        peaks.sort(key=itemgetter(2), reverse=True)
        return [
            guess_at(x + y * 1j, self.heading(<const Blob *>&self.stats[blob, 0]) * depth / <double>STEP)
            for x, y, depth, blob in peaks
        ]

    cdef double complex heading(self, const Blob *blob) noexcept:
        """A hand points away from the edge that its blob is nearest to, and along the blob if that is long."""
        cdef double area = blob.area, x = blob.x, y = blob.y
        cdef double complex inward = unit(
            1.0 / (blob.left + 1) - 1.0 / (self.columns - blob.right + 1)
            + 1j * (1.0 / (blob.top + 1) - 1.0 / (self.rows - blob.bottom + 1))
        )
        cdef double complex spread = blob.xx - blob.yy - (x * x - y * y) / area + 2j * (blob.xy - x * y / area)
        cdef double complex along = csqrt(spread / (blob.xx + blob.yy - (x * x + y * y) / area + 1))
        return unit(0.5 * inward + (along if (along / inward).real > 0 else -along))
