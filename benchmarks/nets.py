"""The shipped nets in our kernel, beside the same nets in ONNX Runtime, in floating point."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

from benchmarks._support import cpu_seconds, show
from edge.extraction import regions
from edge.extraction.hands import nets as hands
from edge.geometry import Array
from edge.models.net import BLOCK, ONE, WEIGHT_ONE, Layer, Net
from edge.objects.cards import finder, reader
from edge.objects.chips import net as chips
from edge.objects.chips import rim
from native import simd

NETS = {
    "hand finder": (hands.weights("finder"), 96),
    "hand follower": (hands.weights("follower"), 32),
    "hand verifier": (hands.weights("verifier"), 64),
    "card finder": (finder.WEIGHTS, 112),
    "card reader": (reader.WEIGHTS, 48),
    "chip scout": (chips.SCOUT, 80),
    "chip judge": (chips.JUDGE, 40),
    "chip rim": (rim.RIM, 40),
    "regions": (regions.WEIGHTS, regions.SIDE),
}
"""With the side of a usual input."""
RUNS = 300


def as_onnx(net: Net, side: int) -> bytes:
    weights, biases, put_aside, last = net.weights, net.biases, [], "picture"
    nodes: list[object] = []
    constants = [numpy_helper.from_array(np.array([1, 1, 2, 2], np.float32), "double")] * bool(net.layers[:, -1].any())

    def add(operation: str, *inputs: str, **attributes: object) -> str:
        nodes.append(helper.make_node(operation, inputs, [f"value{len(nodes)}"], **attributes))
        return f"value{len(nodes) - 1}"

    for index, layer in enumerate(map(Layer._make, net.layers.tolist())):
        flat, weights = np.split(weights, [layer.outputs * layer.kernel**2 * layer.channels])
        bias, biases = np.split(biases, [layer.outputs])
        kernels = flat.reshape(layer.outputs // BLOCK, -1, BLOCK, 2).transpose(0, 2, 1, 3)
        kernels = kernels.reshape(layer.outputs, layer.kernel, layer.kernel, -1).transpose(0, 3, 1, 2)
        for name, values in (("weights", kernels / WEIGHT_ONE), ("biases", bias / WEIGHT_ONE / ONE)):
            constants.append(numpy_helper.from_array(values.astype(np.float32), f"{name}{index}"))
        put_aside += [last] * layer.forks
        shape = {"strides": [layer.stride] * 2, "pads": [layer.padding] * 4, "dilations": [layer.dilation] * 2}
        last = add("Conv", last, f"weights{index}", f"biases{index}", kernel_shape=[layer.kernel] * 2, **shape)
        last = add("Relu", last) if len(biases) else last
        if layer.joins:
            doubled = add(
                "Resize", last, "", "double", coordinate_transformation_mode="asymmetric", nearest_mode="floor"
            )
            last = add("Add", put_aside.pop(), doubled)
    given = helper.make_tensor_value_info("picture", TensorProto.FLOAT, (1, net.layers.item(0), side, side))
    graph = helper.make_graph(
        nodes,
        "net",
        [given],
        [helper.make_tensor_value_info(last, TensorProto.FLOAT, (1, "outputs", "rows", "columns"))],
        constants,
    )
    return bytes(
        helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8).SerializeToString()
    )


def peer(model: bytes, picture: Array) -> Callable[[], Array]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model, options)
    inputs = {"picture": np.ascontiguousarray(picture.transpose(2, 0, 1)[None] / ONE, np.float32)}
    return lambda: session.run(None, inputs)[0]


def time_net(path: Path, side: int) -> dict[str, float]:
    """Microseconds a run, and the greatest difference of an output from floating point."""
    net = Net.load(path)
    picture = np.random.default_rng(0).integers(-128, 128, (side, side, net.layers.item(0)), np.int16)
    theirs = peer(as_onnx(net, side), picture)
    exact = theirs()[0].transpose(1, 2, 0)
    runs: dict[str, Callable[[], object]] = {"ours": lambda: net.run(picture, exact.shape[:2]), "ONNX Runtime": theirs}
    error = float(np.abs(net.run(picture, exact.shape[:2]) - exact).max())
    return {name: 1e6 * cpu_seconds(run, RUNS) for name, run in runs.items()} | {"error": error}


def run(arguments: list[str]) -> dict[str, object]:
    timings = {name: time_net(*net) for name, net in NETS.items()}
    show(
        f"Microseconds a run ({simd.instructions})",
        ("net", *timings["hand finder"]),
        [(n, *t.values()) for n, t in timings.items()],
    )
    return {
        "vs_onnxruntime": min(t["ONNX Runtime"] / t["ours"] for t in timings.values()),
        "greatest_error": max(t["error"] for t in timings.values()),
    }
