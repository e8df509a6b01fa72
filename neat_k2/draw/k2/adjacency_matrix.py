"""A K2 genome's adjacency matrix, with the blocks that its genes make."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import AsinhNorm
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter

from neat_k2.draw import style
from neat_k2.draw.figure import axes_or_new, styled
from neat_k2.draw.k2.root_cells import k2_substrate, root_cell_names
from neat_k2.draw.networks.diagram import NodeNames, k2_genes, title_of
from neat_k2.draw.networks.images import colour_limit, show_signed
from neat_k2.encoding.expansion import block_of, expand, finest_level
from neat_k2.encoding.genes import CHILD, ELEMENT, NO_CHILD, NODE, Genes
from neat_k2.encoding.kinds import Config, Genome
from neat_k2.errors import DrawError

MAX_SIDE = 512
_FINEST_OUTLINE = 16
_MAX_OUTLINES = 400


@styled()
def adjacency(
    genome: Genome,
    config: Config | None = None,
    ax: Axes | None = None,
    *,
    node_names: NodeNames = None,
    block: tuple[int, int] | None = None,
) -> Axes:
    """The matrix that the genes expand to, with each linked cell's block outlined.

    A matrix of more than 512 rows is pooled. `block=(row, column)` enlarges one root cell.
    """
    genes = k2_genes(genome, "an adjacency matrix")
    substrate, k = k2_substrate(genome, config), genes.k
    depth = substrate.depth_for(genes.depth)
    pins = root_cell_names(substrate, node_names)
    if block is not None:
        genes, depth = _inside(genes, block), max(depth - 1, 1)
    level = min(depth, finest_level(k, MAX_SIDE))
    pool = k ** (depth - level)
    matrix = expand(genes, level, strongest=True) / pool
    ax = axes_or_new(ax, 6.4, 5.8)
    image = show_signed(ax, matrix, colour_limit(matrix))
    sizes = np.abs(matrix[np.isfinite(matrix) & (matrix != 0)])
    typical = np.quantile(sizes, 0.4) if len(sizes) > 200 else np.inf
    ticks = None
    if style.largest(sizes) > 40 * typical:  # sizes differ widely, so use a logarithmic scale
        top = style.largest(sizes)
        image.set_norm(AsinhNorm(max(typical, top * 1e-6), -top, top))
        decades = 10.0 ** np.arange(np.floor(np.log10(top)), np.log10(max(typical, top * 1e-6)), -1)
        ticks = [*-decades, 0, *decades]
    image.set_extent((0, k, k, 0))
    for tier, squares in enumerate(_linked_blocks(genes)):
        outlines = PolyCollection(squares, facecolor="none", edgecolor=style.INK, clip_on=False)
        outlines.set(linewidth=0.9 / (1 + tier), alpha=0.8 / (1 + 0.4 * tier))
        ax.add_collection(outlines, autolim=False)
    if ax.collections:
        key = Patch(facecolor="none", edgecolor=style.INK, label="block of a link gene")
        ax.legend(handles=[key], loc="lower right", bbox_to_anchor=(1, 1), borderpad=0)

    for side, axis in enumerate((ax.yaxis, ax.xaxis)):
        word = ("source", "target")[side]
        axis.set_ticks(range(k + 1), minor=True)
        if block is None:
            names = [style.plot_text(name) for name in pins.values()]
            turn = 90 if side and k > 4 else 0
            axis.set_ticks(np.add(list(pins), 0.5), names, rotation=turn, size=8 if k < 64 else 6)
        else:
            word += f": {style.plot_text(pins.get(block[side], f'root cell {block[side]}'))}"
        axis.set_label_text(word)
    ax.tick_params(which="both", length=0)
    ax.grid(which="minor", linewidth=0.5 if k <= 64 else 0)
    size = f"{k**depth:,}"
    ax.set_title(f"{title_of(genome)}\n{size} × {size} neurons")
    label = "weight" if pool == 1 else f"strongest weight of {pool:,} × {pool:,}"
    figures = FuncFormatter(lambda value, _: style.number(value))
    ax.figure.colorbar(
        image, ax=ax, label=label, extend="both", shrink=0.7, ticks=ticks, format=figures
    )
    return ax


def _inside(genes: Genes, block: tuple[int, int]) -> Genes:
    """The genes of one root cell's block alone."""
    row, column = block
    table = genes.table
    at_root = table[:, NODE] == genes.root
    chosen = table[at_root & (table[:, ELEMENT] == row * genes.k + column)]
    if not 0 <= column < genes.k or not (chosen[:, CHILD] != NO_CHILD).any():
        elements = np.unique(table[at_root & (table[:, CHILD] != NO_CHILD), ELEMENT])[:8]
        cells = " ".join("{},{}".format(*divmod(int(element), genes.k)) for element in elements)
        raise DrawError(
            f"Root cell {row},{column} has no link, so there is nothing in it to enlarge. "
            f"Linked cells: {cells or 'none'}."
        )
    return block_of(genes, row * genes.k + column)


def _linked_blocks(genes: Genes) -> list[Any]:
    """The corners of each level's linked blocks, down to where outlines would hide the weights."""
    links = genes.table[genes.table[:, CHILD] != NO_CHILD][:, (NODE, ELEMENT, CHILD)].astype(int)
    square = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    tiers = []
    blocks = {(genes.root, 0, 0)}
    for level in range(finest_level(genes.k, _FINEST_OUTLINE)):
        blocks = {
            (child, x * genes.k + element % genes.k, y * genes.k + element // genes.k)
            for node, x, y in blocks
            for _, element, child in links[links[:, 0] == node].tolist()
        }
        corners = sorted({(x, y) for _, x, y in blocks})
        if not corners or (level and len(corners) > _MAX_OUTLINES):
            break
        tiers.append((np.array(corners)[:, None] + square) / genes.k**level)
    return tiers
