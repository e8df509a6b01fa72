"""Found, grow and prune the network at the center of the search, as far as the config allows."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from neat_k2.encoding.genes import Floats, Ints
from neat_k2.plugin.breeding.guided.inputs import Inputs
from neat_k2.plugin.breeding.guided.tuning import GuidedTuning
from neat_k2.plugin.breeding.guided.wiring import Wiring
from neat_k2.plugin.breeding.vectors import weights_of
from neat_k2.plugin.config.k2 import K2GenomeConfig
from neat_k2.plugin.k2_genome import K2Genome

# neat-python's examples limit weights to 30, which is meant as "wide enough". For inputs far from
# a size of 1 it is not, so limits this wide stretch with the inputs. Narrower ones are kept.
WIDE_LIMIT = 30.0
ORDINARY_SCALE = 8.0  # inputs that need weights up to this much larger leave the limits alone


class FlatNetwork(NamedTuple):
    """A wiring with its weights, such as the center about which children are drawn."""

    wiring: Wiring
    weights: Floats


class Builder:
    """Knows which cells of the root matrix hold what, and the size of the values in each."""

    def __init__(self, settings: K2GenomeConfig, inputs: Inputs, tuning: GuidedTuning) -> None:
        self._settings, self._tuning, substrate = settings, tuning, settings.substrate
        shift = substrate.shift(1)
        self._inputs: Ints = substrate.input_codes >> shift
        self._bias: int = substrate.bias_code >> shift
        self._outputs: Ints = substrate.output_codes >> shift
        cells = np.arange(self._outputs.min() if substrate.feed_forward else substrate.k)
        self._free: Ints = np.setdiff1d(cells, [*self._inputs, self._bias, *self._outputs])
        spare = settings.spare_hidden * bool(settings.node_add_prob)
        self._allowed = min(settings.num_hidden + spare, len(self._free))
        self._input_scales = inputs.scales(tuning)
        self._bases: dict[Wiring, Floats] = {}

    def basis(self, wiring: Wiring) -> Floats:
        """Row i changes the weights as weight i would, if its source were scaled and centered.

        w·(x − offset)/size is the weight w/size on the raw x, with −w·offset/size on the bias. So
        the search works as if on standardised inputs, and yet genomes take the raw ones.
        """
        if wiring in self._bases:
            return self._bases[wiring]
        offsets, sizes = np.zeros(wiring.model.genes.k), np.ones(wiring.model.genes.k)
        for cell in set(wiring.sources.tolist()) - {*self._inputs.tolist(), self._bias}:
            offsets[cell], sizes[cell] = _scale_of(self._function(wiring, cell))
        offsets[self._inputs], sizes[self._inputs] = self._input_scales
        its_bias = (wiring.sources == self._bias) & (wiring.targets[:, None] == wiring.targets)
        shifts = (offsets / sizes)[wiring.sources, None]
        self._bases[wiring] = np.diag(1 / sizes[wiring.sources]) - its_bias * shifts
        return self._bases[wiring]

    def directions(self, wiring: Wiring) -> Floats:
        """The `basis`, with each row as long as that weight's moves should be."""
        is_output_bias = (wiring.sources == self._bias) & self.into_outputs(wiring)
        return self.basis(wiring) * np.where(is_output_bias, self._tuning.output_bias, 1.0)[:, None]

    def clip(self, wiring: Wiring, weights: Floats) -> Floats:
        """Weights within the config's `*_min_value` and `*_max_value`."""
        settings, stretch = self._settings, np.abs(self.basis(wiring)).sum(axis=0)
        limits = np.where(
            wiring.sources == self._bias,
            [[settings.bias_min_value], [settings.bias_max_value]],
            [[settings.weight_min_value], [settings.weight_max_value]],
        )
        stretch = np.where(stretch > ORDINARY_SCALE, stretch, 1.0)
        clipped: Floats = np.clip(weights, *limits * np.where(abs(limits) < WIDE_LIMIT, 1, stretch))
        return clipped

    def into_outputs(self, wiring: Wiring) -> Any:
        """A mask of the weights into outputs."""
        return np.isin(wiring.targets, self._outputs)

    def lacks_hidden(self, wiring: Wiring) -> bool:
        """Whether `adopt` would add neurons."""
        return len(self._hidden(wiring)) < min(self._tuning.first_hidden, self._allowed)

    def saturates(self, wiring: Wiring) -> bool:
        """Whether the outputs have bounds, so that larger sums gain nothing."""
        function = self._function(wiring, int(self._outputs[0]))
        return max(abs(function(50.0)), abs(function(-50.0))) < 10

    def found(self, founders: Sequence[K2Genome], shares: Floats, rng: Generator) -> FlatNetwork:
        """A nearly silent network that leans the way of the best founders.

        They were drawn before any input was seen, so on raw inputs their neurons are saturated.
        Only the direction of their weights to the outputs is kept.
        """
        first = Wiring(founders[0])
        matrix = first.matrix(np.zeros(len(first)))
        spare = self._free[self._settings.num_hidden :]
        matrix[spare] = matrix[:, spare] = np.nan
        wiring, weights = self._connect(first, matrix, self._free[:0], {})
        basis, direct = (
            self.basis(wiring),
            self.into_outputs(wiring) & ~np.isin(wiring.sources, self._free),
        )
        for founder, share in zip(founders, shares, strict=True):
            own = Wiring(founder).matrix(weights_of(founder))[wiring.sources, wiring.targets]
            own = direct * np.nan_to_num(own)
            size = np.linalg.norm(np.linalg.solve(basis.T, own)) / math.sqrt(len(self._outputs))
            weights += self._tuning.inherited * math.sqrt(share) * own / (size or 1.0)
        return self._draw(
            FlatNetwork(wiring, weights), self._hidden(wiring), self._tuning.size_out, rng
        )

    def adopt(self, center: FlatNetwork, size_out: float, rng: Generator) -> FlatNetwork:
        """The network with all the connections, and the few neurons, that a search starts with."""
        lacking = self._tuning.first_hidden - len(self._hidden(center.wiring))
        return self.grow(center, lacking, size_out, rng)

    def grow(self, center: FlatNetwork, count: int, size_out: float, rng: Generator) -> FlatNetwork:
        """The network with up to `count` more hidden neurons, which at first change it little."""
        settings, (wiring, weights) = self._settings, center
        hidden = self._hidden(wiring)
        new = np.setdiff1d(self._free, hidden)[: max(0, min(count, self._allowed - len(hidden)))]
        matrix = wiring.matrix(weights)
        matrix[:, new] = np.nan  # what fed nothing is not revived
        varies = settings.activation_mutate_rate or settings.activation_default == "random"
        options = settings.activation_options if varies else [wiring.model.activation]
        names = {cell: options[rng.integers(len(options))] for cell in new.tolist()}
        return self._draw(self._connect(wiring, matrix, new, names), new, size_out, rng)

    def prune(self, center: FlatNetwork, rows: Floats, tolerance: float) -> FlatNetwork:
        """The network without the hidden neurons that move its sums by less than the tolerance."""
        wiring, weights = center
        hidden = self._hidden(wiring)
        spare = len(hidden) - self._settings.num_hidden
        if spare <= 0 or not self._settings.node_delete_prob:
            return center
        silenced = np.vstack([weights, weights * (wiring.sources != hidden[:, None])])
        sums = wiring.sums(silenced, rows)
        effects = np.sqrt(np.mean((sums[1:] - sums[0]) ** 2, axis=1))
        weakest = np.argsort(effects)[:spare]
        idle = hidden[weakest[np.cumsum(effects[weakest]) < tolerance]]
        matrix = wiring.matrix(weights)
        matrix[idle] = matrix[:, idle] = np.nan
        return FlatNetwork(*wiring.rewired(matrix, {}))

    def _hidden(self, wiring: Wiring) -> Ints:
        return np.intersect1d(wiring.sources, self._free)

    def _function(self, wiring: Wiring, cell: int) -> Callable[[float], float]:
        function: Callable[[float], float] = self._settings.activation_defs.get(
            wiring.activation(cell)
        )
        return function

    def _connect(
        self, wiring: Wiring, matrix: Floats, new: Ints, names: dict[int, str]
    ) -> FlatNetwork:
        """Give new neurons their connections, and all neurons theirs if the config adds any."""
        hidden = np.union1d(self._free[~np.isnan(matrix[self._free]).all(axis=1)], new)
        neurons = np.append(hidden, self._outputs)
        wanted = np.zeros(matrix.shape, bool)
        wanted[np.ix_(self._inputs, neurons)] = wanted[np.ix_(hidden, self._outputs)] = True
        if not self._settings.feed_forward:
            wanted[np.ix_(neurons, neurons)] = True
        if not self._settings.conn_add_prob:
            is_new = np.isin(np.arange(len(matrix)), new)
            wanted &= is_new | is_new[:, None]
        wanted[self._bias, neurons] = True
        return FlatNetwork(*wiring.rewired(np.where(wanted & np.isnan(matrix), 0.0, matrix), names))

    def _draw(
        self, center: FlatNetwork, neurons: Ints, size_out: float, rng: Generator
    ) -> FlatNetwork:
        """Add random weights into and out of these hidden neurons."""
        (wiring, weights), tuning = center, self._tuning
        sizes_in = np.select(
            [np.isin(wiring.sources, self._inputs), wiring.sources == self._bias],
            [tuning.size_in / math.sqrt(len(self._inputs)), tuning.size_in / 2],
            tuning.size_loop,
        )
        size_out /= math.sqrt(len(self._hidden(wiring)) + 1)
        sizes_out = size_out * np.isin(wiring.sources, neurons)
        sizes = np.where(np.isin(wiring.targets, neurons), sizes_in, sizes_out)
        return FlatNetwork(wiring, weights + rng.normal(0.0, sizes) @ self.basis(wiring))


@functools.lru_cache
def _scale_of(function: Callable[[float], float]) -> tuple[float, float]:
    """The mean and spread of an activation function over its working range."""
    values = np.array([function(z) for z in np.linspace(-1, 1, 20).tolist()])
    return float(values.mean()), float(values.std()) or 1.0
