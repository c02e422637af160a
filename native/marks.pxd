from libc.stdint cimport int32_t

# What is known of a cell in this frame, one bit each.
cdef enum:
    CHANGED = 1  # unlike the background in a way that light alone cannot explain
    SHADED = 2  # darker or a little brighter, in the background's hue
    MOVING = 4
    SKIN = 8
    ARM = 16  # on or beside a tracked hand or its arm
    CLAIMED = 32  # so close to one that no other palm can be here

# Adjacent cells of one row, up to but not including `stop`. To Python, a row of an (N, 4) int32 array.
cdef struct Run:
    int32_t row, start, stop, blob
