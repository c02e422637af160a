# A colour's bin is its brightness on a square-root scale and its chroma divided by its brightness, so that
# shade moves a colour along one axis only.

from libc.stdint cimport int32_t

cdef enum:
    LEVELS = 16
    HUES = 40  # along each chroma axis, from -0.5 to 0.5 times the brightness
    DIM = 12  # added to the brightness, since the hue of black is noise

cdef int32_t LEVEL[256]
cdef int32_t INVERSE[256]
for _light in range(256):
    LEVEL[_light] = int(_light ** 0.5) * HUES * HUES
    INVERSE[_light] = (HUES << 12) // (_light + DIM)


cdef inline int hue(int chroma, int inverse) noexcept nogil:
    return min(max((((chroma - 128) * inverse) >> 12) + HUES // 2, 0), HUES - 1)


cdef inline int hues(int u, int v, int inverse) noexcept nogil:
    return hue(u, inverse) * HUES + hue(v, inverse)


cdef inline int colour_bin(int light, int u, int v) noexcept nogil:
    return LEVEL[light] + hues(u, v, INVERSE[light])
