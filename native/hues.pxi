# A colour's bin is its brightness on a square-root scale and its chroma divided by its brightness, so that
# shade moves a colour along one axis only.

from libc.math cimport sqrtf

cdef enum:
    LEVELS = 16
    HUES = 40  # along each chroma axis, from -0.5 to 0.5 times the brightness
    BINS = LEVELS * HUES * HUES
    DIM = 12  # added to the brightness, since the hue of black is noise


cdef inline int inverse_of(int light) noexcept nogil:
    """In floats, because vectors have no division of integers. For numbers this small it is exact."""
    return <int>(<float>(HUES << 12) / <float>(light + DIM))


cdef inline int hue(int chroma, int inverse) noexcept nogil:
    return min(max((((chroma - 128) * inverse) >> 12) + HUES // 2, 0), HUES - 1)


cdef inline int colour_bin(int light, int u, int v) noexcept nogil:
    return (<int>sqrtf(light) * HUES + hue(u, inverse_of(light))) * HUES + hue(v, inverse_of(light))
