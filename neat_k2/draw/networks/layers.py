"""A large network as a few layers of neurons and the weight matrix between them."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from neat_k2.draw import style
from neat_k2.draw.networks.diagram import Diagram, hidden_layers, k2_genes
from neat_k2.encoding.expansion import expand, finest_level, forward_only
from neat_k2.encoding.genes import Floats, Genes, Ints
from neat_k2.encoding.kinds import Config, Genome, is_k2
from neat_k2.encoding.layout import Substrate
from neat_k2.network.k2_program import substrate_of
from neat_k2.network.view import Neuron
from neat_k2.network.wiring import steps_as_weights

_POOLED_SIDE = 256
_FIELD_CELLS = 2**20


@dataclass(frozen=True)
class DrawnLayer:
    """A group of neurons, and the rows and columns that it has in the weight matrix."""

    role: str
    title: str
    places: Ints
    keys: list[int]  # one for each place; empty where neurons are pooled
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Layers:
    """Inputs, any hidden neurons, and outputs. In `matrix`, row is source and column target."""

    groups: list[DrawnLayer]
    matrix: sparse.csr_array
    steps: sparse.csr_array | None = None  # the weights' mutation step sizes, laid out alike
    pool: int = 1  # the neurons that a row or column stands for
    averaged: bool = False  # whether a pooled entry is its weights' mean, and not the strongest

    def between(self, source: DrawnLayer, target: DrawnLayer) -> sparse.csr_array:
        return self.matrix[source.places][:, target.places]

    def steps_between(self, source: DrawnLayer, target: DrawnLayer) -> Floats:
        """The step sizes of those weights, in no order."""
        block = None if self.steps is None else self.steps[source.places][:, target.places]
        return np.zeros(0) if block is None else block.data


def layers_of(genome: Genome, config: Config, diagram: Diagram | None) -> Layers:
    """Group a diagram's neurons. A K2 network too large for one is drawn from its genes."""
    if diagram is None:
        return pooled_layers(k2_genes(genome), substrate_of(config))
    inputs, outputs = diagram.inputs, diagram.outputs
    if is_k2(genome):  # Z-order keeps neighbours together, as the genes do
        substrate = substrate_of(config)
        inputs = _in_z_order(inputs, substrate.input_codes, substrate.input_shape)
        outputs = _in_z_order(outputs, substrate.output_codes, substrate.output_shape)
    depths = hidden_layers(diagram.hidden, diagram.sources, diagram.targets)
    hidden = sorted(depths, key=depths.__getitem__)
    parts = [("input", inputs), *[("hidden", hidden)] * bool(hidden), ("output", outputs)]
    groups, start = [], 0
    for role, keys in parts:
        notes = () if role == "input" else _neuron_notes([diagram.neurons[key] for key in keys])
        if role == "hidden" and diagram.whole.feed_forward:
            notes = (f"in {style.counted(max(depths.values()), 'layer')}", *notes)
        places = start + np.arange(len(keys))
        groups.append(DrawnLayer(role, _title(role, len(keys)), places, keys, notes))
        start += len(keys)
    listed = np.array([key for _, keys in parts for key in keys])
    order = np.argsort(listed)
    rows, columns = (
        order[np.searchsorted(listed, ends, sorter=order)]
        for ends in (diagram.sources, diagram.targets)
    )
    weights, steps = (
        sparse.csr_array((values, (rows, columns)), (start, start))
        for values in (diagram.weights, diagram.steps)
    )
    return Layers(groups, weights, steps if diagram.steps.any() else None)


def receptive_field(genome: Genome, config: Config, diagram: Diagram | None, key: int) -> Floats:
    """The direct weight from each input, in their order, to one neuron (an output, if pooled)."""
    if diagram is not None:
        into = (diagram.targets == key) & (diagram.sources < 0)
        count = len(diagram.inputs)
        return np.bincount(-diagram.sources[into] - 1, diagram.weights[into], count).astype(float)
    substrate = substrate_of(config)
    k = substrate.k
    code = int(substrate.output_codes[key])
    path = [(code >> substrate.shift(tier + 1)) % k for tier in range(substrate.deepest_level)]
    level = min(substrate.input_level, finest_level(k, _FIELD_CELLS))
    column = expand(k2_genes(genome), level, path)[:, 0] / k ** (substrate.input_level - level)
    field: Floats = column[substrate.input_codes >> substrate.shift(level)]
    return field


def bias_cells(substrate: Substrate, level: int) -> Ints:
    """The cells of this level that the bias drives."""
    span = substrate.k ** max(level - substrate.bias_level, 0)
    cells: Ints = (substrate.bias_code >> substrate.shift(level)) // span * span + np.arange(span)
    return cells


def _in_z_order(keys: list[int], codes: Ints, shape: tuple[int, ...] | None) -> list[int]:
    return keys if shape is None or len(shape) < 2 else [keys[i] for i in np.argsort(codes)]


def _title(role: str, count: int) -> str:
    return f"{count:,} hidden" if role == "hidden" else style.counted(count, role)


def _neuron_notes(neurons: list[Neuron]) -> tuple[str, ...]:
    activations = Counter(neuron.activation for neuron in neurons).most_common(3)
    biases = [neuron.bias for neuron in neurons]
    span = dict.fromkeys(style.number(bias, 2) for bias in (min(biases), max(biases)))
    return ", ".join(name for name, _ in activations), f"bias {' to '.join(span)}"


def expressed(
    genes: Genes, substrate: Substrate, level: int, strongest: bool = False
) -> tuple[Floats, Ints]:
    """The weights between the cells of a level, and the hidden cells that lead to an output.

    Weights that the network ignores, or that cannot affect an output, are 0.
    """
    inputs, outputs = _pin_cells(substrate, level)
    bias = bias_cells(substrate, level)
    span = genes.k ** max(level - substrate.input_level, 0)
    driven = np.union1d(inputs[:, None] // span * span + np.arange(span), bias)
    matrix = expand(genes, level, strongest=strongest)
    free = np.setdiff1d(np.arange(len(matrix)), driven)
    if substrate.feed_forward:
        matrix[free] = expand(forward_only(genes), level, strongest=strongest)[free]
    live = outputs
    while len(grown := np.union1d(live, free[matrix[free][:, live].any(axis=1)])) > len(live):
        live = grown
    matrix[:, np.setdiff1d(np.arange(len(matrix)), live)] = 0
    return matrix, np.setdiff1d(live, outputs)


def pooled_layers(genes: Genes, substrate: Substrate, minus: Genes | None = None) -> Layers:
    """The layers of a K2 network of any size, or of its difference from another."""
    depth = substrate.depth_for(max(genes.depth, (minus or genes).depth))
    level = min(depth, finest_level(genes.k, _POOLED_SIDE))
    pool = genes.k ** (depth - level)
    inputs, outputs = _pin_cells(substrate, level)
    # Only means can be subtracted: the strongest change need not be that of the strongest weight.
    matrix, hidden = expressed(genes, substrate, level, strongest=minus is None)
    steps = None
    if minus is None:
        widest, _ = expressed(steps_as_weights(genes), substrate, level, strongest=True)
        steps = sparse.csr_array(widest / pool)
    else:
        other, other_hidden = expressed(minus, substrate, level)
        matrix = np.where(np.isclose(matrix, other, rtol=1e-9, atol=0), 0, matrix - other)
        hidden = np.union1d(hidden, other_hidden)
    groups = [
        DrawnLayer("input", _title("input", substrate.num_inputs), inputs, []),
        DrawnLayer("hidden", f"up to {_title('hidden', len(hidden) * pool)}", hidden, []),
        DrawnLayer("output", _title("output", substrate.num_outputs), outputs, []),
    ]
    groups = [group for group in groups if len(group.places)]
    return Layers(groups, sparse.csr_array(matrix / pool), steps, pool, minus is not None)


def _pin_cells(substrate: Substrate, level: int) -> list[Ints]:
    pins = substrate.input_codes, substrate.output_codes
    return [np.unique(codes >> substrate.shift(level)) for codes in pins]
