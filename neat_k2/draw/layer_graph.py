"""A large network as a Graphviz graph of layers, with a small weight map between each pair."""

from __future__ import annotations

import itertools
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse

from neat_k2.draw import labels, style
from neat_k2.draw.diagram import NodeNames, largest, name_of
from neat_k2.draw.graph import Graph, new_graph
from neat_k2.draw.layers import (
    Layer,
    Layers,
    as_image,
    checked_shape,
    colour_limit,
    pin_shape,
    shrink,
)

_MAX_NAMED = 16
_MAP_CELLS = 1100


def layer_graph(
    layers: Layers,
    genome: Any,
    config: Any,
    title: str,
    node_names: NodeNames,
    input_shape: tuple[int, ...] | None = None,
    values: Mapping[int, float] | None = None,
    quantity: str = "weight",
) -> Graph:
    """Boxes for the layers, and on the way from one to another a map of their weights."""
    graph = new_graph("layers", rankdir="LR", nodesep="0.25", ranksep="0.3")
    graph.node_attr.update(shape="box", style="filled,rounded")
    shape = checked_shape(input_shape, config)
    value_limit = largest((values or {}).values())
    for number, group in enumerate(layers.groups):
        parts = [labels.text(group.title, 11, bold=True)]
        parts += [labels.text(note, 8, style.MUTED) for note in group.notes]
        if values is not None:
            parts += _values(group, config, shape, values, value_limit, node_names)
        graph.node(
            f"layer{number}", f"<{labels.stack(parts)}>", fillcolor=style.ROLE_FILLS[group.role]
        )

    bundles = {
        (tail, head): layers.between([source], [target])
        for (tail, source), (head, target) in itertools.product(enumerate(layers.groups), repeat=2)
        if target.role != "input"
    }
    bundles = {ends: block for ends, block in bundles.items() if block.count_nonzero()}
    total = sum(math.sqrt(math.prod(block.shape)) for block in bundles.values())
    for (tail, head), block in bundles.items():
        source, target = layers.groups[tail], layers.groups[head]
        cells = max(64, int(_MAP_CELLS * math.sqrt(math.prod(block.shape)) / total))
        if source.role == "input" and shape and source.keys and len(target.keys) <= _MAX_NAMED:
            picture, limit = _fields(block, source, target, shape, 2 * cells, node_names)
        else:
            picture, limit = _map(block, target, cells, node_names)
        count = f"{style.counted(block.count_nonzero(), quantity)}"
        if layers.pool > 1:
            count = f"up to {style.counted(block.count_nonzero() * layers.pool**2, quantity)}"
        scale = labels.table([labels.scale_key(limit, "")], cellpadding=1)
        name = f"weights{tail}to{head}"
        label = labels.stack([labels.text(count), picture, scale])
        graph.node(name, f"<{label}>", shape="plain", style="")
        if tail < head:
            graph.edge(f"layer{tail}", name, arrowhead="none")
            graph.edge(name, f"layer{head}")
        else:  # recurrent: the map sits just before the layer that it leaves
            graph.edge(name, f"layer{tail}", dir="none", style="dashed")
            graph.edge(name, f"layer{head}", style="dashed", constraint=str(tail == head).lower())
    for tail, head in itertools.pairwise(range(len(layers.groups))):
        if (tail, head) not in bundles:
            graph.edge(f"layer{tail}", f"layer{head}", style="invis")

    notes = [
        "A map has a column for each source and a row for each target, or else a tile for each "
        "target in the inputs' shape."
        if shape
        else "A map has a column for each source and a row for each target.",
        f"Where there are too many, a square shows the mean {quantity} of several.",
        "Dashed lines are recurrent." if any(tail >= head for tail, head in bundles) else "",
    ]
    keys = [] if values is None else [labels.scale_key(value_limit, "neuron's value")]
    graph.graph_attr["label"] = labels.legend(
        title, keys, notes if bundles else [f"No {quantity}s."]
    )
    return graph


def _map(block: sparse.csr_array, target: Layer, cells: int, names: NodeNames) -> tuple[str, float]:
    sources, targets = block.shape
    named = target.role == "output" and 0 < len(target.keys) <= _MAX_NAMED
    rows = targets if named else min(targets, max(math.isqrt(cells), cells // sources))
    image = shrink(block.T, min(rows, 40), min(max(cells // rows, 8), 72))
    limit = colour_limit(image)
    width, height = (int(np.clip(170 // side, 4, 11)) for side in image.shape[::-1])
    if not named:
        side = min(width, height)
        return labels.heat_map(image, limit, side, side), limit
    captions = (labels.text(f" {name_of(key, names)}", 8) for key in target.keys)
    column = labels.table([labels.cell(name, height=12, align="left")] for name in captions)
    parts = labels.heat_map(image, limit, width, 12), column
    return labels.table([map(labels.cell, parts)]), limit


def _fields(
    block: sparse.csr_array,
    source: Layer,
    target: Layer,
    shape: tuple[int, ...],
    cells: int,
    names: NodeNames,
) -> tuple[str, float]:
    fields = block.toarray()[np.argsort(source.keys)[::-1]].T
    side = max(8, math.isqrt(cells // len(fields)))
    images = [shrink(as_image(field, shape), side, side * 3 // 2) for field in fields]
    limit = colour_limit(np.array(images))
    size = int(np.clip(64 // max(images[0].shape), 3, 9))
    tiles = []
    for key, image in zip(target.keys, images, strict=True):
        caption = [labels.text(name_of(key, names), 8)] if target.role == "output" else []
        tiles.append(
            labels.cell(labels.stack([*caption, labels.heat_map(image, limit, size, size)]))
        )
    across = math.ceil(len(tiles) / math.ceil(len(tiles) / 5))
    return labels.table(tiles[n : n + across] for n in range(0, len(tiles), across)), limit


def _values(
    group: Layer,
    config: Any,
    shape: tuple[int, ...] | None,
    values: Mapping[int, float],
    limit: float,
    names: NodeNames,
) -> list[str]:
    keys = getattr(config.genome_config, f"{group.role}_keys", group.keys)
    if group.role != "hidden" and len(keys) <= _MAX_NAMED:
        rows = (
            [
                labels.cell(labels.text(name_of(key, names), 8), align="right"),
                labels.patch(style.value_colour(values[key], limit), 10, 10),
                labels.cell(labels.text(style.number(values[key]), 8), align="left"),
            ]
            for key in keys
        )
        return [labels.table(rows, cellspacing=2)]
    if not keys:
        return []
    shape = shape if group.role == "input" else pin_shape(config, group.role)
    image = shrink(as_image(np.array([values[key] for key in keys]), shape), 32, 40)
    size = int(np.clip(110 // max(image.shape), 3, 10))
    return [labels.heat_map(image, limit, size, size)]
