"""Fold a list of connections into the smallest gene table that expands to them.

A connection is a *path* of cells down from the root: at each level, one digit of its source's code
picks the row, and one of its target's the column. All the paths together make a tree. From the
leaves up, equal subtrees become one node, as when a trie is minimised. A shift, a reflection or a
filter then needs only a few nodes at each level, however large the image is.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from neat_k2.encoding.genes import CHILD, COLUMNS, FIRST_ROOT, NO_CHILD, WEIGHT, Floats, Ints

Hashes = NDArray[np.uint64]
PATH_BITS = 62  # a path is one integer
_ID_BITS = 24  # a node's id is its level, and then so many bits of its hash


class Connections(NamedTuple):
    """Paths of one depth, and the number of the weight that each carries."""

    depth: int
    paths: Ints
    weights: Ints
    #: Below this level the target's digits are 0 in `paths`, and stand for every digit. It
    #: must be the same for all paths between one block of sources and one of targets.
    target_level: int = PATH_BITS


class Folded(NamedTuple):
    """A table whose constants are 0. Weight `weights[i]` is to be added to row `rows[i]`."""

    table: Floats
    rows: Ints
    weights: Ints


def fold(groups: Sequence[Connections], names: Ints, bits: int) -> Folded:
    """`names` has a number for each weight. A node's id follows from the names beneath it."""
    # The cells of one level: their paths, a hash of what each holds, and a child or a weight.
    paths = children = target_levels = np.empty(0, np.int64)
    contents = np.empty(0, np.uint64)
    levels = []
    for level in range(max(group.depth for group in groups), 0, -1):
        ending = [group for group in groups if group.depth == level]
        weights = np.concatenate([np.full(len(paths), -1), *(each.weights for each in ending)])
        contents = np.concatenate([contents, _mix(names[weights[len(paths) :]].astype(np.uint64))])
        children = np.append(children, np.full(len(weights) - len(paths), NO_CHILD))
        paths = np.concatenate([paths, *(each.paths for each in ending)])
        own_levels = (np.full(len(each.paths), each.target_level) for each in ending)
        target_levels = np.concatenate([target_levels, *own_levels])
        wide = np.flatnonzero(target_levels < level)
        copied = np.append(np.arange(len(paths)), np.tile(wide, (1 << bits) - 1))
        paths = np.append(paths, paths[wide] + np.arange(1, 1 << bits)[:, None])
        order = np.argsort(paths)
        parents, elements = np.divmod(paths[order], 1 << 2 * bits)
        order = copied[order]

        is_first = np.diff(parents, prepend=-1) != 0
        firsts, parent_of = np.flatnonzero(is_first), np.cumsum(is_first) - 1
        hashes = np.add.reduceat(_mix(contents[order] + elements.astype(np.uint64)), firsts)
        distinct, examples, node_of = np.unique(hashes, return_index=True, return_inverse=True)
        ids = _ids(distinct, level)[node_of]
        kept = examples[node_of[parent_of]] == parent_of
        cells = ids[parent_of[kept]], elements[kept], children[order[kept]], weights[order[kept]]
        levels.append(np.column_stack(cells))
        paths, children, contents = parents[firsts], ids, _mix(hashes)
        target_levels = target_levels[order[firsts]]

    found = np.vstack(levels)
    _, unique, rows = np.unique(found[:, 0] << 2 * bits | found[:, 1], True, True)
    table = np.zeros((len(unique), COLUMNS))
    table[:, :WEIGHT] = found[unique, :WEIGHT]
    table[:, WEIGHT] = table[:, CHILD] != NO_CHILD
    leaves = found[:, 3] >= 0
    return Folded(table, rows[leaves], found[leaves, 3])


def spread(codes: Ints, depth: int, bits: int) -> Ints:
    """The `depth` digits of each cell, with room between them for those of the other end."""
    paths = np.zeros(codes.shape, np.int64)
    for digit in range(depth):
        paths |= (codes >> digit * bits & (1 << bits) - 1) << 2 * digit * bits
    return paths


def _ids(hashes: Hashes, level: int) -> Ints:
    """Distinct ids from sorted hashes, so that equal nodes have equal ids in every genome."""
    if level == 1:
        return np.array([FIRST_ROOT])
    count = np.arange(len(hashes))
    wanted = (hashes >> np.uint64(64 - _ID_BITS + 1)).astype(np.int64)
    different: Ints = np.maximum.accumulate(wanted - count) + count
    return different + (level << _ID_BITS)


def _mix(z: Hashes) -> Hashes:
    """The scrambler of SplitMix64 (Steele, Lea and Flood, 2014)."""
    z = (z ^ z >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ z >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return z ^ z >> np.uint64(31)
