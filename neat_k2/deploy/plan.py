"""A program, rearranged into the form that every language is written from."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from neat_k2.encoding.genes import Floats, Ints
from neat_k2.network.functions import CODES, IDENTITY
from neat_k2.network.program import END, FUNCTION, Program

_FUNCTION_NAMES = {code: name for name, code in CODES.items()}


class Layer(NamedTuple):
    """Operations that apply one function to equally many terms, and do not read each other.

    `sources` and `weights` have a column for each operation, and a row for each of its terms.
    """

    function: str
    depth: int
    sources: Ints
    weights: Floats
    origins: Ints  # the number of each operation in the program


@dataclass(frozen=True)
class Plan:
    """One tick of a network, with no value read before it is written.

    The values are the inputs, a 1, the state, and then the results of each layer in turn.
    `outputs` says which of them are the outputs, and `kept` which are the next tick's state.
    """

    num_inputs: int
    layers: list[Layer]
    outputs: Ints
    kept: Ints

    @property
    def first_result(self) -> int:
        return self.num_inputs + 1 + len(self.kept)

    @property
    def num_values(self) -> int:
        return self.first_result + sum(len(layer.origins) for layer in self.layers)

    @property
    def num_terms(self) -> int:
        return sum(layer.sources.size for layer in self.layers)

    @property
    def functions(self) -> list[str]:
        return sorted({layer.function for layer in self.layers}, key=CODES.__getitem__)

    def tables(self) -> tuple[Ints, Ints, Floats]:
        """Every term's source and the number of its weight, then each distinct weight once."""
        sources = np.concatenate([layer.sources.ravel() for layer in self.layers])
        weights = np.concatenate([layer.weights.ravel() for layer in self.layers])
        _, firsts, numbers = np.unique(weights, return_index=True, return_inverse=True)
        # Numbered in order of first use, weights that are used once each count 0, 1, 2, ...
        return sources, np.argsort(np.argsort(firsts))[numbers], weights[np.sort(firsts)]


def plan_of(program: Program, num_inputs: int, num_outputs: int, feed_forward: bool) -> Plan:
    """The plan that gives this program's outputs."""
    first = num_inputs + 1
    functions = program.operations[:, FUNCTION].astype(np.int64)
    count = len(functions)
    sizes = np.diff(program.operations[:, END], prepend=0).astype(np.int64)
    # An empty sum becomes 0 × 1, so that every operation has a term.
    empty = (np.cumsum(sizes) - sizes)[sizes == 0]
    sources = np.insert(program.sources.astype(np.int64), empty, num_inputs)
    weights = np.insert(program.weights, empty, 0.0)
    sizes = np.maximum(sizes, 1)
    starts: Ints = np.cumsum(sizes) - sizes

    outputs = first + np.arange(count - num_outputs, count)
    is_needed = _needed(sources, starts, sizes, first, outputs)

    # Reading one's own result, or a later one, gives the last tick's value. Those are the state.
    is_late = (sources >= first + np.repeat(np.arange(count), sizes)) & np.repeat(is_needed, sizes)
    kept, state = np.unique(sources[is_late], return_inverse=True)
    sources[is_late] = first + count + state
    if not feed_forward and not len(kept):
        kept = outputs[:1]  # so that every recurrent network is called in the same way

    # An operation that only copies a value is left out, and its readers read the original.
    is_copy = (functions == IDENTITY) & (sizes == 1) & (weights[starts] == 1.0) & is_needed
    is_copy[-1] &= not is_copy[is_needed].all()  # keep one, as C has no empty arrays
    original = np.arange(first + count + len(kept))
    original[first : first + count][is_copy] = sources[starts[is_copy]]
    while (original != original[original]).any():
        original = original[original]
    sources = original[sources]

    slots = np.arange(len(original))
    slots[first + count :] = first + np.arange(len(kept))
    depths = _depths(sources, starts, sizes, first, len(original))
    computed = np.flatnonzero(is_needed & ~is_copy)
    kinds = np.column_stack([depths, functions, sizes])
    computed = computed[np.lexsort(kinds[computed].T[::-1])]
    borders = np.flatnonzero(np.diff(kinds[computed], axis=0).any(axis=1)) + 1
    layers, free = [], first + len(kept)
    for members in np.split(computed, borders):
        # Sorted by their first source, an image's neurons repeat row by row, which packs well.
        members = members[np.argsort(slots[sources[starts[members]]], kind="stable")]
        depth, function, size = kinds[members[0]].tolist()
        terms = starts[members] + np.arange(size)[:, None]
        layers.append(
            Layer(_FUNCTION_NAMES[function], depth, slots[sources[terms]], weights[terms], members)
        )
        slots[first + members] = free + np.arange(len(members))
        free += len(members)
    return Plan(num_inputs, layers, slots[original[outputs]], slots[original[kept]])


def _needed(
    sources: Ints, starts: Ints, sizes: Ints, first: int, outputs: Ints
) -> NDArray[np.bool_]:
    """Which operations an output depends on, now or in a later tick."""
    read, spans = sources.tolist(), np.column_stack([starts, starts + sizes]).tolist()
    waiting = outputs.tolist()
    found = {*range(first), *waiting}
    for slot in waiting:
        start, end = spans[slot - first]
        new = set(read[start:end]) - found
        found |= new
        waiting += new
    return np.isin(first + np.arange(len(starts)), waiting)


def _depths(sources: Ints, starts: Ints, sizes: Ints, first: int, num_slots: int) -> list[int]:
    """The length of the longest chain of operations that ends at each."""
    depths, read = [0] * num_slots, sources.tolist()
    for slot, (start, size) in enumerate(zip(starts.tolist(), sizes.tolist(), strict=True), first):
        depths[slot] = 1 + max(map(depths.__getitem__, read[start : start + size]))
    return depths[first : first + len(starts)]
