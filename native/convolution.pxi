# Runs a small convolutional net in fixed point. Values have 8 fractional bits, weights 11 and biases 19.

from libc.stdint cimport int16_t, int32_t
from libc.string cimport memcpy, memset

cdef extern from "products.h" nogil:
    ctypedef struct sums:
        pass
    enum: PLACES
    sums load_sums(const int32_t *biases)
    # Adds to each sum the products of two values with that sum's own two weights.
    sums add_products(sums total, const int16_t *pair, const int16_t *weights)
    # Shifts right, and clamps to 16 bits and to `least`.
    void store_sums(int16_t *out, sums total, int shift, int16_t least)

cdef enum:
    WEIGHT_BITS = 11
    BLOCK = 16  # outputs that are worked on together
    MOST_PAIRS = 1024  # of inputs to one output
    MOST_FORKS = 4

# To Python, a row of an (N, 8) int32 array: see `edge.models.net.Layer`.
cdef struct Layer:
    int32_t channels, outputs, kernel, stride, padding, dilation, forks, joins

cdef struct Picture:
    int16_t *values
    int rows, columns, channels


cdef inline int16_t *at(Picture picture, int row, int column) noexcept nogil:
    return picture.values + (<Py_ssize_t>row * picture.columns + column) * picture.channels


cdef int make_blank(Picture *picture, int rows, int columns, int channels, int border) except -1 nogil:
    """With a border of zeros for the layer that will read it. What is inside that is not set."""
    cdef size_t cell = channels * sizeof(int16_t), line = (columns + 2 * border) * cell
    cdef int row
    picture.values = <int16_t *>allocate((rows + 2 * border) * line)
    picture.rows, picture.columns, picture.channels = rows + 2 * border, columns + 2 * border, channels
    if border:
        memset(picture.values, 0, border * (line + cell))
        for row in range(border, border + rows):
            memset(at(picture[0], row, border + columns), 0, 2 * border * cell)
        memset(at(picture[0], border + rows, 0), 0, border * line)
    return 0


cdef inline Picture inside(Picture picture, int border) noexcept nogil:
    """The same rows in memory, starting past the border."""
    return Picture(at(picture, border, border), picture.rows - 2 * border, picture.columns, picture.channels)


cdef inline int side_after(Layer layer, int side) noexcept nogil:
    return (side + 2 * layer.padding - (layer.kernel - 1) * layer.dilation - 1 + layer.stride) // layer.stride


cdef inline int count_pairs(Layer layer) noexcept nogil:
    return layer.kernel * layer.kernel * layer.channels // 2


cdef void find_offsets(Layer layer, int columns, int *offsets) noexcept nogil:
    """Of each pair of inputs, from the corner of its window."""
    # Without dilation, a row of the window is one stretch of memory, and so may hold an odd number of channels.
    cdef int stretches = layer.kernel if layer.dilation > 1 else 1, row, column, pair
    for row in range(layer.kernel):
        for column in range(stretches):
            for pair in range(layer.kernel * layer.channels // stretches // 2):
                offsets[0] = (row * columns + column) * layer.dilation * layer.channels + 2 * pair
                offsets += 1


cdef void weigh_all(
    Layer layer, const int16_t *values, const int16_t *weights, const int32_t *biases, int least, int16_t *out
) noexcept nogil:
    """A layer whose window is its whole input. With one place, it is blocks that are worked on side by side."""
    cdef const int16_t *rows[PLACES]
    cdef sums totals[PLACES]
    cdef int pairs = count_pairs(layer), blocks = layer.outputs // BLOCK, group, place, block, pair
    for group in range((blocks + PLACES - 1) // PLACES):
        for place in range(PLACES):
            block = min(group * PLACES + place, blocks - 1)
            rows[place], totals[place] = weights + block * pairs * 2 * BLOCK, load_sums(biases + block * BLOCK)
        for pair in range(pairs):
            for place in range(PLACES):
                totals[place] = add_products(totals[place], values + 2 * pair, rows[place] + pair * 2 * BLOCK)
        for place in range(PLACES):
            store_sums(out + min(group * PLACES + place, blocks - 1) * BLOCK, totals[place], WEIGHT_BITS, least)


cdef void convolve(
    Layer layer, Picture source, const int16_t *weights, const int32_t *biases, int least, Picture out, int columns
) noexcept nogil:
    cdef int offsets[MOST_PAIRS]
    cdef int16_t *windows[PLACES]
    cdef int16_t *targets[PLACES]
    cdef sums totals[PLACES]
    cdef const int16_t *weight
    cdef int pairs = count_pairs(layer), row, column, pair, place, block
    if source.rows == source.columns == layer.kernel:
        weigh_all(layer, source.values, weights, biases, least, out.values)
        return
    find_offsets(layer, source.columns, offsets)
    row = column = 0
    while row < out.rows:
        for place in range(PLACES):
            windows[place] = at(source, row * layer.stride, column * layer.stride) if row < out.rows else windows[0]
            targets[place] = at(out, row, column) if row < out.rows else targets[0]
            column += 1
            if column == columns:
                row, column = row + 1, 0
        weight = weights
        for block in range(layer.outputs // BLOCK):
            for place in range(PLACES):
                totals[place] = load_sums(biases + block * BLOCK)
            for pair in range(pairs):
                for place in range(PLACES):
                    totals[place] = add_products(totals[place], windows[place] + offsets[pair], weight)
                weight += 2 * BLOCK
            for place in range(PLACES):
                store_sums(targets[place] + block * BLOCK, totals[place], WEIGHT_BITS, least)


cdef void add_enlarged(Picture small, Picture large, Picture out) noexcept nogil:
    cdef int row, column, channel
    cdef const int16_t *coarse
    cdef const int16_t *fine
    cdef int16_t *total
    for row in range(out.rows):
        for column in range(2 * small.columns):
            coarse, fine, total = at(small, row // 2, column // 2), at(large, row, column), at(out, row, column)
            for channel in range(out.channels):
                total[channel] = min(coarse[channel] + fine[channel], 32767)


cdef int run(
    const Layer *net, int count, const int16_t *weights, const int32_t *biases, Picture given, Picture out
) except -1 nogil:
    cdef Picture forks[MOST_FORKS]
    cdef Picture source = given, result
    cdef int rows = given.rows, columns = given.columns, depth = 0, border = net[0].padding, i
    cdef Layer layer
    if border:
        make_blank(&source, rows, columns, given.channels, border)
        for i in range(rows):
            memcpy(at(source, border + i, border), at(given, i, 0), columns * given.channels * sizeof(int16_t))
    for i in range(count):
        layer = net[i]
        rows, columns = side_after(layer, rows), side_after(layer, columns)
        border = 0 if i == count - 1 or layer.joins else net[i + 1].padding
        result = out
        if i < count - 1:
            make_blank(&result, rows, columns, layer.outputs, border)
        convolve(layer, source, weights, biases, -32768 if i == count - 1 else 0, inside(result, border), columns)
        weights += 2 * count_pairs(layer) * layer.outputs
        biases += layer.outputs
        if layer.forks:
            forks[depth] = source
            depth += 1
        elif source.values != given.values:
            free(source.values)
        source = result
        if layer.joins:
            rows, columns, depth = 2 * rows, 2 * columns, depth - 1
            border = net[i + 1].padding
            make_blank(&source, rows, columns, layer.outputs, border)
            add_enlarged(result, inside(forks[depth], (forks[depth].rows - rows) // 2), inside(source, border))
            free(result.values)
            free(forks[depth].values)
    return 0


cdef bint fits(const Layer *net, int count, Picture given, Picture out) noexcept nogil:
    if not count or net[0].forks or net[count - 1].joins:
        return False
    cdef Picture forks[MOST_FORKS]
    cdef int depth = 0
    cdef Layer layer
    for layer in net[:count]:
        if layer.channels != given.channels or count_pairs(layer) > MOST_PAIRS or depth + layer.forks > MOST_FORKS:
            return False
        if layer.forks:
            forks[depth] = given
        given = Picture(NULL, side_after(layer, given.rows), side_after(layer, given.columns), layer.outputs)
        given.rows, given.columns = given.rows << layer.joins, given.columns << layer.joins
        depth += layer.forks - layer.joins
        if min(given.rows, given.columns) < 1 or depth < 0 or (layer.joins and not same_shape(given, forks[depth])):
            return False
    return not depth and same_shape(given, out)


cdef inline bint same_shape(Picture one, Picture other) noexcept nogil:
    return one.rows == other.rows and one.columns == other.columns and one.channels == other.channels


def forward(
    const int32_t[:, ::1] layers,
    const int16_t[::1] weights,
    const int32_t[::1] biases,
    const int16_t[:, :, ::1] picture,
    int16_t[:, :, ::1] out,
):
    """Runs the net on `picture`. Both it and `out` are rows, columns, channels.

    A layer's weights are laid out as blocks of 16 outputs, pairs of inputs, the block's outputs, the pair.
    Every layer but the last ends in a ReLU.
    """
    cdef const Layer *net = <Layer *>&layers[0, 0]
    cdef Picture given = Picture(<int16_t *>&picture[0, 0, 0], picture.shape[0], picture.shape[1], picture.shape[2])
    cdef Picture result = Picture(&out[0, 0, 0], out.shape[0], out.shape[1], out.shape[2])
    if layers.strides[0] != sizeof(Layer) or not fits(net, layers.shape[0], given, result):
        raise ValueError("the net does not lead from this picture to this output")
    with nogil:
        run(net, layers.shape[0], &weights[0], &biases[0], given, result)
