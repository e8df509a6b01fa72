"""Log the inputs of K2 genomes that run in `neat.nn`, without changing neat-python.

`neat.nn` asks the config for each neuron's aggregation by name, and later calls it with the
neuron's terms, each a source times a weight. A *tap* is a `sum` that also divides the weights out
again, which leaves the inputs.
"""

from __future__ import annotations

import copy
import functools
from collections.abc import Callable
from typing import Any, NamedTuple

from neat_k2.encoding.layout import Substrate
from neat_k2.network.row_sample import UNKNOWN, RowSample

Aggregation = Callable[[Any], float]


class _Reading(NamedTuple):
    term_count: int
    inputs: list[tuple[int, int, float]]  # a term, the input in it, and its weight


class Listing:
    """One genome's connections, in the order in which `neat.nn` makes terms of them."""

    def __init__(
        self,
        owner: Any,
        substrate: Substrate,
        sources: list[int],
        targets: list[int],
        weights: list[float],
    ) -> None:
        self.owner, self.substrate = owner, substrate
        self._first_tapped: int | None = None
        self._edges = sources, targets, weights

    def tapped(self, neuron: int, function: Aggregation, log: RowSample) -> Aggregation:
        """The neuron's aggregation, with a tap if that is needed to see every input."""
        if neuron not in self._readings:
            return function
        # Neurons run in the order in which they are asked for, so the first one starts each row.
        if self._first_tapped is None:
            self._first_tapped = neuron
        log.note_tap()
        return _Tap(function, log, self._readings[neuron], neuron == self._first_tapped)

    @functools.cached_property
    def _readings(self) -> dict[int, _Reading]:
        """A few neurons that together see every connected input, and what to read from each."""
        incoming: dict[int, list[tuple[int, float]]] = {}
        for source, target, weight in zip(*self._edges, strict=True):
            incoming.setdefault(target, []).append((source, weight))
        readings, seen = {}, set[int]()
        for neuron, edges in sorted(incoming.items(), key=lambda item: -len(item[1])):
            new = [
                (term, -1 - source, weight)
                for term, (source, weight) in enumerate(edges)
                if source < 0 and weight and -1 - source not in seen
            ]
            if new:
                readings[neuron] = _Reading(len(edges), new)
                seen.update(column for _, column, _ in new)
        return readings


class SumName(str):
    """The name "sum", which also tells the config whose neuron is asking."""

    __slots__ = ("listing", "neuron")
    listing: Listing
    neuron: int

    def __reduce__(self) -> Any:
        return str, ("sum",)


class _Tap:
    """It exports, pickles and copies as the function that it wraps."""

    def __init__(
        self, function: Aggregation, log: RowSample, reading: _Reading, starts_row: bool
    ) -> None:
        functools.update_wrapper(self, function)
        self._function, self._reading, self._starts_row = function, reading, starts_row
        self._slot = log.next_slot if starts_row else log.last_slot

    def __call__(self, terms: Any) -> float:
        if (slot := self._slot()) is not None:
            if self._starts_row:
                slot.fill(UNKNOWN)
            try:
                if len(terms) == self._reading.term_count:
                    for term, column, weight in self._reading.inputs:
                        slot[column] = float(terms[term]) / weight
            except TypeError:  # a network of the user's own may sum arrays or symbols
                pass
        return self._function(terms)

    def __reduce__(self) -> Any:
        return copy.copy, (self._function,)
