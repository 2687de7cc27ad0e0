"""The graph that ships: cleaning and maps, joined to the network in int8."""

import atexit
import shutil
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import onnx
import onnx.inliner
import onnx_ir
import onnxscript.optimizer
import torch
from onnx import TensorProto, helper
from onnx.numpy_helper import from_array
from onnx_ir.passes import common as passes
from torch import nn

from sketchsql.arrays import Floats
from sketchsql.graphs import Graph
from sketchsql.shape import DIMENSIONS
from tools.train.maps import BRIGHTEST, CHANNELS, SIDE, draw
from tools.train.model import Network

# A weight has 7 bits. With 8, the sums of x86 processors that lack VNNI overflow, and machines would disagree.
_WEIGHT = 63
_KEPT = 0.9999  # the share of a layer's values that its bytes span; the rest are clipped
_IR_VERSION = 8  # opset 18's own, so that older runtimes load the file


def flattened(function: onnxscript.OnnxFunction) -> onnx.ModelProto:
    """An ONNX Script function as one graph, with its calls inlined and its constants folded."""
    model = onnx.inliner.inline_local_functions(function.to_model_proto(ir_version=_IR_VERSION))
    graph = onnx_ir.from_proto(onnx.shape_inference.infer_shapes(model, strict_mode=True))
    onnxscript.optimizer.fold_constants(graph)  # its `optimize` would also drop each + TINY, as if it added 0
    passes.LiftConstantsToInitializersPass(lift_all_constants=True, size_limit=0)(graph)
    passes.LiftSubgraphInitializersToMainGraphPass()(graph)
    passes.DeduplicateInitializersPass()(graph)
    passes.CommonSubexpressionEliminationPass()(graph)
    passes.RemoveUnusedNodesPass()(graph)
    passes.ClearMetadataAndDocStringPass()(graph)
    return onnx_ir.to_proto(graph)


@cache
def front() -> Graph:
    """All that comes before the network, ready to run."""
    path = Path(tempfile.mkdtemp()) / "front.onnx"
    atexit.register(shutil.rmtree, path.parent)
    onnx.save(flattened(draw), path)
    return Graph(path)


def export(network: Network, samples: Floats, path: Path) -> None:
    """Write the whole graph. `samples`, (n, CHANNELS, SIDE, SIDE), are maps that show the range of each layer."""
    first = flattened(draw)
    second = helper.make_model(_quantized(network, samples), opset_imports=first.opset_import, ir_version=_IR_VERSION)
    model = onnx.compose.merge_models(first, second, [("maps", "network_maps")], name="embedding", doc_string="")
    onnx.checker.check_model(model)
    onnx.save(model, path)


@torch.no_grad()
def _quantized(network: Network, samples: Floats) -> onnx.GraphProto:
    """The network on bytes, with each batch norm folded into the convolution before it."""
    nodes, constants = [], []

    def node(operator: str, *inputs: str | np.ndarray | np.generic, output: str = "", **attributes: object) -> str:
        names = [value if isinstance(value, str) else constant(value) for value in inputs]
        nodes.append(helper.make_node(operator, names, [output or f"layer{len(nodes)}"], **attributes))
        return nodes[-1].output[0]

    def constant(value: np.ndarray | np.generic) -> str:
        constants.append(from_array(np.asarray(value), f"weights{len(constants)}"))
        return constants[-1].name

    values, step, zero = torch.from_numpy(samples), np.float32(BRIGHTEST**0.5 / 255), np.uint8(0)
    name = node("QuantizeLinear", "network_maps", step, zero)
    convolutions, norms = ([m for m in network.eval() if isinstance(m, kind)] for kind in (nn.Conv2d, nn.BatchNorm2d))
    for convolution, norm in zip(convolutions, norms, strict=True):
        layer, last = nn.utils.fuse_conv_bn_eval(convolution, norm), norm is norms[-1]
        values = layer(values) if last else layer(values).relu()  # bytes that start at 0 rectify by themselves
        new_step = np.float32(np.quantile(values.abs().numpy(), _KEPT) / (127 if last else 255))
        new_zero = np.uint8(128 if last else 0)
        kernel, bias = layer.weight.numpy(), layer.bias.numpy()
        steps = np.abs(kernel).max(axis=(1, 2, 3)) / _WEIGHT
        weights = np.rint(kernel / steps[:, None, None, None]).astype(np.int8), steps, np.zeros(len(steps), np.int8)
        inputs = name, step, zero, *weights, new_step, new_zero, np.rint(bias / (step * steps)).astype(np.int32)
        name = node("QLinearConv", *inputs, strides=layer.stride, pads=layer.padding * 2)
        step, zero = new_step, new_zero
    whole = node("DequantizeLinear", node("Reshape", name, np.array([DIMENSIONS])), np.float32(1), zero)
    node("Div", whole, node("ReduceL2", whole), output="vector")
    maps = helper.make_tensor_value_info("network_maps", TensorProto.FLOAT, [1, CHANNELS, SIDE, SIDE])
    vector = helper.make_tensor_value_info("vector", TensorProto.FLOAT, [DIMENSIONS])
    return helper.make_graph(nodes, "network", [maps], [vector], constants)
