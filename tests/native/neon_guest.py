"""Runs on emulated arm64: calls the kernels with what comes on standard input, and sends the arrays back."""

import importlib
import pickle
import sys

sys.path += sys.argv[1:]
np, kernels = map(importlib.import_module, ("numpy", "simd_base"))


def laid_out(value, strides):
    """With the padding that its rows had at the other end."""
    if not strides:
        return value
    array = np.ndarray(value.shape, value.dtype, bytearray(value.shape[0] * strides[0]), 0, strides)
    array[...] = value
    return array


def send(value):
    pickle.dump(value, sys.stdout.buffer)
    sys.stdout.flush()


send(kernels.instructions)
while sys.stdin.buffer.peek():
    name, values, strides = pickle.load(sys.stdin.buffer)
    arguments = list(map(laid_out, values, strides))
    try:
        send((getattr(kernels, name)(*arguments), arguments))
    except ValueError as error:
        send((error, None))
