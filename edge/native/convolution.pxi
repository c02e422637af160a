# A small convolutional net in fixed point. Values have 8 fractional bits, weights 11 and biases 19.

from libc.stdint cimport int16_t, int32_t

from edge.native.vector cimport add_products, load_sums, narrow, repeat_pair, store_words, sums_vec

cdef enum:
    WEIGHT_BITS = 11
    SUMS = LANES // 2
    # So many output channels, at so many places, are worked on together: their sums just fit in registers.
    BLOCK = 16
    PLACES = 3
    PARTS = BLOCK // SUMS

# To Python, a row of an (N, 5) int32 array. There is no padding, so a kernel as wide as its input is a dense layer.
cdef struct Layer:
    int32_t side, channels, kernel, stride, outputs


cdef inline void convolve(
    Layer layer, const int16_t **windows, const int16_t *weight, const int32_t *bias, int least, int16_t **outs
) noexcept nogil:
    cdef sums_vec totals[PLACES][BLOCK]
    cdef vec out
    cdef int row, i, place, part, at
    for place in range(PLACES):
        for part in range(PARTS):
            totals[place][part] = load_sums(bias + part * SUMS)
    for row in range(layer.kernel):
        for i in range(layer.kernel * layer.channels // 2):
            at = row * layer.side * layer.channels + 2 * i
            for place in range(PLACES):
                for part in range(PARTS):
                    totals[place][part] = add_products(
                        totals[place][part], repeat_pair(windows[place] + at), weight + part * LANES
                    )
            weight += 2 * BLOCK
    for place in range(PLACES):
        for part in range(PARTS // 2):
            out = narrow(totals[place][2 * part] >> WEIGHT_BITS, totals[place][2 * part + 1] >> WEIGHT_BITS)
            store_words(outs[place] + part * LANES, larger(out, splat(least)))


cdef void run_layer(
    Layer layer, const int16_t *values, const int16_t *weights, const int32_t *biases, int least, int16_t *out
) noexcept nogil:
    cdef int side = (layer.side - layer.kernel) // layer.stride + 1, group, place, spot, block
    cdef const int16_t *windows[PLACES]
    cdef int16_t *outs[PLACES]
    for group in range((side * side + PLACES - 1) // PLACES):
        for place in range(PLACES):
            spot = min(group * PLACES + place, side * side - 1)
            windows[place] = values + (spot // side * layer.side + spot % side) * layer.stride * layer.channels
            outs[place] = out + spot * layer.outputs
        for block in range(layer.outputs // BLOCK):
            convolve(layer, windows, weights + block * BLOCK * inputs(layer), biases + block * BLOCK, least, outs)
            for place in range(PLACES):
                outs[place] += BLOCK


cdef inline int inputs(Layer layer) noexcept nogil:
    return layer.kernel * layer.kernel * layer.channels


def forward(
    const int32_t[:, ::1] layers, const int16_t[::1] weights, const int32_t[::1] biases, int16_t[:, ::1] values
):
    """Runs the net on `values[0]`, laid out as rows, columns, channels. Returns the row that holds the result.

    A layer's weights are laid out as blocks of 16 outputs, pairs of inputs, the block's outputs, the pair.
    Every layer but the last ends in a ReLU.
    """
    cdef const Layer *net = <Layer *>&layers[0, 0]
    cdef const int16_t *weight = &weights[0]
    cdef const int32_t *bias = &biases[0]
    cdef int count = layers.shape[0], i
    with nogil:
        for i in range(count):
            run_layer(net[i], &values[i & 1, 0], weight, bias, -32768 if i == count - 1 else 0, &values[~i & 1, 0])
            weight += inputs(net[i]) * net[i].outputs
            bias += net[i].outputs
    return count & 1
