# From a block's coefficients, which come in zigzag order, to its samples.

cdef uint8_t ROW[64]
cdef float WAVES[64][8]  # what each coefficient adds along its row, scaled for `sum_columns`
cdef float QUARTERS[2][2][64][4]  # what it adds to the means of a block's parts, by whether x and y are halved


def _wave(frequency):
    return [math.cos((2 * x + 1) * frequency * math.pi / 16) * (0.5 if frequency else 8**-0.5) for x in range(8)]


def _halves(frequency, halved):
    wave = _wave(frequency)
    return (sum(wave[:4]) / 4, sum(wave[4:]) / 4) if halved else (sum(wave) / 8,) * 2


def _tabulate():
    zigzag = sorted(product(range(8), repeat=2), key=lambda place: (sum(place), place[1 - sum(place) % 2]))
    for at, (row, column) in enumerate(zigzag):
        ROW[at] = row
        WAVES[at] = [value * _wave(row)[0] for value in _wave(column)]
        for across, down in product(range(2), repeat=2):
            QUARTERS[across][down][at] = [y * x for y in _halves(row, down) for x in _halves(column, across)]


_tabulate()


cdef inline uint8_t level(float value) noexcept nogil:
    return min(max(<int>(value + <float>128.5), 0), 255)


cdef inline void sum_columns(float (*rows)[8]) noexcept nogil:
    """The inverse transform of Arai, Agui and Nakajima down all eight columns, which the compiler does side by side."""
    cdef float root = 1.414213562, wide = 1.847759065, less = 1.082392200, more = 2.613125930
    cdef float a, b, c, d, e, even0, even1, even2, even3, odd0, odd1, odd2, odd3
    cdef int x
    for x in range(8):
        a, b, c = rows[0][x] + rows[4][x], rows[0][x] - rows[4][x], rows[2][x] + rows[6][x]
        d = (rows[2][x] - rows[6][x]) * root - c
        even0, even1, even2, even3 = a + c, b + d, b - d, a - c
        a, b, c, d = rows[5][x] + rows[3][x], rows[5][x] - rows[3][x], rows[1][x] + rows[7][x], rows[1][x] - rows[7][x]
        e = (b + d) * wide
        odd0 = c + a
        odd1 = e - b * more - odd0
        odd2 = (c - a) * root - odd1
        odd3 = e - d * less - odd2
        rows[0][x], rows[1][x], rows[2][x], rows[3][x] = even0 + odd0, even1 + odd1, even2 + odd2, even3 + odd3
        rows[7][x], rows[6][x], rows[5][x], rows[4][x] = even0 - odd0, even1 - odd1, even2 - odd2, even3 - odd3
