"""Export to ONNX, in single precision and with only the commonest operators."""

from __future__ import annotations

import itertools
import json
from collections.abc import Callable
from typing import Any

import numpy as np

from neat_k2.deploy.model import Exported
from neat_k2.deploy.packing import pack
from neat_k2.encoding.genes import Ints
from neat_k2.errors import ExportError
from neat_k2.network.functions import AGGREGATIONS

try:
    import onnx
except ImportError:
    raise ExportError('Exporting to ONNX needs a package: pip install "neat-k2[onnx]"') from None

OPSET, IR_VERSION = 13, 7  # from 2020, so that older runtimes load it too
MOST_TERMS_UNPACKED = 4096
_FEW = 64
_TERMS = 1  # the axis of a layer's terms, between the batch and its operations


class _Graph:
    """Nodes in the making. Calling it adds one; arguments that are no names become constants."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self._constant_names: dict[tuple[Any, ...], str] = {}

    def __call__(self, operator: str, *arguments: Any, name: str = "", **attributes: Any) -> str:
        inputs = [each if isinstance(each, str) else self.constant(each) for each in arguments]
        name = name or f"v{len(self.nodes)}"
        self.nodes.append(onnx.helper.make_node(operator, inputs, [name], **attributes))
        return name

    def constant(self, value: Any) -> str:
        array = np.asarray(value)
        array = array.astype(np.float32 if array.dtype.kind == "f" else np.int64)
        key = array.dtype, array.shape, array.tobytes()
        if key not in self._constant_names:
            self._constant_names[key] = name = f"c{len(self.constants)}"
            if array.dtype.kind == "i" and array.size > _FEW:
                # ONNX needs 64-bit indices, but the file can hold narrow ones and cast them.
                array = array.astype(np.int16 if abs(array).max() < 2**15 else np.int32)
                self._constant_names[key] = self("Cast", name, to=onnx.TensorProto.INT64)
            self.constants.append(onnx.numpy_helper.from_array(array, name))
        return self._constant_names[key]

    def clip(self, z: str, gain: float, bound: float) -> str:
        return self("Clip", self("Mul", z, gain), -bound, bound)

    def square(self, z: str) -> str:
        return self("Mul", z, z)


_ACTIVATIONS: dict[str, Callable[[_Graph, str], str]] = {
    "identity": lambda add, z: z,
    # Not the Sigmoid operator, which runtimes round to 0 so early that a log behind it is wrong.
    "sigmoid": lambda add, z: add(
        "Reciprocal", add("Add", add("Exp", add.clip(z, -5.0, 60.0)), 1.0)
    ),
    "tanh": lambda add, z: add("Tanh", add("Mul", z, 2.5)),
    "sin": lambda add, z: add("Sin", add.clip(z, 5.0, 60.0)),
    "gauss": lambda add, z: add("Exp", add("Mul", add.square(add("Clip", z, -3.4, 3.4)), -5.0)),
    "relu": lambda add, z: add("Relu", z),
    "elu": lambda add, z: add("Elu", z),
    "lelu": lambda add, z: add("LeakyRelu", z, alpha=0.005),
    "selu": lambda add, z: add("Selu", z),
    "softplus": lambda add, z: add("Mul", add("Softplus", add.clip(z, 5.0, 60.0)), 0.2),
    "clamped": lambda add, z: add("Clip", z, -1.0, 1.0),
    "inv": lambda add, z: add("Where", add("Equal", z, 0.0), 0.0, add("Reciprocal", z)),
    "log": lambda add, z: add("Log", add("Max", z, 1e-7)),
    "exp": lambda add, z: add("Exp", add("Clip", z, -60.0, 60.0)),
    "abs": lambda add, z: add("Abs", z),
    "hat": lambda add, z: add("Relu", add("Sub", 1.0, add("Abs", z))),
    "square": lambda add, z: add.square(z),
    "cube": lambda add, z: add("Mul", add.square(z), z),
}
_REDUCERS = {"product": "ReduceProd", "max": "ReduceMax", "min": "ReduceMin", "mean": "ReduceMean"}


def write(model: Exported) -> bytes:
    plan, add = model.plan, _Graph()
    # A column of ones that is as long as the batch.
    one = add("Pad", add("Gather", "inputs", [0], axis=1), [0, 0, 0, 1], 1.0)
    one = add("Gather", one, [1], axis=1)
    values = add("Concat", "inputs", one, *["state"] * model.recurrent, axis=1)
    layers = zip(plan.layers, _layer_tables(add, model), strict=True)
    for _, alongside in itertools.groupby(layers, lambda pair: pair[0].depth):
        results = []
        for layer, (sources, weights) in alongside:
            terms = add("Mul", add("Gather", values, sources, axis=1), weights)
            if layer.function in AGGREGATIONS:
                results.append(_aggregate(add, layer.function, terms, len(layer.sources)))
            else:
                results.append(_ACTIVATIONS[layer.function](add, _sum(add, terms)))
        values = add("Concat", values, *results, axis=1)

    given, made = {"inputs": plan.num_inputs}, {"outputs": plan.outputs}
    if model.recurrent:
        given["state"], made["next_state"] = len(plan.kept), plan.kept
    for name, places in made.items():
        add("Gather", values, _table(add, places), axis=1, name=name)
    graph = onnx.helper.make_graph(
        add.nodes,
        model.name.encode(errors="replace").decode() or "network",
        [_rows(name, width) for name, width in given.items()],
        [_rows(name, len(places)) for name, places in made.items()],
        add.constants,
    )
    file = onnx.helper.make_model(
        graph,
        opset_imports=[onnx.helper.make_opsetid("", OPSET)],
        ir_version=IR_VERSION,
        producer_name="neat-k2",
    )
    names = {"input_names": model.input_names, "output_names": model.output_names}
    onnx.helper.set_model_props(
        file, {key: json.dumps(each) for key, each in names.items() if each}
    )
    content: bytes = file.SerializeToString()
    return content


def _rows(name: str, width: int) -> onnx.ValueInfoProto:
    return onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, ["batch", width])


def _sum(add: _Graph, terms: str) -> str:
    return add("ReduceSum", terms, [_TERMS], keepdims=0)


def _aggregate(add: _Graph, function: str, terms: str, count: int) -> str:
    if function == "maxabs":
        largest = add("ArgMax", add("Abs", terms), axis=_TERMS)
        return _sum(add, add("GatherElements", terms, largest, axis=_TERMS))
    if function == "median":
        ranked = add("TopK", terms, [count], axis=_TERMS)
        add.nodes[-1].output.append(f"{ranked}_places")
        terms, function = add("Gather", ranked, [(count - 1) // 2, count // 2], axis=_TERMS), "mean"
    return add(_REDUCERS[function], terms, axes=[_TERMS], keepdims=0)


def _layer_tables(add: _Graph, model: Exported) -> list[tuple[Any, Any]]:
    """Each layer's sources and weights: as they are, or else as nodes that unpack them."""
    if model.plan.num_terms <= MOST_TERMS_UNPACKED:
        return [(layer.sources, layer.weights) for layer in model.plan.layers]
    sources, weight_numbers, weights = model.plan.tables()
    wholes = _table(add, sources), add("Gather", weights, _table(add, weight_numbers))
    tables, start = [], 0
    for layer in model.plan.layers:
        end = start + layer.sources.size
        parts = [add("Slice", whole, [start], [end]) for whole in wholes]
        tables.append(tuple(add("Reshape", part, layer.sources.shape) for part in parts))
        start = end
    return tables  # type: ignore[return-value]


def _table(add: _Graph, numbers: Ints) -> str:
    """Nodes that unpack these numbers. They read no input, so they run once, on loading."""
    if len(numbers) <= MOST_TERMS_UNPACKED:
        return add.constant(numbers)
    packed = pack(numbers)
    # Stretches of fresh and of repeated differences take turns.
    lengths = packed.copies[:, [0, 2]].ravel()
    backs = (packed.copies[:, [0, 1]] * [0, 1]).ravel()[lengths > 0]
    starts = (np.cumsum(lengths) - lengths)[lengths > 0]
    zeros = add("Expand", 0, [len(numbers)])
    back = add("CumSum", add("ScatterElements", zeros, starts, np.diff(backs, prepend=0)), 0)
    origins = add("Sub", add("Range", 0, len(numbers), 1), back)
    # A copy may be of a copy. Each jump halves the way that is left to the fresh difference.
    for _ in range(len(numbers).bit_length()):
        origins = add("Gather", origins, origins)
    is_fresh = add("Cast", add("Equal", back, 0), to=onnx.TensorProto.INT64)
    fresh_before = add("CumSum", is_fresh, 0, exclusive=1)
    return add("CumSum", add("Gather", packed.fresh, add("Gather", fresh_before, origins)), 0)
