"""The genes of a K2 Graph, held as one sparse table.

A *node gene* is a k×k matrix. Each *cell* of it is empty, or holds a *constant*, or a *link* to
another node gene, its child. A cell's *element* is its number, row × k + column.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from neat_k2.errors import GenomeError

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Activations = tuple[tuple[int, int, str], ...]

CODE_BITS = 60  # the length of the number that names a place on the substrate

# The table's columns. WEIGHT is a link's weight, or else the cell's constant; STEP is its mutation
# step size; DORMANT is the constant that a linked cell had, which has no effect.
NODE, ELEMENT, CHILD, WEIGHT, STEP, DORMANT = range(6)
COLUMNS = 6
NO_CHILD = -1
FIRST_ROOT = 1
ID_SPAN = 10**9 + 8  # one more than a prime; new ids lie within this of the root's
MAX_NODE_ID = 2**31 - 1


class LinkGene(NamedTuple):
    """A link from one cell of `parent` to the node `child`."""

    parent: int
    child: int
    element: int
    weight: float
    innovation: int
    step: float


@dataclass(eq=False, repr=False)
class Genes:
    """Node and link genes: a table row for each cell that is in use. The others are 0.

    Rows are sorted by node id, then element. Genomes use one another's tables, so a table is
    read-only: make changed genes with `with_table`.

    `activations` gives some cells of the substrate a function of their own, as sorted triples
    `(level, cell, name)`. Level 1 has the root's k cells, level 2 has k * k, and so on. A neuron
    uses the name of the smallest listed cell that holds it, or else the genome's `activation`.

    `design` tells mutation which feature maps and the like the table spells. It changes no output.
    """

    k: int
    table: Floats
    root: int = FIRST_ROOT
    activations: Activations = ()
    design: str = ""
    # The last substrate that these genes ran on, and whether an input reached an output there.
    connected_on: tuple[object, bool] = field(default=(None, False), init=False)

    def __post_init__(self) -> None:
        self.table.setflags(write=False)

    def __reduce__(self) -> tuple[type[Genes], tuple[object, ...]]:
        return Genes, (self.k, self.table, self.root, self.activations, self.design)

    def with_table(self, table: Floats) -> Genes:
        """These genes with another table."""
        return Genes(self.k, table, self.root, self.activations, self.design)

    def with_activations(self, activations: Iterable[Sequence[Any]]) -> Genes:
        """These genes with other `(level, cell, name)`, in any order. A cell's last name counts."""
        try:
            names = {
                (operator.index(level), operator.index(cell)): name
                for level, cell, name in activations
            }
        except (TypeError, ValueError):
            raise GenomeError(
                "List activations as (level, cell, name), such as [(1, 5, 'relu')]."
            ) from None
        for (level, cell), name in names.items():
            fits = 1 <= level <= CODE_BITS // (self.k.bit_length() - 1)
            if not (fits and 0 <= cell < self.k**level and isinstance(name, str)):
                raise GenomeError(
                    f"The activation {level, cell, name} needs a level from 1, one of that level's "
                    f"{self.k}^level cells from 0, and a function's name."
                )
        listed = tuple((*place, names[place]) for place in sorted(names))
        return Genes(self.k, self.table, self.root, listed, self.design)

    def activation_of(self, level: int, cell: int, default: str) -> str:
        """The function of this cell's neurons, unless a smaller cell within it has its own."""
        for own_level, own_cell, name in reversed(self.activations):
            if own_level <= level and cell // self.k ** (level - own_level) == own_cell:
                return name
        return default

    @classmethod
    def from_matrices(
        cls,
        k: int,
        nodes: Mapping[int, ArrayLike],
        links: Iterable[Sequence[float]],
        step: float,
    ) -> Genes:
        """Build checked genes from `{id: matrix}` and `(parent, child, element, weight)` rows."""
        matrices = {_node_id(name): _matrix(name, matrix, k) for name, matrix in nodes.items()}
        if not matrices:
            raise GenomeError("A genome needs at least one node gene: pass {id: k×k matrix}.")
        rows = {
            (node, element): [node, element, NO_CHILD, matrix[element], step, 0.0]
            for node, matrix in matrices.items()
            for element in np.flatnonzero(matrix).tolist()
        }
        for link in links:
            parent, child, element, weight = _link(link, matrices, k)
            if (parent, element) in rows and rows[parent, element][CHILD] != NO_CHILD:
                raise GenomeError(
                    f"Element {element} of node {parent} has two links; a cell holds at most one."
                )
            dormant = matrices[parent][element]
            rows[parent, element] = [parent, element, child, weight, step, dormant]
        table = np.array([rows[cell] for cell in sorted(rows)], float).reshape(-1, COLUMNS)
        genes = cls(k, table, min(matrices))
        genes.check(matrices)
        return genes

    def check(self, node_ids: Iterable[int] = ()) -> None:
        """Raise GenomeError unless the table is a well-formed, acyclic and connected graph."""
        table = self.table
        if table.ndim != 2 or table.shape[1] != COLUMNS or not np.isfinite(table).all():
            raise GenomeError(f"Genes must be finite numbers, in rows of {COLUMNS}.")
        names = table[:, :WEIGHT]
        highest = (MAX_NODE_ID, self.k**2 - 1, MAX_NODE_ID)
        if ((names != np.floor(names)) | (names < (0, 0, NO_CHILD)) | (names > highest)).any():
            raise GenomeError(f"A node id or element is out of range for k = {self.k}.")
        if (np.diff(names[:, NODE] * self.k**2 + names[:, ELEMENT]) < 0).any():
            raise GenomeError("The cells are not sorted by node and element.")
        heights = self.heights()
        children = set(table[:, CHILD].tolist())
        if self.root != min(heights):
            raise GenomeError(f"The root, node {self.root}, must have the lowest id.")
        for node in sorted({*node_ids, *heights}):
            if node != self.root and node not in children:
                raise GenomeError(
                    f"Node {node} cannot be reached from the root, node {self.root}. "
                    "Link a cell to it, or leave it out."
                )

    @property
    def node_ids(self) -> list[int]:
        """The ids of the node genes, root first."""
        children = self.table[:, CHILD]
        return sorted({self.root, *children[children != NO_CHILD].astype(int).tolist()})

    @cached_property
    def structure(self) -> tuple[bytes, bytes]:
        """Equal for genes that differ only in their constants, in which the matrix is linear."""
        table = self.table
        return table[:, :WEIGHT].tobytes(), table[:, WEIGHT][table[:, CHILD] != NO_CHILD].tobytes()

    def matrices(self) -> dict[int, Floats]:
        """Each node's k×k constants, dormant ones included."""
        linked = self.table[:, CHILD] != NO_CHILD
        constants = np.where(linked, self.table[:, DORMANT], self.table[:, WEIGHT])
        ids = self.node_ids
        cells = np.zeros((len(ids), self.k**2))
        nodes = np.searchsorted(ids, self.table[:, NODE])
        np.add.at(cells, (nodes, self.table[:, ELEMENT].astype(int)), constants)
        return dict(zip(ids, cells.reshape(-1, self.k, self.k), strict=True))

    def links(self) -> list[LinkGene]:
        """The link genes, by parent and element."""
        links = []
        for row in self.table[self.table[:, CHILD] != NO_CHILD].tolist():
            parent, element, child = int(row[NODE]), int(row[ELEMENT]), int(row[CHILD])
            # Cantor's pairing function gives a link the same number in every genome and run.
            cell = parent * self.k**2 + element
            innovation = (cell + child) * (cell + child + 1) // 2 + child
            links.append(LinkGene(parent, child, element, row[WEIGHT], innovation, row[STEP]))
        return links

    def heights(self) -> dict[int, int]:
        """The number of nodes on the longest path down from each node; children come first."""
        children: dict[int, set[int]] = {self.root: set()}
        for parent, child in self.table[:, (NODE, CHILD)].astype(int).tolist():
            below = children.setdefault(parent, set())
            if child != NO_CHILD:
                below.add(child)
        heights: dict[int, int] = {}
        try:
            for node in TopologicalSorter(children).static_order():
                heights[node] = 1 + max((heights[c] for c in children.get(node, ())), default=0)
        except CycleError as error:
            cycle = " -> ".join(map(str, reversed(error.args[1])))
            raise GenomeError(f"The links form a cycle, {cycle}. Remove one of them.") from None
        return heights

    @property
    def depth(self) -> int:
        """The number of nodes on the longest path from the root."""
        return self.heights()[self.root]


def families_of(members: Sequence[Genes]) -> list[list[int]]:
    """The members' places, grouped by `structure`. Relatives mostly have the same one."""
    families: dict[object, list[int]] = {}
    for place, genes in enumerate(members):
        families.setdefault(genes.structure, []).append(place)
    return list(families.values())


def node_counts(members: Sequence[Genes]) -> list[int]:
    """Each one's number of node genes. This is several times as quick as asking each in turn."""
    children = np.concatenate([genes.table[:, CHILD] for genes in members]).astype(np.int64)
    owners = np.repeat(np.arange(len(members)) << 32, [len(genes.table) for genes in members])
    pairs = np.sort((owners | children)[children != NO_CHILD])  # quicker than np.unique
    distinct = pairs[np.diff(pairs, prepend=-1) != 0]
    counts: list[int] = (1 + np.bincount(distinct >> 32, minlength=len(members))).tolist()
    return counts


def _node_id(name: object) -> int:
    try:
        node = int(name) if isinstance(name, str) else operator.index(name)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        node = -1
    if not 0 <= node <= MAX_NODE_ID:
        raise GenomeError(f"The node id {name!r} is not a whole number from 0 to {MAX_NODE_ID}.")
    return node


def _matrix(name: object, matrix: ArrayLike, k: int) -> Floats:
    try:
        cells = np.array(matrix, float)
    except (TypeError, ValueError):
        raise GenomeError(f"Node {name} is not a {k}×{k} matrix of numbers.") from None
    if cells.shape != (k, k):
        raise GenomeError(
            f"Node {name} has shape {cells.shape}, but the config's k is {k}. "
            f"Pass a {k}×{k} matrix, or set k in the config."
        )
    if not np.isfinite(cells).all():
        raise GenomeError(f"Node {name} holds NaN or infinity; constants must be finite.")
    return cells.ravel()


def _link(
    link: Sequence[float], nodes: Mapping[int, Floats], k: int
) -> tuple[int, int, int, float]:
    try:
        parent, child, element, weight = map(float, link[:4])
    except (TypeError, ValueError):
        raise GenomeError(f"The link {link!r} is not (parent, child, element, weight).") from None
    for node in (parent, child):
        if node not in nodes:
            raise GenomeError(f"The link {link!r} names node {node:g}, which is not in the genes.")
    if not (element.is_integer() and 0 <= element < k * k):
        raise GenomeError(f"The link {link!r} needs an element from 0 to {k * k - 1}.")
    if not math.isfinite(weight):
        raise GenomeError(f"The link {link!r} needs a finite weight.")
    return int(parent), int(child), int(element), weight


def child_id(root: int, parent: int, element: int, k: int) -> int:
    """The id for a new child of this cell: the same in every genome, for crossover to align."""
    return root + 1 + ((parent - root) * k * k + element) % (ID_SPAN - 1)
