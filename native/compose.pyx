"""The simulator's two inner loops: laying a sprite on a picture, and exposing a plane."""

from libc.math cimport ceil, floor
from libc.stdint cimport int8_t, int16_t, uint8_t, uint16_t, uint32_t, uint64_t

cdef uint64_t LANES = 0x00FF00FF00FF00FF


cdef inline uint64_t spread(uint32_t pixel) noexcept nogil:
    """Gives each of the four channels 16 bits, so that one multiplication scales them all."""
    return (pixel | <uint64_t> pixel << 24) & LANES


cdef inline uint64_t mix(uint64_t one, uint64_t other, uint64_t share) noexcept nogil:
    return (one * (256 - share) + other * share) >> 8 & LANES


cdef inline void narrow(double start, double step, double limit, double *first, double *last) noexcept nogil:
    """Narrows [first, last] to the x for which start + step * x lies between 0 and limit."""
    if step == 0:
        if not 0 <= start <= limit:
            last[0] = -1
        return
    cdef double one = -start / step, other = (limit - start) / step
    first[0] = max(first[0], ceil(min(one, other)))
    last[0] = min(last[0], floor(max(one, other)))


def lay(
    uint32_t[:, :] picture, const uint32_t[:, ::1] sprite, double complex corner, double complex right,
    double complex down,
):
    """Lays a sprite of premultiplied BGRA over the picture.

    The picture's pixel (x, y) shows the sprite's point `corner + x * right + y * down`.
    """
    cdef Py_ssize_t x, y, width = sprite.shape[1]
    cdef double first, last, row_u, row_v
    cdef int u, v, du = <int> (right.real * 65536), dv = <int> (right.imag * 65536)
    cdef const uint32_t *near
    cdef uint64_t colour, share
    with nogil:
        for y in range(picture.shape[0]):
            row_u, row_v = corner.real + y * down.real, corner.imag + y * down.imag
            first, last = 0, picture.shape[1] - 1
            # The quarter pixel of margin is more than the fixed-point steps can drift in a row.
            narrow(row_u - 0.25, right.real, width - 1.5, &first, &last)
            narrow(row_v - 0.25, right.imag, sprite.shape[0] - 1.5, &first, &last)
            if first > last:
                continue
            u, v = <int> ((row_u + first * right.real) * 65536), <int> ((row_v + first * right.imag) * 65536)
            for x in range(<Py_ssize_t> first, <Py_ssize_t> last + 1):
                near = &sprite[v >> 16, u >> 16]
                if near[0] | near[1] | near[width] | near[width + 1]:
                    share = u >> 8 & 255
                    colour = mix(
                        mix(spread(near[0]), spread(near[1]), share),
                        mix(spread(near[width]), spread(near[width + 1]), share),
                        v >> 8 & 255,
                    )
                    colour += spread(picture[y, x]) * (256 - (colour >> 48)) >> 8 & LANES
                    picture[y, x] = <uint32_t> (colour | colour >> 24)
                u += du
                v += dv


def expose(const uint8_t[::1] plane, const int8_t[::1] noise, uint16_t gain, uint8_t[::1] out):
    """Writes `plane * gain / 128 + noise`, clipped. The gain is at most 255."""
    if not plane.shape[0] == out.shape[0] <= noise.shape[0]:
        raise ValueError("the plane, the noise and the output differ in size")
    cdef const uint8_t *source = &plane[0]
    cdef const int8_t *grain = &noise[0]
    cdef uint8_t *target = &out[0]
    cdef Py_ssize_t index, count = plane.shape[0]
    cdef int16_t level, darkest = 0, brightest = 255
    with nogil:
        for index in range(count):
            level = <int16_t> (<uint16_t> (source[index] * gain) >> 7) + grain[index]
            target[index] = <uint8_t> min(max(level, darkest), brightest)
