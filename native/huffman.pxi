# JPEG's Huffman codes (ITU-T T.81, annexes C and F), and the reading of bits.

cdef extern from *:
    uint64_t __builtin_bswap64(uint64_t value) noexcept nogil

cdef enum:
    SHORT = 10  # codes of up to this many bits are looked up, and longer ones searched for
    SKIM = 12  # bits that are stepped over at one look
    LONGEST = 16
    SIXTEEN_ZEROS = 0xF0
    END = 128  # the `steps` of the symbol that ends a block


cdef struct Symbol:
    uint8_t length  # of the code and the value's bits together; 0 if there is no such code
    uint8_t size  # of the value
    uint16_t steps  # along the block's 64 coefficients


cdef struct Stride:
    uint8_t length
    uint8_t steps


cdef struct Table:
    Symbol symbols[1 << SHORT]
    Stride strides[1 << SKIM]  # over all the symbols whose codes lie within SKIM bits
    int limits[LONGEST + 1]  # for each length, the first code that is not used
    int offsets[LONGEST + 1]
    uint8_t values[256]


cdef struct Reader:
    const uint8_t *data
    size_t position  # in bits
    uint64_t bits  # from `position` on; at least LONGEST of them are real
    bint failed


cdef inline uint64_t ahead(const Reader *reader) noexcept nogil:
    """At least 57 bits."""
    cdef uint64_t word
    memcpy(&word, reader.data + (reader.position >> 3), 8)
    return __builtin_bswap64(word) << (reader.position & 7)


cdef inline void seek(Reader *reader, size_t position) noexcept nogil:
    reader.position = position
    reader.bits = ahead(reader)


cdef inline void skip(Reader *reader, int length) noexcept nogil:
    # Loading from the old position lets the load overlap the look-up that gave `length`.
    reader.bits = ahead(reader) << length
    reader.position += length


cdef inline Symbol symbol_of(int length, int value) noexcept nogil:
    cdef int size = value & 15
    return Symbol(length + size, size, (value >> 4) + 1 if size or value == SIXTEEN_ZEROS else END)


cdef Symbol search(const Table *table, uint64_t bits, int shortest, int longest) noexcept nogil:
    cdef int length, code
    for length in range(shortest, longest + 1):
        code = bits >> (64 - length)
        if code < table.limits[length]:
            return symbol_of(length, table.values[(code + table.offsets[length]) & 255])
    return Symbol(0, 0, END)


cdef inline Symbol next_symbol(Reader *reader, const Table *table) noexcept nogil:
    cdef Symbol symbol = table.symbols[reader.bits >> (64 - SHORT)]
    if not symbol.length:
        symbol = search(table, reader.bits, SHORT + 1, LONGEST)
        reader.failed |= not symbol.length
    return symbol


cdef inline int take_value(Reader *reader, Symbol symbol) noexcept nogil:
    """A value that starts with a 0 bit is negative."""
    cdef int mask = (1 << symbol.size) - 1
    cdef int value = (ahead(reader) >> 1 >> (63 - symbol.length)) & mask
    skip(reader, symbol.length)
    return value - (mask & -<int>(value <= mask >> 1))


cdef inline void skim(Reader *reader, const Table *table, int at) noexcept nogil:
    """Steps over the rest of a block, from its coefficient `at`, without working out any value."""
    cdef Stride stride
    cdef Symbol symbol
    while at < 64:
        stride = table.strides[reader.bits >> (64 - SKIM)]
        if at + (stride.steps & (END - 1)) < 64:
            skip(reader, stride.length)
            at += stride.steps
        else:  # a full block has no end symbol, so the stride might run into the next one
            symbol = next_symbol(reader, table)
            skip(reader, symbol.length)
            at += symbol.steps


cdef Stride stride_of(const Table *table, uint64_t bits) noexcept nogil:
    cdef int length = 0, steps = 0
    cdef Symbol symbol
    while length < SKIM and steps < 64:
        symbol = table.symbols[(bits << length) >> (64 - SHORT)]
        if not symbol.length:
            symbol = search(table, bits << length, SHORT + 1, SKIM)
        if not symbol.length or length + symbol.length - symbol.size > SKIM:
            break
        length += symbol.length
        steps += symbol.steps
    return Stride(length, steps if length else 64)


@cython.final
cdef class Code:
    """A Huffman table, from its 16 counts and its values as a JPEG file has them."""

    cdef Table table

    def __cinit__(self, bytes counts not None, bytes values not None):
        if len(counts) != LONGEST or not sum(counts) == len(values) <= 256:
            raise ValueError("the Huffman table is damaged")
        cdef int length, bits, code = 0, first = 0
        memcpy(self.table.values, <const char *>values, len(values))
        for length in range(1, LONGEST + 1):
            self.table.offsets[length], self.table.limits[length] = first - code, code + counts[length - 1]
            if self.table.limits[length] > 1 << length:
                raise ValueError("the Huffman table has too many codes")
            first, code = first + counts[length - 1], 2 * self.table.limits[length]
        for bits in range(1 << SHORT):
            self.table.symbols[bits] = search(&self.table, <uint64_t>bits << (64 - SHORT), 1, SHORT)
        for bits in range(1 << SKIM):
            self.table.strides[bits] = stride_of(&self.table, <uint64_t>bits << (64 - SKIM))
