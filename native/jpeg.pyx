"""Reads a baseline JPEG scan once, for a picture an eighth of the size, and then any block of it on request.

The first pass steps over most coefficients without working them out, and notes where each block starts.
"""

import math
from itertools import product

import numpy as np

cimport cython
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from libc.stdint cimport int16_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memchr, memcpy, memset

include "huffman.pxi"
include "cosines.pxi"

cdef enum:
    MAX_SIDE = 8192
    MAX_BYTES = 1 << 28  # so that a position in bits fits 32 of them
    SLACK = 4096  # a unit of 12 blocks, each of 64 symbols of 31 bits, cannot read further past the end
    LOW = 15  # coefficients that count toward the means of a block's halves
    RESTART = 0xD0


cdef struct Component:
    const Table *dc
    const Table *ac
    float quantum[64]
    int across, down  # blocks in a unit
    int halved_across, halved_down  # against the picture
    int rows, columns  # of blocks
    uint32_t *starts  # of each block's second coefficient, in bits; 0 once the block is drawn
    int16_t *firsts  # each block's first coefficient
    uint8_t *small
    int predicted


cdef void *allocate(size_t size) except NULL:
    cdef void *memory = PyMem_Malloc(size)
    if not memory:
        raise MemoryError
    return memory


cdef inline void survey_block(Reader *reader, Component *part, int row, int column) noexcept nogil:
    cdef int block = row * part.columns + column
    part.predicted = <int16_t>(part.predicted + take_value(reader, next_symbol(reader, part.dc)))
    part.starts[block], part.firsts[block] = reader.position, part.predicted
    if part.halved_across or part.halved_down:
        survey_halves(reader, part, row, column)
    else:
        part.small[block] = level(part.predicted * part.quantum[0] * <float>0.125)
        skim(reader, part.ac, 1)


cdef inline void survey_halves(Reader *reader, const Component *part, int row, int column) noexcept nogil:
    """A block of halved chroma covers two or four samples of the small picture."""
    cdef float (*weights)[4]
    cdef float means[4]
    cdef float value = part.predicted * part.quantum[0] * <float>0.125
    cdef int at = 0, i, width = part.columns << part.halved_across
    cdef Symbol symbol
    weights = QUARTERS[part.halved_across][part.halved_down]
    for i in range(4):
        means[i] = value
    while at < LOW - 1:
        symbol = next_symbol(reader, part.ac)
        at += symbol.steps
        value = take_value(reader, symbol) * part.quantum[at & 63]
        for i in range(4):
            means[i] += value * weights[at & 63][i]
    skim(reader, part.ac, at + 1)
    cdef uint8_t *small = part.small + (row << part.halved_down) * width + (column << part.halved_across)
    for i in range(4):
        small[(i >> 1) * part.halved_down * width + (i & part.halved_across)] = level(means[i])


cdef void draw_block(const uint8_t *data, Component *part, int row, int column, uint8_t *plane) noexcept nogil:
    cdef int block = row * part.columns + column, at = 0, x, y
    cdef float rows[8][8]
    cdef uint8_t samples[64]
    cdef float value = part.firsts[block] * part.quantum[0]
    cdef Reader reader = Reader(data, 0, 0, False)
    cdef Symbol symbol
    seek(&reader, part.starts[block])
    part.starts[block] = 0
    memset(rows, 0, sizeof(rows))
    while at < 64:
        for x in range(8):
            rows[ROW[at]][x] += value * WAVES[at][x]
        symbol = next_symbol(&reader, part.ac)
        at += symbol.steps
        value = take_value(&reader, symbol) * part.quantum[at & 63]
    sum_columns(rows)
    for x in range(64):
        samples[x] = level((<float *>rows)[x])
    for y in range(8):
        memcpy(plane + 8 * ((8 * row + y) * part.columns + column), samples + 8 * y, 8)


@cython.final
cdef class Scan:
    """The entropy-coded data of a picture with three components. Raises ValueError if it is damaged.

    Each component is (blocks across in a unit, blocks down, 64 quanta, DC code, AC code). `interval` is the number of
    units between restart markers, or 0. One thread at a time may draw.
    """

    cdef readonly object small
    """(3, rows, columns) means of 8 by 8 pixels, to the end of the last unit."""
    cdef tuple _components
    cdef Component _parts[3]
    cdef uint8_t *_data
    cdef uint32_t *_ends  # of the stretches between restart markers, in bytes
    cdef int _rows, _columns  # of units

    def __cinit__(self, const uint8_t[::1] data not None, int width, int height, tuple components, int interval):
        if not (0 < width <= MAX_SIDE and 0 < height <= MAX_SIDE and interval >= 0 and len(components) == 3):
            raise ValueError("the picture is too large, or has not three components")
        self._components, (across, down) = components, components[0][:2]
        if not all([1 <= each[0] <= across <= 2 and 1 <= each[1] <= down <= 2 for each in components]):
            raise ValueError("the sampling is unusual")
        self._rows, self._columns = (height - 1) // (8 * down) + 1, (width - 1) // (8 * across) + 1
        cdef int units = self._rows * self._columns, index
        if not units // 2 < data.shape[0] < MAX_BYTES:
            raise ValueError("the data cannot be that of the picture")
        self.small = np.empty((3, self._rows * down, self._columns * across), np.uint8)
        for index in range(3):
            self._prepare(&self._parts[index], components[index], self.small[index])
        interval = min(interval or units, units)
        cdef int stretches = (units - 1) // interval + 1
        self._data = <uint8_t *>allocate(data.shape[0] + SLACK)
        self._ends = <uint32_t *>allocate(stretches * sizeof(uint32_t))
        with nogil:
            whole = self._unstuff(&data[0], &data[0] + data.shape[0], stretches) and self._survey(interval)
        if not whole:
            raise ValueError("the picture is damaged or cut short")

    def __dealloc__(self):
        for index in range(3):
            PyMem_Free(self._parts[index].starts)
            PyMem_Free(self._parts[index].firsts)
        PyMem_Free(self._data)
        PyMem_Free(self._ends)

    cdef _prepare(self, Component *part, component, uint8_t[:, ::1] small):
        cdef const uint8_t[::1] quanta
        part.across, part.down, quanta, dc, ac = component
        if quanta.shape[0] != 64:
            raise ValueError("the quantisation table is damaged")
        part.dc, part.ac, part.small = &(<Code?>dc).table, &(<Code?>ac).table, &small[0, 0]
        for at in range(64):
            part.quantum[at] = quanta[at]
        part.rows, part.columns = self._rows * part.down, self._columns * part.across
        part.halved_across, part.halved_down = part.columns < small.shape[1], part.rows < small.shape[0]
        part.starts = <uint32_t *>allocate(part.rows * part.columns * sizeof(uint32_t))
        part.firsts = <int16_t *>allocate(part.rows * part.columns * sizeof(int16_t))

    cdef bint _unstuff(self, const uint8_t *source, const uint8_t *end, int stretches) noexcept nogil:
        """Copies the data without its markers, and without the 0 that follows each 0xFF. Returns if all is there."""
        cdef uint32_t size = 0
        cdef int stretch = 0
        cdef const uint8_t *mark
        while True:
            mark = <const uint8_t *>memchr(source, 0xFF, end - source)
            mark = mark if mark else end
            memcpy(self._data + size, source, mark - source)
            size += mark - source
            while mark < end and mark[0] == 0xFF:
                mark += 1
            if mark < end and mark[0] == 0:
                self._data[size] = 0xFF
                size += 1
            else:
                self._ends[stretch] = size
                if mark == end or mark[0] != RESTART + stretch % 8 or stretch + 1 == stretches:
                    memset(self._data + size, 0, SLACK)
                    return stretch + 1 == stretches
                stretch += 1
            source = mark + 1

    cdef bint _survey(self, int interval) noexcept nogil:
        """Spare bytes before a marker are no fault: many cameras send them."""
        cdef Reader reader = Reader(self._data, 0, 0, False)
        cdef Component *part
        cdef int row, column, index, x, y, stretch = 0, left = 0
        cdef size_t end = 0
        for row in range(self._rows):
            for column in range(self._columns):
                if not left:
                    seek(&reader, end)
                    end, stretch, left = 8 * self._ends[stretch], stretch + 1, interval
                    for index in range(3):
                        self._parts[index].predicted = 0
                for index in range(3):
                    part = &self._parts[index]
                    for y in range(part.down):
                        for x in range(part.across):
                            survey_block(&reader, part, row * part.down + y, column * part.across + x)
                if reader.failed or reader.position > end:
                    return False
                left -= 1
        return True

    def shape(self, int index):
        """Of a component's plane, to the end of the last unit."""
        cdef Component *part = self._part(index)
        return 8 * part.rows, 8 * part.columns

    def draw(self, int index, uint8_t[:, ::1] plane not None, int left, int top, int right, int bottom):
        """Draws those blocks of a component that a box of the picture touches, unless they were drawn before."""
        cdef Component *part = self._part(index)
        cdef uint8_t *samples = samples_of(part, plane)
        cdef int across = 3 + part.halved_across, down = 3 + part.halved_down, row, column
        with nogil:
            for row in range(max(top, 0) >> down, min(((max(bottom, 0) - 1) >> down) + 1, part.rows)):
                for column in range(max(left, 0) >> across, min(((max(right, 0) - 1) >> across) + 1, part.columns)):
                    if part.starts[row * part.columns + column]:
                        draw_block(self._data, part, row, column, samples)

    def draw_at(self, uint8_t[:, ::1] plane not None, const Py_ssize_t[:] rows, const Py_ssize_t[:] columns):
        """Draws the blocks of luma that hold some pixels."""
        cdef Component *part = self._part(0)
        cdef uint8_t *samples = samples_of(part, plane)
        cdef Py_ssize_t i, row, column
        for i in range(min(rows.shape[0], columns.shape[0])):
            row, column = rows[i] >> 3, columns[i] >> 3
            if not (0 <= row < part.rows and 0 <= column < part.columns):
                raise IndexError("the pixel is outside the picture")
            if part.starts[row * part.columns + column]:
                draw_block(self._data, part, row, column, samples)

    cdef Component *_part(self, int index) except NULL:
        if not 0 <= index < 3:
            raise IndexError("there are three components")
        return &self._parts[index]


cdef uint8_t *samples_of(const Component *part, uint8_t[:, ::1] plane) except NULL:
    if plane.shape[0] != 8 * part.rows or plane.shape[1] != 8 * part.columns:
        raise ValueError("the plane has not the component's shape")
    return &plane[0, 0]
