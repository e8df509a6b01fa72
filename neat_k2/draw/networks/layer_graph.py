"""A large network as a Graphviz graph of layers, with a small weight map between each pair."""

from __future__ import annotations

import itertools
import math
from collections.abc import Mapping

import numpy as np
from scipy import sparse

from neat_k2.draw import labels, style
from neat_k2.draw.graph import Graph, new_graph
from neat_k2.draw.networks.diagram import NodeNames, name_of, names_of
from neat_k2.draw.networks.images import (
    as_image,
    checked_shape,
    colour_limit,
    pin_shape,
    shrink,
    shrink_image,
)
from neat_k2.draw.networks.layers import DrawnLayer, Layers
from neat_k2.encoding.genes import Floats
from neat_k2.encoding.kinds import Config

_MAX_NAMED = 16
_MAX_LISTED = 4
_MAP_CELLS = 1100
_TILES_ACROSS = 4


def layer_graph(
    layers: Layers,
    config: Config,
    title: str,
    node_names: NodeNames,
    input_shape: tuple[int, ...] | None = None,
    values: Mapping[int, float] | None = None,
    quantity: str = "weight",
) -> Graph:
    """Boxes for the layers, and on the way from one to another a map of their weights."""
    # Downwards, since the maps are wide: side by side they would shrink the text on a page.
    graph = new_graph("layers", nodesep="0.25", ranksep="0.22")
    graph.node_attr.update(shape="box", style="filled,rounded", margin="0.08,0.05")
    shape = checked_shape(input_shape, config)
    value_limit = style.largest((values or {}).values())
    for group in layers.groups:
        parts = [labels.text(group.title, 11, bold=True)]
        parts += [labels.note(note) for note in group.notes]
        if values is not None:
            parts += value_map(
                group.role, group.keys, config, shape, values, value_limit, node_names
            )
        graph.node(group.role, f"<{labels.stack(parts)}>", fillcolor=style.ROLE_FILLS[group.role])

    pairs = itertools.product(layers.groups, layers.groups[1:])
    bundles = [(source, target, layers.between(source, target)) for source, target in pairs]
    bundles = [bundle for bundle in bundles if bundle[2].count_nonzero()]
    joined = {(source.role, target.role) for source, target, _ in bundles}
    for pair in itertools.pairwise(group.role for group in layers.groups):
        if pair not in joined:
            graph.edge(*pair, style="invis", weight="0")
    total = sum(math.sqrt(math.prod(block.shape)) for *_, block in bundles)
    tiled = mapped = stepped = False
    for source, target, block in bundles:
        count = int(block.count_nonzero())
        cells = max(150, int(_MAP_CELLS * math.sqrt(math.prod(block.shape)) / total))
        heading = "up to " * (layers.pool > 1) + style.counted(count * layers.pool**2, quantity)
        if count <= _MAX_LISTED and layers.pool == 1:
            parts = [labels.text(", ".join(style.number(w, 2) for w in block.data if w), 8)]
        elif source.role == "input" and shape and 0 < len(target.keys) <= _MAX_NAMED:
            tiled = True
            parts = _fields(block, source, target, shape, 4 * cells, node_names)
        else:
            mapped = True
            parts = _map(block, target, cells, layers, node_names)
        if len(steps := layers.steps_between(source, target)):
            stepped = True
            parts.append(labels.text(_volatility(steps, layers.pool > 1), 8))
        label = labels.stack([labels.text(heading, bold=True), *parts])
        _add_bundle(graph, source.role, target.role, label)

    notes = [
        f"No {quantity}s." * (not bundles),
        "In a map, column is source and row is target." * mapped,
        "A tile is one target's view of the inputs." * tiled,
        "Volatility is a weight's mutation step size." * stepped,
    ]
    keys = [] if values is None else [labels.scale_key(value_limit, "neuron's value")]
    graph.graph_attr["label"] = labels.legend(title, keys, notes)
    return graph


def _add_bundle(graph: Graph, source: str, target: str, label: str) -> None:
    name = f"{source} to {target}"
    graph.node(name, f"<{label}>", style="solid", color=style.FAINT, tooltip=name)
    if source == target:
        with graph.subgraph(graph_attr={"rank": "same"}) as column:
            column.edge(source, name, dir="both")
    elif source == "output":
        graph.edge(target, name, dir="back", style="dashed")
        graph.edge(name, source, dir="none", style="dashed")
    else:
        graph.edge(source, name, arrowhead="none", weight="3")
        graph.edge(name, target)


def _volatility(steps: Floats, pooled: bool) -> str:
    low, median, high = (style.number(step, 2) for step in np.quantile(steps, (0, 0.5, 1)))
    if pooled:
        return f"volatility up to ±{high}"
    return f"volatility ±{low}" + f" to ±{high}, median ±{median}" * (low != high)


def _scale(limit: float, pooled: float, averaged: bool = False) -> str:
    scale = labels.centred(labels.scale_key(limit, ""))
    kind = "strongest local mean of" if averaged else "strongest of"
    note = labels.note(f"each square: {kind} {round(pooled):,}")
    return labels.stack([scale, note], 0) if pooled > 1 else scale


def _map(
    block: sparse.csr_array, target: DrawnLayer, cells: int, layers: Layers, names: NodeNames
) -> list[str]:
    sources, targets = block.shape
    named = target.role == "output" and 0 < len(target.keys) <= _MAX_NAMED
    rows = targets if named else min(targets, max(math.isqrt(cells), cells // sources))
    image = shrink(block.T, min(rows, 40), min(max(cells // rows, _MAX_NAMED), 72))
    limit = colour_limit(image)
    scale = _scale(limit, sources * targets * layers.pool**2 / image.size, layers.averaged)
    width, height = (int(np.clip(170 // side, 4, 9)) for side in image.shape[::-1])
    if not named:
        return [labels.heat_map(image, limit, min(width, height), min(width, height)), scale]
    captions = (labels.text(name_of(key, names), 7) for key in target.keys)
    column = labels.table([labels.cell(name, height=10, align="left")] for name in captions)
    row = labels.cell(labels.heat_map(image, limit, width, 10), align="right"), labels.cell(column)
    return [labels.centred(row), scale]


def _fields(
    block: sparse.csr_array,
    source: DrawnLayer,
    target: DrawnLayer,
    shape: tuple[int, ...],
    cells: int,
    names: NodeNames,
) -> list[str]:
    fields = dict(zip(target.keys, block.toarray()[np.argsort(source.keys)[::-1]].T, strict=True))
    fields = {key: row for key, row in fields.items() if target.role == "output" or row.any()}
    pixels = max(64, cells // len(fields))
    images = [shrink_image(as_image(field, shape), pixels) for field in fields.values()]
    limit = colour_limit(np.array(images))
    across = math.ceil(len(images) / math.ceil(len(images) / _TILES_ACROSS))
    size = int(np.clip(max(60, 240 // max(across, 2)) // max(images[0].shape), 3, 9))
    captions = names_of(fields, () if target.role == "output" else fields, names)
    tiles = []
    for key, image in zip(fields, images, strict=True):
        tile = [labels.text(captions[key], 8), labels.heat_map(image, limit, size, size)]
        tiles.append(labels.cell(labels.stack(tile), cellpadding=1))
    grid = labels.table(tiles[n : n + across] for n in range(0, len(tiles), across))
    return [grid, _scale(limit, len(source.keys) / images[0].size)]


def value_map(
    role: str,
    keys: list[int],
    config: Config,
    shape: tuple[int, ...] | None,
    values: Mapping[int, float],
    limit: float,
    names: NodeNames,
) -> list[str]:
    """A layer's values: listed by name if they are a few pins, and otherwise as an image."""
    if role != "hidden":
        keys = getattr(config.genome_config, f"{role}_keys")
    if role != "hidden" and len(keys) <= _MAX_NAMED:
        rows = (
            [
                labels.cell(labels.text(name_of(key, names), 8), align="right"),
                labels.patch(style.value_colour(values[key], limit), 10, 10),
                labels.cell(labels.text(style.number(round(values[key], 3)), 8), align="left"),
            ]
            for key in keys
        )
        return [labels.table(rows, cellspacing=2)]
    if not keys:
        return []
    shape = shape if role == "input" else pin_shape(config, role)
    image = shrink_image(as_image(np.array([values[key] for key in keys]), shape), 1600)
    size = int(np.clip(110 // max(image.shape), 3, 10))
    return [labels.heat_map(image, limit, size, size)]
