# A small convolutional net in fixed point. Values have 8 fractional bits, weights 11 and biases 19.

from libc.stdint cimport int16_t, int32_t

from edge.native.vector cimport add_products, lane, load_sums, repeat_pair, sums_vec

cdef enum:
    WEIGHT_BITS = 11
    SUMS = LANES // 2
    BLOCK = 16  # output channels worked on together

# To Python, a row of an (N, 5) int32 array. There is no padding, so a kernel as wide as its input is a dense layer.
cdef struct Layer:
    int32_t side, channels, kernel, stride, outputs


cdef inline void convolve_block(
    Layer layer, const int16_t *window, const int16_t *weight, const int32_t *bias, int least, int16_t *out
) noexcept nogil:
    cdef sums_vec totals[BLOCK]
    cdef vec pair
    cdef int row, i, part
    for part in range(BLOCK // SUMS):
        totals[part] = load_sums(bias + part * SUMS)
    for row in range(layer.kernel):
        for i in range(layer.kernel * layer.channels // 2):
            pair = repeat_pair(window + 2 * i)
            for part in range(BLOCK // SUMS):
                totals[part] = add_products(totals[part], pair, weight + part * LANES)
            weight += 2 * BLOCK
        window += layer.side * layer.channels
    for part in range(BLOCK // SUMS):
        for i in range(SUMS):
            out[part * SUMS + i] = min(max(lane(totals[part], i) >> WEIGHT_BITS, least), 32767)


def forward(const int32_t[:, ::1] layers, const int16_t[::1] weights, const int32_t[::1] biases, int16_t[:, ::1] values):
    """Runs the net on `values[0]`, laid out as rows, columns, channels. Returns the row that holds the result.

    A layer's weights are laid out as blocks of 16 outputs, pairs of inputs, the block's outputs, the pair.
    Every layer but the last ends in a ReLU.
    """
    cdef const Layer *net = <Layer *>&layers[0, 0]
    cdef const int16_t *weight = &weights[0]
    cdef const int32_t *bias = &biases[0]
    cdef Layer layer
    cdef int count = layers.shape[0], index, side, inputs, x, y, block
    with nogil:
        for index in range(count):
            layer = net[index]
            side, inputs = (layer.side - layer.kernel) // layer.stride + 1, layer.kernel * layer.kernel * layer.channels
            for block in range(layer.outputs // BLOCK):
                for y in range(side):
                    for x in range(side):
                        convolve_block(
                            layer,
                            &values[index & 1, (y * layer.side + x) * layer.stride * layer.channels],
                            weight,
                            bias,
                            -32768 if index == count - 1 else 0,
                            &values[~index & 1, (y * side + x) * layer.outputs + block * BLOCK],
                        )
                weight += inputs * BLOCK
                bias += BLOCK
    return count & 1
