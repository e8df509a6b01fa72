"""A K2 genome's multigraph: each node gene a heat map, each link leaving its own cell."""

from __future__ import annotations

from collections import Counter
from typing import Any

import numpy as np

from neat_k2.draw import labels, style
from neat_k2.draw.graph import Graph, new_graph
from neat_k2.draw.k2.root_cells import k2_substrate, root_cell_names
from neat_k2.draw.networks.diagram import NodeNames, k2_genes, title_of
from neat_k2.encoding.describe import hidden_name
from neat_k2.encoding.genes import CHILD, ELEMENT, NO_CHILD, NODE, WEIGHT, Floats, Genes
from neat_k2.encoding.kinds import Config, Genome
from neat_k2.errors import DrawError

MOST_NODES = 200
_MAX_SIDE = 64
_CELLS_PER_NODE = 200
_LINKS_PER_NODE = 8
_MAX_RULED = 400
_MAX_FIGURES = 260


def genes(
    genome: Genome,
    config: Config | None = None,
    *,
    node_names: NodeNames = None,
    node: int | None = None,
    max_nodes: int = 20,
) -> Graph:
    """The node and link genes below `node`, the root by default.

    Past `max_nodes` it draws one path to the bottom and the top of the rest, and counts the others.
    """
    k2 = k2_genes(genome, "node and link genes")
    if not 1 <= max_nodes <= MOST_NODES:
        raise DrawError(f"max_nodes must be from 1 to {MOST_NODES}, not {max_nodes}.")
    if node is not None and node not in k2.node_ids:
        first = ", ".join(map(str, k2.node_ids[:8]))
        raise DrawError(f"This genome has no node gene {node}. Its first are {first}.")
    shown = _chosen(k2, k2.root if node is None else node, max_nodes)
    cells = np.vstack(list(shown.values()))
    # Most links weigh about 1; at the scale's end they would be too dark for their arrows to show.
    link_weights = np.abs(cells[cells[:, CHILD] != NO_CHILD, WEIGHT])
    limit = style.largest(
        [*cells[:, WEIGHT], 2.5 * np.median(link_weights) if len(link_weights) else 0]
    )
    with_figures = len(cells) <= _MAX_FIGURES and len(shown) <= 8
    substrate = k2_substrate(genome, config)
    names = {cell: hidden_name(substrate, cell) for cell in range(k2.k)}
    names |= root_cell_names(substrate, node_names)
    graph = new_graph("genes", nodesep="0.25", ranksep="0.3", outputorder="nodesfirst")
    if len(shown) <= k2.depth + 2:  # a chain, which lies better along a page than down it
        graph.graph_attr.update(rankdir="LR", ranksep="0.6")
    graph.node_attr["shape"] = "plain"
    graph.edge_attr.update(dir="both", arrowtail="dot", arrowsize="0.4", tailclip="false")
    for node, rows in shown.items():
        is_root = node == k2.root
        label, ports = _matrix(node, rows, k2.k, limit, with_figures, names if is_root else {})
        graph.node(str(node), label, tooltip=f"node {node}")
        folded = set()
        for row in rows[rows[:, CHILD] != NO_CHILD]:
            element, child, weight = int(row[ELEMENT]), int(row[CHILD]), row[WEIGHT]
            if child not in shown:
                folded.add(child)
                continue
            graph.edge(
                f"{node}:e{element}:c" if element in ports else str(node),
                str(child),
                color=f"{style.INK}90",
                penwidth=f"{0.5 + 1.2 * style.fraction_of(weight, limit):.2f}",
                tooltip=f"node {node}, element {element} → node {child}: {style.number(weight)}",
            )
        if folded:
            words = f"{len(folded):,} more"
            graph.node(f"below{node}", f"<{labels.note(words)}>")
            graph.edge(str(node), f"below{node}", style="dotted", dir="none", tailclip="true")

    total = len(k2.node_ids)
    link_count = int((k2.table[:, CHILD] != NO_CHILD).sum())
    notes = [
        f"k = {k2.k}, depth {k2.depth}; {style.counted(total, 'node gene')}, "
        f"{style.counted(link_count, 'link gene')}. Row is source, column is target.",
        "A framed cell is a link, coloured by its weight." if link_count else "",
        "Empty rows and columns are left out." if k2.k > 8 else "",
        f"At most {_MAX_SIDE} of each, the fullest, are drawn." if k2.k > _MAX_SIDE else "",
        f"Left out: {style.counted(total - len(shown), 'node gene')}." * (total > len(shown)),
    ]
    scale = labels.scale_key(limit, "constant or link weight" if link_count else "constant")
    graph.graph_attr["label"] = labels.legend(title_of(genome), [scale], notes)
    return graph


def _chosen(genes: Genes, top: int, max_nodes: int) -> dict[int, Floats]:
    """The rows of the nodes to draw: one deepest path, then breadth first while there is room."""
    heights = genes.heights()

    def rows_of(node: int) -> Floats:
        rows: Floats = genes.table[genes.table[:, NODE] == node]
        return rows

    def children_of(node: int) -> list[int]:
        return [int(child) for child in rows_of(node)[:, CHILD] if child != NO_CHILD]

    path = [top]
    while below := children_of(path[-1]):
        path.append(max(below, key=heights.__getitem__))
    queue = [top]
    for node in queue:
        if len(queue) < max_nodes:
            queue += [child for child in dict.fromkeys(children_of(node)) if child not in queue]
    shown: dict[int, Floats] = {}
    cells = 0
    for node in list(dict.fromkeys(path + queue))[:max_nodes]:
        rows = rows_of(node)
        cells += min(genes.k, len(rows), _MAX_SIDE) ** 2
        links = np.isin(np.vstack([rows, *shown.values()])[:, CHILD], [node, *shown]).sum()
        if shown and (cells > _CELLS_PER_NODE * max_nodes or links > _LINKS_PER_NODE * max_nodes):
            break
        shown[node] = rows
    return shown


def _matrix(
    node: int, rows: Floats, k: int, limit: float, with_figures: bool, names: dict[int, str]
) -> tuple[str, set[int]]:
    """A node's label, and the elements that an edge can start from (Graphviz's "ports")."""
    elements = rows[:, ELEMENT].astype(int)
    values = np.bincount(elements, rows[:, WEIGHT], k * k).reshape(k, k)
    linked = set(elements[rows[:, CHILD] != NO_CHILD].tolist())
    lines, columns = (_in_use(used, k) for used in np.divmod(elements, k))
    headed = bool(names) or k > 8

    def heading(index: int, **look: str) -> list[str]:
        name = labels.text(
            f" {names.get(index, index)} ", 8, style.INK if index in names else style.MUTED
        )
        return [labels.cell(name, border=0, **look)] if headed else []

    ruled = len(lines) * len(columns) <= _MAX_RULED
    body, ports = [], set()
    if headed:
        body.append([labels.cell(border=0), *(part for c in columns for part in heading(c))])
    for line in lines:
        body.append(heading(line, align="right"))
        for column in columns:
            element, value = line * k + column, values[line, column]
            fill = style.value_colour(value, limit)
            look = {"bgcolor": fill, "color": "#e6e6e6", "height": 14, "width": 14}
            figure = ""
            if with_figures:
                height, valign = (24, "top") if linked else (16, "middle")
                look.update(width=28, height=height, valign=valign)
                if value:
                    figure = labels.text(f"{value:.2f}".replace("-", "−"), 7, style.ink_on(fill))
            if not value and element not in linked:
                del look["bgcolor"]
                if not ruled:
                    look["border"] = 0
            if element in linked:
                look.update(port=f"e{element}", color=style.INK)
                ports.add(element)
            body[-1].append(labels.cell(figure, **look))
    words = f"{'root' if names else 'node'} {node}"
    name = labels.text(words, 9 if with_figures else 7, bold=bool(names))
    title = [labels.cell(name, border=0, colspan=len(columns) + headed)]
    table = labels.table([title, *body], cellborder=1, border=int(not ruled), color=style.FAINT)
    return f"<{table}>", ports


def _in_use(used: Any, k: int) -> list[int]:
    """Every row of a small matrix; of a large one, the fullest."""
    if k <= 8:
        return list(range(k))
    return sorted(index for index, _ in Counter(used.tolist()).most_common(_MAX_SIDE)) or [0]
