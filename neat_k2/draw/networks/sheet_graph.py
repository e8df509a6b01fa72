"""A network with feature maps as a Graphviz graph: each map as its filter and its response."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from neat_k2.draw import labels, style
from neat_k2.draw.graph import Graph, new_graph
from neat_k2.draw.networks.diagram import NodeNames, title_of
from neat_k2.draw.networks.images import (
    as_tiles,
    colour_limit,
    pin_shape,
    shrink,
    shrink_image,
)
from neat_k2.draw.networks.layer_graph import value_map
from neat_k2.draw.networks.sheets import INPUTS, DrawnSheet, Head, Sheets, responses, sides
from neat_k2.draw.networks.tracing import checked_rows
from neat_k2.encoding.genes import Floats
from neat_k2.encoding.kinds import Config, Genome

MAX_MAPS, MAX_SOURCE_MAPS = 16, 8  # how many filters are drawn across, and down
_MAX_RELATIONS = 12
_SQUARES = 3000  # in one sheet's filters, or its responses


def sheet_graph(
    genome: Genome, config: Config, sheets: Sheets, node_names: NodeNames, inputs: ArrayLike | None
) -> Graph:
    """A box for each sheet. With `inputs`, each also shows its values for the last row."""
    graph, settings = new_graph("sheets", nodesep="0.25", ranksep="0.25"), config.genome_config
    graph.node_attr.update(shape="box", style="filled,rounded", margin="0.1,0.06")
    hidden: list[Floats | None] = [None] * len(sheets.hidden)
    pins: dict[str, Floats] = {}
    image_shape = pin_shape(config, "input")
    if inputs is not None:
        rows = checked_rows(inputs, config, True, sheets.neurons)
        *found, outputs = (values[-1] for values in responses(sheets, config, rows))
        hidden, pins = [*found], {"input": rows[-1], "output": outputs}

    for role in ("input", "output"):
        keys, shape = getattr(settings, f"{role}_keys"), getattr(settings, f"{role}_shape")
        parts = [labels.text(style.counted(len(keys), role), 11, bold=True)]
        notes = [sides(shape)] if shape and len(shape) > 1 else []
        if role == "output":
            notes.append(sheets.output_activation)
        parts += [labels.note(", ".join(notes))] * bool(notes)
        if pins:
            values, limit = (
                dict(zip(keys, pins[role].tolist(), strict=True)),
                style.largest(pins[role]),
            )
            parts += value_map(role, keys, config, image_shape, values, limit, node_names)
            parts.append(labels.centred(labels.scale_key(limit, "value")))
        graph.node(role, f"<{labels.stack(parts)}>", fillcolor=style.ROLE_FILLS[role])

    for index, (sheet, response) in enumerate(zip(sheets.hidden, hidden, strict=True)):
        graph.node(_name(index), f"<{_sheet_label(sheet, response)}>", fillcolor="white")
        graph.edge(_name(sheet.source), _name(index))
    for source in dict.fromkeys(head.source for head in sheets.heads):
        name, heads = f"from {_name(source)}", [h for h in sheets.heads if h.source == source]
        graph.node(name, f"<{_heads_label(heads)}>", style="solid", color=style.FAINT)
        graph.edge(_name(source), name, arrowhead="none")
        graph.edge(name, "output")

    kind = "Feed-forward" if settings.feed_forward else "Recurrent"
    stacked = any(sheet.filters is not None and len(sheet.filters) > 1 for sheet in sheets.hidden)
    notes = [
        f"{kind}; {style.counted(sheets.connections, 'connection')}.",
        "Each map slides one filter over the sheet before it." * bool(sheets.maps),
        "A filter has a tile for each map or channel that it reads." * stacked,
    ]
    graph.graph_attr["label"] = labels.legend(title_of(genome), [], notes)
    return graph


def _name(source: int) -> str:
    return "input" if source == INPUTS else f"sheet {source + 1}"


def _sheet_label(sheet: DrawnSheet, response: Floats | None) -> str:
    parts = [labels.text(sheet.title, 11, bold=True), labels.note(sheet.note)]
    grid: list[list[str]] = []
    scales: list[str] = []
    is_cut = len(sheet.codes) > MAX_MAPS
    if sheet.filters is not None:
        limit, is_cut = colour_limit(sheet.filters), is_cut or len(sheet.filters) > MAX_SOURCE_MAPS
        filters = as_tiles(sheet.filters[:MAX_SOURCE_MAPS, :MAX_MAPS], 2)
        grid += _tiles(filters, limit, 30 if len(filters) <= 4 else 18)
        scales += labels.scale_key(limit, "filter")
    if response is not None:
        limit = style.largest(response)
        grid += _tiles(as_tiles(response[:MAX_MAPS], 1)[None], limit, 48)
        scales += [labels.cell(width=10)] * bool(scales) + labels.scale_key(limit, "response")
    if grid:
        # Each map has a column, or a row where that is more compact.
        in_rows = sheet.codes.ndim == 2 or len(grid) > max(len(grid[0]), 3)
        parts.append(labels.table(zip(*grid, strict=True) if in_rows else grid, cellpadding=2))
        parts.append(labels.centred(scales))
    if grid and is_cut:
        parts.append(labels.note("Only the first maps are drawn."))
    return labels.stack(parts)


def _tiles(tiles: Floats, limit: float, points: int) -> list[list[str]]:
    """Rows of heat maps that are about so many points across."""
    squares = int(np.clip(_SQUARES // (tiles.shape[0] * tiles.shape[1]), 25, 600))
    if tiles.shape[2] == 1:
        squares, points = min(squares, 64), 4 * points
    images = [[shrink_image(tile, squares) for tile in row] for row in tiles]
    size = int(np.clip(points // max(images[0][0].shape), 3, 9))
    tall = 9 if tiles.shape[2] == 1 else size
    return [[labels.cell(labels.heat_map(i, limit, size, tall)) for i in row] for row in images]


def _heads_label(heads: list[Head]) -> str:
    parts = []
    for head in heads:
        if head.relation is None:
            image = shrink(head.weights.T, 16, 72)
            limit, size = colour_limit(image), int(np.clip(200 // max(image.shape), 3, 8))
            is_whole = len(image) == head.weights.shape[1]
            parts += [
                labels.text(style.counted(head.weights.size, "weight"), bold=True),
                labels.heat_map(image, limit, size, int(np.clip(80 // len(image), 3, 8))),
                labels.centred(labels.scale_key(limit, "")),
                labels.note("a row for each output" if is_whole else "rows are outputs"),
            ]
    related = sorted((h for h in heads if h.relation), key=lambda h: -np.abs(h.weights).max())
    if related:
        limit = style.largest(np.array([head.weights for head in related]))
        rows = [_relation_row(head, limit) for head in related[:_MAX_RELATIONS]]
        parts.append(labels.text("Tied weights", bold=True))
        parts.append(labels.table(rows, cellspacing=2))
        if more := len(related) - len(rows):
            parts.append(labels.note(f"and {style.counted(more, 'weaker one')}"))
    return labels.stack(parts)


def _relation_row(head: Head, limit: float) -> list[str]:
    weights = head.weights
    figure = style.number(weights.item(), 2) if weights.size == 1 else ""
    return [
        labels.cell(labels.text(f"output{head.relation}  "), align="left"),
        labels.cell(labels.heat_map(shrink(weights.T, 4, 16), limit, 8, 8)),
        labels.cell(labels.text(figure), align="left"),
    ]
