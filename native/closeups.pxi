# Cuts an upright view out of a plane, at any scale.

from libc.math cimport floor
from libc.stdint cimport uint8_t, uint16_t

cdef enum:
    MOST_SAMPLES = 4

# One bilinear sample: its first pixel, and the weights of that and the next, in 256ths of the pixel that it is for.
cdef struct Tap:
    int first
    uint16_t near, far


cdef inline Tap tap(double start, double step, int index, int samples) noexcept nogil:
    cdef double at = start + step * (index + 0.5) / samples - 0.5, first = floor(at)
    cdef int whole = 256 // samples, far = <int>((at - first) * whole + 0.5)
    return Tap(<int>first, whole - far, far)


cdef void add_line(
    uint16_t *line, int left, int count, const uint8_t[:, :] plane, int row, uint16_t weight, int outside
) noexcept nogil:
    """Adds `count` pixels from column `left` on. Where `outside` is negative, the plane's edge is repeated."""
    cdef const uint8_t *pixels = &plane[clamp(row, 0, plane.shape[0] - 1), 0]
    cdef int start = clamp(-left, 0, count), stop = clamp(plane.shape[1] - left, start, count)
    cdef Py_ssize_t x
    if outside >= 0 and not 0 <= row < plane.shape[0]:
        start = stop = 0
    for x in range(start):
        line[x] += weight * (outside if outside >= 0 else pixels[0])
    pixels += left
    for x in range(start, stop):
        line[x] += weight * pixels[x]
    for x in range(stop, count):
        line[x] += weight * (outside if outside >= 0 else pixels[plane.shape[1] - 1 - left])


cdef inline void gather(
    const uint16_t *line, const Tap *taps, int samples, uint8_t *out, int pitch, int count
) noexcept nogil:
    cdef int _x, _sample, total
    for _x in range(count):
        total = 1 << 15
        for _sample in range(samples):
            total += line[taps.first] * taps.near + line[taps.first + 1] * taps.far
            taps += 1
        out[0] = total >> 16
        out += pitch


def resample(
    const uint8_t[:, :] plane,
    double left,
    double top,
    double right,
    double bottom,
    int samples,
    int outside,
    uint8_t[:, :, ::1] out,
    int channel,
):
    """Fills one channel of `out` with the part of `plane` between those edges.

    Each pixel is the mean of `samples` by `samples` bilinear ones. Beyond the plane they have the value `outside`,
    or if that is negative, the nearest pixel's.
    """
    cdef int rows = out.shape[0], columns = out.shape[1], pitch = out.shape[2], row, i, start, count
    if samples not in (1, 2, MOST_SAMPLES) or plane.strides[1] != 1 or not 0 <= channel < pitch:
        raise ValueError("a pixel has 1, 2 or 4 samples a side, from rows of adjacent bytes")
    if not (-1e6 < left < right < 1e6 and -1e6 < top < bottom < 1e6 and columns and plane.shape[0] and plane.shape[1]):
        raise ValueError("there is nothing to sample")
    cdef double across = (right - left) / columns, down = (bottom - top) / max(rows, 1)
    start = tap(left, across, 0, samples).first
    count = tap(left, across, columns * samples - 1, samples).first + 2 - start
    cdef Tap *taps = <Tap *>allocate(columns * samples * sizeof(Tap) + count * sizeof(uint16_t))
    cdef uint16_t *line = <uint16_t *>(taps + columns * samples)
    cdef Tap upright
    with nogil:
        for i in range(columns * samples):
            taps[i] = tap(left, across, i, samples)
            taps[i].first -= start
        for row in range(rows):
            memset(line, 0, count * sizeof(uint16_t))
            for i in range(row * samples, (row + 1) * samples):
                upright = tap(top, down, i, samples)
                add_line(line, start, count, plane, upright.first, upright.near, outside)
                add_line(line, start, count, plane, upright.first + 1, upright.far, outside)
            # Each is compiled for its own number of samples.
            if samples == 1:
                gather(line, taps, 1, &out[row, 0, channel], pitch, columns)
            elif samples == 2:
                gather(line, taps, 2, &out[row, 0, channel], pitch, columns)
            else:
                gather(line, taps, MOST_SAMPLES, &out[row, 0, channel], pitch, columns)
    free(taps)


def widen(const uint8_t[:, :, ::1] picture, double gain, double offset, int16_t[:, :, ::1] out):
    """Sets `out` to `picture` times `gain`, plus `offset`, rounded."""
    cdef Py_ssize_t count = picture.shape[0] * picture.shape[1] * picture.shape[2], i
    if count != out.shape[0] * out.shape[1] * out.shape[2] or not abs(gain) * 255 + abs(offset) < 1 << 14:
        raise ValueError("the values do not fit")
    cdef int times = lround(gain * 65536), plus = lround((offset + 0.5) * 65536)
    cdef const uint8_t *levels = &picture[0, 0, 0]
    cdef int16_t *values = &out[0, 0, 0]
    with nogil:
        for i in range(count):
            values[i] = (levels[i] * times + plus) >> 16
