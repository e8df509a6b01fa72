"""A large network as a few layers of neurons and the weight matrix between them."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from neat_k2.draw import style
from neat_k2.draw.diagram import Diagram, hidden_layers
from neat_k2.draw.pooling import finest_level, forward_only, pooled
from neat_k2.encoding.genes import Floats, Ints
from neat_k2.encoding.substrate import CODE_BITS

MAX_HIDDEN_GROUPS = 2
_POOLED_SIDE = 256
_FIELD_CELLS = 2**20


@dataclass(frozen=True)
class Layer:
    """A group of neurons, and the rows and columns that it has in the weight matrix."""

    role: str
    title: str
    places: Ints
    keys: list[int]  # one for each place; empty where neurons are pooled


@dataclass(frozen=True)
class Layers:
    """Inputs, hidden layers and outputs. In `matrix`, row is source and column is target."""

    groups: list[Layer]
    matrix: sparse.csr_array
    pool: int = 1  # the neurons that a row or column stands for

    def between(self, sources: list[Layer], targets: list[Layer]) -> sparse.csr_array:
        rows, columns = (np.concatenate([g.places for g in side]) for side in (sources, targets))
        return self.matrix[rows][:, columns]


def layers_of(genome: Any, config: Any, diagram: Diagram | None) -> Layers:
    """Group a diagram's neurons or, when there is none, pool the K2 genes."""
    substrate = config.genome_config.substrate if hasattr(genome, "genes") else None
    if diagram is None:
        return _from_genes(genome.genes, substrate)
    inputs, outputs = diagram.inputs, diagram.outputs
    if substrate is not None:  # Z-order keeps neighbours together, as the genes do
        inputs = _in_z_order(inputs, substrate.input_codes, substrate.input_shape)
        outputs = _in_z_order(outputs, substrate.output_codes, substrate.output_shape)
    depths = hidden_layers(diagram.hidden, diagram.sources, diagram.targets)
    deepest = max(depths.values(), default=0) if diagram.whole.feed_forward else 1
    hidden: dict[int, list[int]] = {}
    for key in sorted(depths, key=depths.__getitem__):
        group = (min(depths[key], deepest) - 1) * MAX_HIDDEN_GROUPS // deepest
        hidden.setdefault(group, []).append(key)
    parts = [
        ("input", inputs),
        *(("hidden", keys) for keys in hidden.values()),
        ("output", outputs),
    ]
    groups, start = [], 0
    for role, keys in parts:
        groups.append(Layer(role, _title(role, len(keys)), start + np.arange(len(keys)), keys))
        start += len(keys)
    listed = np.array([key for _, keys in parts for key in keys])
    order = np.argsort(listed)
    rows, columns = (
        order[np.searchsorted(listed, ends, sorter=order)]
        for ends in (diagram.sources, diagram.targets)
    )
    return Layers(groups, sparse.csr_array((diagram.weights, (rows, columns)), (start, start)))


def shrink(matrix: sparse.csr_array | Floats, height: int, width: int) -> Floats:
    """A dense matrix within this size. A pooled entry keeps its value of largest magnitude."""
    entries = sparse.coo_array(matrix)
    tall, wide = entries.shape
    height, width = min(tall, height), min(wide, width)
    places = (
        entries.row.astype(np.int64) * height // tall,
        entries.col.astype(np.int64) * width // wide,
    )
    high, low = np.zeros((2, height, width))
    with np.errstate(invalid="ignore"):
        np.maximum.at(high, places, entries.data)
        np.minimum.at(low, places, entries.data)
    return np.where(high >= -low, high, low)


def receptive_field(genome: Any, config: Any, diagram: Diagram | None, key: int) -> Floats:
    """The direct weight from each input, in their order, to one neuron (an output, if pooled)."""
    if diagram is not None:
        into = (diagram.targets == key) & (diagram.sources < 0)
        count = len(diagram.inputs)
        return np.bincount(-diagram.sources[into] - 1, diagram.weights[into], count).astype(float)
    substrate, k = config.genome_config.substrate, genome.genes.k
    code = int(substrate.output_codes[key])
    path = [
        code >> shift & k - 1 for shift in range(CODE_BITS - substrate.bits, -1, -substrate.bits)
    ]
    level = min(substrate.input_level, finest_level(k, _FIELD_CELLS))
    column = pooled(genome.genes, level, path)[:, 0] / k ** (substrate.input_level - level)
    field: Floats = column[cells_at(substrate.input_codes, level, substrate)]
    return field


def pin_shape(config: Any, role: str) -> tuple[int, ...] | None:
    """The shape that the config gives the inputs or outputs, if it is that of an image."""
    shape = getattr(getattr(config.genome_config, "substrate", None), f"{role}_shape", None)
    return shape if shape is not None and len(shape) > 1 else None


def as_image(values: Floats, shape: tuple[int, ...] | None) -> Floats:
    """Values in their shape, with a third axis side by side; without one, wrapped into a square."""
    if shape is None:
        width = len(values) if len(values) <= 16 else math.isqrt(len(values) - 1) + 1
        return np.append(values, np.zeros(-len(values) % width)).reshape(-1, width)
    block = values.reshape(shape)
    if block.ndim > 2 and shape[-1] < shape[0]:  # channels last
        block = np.moveaxis(block, -1, 0)
    return np.hstack(list(block.reshape(-1, *block.shape[-2:])))


def cells_at(codes: Any, level: int, substrate: Any) -> Ints:
    """The cell of this level that holds each Z-order code."""
    cells: Ints = np.asarray(codes, np.int64) >> (CODE_BITS - level * substrate.bits)
    return cells


def _in_z_order(keys: list[int], codes: Ints, shape: tuple[int, ...] | None) -> list[int]:
    return keys if shape is None or len(shape) < 2 else [keys[i] for i in np.argsort(codes)]


def _title(role: str, count: int) -> str:
    return f"{count:,} hidden" if role == "hidden" else style.counted(count, role)


def _from_genes(genes: Any, substrate: Any) -> Layers:
    depth = substrate.depth_for(genes.depth)
    level = min(depth, finest_level(genes.k, _POOLED_SIDE))
    pool = genes.k ** (depth - level)
    inputs, bias, outputs = (
        np.unique(cells_at(codes, level, substrate))
        for codes in (substrate.input_codes, substrate.bias_code, substrate.output_codes)
    )
    matrix = pooled(genes, level)
    if substrate.feed_forward:
        free = np.setdiff1d(np.arange(len(matrix)), inputs)
        matrix[free] = pooled(forward_only(genes), level)[free]
    span = genes.k ** max(level - substrate.bias_level, 0)
    driven = np.union1d(inputs, bias // span * span + np.arange(span))
    matrix[:, np.setdiff1d(driven, outputs)] = 0
    spare = np.setdiff1d(np.arange(len(matrix)), np.union1d(driven, outputs))
    live = outputs
    while len(grown := np.union1d(live, spare[matrix[spare][:, live].any(axis=1)])) > len(live):
        live = grown
    hidden = np.setdiff1d(live, outputs)
    groups = [
        Layer("input", _title("input", substrate.num_inputs), inputs, []),
        Layer("hidden", f"up to {_title('hidden', len(hidden) * pool)}", hidden, []),
        Layer("output", _title("output", substrate.num_outputs), outputs, []),
    ]
    return Layers([g for g in groups if len(g.places)], sparse.csr_array(matrix / pool), pool)
