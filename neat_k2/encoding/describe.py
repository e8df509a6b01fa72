"""Genes as readable text."""

from __future__ import annotations

from itertools import groupby

from neat_k2.encoding.genes import CHILD, ELEMENT, NO_CHILD, NODE, WEIGHT, Genes

MAX_NODES = 40
MAX_CELLS_ACROSS = 12


def describe(genes: Genes) -> str:
    """Each node's rows and columns in use, with `0.50>7` for a link of weight 0.5 to node 7."""
    cells = {
        int(node): {divmod(int(row[ELEMENT]), genes.k): _cell(row) for row in rows}
        for node, rows in groupby(genes.table.tolist(), lambda row: row[NODE])
    }
    ids, lines = genes.node_ids, []
    for node in ids[:MAX_NODES]:
        lines.append(f"Node {node}{' (root)' if node == genes.root else ''}:")
        lines += _grid(cells[node]) if node in cells else ["    all 0"]
    if len(ids) > MAX_NODES:
        lines.append(f"... and {len(ids) - MAX_NODES:,} more nodes; see node_genes and link_genes.")
    return "\n".join(lines)


def _cell(row: list[float]) -> str:
    return f"{row[WEIGHT]:.3f}" + ("" if row[CHILD] == NO_CHILD else f">{row[CHILD]:.0f}")


def _grid(cells: dict[tuple[int, int], str]) -> list[str]:
    rows, columns = (sorted({cell[axis] for cell in cells}) for axis in (0, 1))
    width = max(map(len, cells.values())) + 2
    lines = []
    for start in range(0, len(columns), MAX_CELLS_ACROSS):
        shown = columns[start : start + MAX_CELLS_ACROSS]
        lines.append("  from\\to" + "".join(f"{column:>{width}}" for column in shown))
        for row in rows:
            texts = (cells.get((row, column), ".") for column in shown)
            lines.append(f"{row:>9}" + "".join(f"{text:>{width}}" for text in texts))
    return lines
