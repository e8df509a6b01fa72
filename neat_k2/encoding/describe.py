"""Genes as readable text."""

from __future__ import annotations

import textwrap
from itertools import groupby

import numpy as np

from neat_k2.encoding.genes import CHILD, ELEMENT, NO_CHILD, NODE, WEIGHT, Genes
from neat_k2.encoding.layout import Substrate

MAX_NODES = 40
MAX_CELLS_ACROSS = 12


def describe(genes: Genes, substrate: Substrate) -> str:
    """Each node's rows and columns in use, with `0.50>7` for a link of weight 0.5 to node 7."""
    cells = {
        int(node): {divmod(int(row[ELEMENT]), genes.k): _cell(row) for row in rows}
        for node, rows in groupby(genes.table.tolist(), lambda row: row[NODE])
    }
    ids, lines = genes.node_ids, []
    for node in ids[:MAX_NODES]:
        lines.append(f"Node {node}{' (root)' if node == genes.root else ''}:")
        names = _root_names(substrate) if node == genes.root else {}
        lines += _grid(cells[node], names) if node in cells else ["    all 0"]
        lines += _renamed(genes, substrate, names) if names else []
    if len(ids) > MAX_NODES:
        lines.append(f"... and {len(ids) - MAX_NODES:,} more nodes; see node_genes and link_genes.")
    if genes.activations:
        own = "; ".join(
            f"{_cell_name(substrate, level, cell)}: {name}"
            for level, cell, name in genes.activations[:MAX_NODES]
        )
        more = "; ..." * (len(genes.activations) > MAX_NODES)
        lines += textwrap.wrap(f"Own activations: {own}{more}", 100, subsequent_indent="  ")
    return "\n".join(lines)


def hidden_name(substrate: Substrate, index: int, level: int = 1) -> str:
    """'h' and the key in `genome.nodes` of the hidden neuron that fills this cell of a level."""
    return f"h{substrate.num_outputs - 1 + substrate.k**level + index}"


def _cell_name(substrate: Substrate, level: int, cell: int) -> str:
    return _root_names(substrate)[cell] if level == 1 else f"cell {cell} of level {level}"


def _renamed(genes: Genes, substrate: Substrate, names: dict[int, str]) -> list[str]:
    """Notes on the root's hidden cells that are not one neuron each in the network."""
    root = genes.table[genes.table[:, NODE] == genes.root]
    sources, targets = np.divmod(root[:, ELEMENT].astype(int), genes.k)
    hidden = {cell for cell, name in names.items() if name == hidden_name(substrate, cell)}
    notes = []
    if split := sorted(hidden.intersection(targets[root[:, CHILD] != NO_CHILD].tolist())):
        parts = (f"{names[cell]} into {_parts(substrate, cell, genes.depth)}" for cell in split)
        notes.append(f"Links split {'; '.join(parts)}.")
    marked = [cell // genes.k ** (level - 1) for level, cell, _ in genes.activations]
    distinct = [*targets.tolist(), *marked]
    if unfed := sorted(hidden.intersection(sources.tolist()).difference(distinct)):
        # An output that nothing feeds is that same neuron, and keeps its name.
        idle = np.flatnonzero(~np.isin(substrate.output_codes >> substrate.shift(1), distinct))
        notes.append(
            f"Nothing feeds {', '.join(names[cell] for cell in unfed)}. The network has one neuron "
            f"for all such cells, {f'out{idle[0]}' if len(idle) else hidden_name(substrate, 0, 0)}."
        )
    return textwrap.wrap(" ".join(notes), 100, initial_indent="  ", subsequent_indent="  ")


def _parts(substrate: Substrate, cell: int, depth: int) -> str:
    """The names within a root cell at the next level, and at the deepest."""
    spans = []
    for level in sorted({2, depth}):
        count = substrate.k ** (level - 1)
        first, last = (hidden_name(substrate, cell * count + i, level) for i in (0, count - 1))
        spans.append(f"{first} to {last}")
    return ", or as finely as ".join(spans)


def _root_names(substrate: Substrate) -> dict[int, str]:
    """What lies in each root cell: one pin, by its index in the inputs or outputs, or several."""
    names = {cell: hidden_name(substrate, cell) for cell in range(substrate.k)}
    taken = set()
    groups = {
        "in": substrate.input_codes,
        "bias": np.array([substrate.bias_code]),
        "out": substrate.output_codes,
    }
    for kind, codes in groups.items():
        cells = np.unique(codes >> substrate.shift(1), return_index=True, return_counts=True)
        for cell, index, count in zip(*(column.tolist() for column in cells), strict=True):
            one = kind if kind == "bias" else f"{kind}{index}"
            names[cell] = "pins" if cell in taken else one if count == 1 else f"{kind}puts"
            taken.add(cell)
    return names


def _cell(row: list[float]) -> str:
    return f"{row[WEIGHT]:.3f}" + ("" if row[CHILD] == NO_CHILD else f">{row[CHILD]:.0f}")


def _grid(cells: dict[tuple[int, int], str], names: dict[int, str]) -> list[str]:
    rows, columns = (sorted({cell[axis] for cell in cells}) for axis in (0, 1))
    width = max(7, *map(len, cells.values())) + 1
    lines = []
    for start in range(0, len(columns), MAX_CELLS_ACROSS):
        shown = columns[start : start + MAX_CELLS_ACROSS]
        lines.append(
            "  from\\to" + "".join(f"{names.get(column, column):>{width}}" for column in shown)
        )
        for row in rows:
            texts = (cells.get((row, column), ".") for column in shown)
            lines.append(
                f"{names.get(row, row):>9}" + "".join(f"{text:>{width}}" for text in texts)
            )
    return lines
